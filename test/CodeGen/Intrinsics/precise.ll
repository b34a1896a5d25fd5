; A call without fast-math flags is strict, which a DXIL operation says with !dx.precise.
; RUN: dxpass-opt -S -passes=legalize,validate %s | FileCheck %s
target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-LABEL: @strict(
; CHECK-COUNT-2: call float @dx.op.tertiary.f32(i32 46, {{.*}}, !dx.precise
; CHECK: call float @dx.op.dot2.f32(i32 54, {{.*}}, !dx.precise
define float @strict(<2 x float> %a, <2 x float> %b) {
  %mad = call <2 x float> @llvm.fmuladd.v2f32(<2 x float> %a, <2 x float> %b, <2 x float> %a)
  %dot = call nnan float @llvm.dx.fdot.v2f32(<2 x float> %mad, <2 x float> %b)
  ret float %dot
}

; CHECK-LABEL: @fast(
; CHECK-NOT: !dx.precise
; CHECK: ret float
define float @fast(float %a) {
  %sine = call reassoc nnan ninf nsz arcp afn float @llvm.sin.f32(float %a)
  ret float %sine
}

; Each lane has its own exponent.
; CHECK-LABEL: @powers(
; CHECK: fmul fast float [[X:%[0-9]+]], [[X]]
; CHECK: call float @dx.op.unary.f32(i32 23,
define <2 x float> @powers(<2 x float> %a) {
  %power = call fast <2 x float> @llvm.pow.v2f32(<2 x float> %a, <2 x float> <float 2.0, float 2.5>)
  ret <2 x float> %power
}
