; RUN: dxpass-opt '-passes=function(scalarizer<load-store>),dxil-op-lower' -mtriple=dxil-pc-shadermodel6.9-pixel %s | FileCheck %s
; RUN: not dxpass-opt -dxil-op-lower -mtriple=dxil-pc-shadermodel6.9 %s 2>&1 | FileCheck %s --check-prefix=STAGE
; RUN: not dxpass-opt -passes=legalize -mtriple=dxil-pc-shadermodel6.9-library %s 2>&1 | FileCheck %s --check-prefix=SAMPLE

; LLVM's scalarizer splits even what shader model 6.9 could keep.
; CHECK-LABEL: define <2 x float> @first_lane(
; CHECK: call float @dx.op.waveReadLaneFirst.f32(i32 118, float %v.i0)
; CHECK: call float @dx.op.waveReadLaneFirst.f32(i32 118, float %v.i1)
; CHECK: ret <2 x float> %first
; STAGE: error: the DXIL operation WaveReadLaneFirst needs a target that names a shader stage
define <2 x float> @first_lane(<2 x float> %v) {
  %first = call <2 x float> @llvm.dx.wave.readlane.first.v2f32(<2 x float> %v)
  ret <2 x float> %first
}

; Lanes are taken in the order of the operands.
; CHECK-LABEL: define <2 x i32> @larger(
; CHECK-NEXT: %a.i0 = extractelement
; CHECK-NEXT: %b.i0 = extractelement
; CHECK-NEXT: call i32 @dx.op.binary.i32(i32 37, i32 %a.i0, i32 %b.i0)
define <2 x i32> @larger(<2 x i32> %a, <2 x i32> %b) {
  %max = call <2 x i32> @llvm.smax.v2i32(<2 x i32> %a, <2 x i32> %b)
  ret <2 x i32> %max
}

; CHECK-LABEL: define void @system_values(
define void @system_values() {
; CHECK-NEXT: call i32 @dx.op.viewID.i32(i32 138)
  %view = call i32 @llvm.dx.view.id()
; CHECK-NEXT: call i32 @dx.op.innerCoverage.i32(i32 92)
  %inner = call i32 @llvm.dx.inner.coverage()
; CHECK-NEXT: call i32 @dx.op.sampleIndex.i32(i32 90)
; SAMPLE: error: only a signature can make a shader run for each sample
  %sample = call i32 @llvm.dx.sample.index()
  ret void
}
