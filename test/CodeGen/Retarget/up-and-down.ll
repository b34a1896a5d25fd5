; RUN: dxpass-opt -passes=retarget -shader-model=6.8 -verify-each %s -o %t.ll
; RUN: FileCheck %s --check-prefix=UP < %t.ll
; RUN: dxpass-opt -passes=retarget -shader-model=6.0 -verify-each %t.ll | FileCheck %s --check-prefix=DOWN

; UP: %[[RAW:.*]] = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 2, i32 5, i32 1, i8 1 }, i32 3, i1 true)
; UP-NEXT: %h = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %[[RAW]], %dx.types.ResourceProperties { i32 4107, i32 0 })
; UP-NOT: @dx.op.createHandle(
; UP: !dx.version = !{![[VERSION:[0-9]+]]}
; UP-NEXT: !dx.valver = !{![[VERSION]]}
; UP: ![[VERSION]] = !{i32 1, i32 8}

; DOWN: %[[H:.*]] = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 3, i1 true)
; DOWN-NEXT: @dx.op.getDimensions(i32 72, %dx.types.Handle %[[H]],
; DOWN-NOT: {{annotateHandle|FromBinding}}

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.Dimensions = type { i32, i32, i32, i32 }
%struct.RWByteAddressBuffer = type { i32 }

define void @main() {
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 3, i1 true)
  %size = call %dx.types.Dimensions @dx.op.getDimensions(i32 72, %dx.types.Handle %h, i32 undef)
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare %dx.types.Dimensions @dx.op.getDimensions(i32, %dx.types.Handle, i32)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.resources = !{!2}
!dx.entryPoints = !{!5}
!0 = !{i32 1, i32 0}
!1 = !{!"cs", i32 6, i32 0}
!2 = !{null, !3, null, null}
!3 = !{!4}
!4 = !{i32 0, [4 x %struct.RWByteAddressBuffer]* undef, !"", i32 1, i32 2, i32 4, i32 11, i1 false, i1 false, i1 false, null}
!5 = !{void ()* @main, !"main", null, !2, !6}
!6 = !{i32 0, i64 16, i32 4, !7}
!7 = !{i32 1, i32 1, i32 1}
