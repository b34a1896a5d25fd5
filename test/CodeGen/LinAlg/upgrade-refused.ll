; RUN: not dxpass-opt -passes=coopvec-upgrade -disable-output %s 2>&1 | FileCheck %s
; RUN: dxpass-opt -passes=linalg-emulate -disable-output %s

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%struct.Buffer = type { i32 }

define void @main() {
  %srv.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %srv = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %srv.raw, %dx.types.ResourceProperties { i32 11, i32 0 })
  %uav.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %uav = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %uav.raw, %dx.types.ResourceProperties { i32 4107, i32 0 })
  ; CHECK: error: {{.*}}its K is 3, and LinAlg allows 4 to 128; reshape
  %a = call <4 x float> @dx.op.matVecMul.v4f32.v3f32(i32 305, <3 x float> zeroinitializer, i1 false, i32 9, %dx.types.Handle %srv, i32 0, i32 9, i32 4, i32 3, i32 0, i1 false, i32 32, i1 false)
  ; CHECK: error: {{.*}}its K is 256, and LinAlg allows 4 to 128; use coopvec-upgrade<split>
  %b = call <4 x float> @dx.op.matVecMul.v4f32.v256f32(i32 305, <256 x float> zeroinitializer, i1 false, i32 9, %dx.types.Handle %srv, i32 0, i32 9, i32 4, i32 256, i32 0, i1 false, i32 1024, i1 false)
  ; CHECK: error: {{.*}}only from an SRV, not from a UAV
  %c = call <4 x float> @dx.op.matVecMul.v4f32.v8f32(i32 305, <8 x float> zeroinitializer, i1 false, i32 9, %dx.types.Handle %uav, i32 0, i32 9, i32 4, i32 8, i32 0, i1 false, i32 32, i1 false)
  ret void
}

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare <4 x float> @dx.op.matVecMul.v4f32.v3f32(i32, <3 x float>, i1, i32, %dx.types.Handle, i32, i32, i32, i32, i32, i1, i32, i1)
declare <4 x float> @dx.op.matVecMul.v4f32.v256f32(i32, <256 x float>, i1, i32, %dx.types.Handle, i32, i32, i32, i32, i32, i1, i32, i1)
declare <4 x float> @dx.op.matVecMul.v4f32.v8f32(i32, <8 x float>, i1, i32, %dx.types.Handle, i32, i32, i32, i32, i32, i1, i32, i1)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.resources = !{!5}

!0 = !{i32 1, i32 9}
!1 = !{!"cs", i32 6, i32 9}
!2 = !{void ()* @main, !"main", null, !5, !3}
!3 = !{i32 0, i64 8388624, i32 4, !4}
!4 = !{i32 32, i32 1, i32 1}
!5 = !{!6, !7, null, null}
!6 = !{!8}
!7 = !{!9}
!8 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!9 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
