; RUN: dxpass-opt -S -passes=reassociate,verify %s | FileCheck %s

; CHECK-LABEL: define float @gathers
; CHECK-NEXT: [[SUM:%.*]] = fadd fast float %a, %b
; CHECK-NEXT: [[PRODUCT:%.*]] = fmul fast float [[SUM]], %x
; CHECK-NEXT: fadd fast float [[PRODUCT]], 3.000000e+00
; CHECK-NEXT: ret
define float @gathers(float %a, float %b, float %x) {
  %p = fmul fast float %a, %x
  %q = fmul fast float %b, %x
  %r = fadd fast float %p, 1.0
  %s = fadd fast float %q, 2.0
  %sum = fadd fast float %r, %s
  ret float %sum
}

; CHECK-LABEL: define float @precise
; CHECK-NEXT: %up = fadd float %x, 0x4168000000000000
; CHECK-NEXT: %down = fsub float %up, 0x4168000000000000
define float @precise(float %x) {
  %up = fadd float %x, 12582912.0
  %down = fsub float %up, 12582912.0
  ret float %down
}

; CHECK-LABEL: define void @shares
; CHECK-NEXT: [[PAIR:%.*]] = mul i32 %w, %s
; CHECK-NEXT: mul i32 [[PAIR]], %a
; CHECK-NEXT: mul i32 [[PAIR]], %b
; CHECK-NEXT: @use
define void @shares(i32 %a, i32 %b, i32 %s, i32 %w) {
  %as = mul i32 %a, %s
  %asw = mul i32 %as, %w
  %bs = mul i32 %b, %s
  %bsw = mul i32 %bs, %w
  call void @use(i32 %asw, i32 %bsw)
  ret void
}

declare void @use(i32, i32)
