; Before shader model 6.7 a texel offset must be a constant, so legalize unrolls its loop.
; RUN: dxpass-opt -passes=legalize %s | FileCheck %s
; RUN: dxpass-opt -passes=legalize -shader-model=6.7 %s -o %t.dxil
; RUN: dxpass-opt %t.dxil | FileCheck %s --check-prefix=ROLLED
; RUN: dxpass-opt -passes=legalize -shader-model=6.6 %t.dxil | FileCheck %s

; CHECK: @dx.op.sampleLevel.f32({{.*}}, i32 0, i32 0, i32 undef,
; CHECK: @dx.op.sampleLevel.f32({{.*}}, i32 1, i32 0, i32 undef,
; ROLLED: br i1
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

@n0 = private constant [4 x i8] c"Buf\00"
@n1 = private constant [4 x i8] c"Tex\00"
@n2 = private constant [2 x i8] c"S\00"

define void @main() #0 {
entry:
  %h = call target("dx.RawBuffer", float, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_f32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr @n0)
  %d = call target("dx.Texture", float, 0, 0, 0, 2) @llvm.dx.resource.handlefrombinding.tdx.Texture_f32_0_0_0_2t(i32 0, i32 0, i32 1, i32 0, ptr @n1)
  %s = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding.tdx.Sampler_0t(i32 0, i32 0, i32 1, i32 0, ptr @n2)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %offset = insertelement <2 x i32> zeroinitializer, i32 %i, i32 0
  %v = call float @llvm.dx.resource.samplelevel(target("dx.Texture", float, 0, 0, 0, 2) %d, target("dx.Sampler", 0) %s, <2 x float> zeroinitializer, float 0.0, <2 x i32> %offset)
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", float, 1, 0) %h, i32 %i)
  store float %v, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
attributes #0 = { convergent "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.enable"}
