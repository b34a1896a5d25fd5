; RUN: dxpass-opt -S -passes=combine,verify %s | FileCheck %s

; CHECK-LABEL: define i1 @any
; CHECK-NEXT: [[BOTH:%.*]] = or i32 %a, %b
; CHECK-NEXT: icmp ne i32 [[BOTH]], 0
define i1 @any(i32 %a, i32 %b) {
  %x = icmp ne i32 %a, 0
  %y = icmp ugt i32 %b, 0
  %either = select i1 %x, i1 true, i1 %y
  ret i1 %either
}

; CHECK-LABEL: define i32 @constants
; CHECK-NEXT: select i1 %c, i32 8, i32 12
; CHECK-NEXT: ret
define i32 @constants(i1 %c) {
  %chosen = select i1 %c, i32 2, i32 3
  %scaled = mul i32 %chosen, 4
  ret i32 %scaled
}

; CHECK-LABEL: define float @clamp
; CHECK-NEXT: [[UNIT:%.*]] = call float @dx.op.unary.f32(i32 7, float %x)
; CHECK-NEXT: fmul fast float [[UNIT]], 2.500000e-01
define float @clamp(float %x) {
  %low = call float @dx.op.binary.f32(i32 35, float %x, float 0.0)
  %unit = call float @dx.op.binary.f32(i32 36, float %low, float 1.0)
  %quarter = fdiv fast float %unit, 4.0
  ret float %quarter
}

; CHECK-LABEL: define float @precise
; CHECK-NEXT: @dx.op.tertiary.f32(i32 46, float %x, float 0.000000e+00, float %x), !dx.precise
; CHECK-NEXT: fdiv float 0.000000e+00, %mad
define float @precise(float %x) {
  %mad = call float @dx.op.tertiary.f32(i32 46, float %x, float 0.0, float %x), !dx.precise !0
  %quotient = fdiv float 0.0, %mad
  ret float %quotient
}

; CHECK-LABEL: define <2 x float> @lanes
; CHECK-NEXT: shufflevector <4 x float> %v, <4 x float> undef, <2 x i32> <i32 2, i32 2>
; CHECK-NEXT: ret
define <2 x float> @lanes(<4 x float> %v) {
  %swapped = shufflevector <4 x float> %v, <4 x float> undef, <2 x i32> <i32 3, i32 2>
  %z = extractelement <2 x float> %swapped, i64 1
  %first = insertelement <2 x float> undef, float %z, i32 0
  %both = shufflevector <2 x float> %first, <2 x float> undef, <2 x i32> zeroinitializer
  ret <2 x float> %both
}

declare float @dx.op.binary.f32(i32, float, float)
declare float @dx.op.tertiary.f32(i32, float, float, float)

!dx.shaderModel = !{!1}
!0 = !{i32 1}
!1 = !{!"lib", i32 6, i32 9}
