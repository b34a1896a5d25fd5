; RUN: dxpass-opt -passes=legalize-instructions -verify-each %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-LABEL: @simple(
; CHECK-NEXT: %negated = fsub nnan float -0.000000e+00, %x
; CHECK-NEXT: %sum = fadd float %negated, 0.000000e+00
; CHECK-NEXT: %never = sitofp i32 -1 to float
define float @simple(float %x, i32 %i) {
  %frozen = freeze float %x
  %negated = fneg nnan float %frozen
  %sum = fadd float %negated, poison
  %quotient = udiv i32 %i, 0
  %never = sitofp i32 %quotient to float
  ret float %sum
}

; CHECK-LABEL: @covered(
; CHECK: switch i32 %i, label %one [
; CHECK-NEXT: i32 0, label %zero
; CHECK-NEXT: ]
; CHECK: one:
; CHECK-NEXT: ret i32 0
; CHECK-NEXT: }
define i32 @covered(i32 %i) {
  switch i32 %i, label %never [ i32 0, label %zero i32 1, label %one ]
zero:
  ret i32 7
one:
  unreachable
never:
  unreachable
}

; CHECK-LABEL: @pair(
; CHECK-NEXT: %[[SECOND:.*]] = select i1 %c, float %x, float 2.000000e+00
; CHECK-NEXT: ret float %[[SECOND]]
define float @pair(i1 %c, float %x) {
  %made = insertvalue { i32, [2 x float] } poison, float %x, 1, 1
  %chosen = select i1 %c, { i32, [2 x float] } %made, { i32, [2 x float] } { i32 1, [2 x float] [float 1.0, float 2.0] }
  %inner = extractvalue { i32, [2 x float] } %chosen, 1
  %r = extractvalue [2 x float] %inner, 1
  ret float %r
}

; Only the values that the mask writes must be defined.
; CHECK-LABEL: @partial(
; CHECK-NEXT: i32 undef, float %x, float 0.000000e+00, float undef, float undef, i8 3, i32 4)
%dx.types.Handle = type { ptr }
declare void @dx.op.rawBufferStore.f32(i32, %dx.types.Handle, i32, i32, float, float, float, float, i8, i32)
define void @partial(%dx.types.Handle %h, float %x) {
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %h, i32 0, i32 undef, float %x, float undef, float undef, float undef, i8 3, i32 4)
  ret void
}
