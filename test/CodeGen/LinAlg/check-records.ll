; A malformed record is skipped, and of two for one type the first counts.
; RUN: not dxpass-opt -passes=legalize -disable-output %s 2>&1 | FileCheck %s

target triple = "dxil-ms-dx"

%dx.types.LinAlgMatrixC9M4N8U0S1 = type { i8* }
%dx.types.LinAlgMatrixC9M4N4U0S1 = type { i8* }
%dx.types.LinAlgMatrixC1M4N4U2S1 = type { i8* }
%dx.types.LinAlgMatrixC9M4N4U2S1 = type { i8* }

define void @main() {
  ; CHECK: error: {{.*}}needs a record{{.*}}[Instr.LinAlgMetadataMissing]
  %a = call %dx.types.LinAlgMatrixC9M4N8U0S1 @dx.op.linAlgFillMatrix.mC9M4N8U0S1.f32(i32 -2147483636, float 1.0)
  ; CHECK: error: {{.*}}K dimension of the result is 132, but Wave scope allows 4 to 128{{.*}}[Instr.LinAlgIllegalKDim]
  %b = call %dx.types.LinAlgMatrixC9M4N4U0S1 @dx.op.linAlgFillMatrix.mC9M4N4U0S1.f32(i32 -2147483636, float 1.0)
  ; CHECK: error: {{.*}}component type I1{{.*}}[Instr.LinAlgIllegalComponentType]
  %c = call %dx.types.LinAlgMatrixC1M4N4U2S1 @dx.op.linAlgFillMatrix.mC1M4N4U2S1.f32(i32 -2147483636, float 1.0)
  ; CHECK-NOT: error:
  %d = call %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgFillMatrix.mC9M4N4U2S1.f32(i32 -2147483636, float 1.0)
  ret void
}

declare %dx.types.LinAlgMatrixC9M4N8U0S1 @dx.op.linAlgFillMatrix.mC9M4N8U0S1.f32(i32, float)
declare %dx.types.LinAlgMatrixC9M4N4U0S1 @dx.op.linAlgFillMatrix.mC9M4N4U0S1.f32(i32, float)
declare %dx.types.LinAlgMatrixC1M4N4U2S1 @dx.op.linAlgFillMatrix.mC1M4N4U2S1.f32(i32, float)
declare %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgFillMatrix.mC9M4N4U2S1.f32(i32, float)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.targetTypes = !{!5, !6, !7, !8, !9}

!0 = !{i32 1, i32 10}
!1 = !{!"cs", i32 6, i32 10}
!2 = !{void ()* @main, !"main", null, null, !3}
!3 = !{i32 0, i64 8388624, i32 4, !4}
!4 = !{i32 32, i32 1, i32 1}
!5 = !{%dx.types.LinAlgMatrixC9M4N8U0S1 undef, i32 9, i32 4, i32 8, i32 0}
!6 = !{%dx.types.LinAlgMatrixC9M4N4U0S1 undef, i32 9, i32 4, i32 132, i32 0, i32 1}
!7 = !{%dx.types.LinAlgMatrixC9M4N4U0S1 undef, i32 9, i32 4, i32 4, i32 0, i32 1}
!8 = !{%dx.types.LinAlgMatrixC1M4N4U2S1 undef, i32 1, i32 4, i32 4, i32 2, i32 1}
!9 = !{%dx.types.LinAlgMatrixC9M4N4U2S1 undef, i32 9, i32 4, i32 4, i32 2, i32 1}
