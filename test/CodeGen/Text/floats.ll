; Every spelling of a number keeps its bits.
; RUN: dxpass-opt %s | FileCheck %s
; RUN: dxpass-opt %s | dxpass-opt | FileCheck %s

; CHECK: @bits = constant float 0x3FB99999A0000000
@bits = constant float f0x3DCCCCCD
; CHECK: @short = constant float 0x3FB99999A0000000
@short = constant float 1.000000e-01
; CHECK: @infinite = constant [2 x half] [half 0xH7C00, half 0xHFC00]
@infinite = constant [2 x half] [half +inf, half -inf]
; CHECK: @quiet = constant float 0x7FF8000000000000
@quiet = constant float +qnan
; CHECK: @payload = constant double 0xFFF8000000000005
@payload = constant double -nan(0x5)
; CHECK: @signalling = constant float 0x7FF0000020000000
@signalling = constant float 0x7FF0000020000000
; CHECK: @negative_zero = constant <2 x float> splat (float -0.000000e+00)
@negative_zero = constant <2 x float> <float -0.0, float -0.0>
