; The stored mask wrongly claims doubles and wave operations, and keeps only the options.
; RUN: dxpass-opt -passes=shader-flags %s 2>&1 | FileCheck %s

; CHECK: ; Shader Flags Value: 0x20000000
; CHECK: i32 0, i64 536870912{{[,}]}}

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

define void @main() {
  %1 = call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96)
  call void @dx.op.setMeshOutputCounts(i32 168, i32 4, i32 4)
  %2 = mul i32 %1, %1
  %3 = uitofp i32 %2 to float
  %4 = call float @dx.op.unary.f32(i32 83, float %3)
  %5 = uitofp i32 %1 to float
  call void @dx.op.storeVertexOutput.f32(i32 171, i32 0, i32 0, i8 0, float %4, i32 %1)
  call void @dx.op.storeVertexOutput.f32(i32 171, i32 0, i32 0, i8 1, float %5, i32 %1)
  call void @dx.op.storeVertexOutput.f32(i32 171, i32 0, i32 0, i8 2, float 0.000000e+00, i32 %1)
  call void @dx.op.storeVertexOutput.f32(i32 171, i32 0, i32 0, i8 3, float 1.000000e+00, i32 %1)
  %6 = add i32 %1, 1
  %7 = and i32 %6, 3
  call void @dx.op.emitIndices(i32 169, i32 %1, i32 %1, i32 %7, i32 0)
  ret void
}

declare void @dx.op.emitIndices(i32, i32, i32, i32, i32) #0

declare i32 @dx.op.flattenedThreadIdInGroup.i32(i32) #1

declare void @dx.op.storeVertexOutput.f32(i32, i32, i32, i8, float, i32) #0

declare void @dx.op.setMeshOutputCounts(i32, i32, i32) #0

declare float @dx.op.unary.f32(i32, float) #1

attributes #0 = { nounwind }
attributes #1 = { nounwind readnone }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.viewIdState = !{!4}
!dx.entryPoints = !{!5}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 6}
!2 = !{i32 1, i32 10}
!3 = !{!"ms", i32 6, i32 6}
!4 = !{[3 x i32] [i32 0, i32 4, i32 0]}
!5 = !{void ()* @main, !"main", !6, null, !11}
!6 = !{null, !7, null}
!7 = !{!8}
!8 = !{i32 0, !"SV_Position", i8 9, i8 3, !9, i8 4, i32 1, i8 4, i32 0, i8 0, !10}
!9 = !{i32 0}
!10 = !{i32 3, i32 15}
!11 = !{i32 0, i64 524292, i32 9, !12}
!12 = !{!13, i32 4, i32 4, i32 1, i32 0}
!13 = !{i32 4, i32 1, i32 1}
