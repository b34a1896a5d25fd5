; DXC's validator accepts these, but they have no meaning.
; RUN: not dxpass-opt -passes=linalg-emulate -disable-output %s 2>&1 | FileCheck %s

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%struct.Buffer = type { i32 }
%dx.types.LinAlgMatrixC9M4N4U2S0 = type { i8* }
%dx.types.LinAlgMatrixC9M4N8U0S0 = type { i8* }

define void @main() {
  %srv.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %srv = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %srv.raw, %dx.types.ResourceProperties { i32 11, i32 0 })
  ; CHECK: error: {{.*}}<5 x float> does not hold the 4 elements of F32
  %m = call %dx.types.LinAlgMatrixC9M4N4U2S0 @dx.op.linAlgMatrixOuterProduct.mC9M4N4U2S0.v5f32.v4f32(i32 -2147483619, <5 x float> zeroinitializer, <4 x float> zeroinitializer)
  ; CHECK: error: {{.*}}there is no matrix layout 9
  %t = call %dx.types.LinAlgMatrixC9M4N8U0S0 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N8U0S0(i32 -2147483634, %dx.types.Handle %srv, i32 0, i32 0, i32 9, i32 128)
  ; CHECK: error: {{.*}}<4 x float> cannot hold F8_E5M2
  %v = call <4 x float> @dx.op.linAlgConvert.v4f32.v4f32(i32 -2147483618, <4 x float> zeroinitializer, i32 9, i32 22)
  ret void
}

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare %dx.types.LinAlgMatrixC9M4N4U2S0 @dx.op.linAlgMatrixOuterProduct.mC9M4N4U2S0.v5f32.v4f32(i32, <5 x float>, <4 x float>)
declare %dx.types.LinAlgMatrixC9M4N8U0S0 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N8U0S0(i32, %dx.types.Handle, i32, i32, i32, i32)
declare <4 x float> @dx.op.linAlgConvert.v4f32.v4f32(i32, <4 x float>, i32, i32)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.resources = !{!5}
!dx.targetTypes = !{!10, !11}

!0 = !{i32 1, i32 10}
!1 = !{!"cs", i32 6, i32 10}
!2 = !{void ()* @main, !"main", null, !5, !3}
!3 = !{i32 0, i64 8388624, i32 4, !4}
!4 = !{i32 32, i32 1, i32 1}
!5 = !{!6, !7, null, null}
!6 = !{!8}
!7 = !{!9}
!8 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!9 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!10 = !{%dx.types.LinAlgMatrixC9M4N4U2S0 undef, i32 9, i32 4, i32 4, i32 2, i32 0}
!11 = !{%dx.types.LinAlgMatrixC9M4N8U0S0 undef, i32 9, i32 4, i32 8, i32 0, i32 0}
