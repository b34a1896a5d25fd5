; RUN: dxpass-opt -passes=simplify -verify-each %s | FileCheck %s

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }

@shared = external addrspace(3) global i32
@dx.break.cond = internal constant [1 x i32] zeroinitializer
@table = internal constant [2 x i32] [i32 7, i32 9]

; CHECK-LABEL: define float @precise(
; CHECK-NEXT: %kept = fmul float %x, 1.0
; CHECK-NEXT: %sine = call float @dx.op.unary.f32(i32 13, float 1.0
; CHECK-NEXT: %sum = fadd fast float %kept, %sine
define float @precise(float %x) {
  %kept = fmul float %x, 1.0
  %gone = fmul fast float %kept, 1.0
  %sine = call float @dx.op.unary.f32(i32 13, float 1.0), !dx.precise !0
  %sum = fadd fast float %gone, %sine
  ret float %sum
}

; CHECK-LABEL: define float @shared_stays_precise(
; CHECK-NEXT: %a = fadd float %x, %y
; CHECK-NEXT: fmul float %a, %a
define float @shared_stays_precise(float %x, float %y) {
  %a = fadd fast float %x, %y
  %b = fadd float %y, %x
  %product = fmul float %a, %b
  ret float %product
}

; Constants survive a barrier. Groupshared memory and wave operations do not.
; CHECK-LABEL: define void @across_a_barrier(
; CHECK: call void @dx.op.barrier
; CHECK-NEXT: %m2 = load
; CHECK-NEXT: %w2 = call
; CHECK-NEXT: %w3 = call
; CHECK-NEXT: call void @use(i32 %c1, i32 %m2, i32 %m2, i32 %w2, i32 %w3)
define void @across_a_barrier(%dx.types.Handle %h) {
  %row1 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %h, i32 0)
  %c1 = extractvalue %dx.types.CBufRet.i32 %row1, 1
  %m1 = load i32, i32 addrspace(3)* @shared
  call void @use(i32 %c1, i32 %m1, i32 0, i32 0, i32 0)
  call void @dx.op.barrier(i32 80, i32 9)
  %row2 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %h, i32 0)
  %c2 = extractvalue %dx.types.CBufRet.i32 %row2, 1
  %m2 = load i32, i32 addrspace(3)* @shared
  %m3 = load i32, i32 addrspace(3)* @shared
  %w2 = call i32 @dx.op.waveReadLaneFirst.i32(i32 118, i32 %c2)
  %w3 = call i32 @dx.op.waveReadLaneFirst.i32(i32 118, i32 %c2)
  call void @use(i32 %c2, i32 %m2, i32 %m3, i32 %w2, i32 %w3)
  ret void
}

; Folding must not leave what the validator rejects: undef, a zero divisor, an index past the end.
; CHECK-LABEL: define void @stays_valid(
; CHECK-NEXT: [[FAR:%[0-9]+]] = add i32 5, 0
; CHECK-NEXT: %outside = getelementptr {{.*}} @table, i32 0, i32 [[FAR]]
; CHECK-NEXT: %any = load
; CHECK-NEXT: %flag = load {{.*}} @dx.break.cond
; CHECK-NEXT: call void @use(i32 0, i32 -1, i32 %any, i32 9, i32 %flag)
define void @stays_valid(i32 %x) {
  %lane = extractelement <2 x i32> <i32 1, i32 undef>, i32 1
  %zero = sub i32 %x, %x
  %quotient = udiv i32 %x, %zero
  %far = add i32 %zero, 5
  %outside = getelementptr [2 x i32], [2 x i32]* @table, i32 0, i32 %far
  %any = load i32, i32* %outside
  %nine = load i32, i32* getelementptr ([2 x i32], [2 x i32]* @table, i32 0, i32 1)
  %flag = load i32, i32* getelementptr ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
  call void @use(i32 %lane, i32 %quotient, i32 %any, i32 %nine, i32 %flag)
  ret void
}

; CHECK-LABEL: define void @write_only(
; CHECK-NEXT: ret void
define void @write_only(i32 %i) {
  %local = alloca [4 x i32]
  %element = getelementptr [4 x i32], [4 x i32]* %local, i32 0, i32 %i
  store i32 %i, i32* %element
  ret void
}

declare void @use(i32, i32, i32, i32, i32)
declare float @dx.op.unary.f32(i32, float)
declare void @dx.op.barrier(i32, i32)
declare i32 @dx.op.waveReadLaneFirst.i32(i32, i32)
declare %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32, %dx.types.Handle, i32)

!0 = !{i32 1}
