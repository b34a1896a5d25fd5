; RUN: dxpass-opt -passes=retarget -shader-model=6.6 -verify-each %s -o %t.ll
; RUN: FileCheck %s --check-prefix=UP < %t.ll
; RUN: dxpass-opt -passes=retarget -shader-model=6.3 -verify-each %t.ll | FileCheck %s --check-prefix=DOWN

; UP: @Pages = external constant [2 x [3 x %dx.types.Handle]], align 4
; UP: %p = getelementptr inbounds [2 x [3 x %dx.types.Handle]], {{.*}} @Pages, i32 0, i32 %i, i32 1, !dx.nonuniform
; UP: @dx.op.createHandleForLib.dx.types.Handle(i32 160, %dx.types.Handle %page)
; UP-NEXT: @dx.op.annotateHandle(i32 216, {{.*}} { i32 11, i32 0 })
; UP: bitcast ([2 x [3 x %dx.types.Handle]]* @Pages to [2 x [3 x %struct.ByteAddressBuffer]]*)

; DOWN: @Pages = external constant [2 x [3 x %struct.ByteAddressBuffer]], align 4
; DOWN: @dx.op.createHandleForLib.struct.ByteAddressBuffer(i32 160, %struct.ByteAddressBuffer %page)
; DOWN-NOT: annotateHandle
; DOWN: !{i32 0, [2 x [3 x %struct.ByteAddressBuffer]]* @Pages, !"Pages",

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%struct.ByteAddressBuffer = type { i32 }

@Pages = external constant [2 x [3 x %struct.ByteAddressBuffer]], align 4

define void @touch(i32 %i) {
  %p = getelementptr inbounds [2 x [3 x %struct.ByteAddressBuffer]], [2 x [3 x %struct.ByteAddressBuffer]]* @Pages, i32 0, i32 %i, i32 1, !dx.nonuniform !5
  %page = load %struct.ByteAddressBuffer, %struct.ByteAddressBuffer* %p, align 4
  %h = call %dx.types.Handle @dx.op.createHandleForLib.struct.ByteAddressBuffer(i32 160, %struct.ByteAddressBuffer %page)
  ret void
}

declare %dx.types.Handle @dx.op.createHandleForLib.struct.ByteAddressBuffer(i32, %struct.ByteAddressBuffer)

!dx.shaderModel = !{!0}
!dx.resources = !{!1}
!dx.entryPoints = !{!4}
!0 = !{!"lib", i32 6, i32 3}
!1 = !{!2, null, null, null}
!2 = !{!3}
!3 = !{i32 0, [2 x [3 x %struct.ByteAddressBuffer]]* @Pages, !"Pages", i32 0, i32 0, i32 6, i32 11, i32 0, null}
!4 = !{null, !"", null, !1, null}
!5 = !{i32 1}
