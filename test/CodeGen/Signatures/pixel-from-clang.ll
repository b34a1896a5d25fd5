; RUN: dxpass-opt -passes=legalize,shader-flags %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-pixel"

; Only the columns in use are loaded, and the one left undefined is not stored.
; CHECK-DAG: call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 1, i32 undef)
; CHECK-DAG: %[[ROW:.+]] = call i32 @dx.op.loadInput.i32(i32 4, i32 2, i32 0, i8 0, i32 undef)
; CHECK-DAG: call float @dx.op.loadInput.f32(i32 4, i32 1, i32 %[[ROW]], i8 1, i32 undef)
; CHECK-NOT: loadInput
; CHECK: storeOutput.f32(i32 5, i32 0, i32 0, i8 0,
; CHECK-NEXT: storeOutput.f32(i32 5, i32 0, i32 0, i8 2,
; CHECK: storeOutput.i32(i32 5, i32 1, i32 0, i8 0,
define void @main() "hlsl.shader"="pixel" {
  %position = call <4 x float> @llvm.dx.load.input.v4f32(i32 0, i32 0, i8 0, i32 poison)
  %y = extractelement <4 x float> %position, i32 1
  %row = call i32 @llvm.dx.load.input.i32(i32 2, i32 0, i8 0, i32 poison)
  %v = call float @llvm.dx.load.input.f32(i32 1, i32 %row, i8 1, i32 poison)
  %first = insertelement <3 x float> poison, float %y, i32 0
  %color = insertelement <3 x float> %first, float %v, i32 2
  call void @llvm.dx.store.output.v3f32(i32 0, i32 0, i8 0, <3 x float> %color)
  %covered = call i32 @llvm.dx.coverage()
  call void @llvm.dx.store.output.i32(i32 1, i32 0, i8 0, i32 %covered)
  ret void
}

; Target 1's x is scalar 4 and its z is scalar 6. The row index feeds z too.
; CHECK-DAG: !{[15 x i32] [i32 13, i32 7, i32 0, i32 16, i32 0, i32 0, i32 0, i32 64, i32 0, i32 0, i32 0, i32 64, i32 0, i32 0, i32 64]}
; CHECK-DAG: !{i32 0, !"SV_Position", i8 9, i8 3, !{{[0-9]+}}, i8 4, i32 1, i8 4, i32 0, i8 0, !{{[0-9]+}}}
; CHECK-DAG: !{i32 1, !"UV", i8 9, i8 0, !{{[0-9]+}}, i8 2, i32 2, i8 2, i32 1, i8 0, !{{[0-9]+}}}
; CHECK-DAG: !{i32 2, i32 2, i32 3, i32 2}
; CHECK-DAG: !{i32 2, !"LAYER", i8 5, i8 0, !{{[0-9]+}}, i8 1, i32 1, i8 1, i32 3, i8 0, !{{[0-9]+}}}
; CHECK-DAG: !{i32 0, !"SV_Target", i8 9, i8 16, !{{[0-9]+}}, i8 0, i32 1, i8 3, i32 1, i8 0, !{{[0-9]+}}}
; CHECK-DAG: !{i32 3, i32 5}
; CHECK-DAG: !{i32 1, !"SV_Coverage", i8 5, i8 14, !{{[0-9]+}}, i8 0, i32 1, i8 1, i32 -1, i8 -1, !{{[0-9]+}}}
!dx.semantic.signatures = !{!0}
!0 = !{ptr @main, !{!1, !2, !3}, !{!4, !5}}
!1 = !{i32 0, !"SV_Position", i32 9, i32 3, !{i32 0}, i32 0, i32 1, i8 4, i32 -1, i8 -1, i8 0, i8 0, i32 0}
!2 = !{i32 1, !"UV", i32 9, i32 0, !{i32 0, i32 1}, i32 0, i32 2, i8 2, i32 -1, i8 -1, i8 0, i8 0, i32 0}
!3 = !{i32 2, !"LAYER", i32 5, i32 0, !{i32 0}, i32 0, i32 1, i8 1, i32 -1, i8 -1, i8 0, i8 0, i32 0}
!4 = !{i32 0, !"SV_Target", i32 9, i32 16, !{i32 1}, i32 0, i32 1, i8 3, i32 -1, i8 -1, i8 0, i8 0, i32 0}
!5 = !{i32 1, !"SV_Coverage", i32 5, i32 14, !{i32 0}, i32 0, i32 1, i8 1, i32 -1, i8 -1, i8 0, i8 0, i32 0}
