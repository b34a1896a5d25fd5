; RUN: dxpass-opt -passes=lower-resource-ops -verify-each %s | FileCheck %s
; RUN: not dxpass-opt -passes=lower-resource-ops -shader-model=6.5 %s 2>&1 | FileCheck %s --check-prefix=OLD

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() {
  %t = call target("dx.Texture", <4 x float>, 0, 0, 0, 2) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %cube = call target("dx.Texture", float, 0, 0, 0, 5) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %wide = call target("dx.Texture", i64, 1, 0, 0, 2) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %s = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %cmp = call target("dx.Sampler", 1) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
; CHECK: @dx.op.sampleBias.f32(i32 61, {{.*}}, float 1.000000e+00, float 2.000000e+00, float undef, float undef, i32 3, i32 4, i32 undef, float 5.000000e+00, float 6.000000e+00)
; OLD: error: llvm.dx.resource.samplebias.clamp takes derivatives, which a compute shader has from shader model 6.6, not in 6.5
  %a = call <4 x float> @llvm.dx.resource.samplebias.clamp(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %t, target("dx.Sampler", 0) %s, <2 x float> <float 1.0, float 2.0>, float 5.0, <2 x i32> <i32 3, i32 4>, float 6.0)
; CHECK: @dx.op.sampleGrad.f32(i32 63, {{.*}}, i32 undef, i32 undef, i32 undef, float 3.000000e+00, float 4.000000e+00, float undef, float 5.000000e+00, float 6.000000e+00, float undef, float undef)
  %b = call <4 x float> @llvm.dx.resource.samplegrad(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %t, target("dx.Sampler", 0) %s, <2 x float> zeroinitializer, <2 x float> <float 3.0, float 4.0>, <2 x float> <float 5.0, float 6.0>, <2 x i32> zeroinitializer)
; CHECK: @dx.op.sampleCmpLevelZero.f32(i32 65, {{.*}}, float undef, i32 undef, i32 undef, i32 undef, float 5.000000e-01)
  %c = call float @llvm.dx.resource.samplecmplevelzero(target("dx.Texture", float, 0, 0, 0, 5) %cube, target("dx.Sampler", 1) %cmp, <3 x float> zeroinitializer, float 0.5)
; CHECK: @dx.op.textureGatherCmp.f32(i32 74, {{.*}}, i32 1, i32 -1, i32 2, float 5.000000e-01)
  %d = call <4 x float> @llvm.dx.resource.gather.cmp(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %t, target("dx.Sampler", 1) %cmp, <2 x float> zeroinitializer, float 0.5, i32 2, <2 x i32> <i32 1, i32 -1>)
; CHECK: @dx.op.calculateLOD.f32(i32 81, {{.*}}, float undef, i1 false)
  %e = call float @llvm.dx.resource.calculate.lod.unclamped(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %t, target("dx.Sampler", 0) %s, <2 x float> zeroinitializer)
; CHECK: @dx.op.textureLoad.f32(i32 66, {{.*}}, i32 7, i32 1, i32 2, i32 undef, i32 undef, i32 undef, i32 undef)
  %f = call <4 x float> @llvm.dx.resource.load.level(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %t, <2 x i32> <i32 1, i32 2>, i32 7, <2 x i32> zeroinitializer)
; CHECK: [[SIZES:%[^ ]+]] = call %dx.types.Dimensions @dx.op.getDimensions(i32 72, {{.*}}, i32 2)
; CHECK: extractvalue %dx.types.Dimensions [[SIZES]], 3
  %g = call <3 x i32> @llvm.dx.resource.getdimensions.levels.xy(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %t, i32 2)
; CHECK: @dx.op.atomicBinOp.i64(i32 78, {{.*}}, i32 7, i32 1, i32 2, i32 undef, i64 9)
; OLD: error: llvm.dx.resource.atomic.binop on 64-bit values needs shader model 6.6
  %h = call i64 @llvm.dx.resource.atomic.binop(target("dx.Texture", i64, 1, 0, 0, 2) %wide, i32 7, <2 x i32> <i32 1, i32 2>, i32 poison, i64 9)
  ret void
}

; The 64-bit texture is declared as words, with its use by atomics.
; CHECK: = !{i32 0, i32 5, i32 3, i32 1}
