; RUN: dxpass-opt -passes=legalize-integers -verify-each %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-LABEL: @index(
; CHECK-NEXT: %[[NEXT:.*]] = add i32 %i, 1
; CHECK-NEXT: %p = getelementptr [8 x float], ptr %base, i32 0, i32 %[[NEXT]]
define float @index(ptr %base, i32 %i) {
  %wide = zext i32 %i to i64
  %next = add i64 %wide, 1
  %p = getelementptr [8 x float], ptr %base, i64 0, i64 %next
  %r = load float, ptr %p
  ret float %r
}

; CHECK-LABEL: @invented(
; CHECK-NEXT: %[[LOW:.*]] = and i32 %i, 65535
; CHECK-NEXT: %third = udiv i32 %[[LOW]], 3
; CHECK-NEXT: ret i32 %third
define i32 @invented(i32 %i) {
  %low = trunc i32 %i to i16
  %third = udiv i16 %low, 3
  %r = zext i16 %third to i32
  ret i32 %r
}

; CHECK-LABEL: @meant(
; CHECK-NEXT: %third = udiv i16 %i, 3
define i16 @meant(i16 %i) {
  %third = udiv i16 %i, 3
  ret i16 %third
}
