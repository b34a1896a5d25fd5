; RUN: not dxpass-opt -passes=legalize -disable-output %s 2>&1 | FileCheck %s

target triple = "dxil-ms-dx"

%dx.types.LinAlgMatrixC9M4N4U2S1 = type { i8* }

define void @main() {
  ; CHECK: error: LinAlgFillMatrix is not available in a pixel function{{.*}}[Sm.Opcode]
  %m = call %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgFillMatrix.mC9M4N4U2S1.f32(i32 -2147483636, float 1.0)
  ret void
}

declare %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgFillMatrix.mC9M4N4U2S1.f32(i32, float)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.targetTypes = !{!5}

!0 = !{i32 1, i32 10}
!1 = !{!"ps", i32 6, i32 10}
!2 = !{void ()* @main, !"main", null, null, !3}
!3 = !{i32 0, i64 8388624}
!5 = !{%dx.types.LinAlgMatrixC9M4N4U2S1 undef, i32 9, i32 4, i32 4, i32 2, i32 1}
