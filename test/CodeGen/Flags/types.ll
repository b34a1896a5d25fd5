; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' %s 2>&1 | FileCheck %s
; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' -shader-model=6.9 %s 2>&1 | FileCheck %s --check-prefix=NATIVE

target triple = "dxil-pc-shadermodel6.6-library"

; CHECK: Shader Flags Value: 0x10180064

; CHECK: Function double_add : 0x00000004
define double @double_add(double %a) {
  %r = fadd double %a, %a
  ret double %r
}

; A float division next to a double addition is no double extension.
; CHECK: Function float_divide : 0x00000004
define float @float_divide(double %a, float %b) {
  %d = fadd double %a, %a
  %r = fdiv float %b, %b
  ret float %r
}

; CHECK: Function double_convert : 0x00000044
define i32 @double_convert(double %a) {
  %r = fptosi double %a to i32
  ret i32 %r
}

; CHECK: Function double_fma : 0x00000044
define void @double_fma(double %a) {
  %r = call double @llvm.fma.f64(double %a, double %a, double %a)
  ret void
}

; CHECK: Function vectors : 0x00100024
; NATIVE: Function vectors : 0x00000000
define void @vectors(<7 x double> %a, <2 x i64> %b, <3 x half> %c) {
  %x = fadd <7 x double> %a, %a
  %y = add <2 x i64> %b, %b
  %z = fmul <3 x half> %c, %c
  ret void
}

; Sizes, lane numbers, address indices and unused parameters are no 64-bit arithmetic.
; CHECK: Function sizes : 0x00000000
define float @sizes(<4 x float> %v, i64 %unused) {
  %a = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(i64 16, ptr %a)
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 16, i1 false)
  %p = getelementptr i8, ptr %a, i64 4
  %r = extractelement <4 x float> %v, i64 1
  ret float %r
}

@shared = external addrspace(3) global i64
; CHECK: Function shared_atomic : 0x10100000
define void @shared_atomic() {
  %r = atomicrmw add ptr addrspace(3) @shared, i64 1 seq_cst
  ret void
}

; CHECK: Function lane_count : 0x00080000
define i32 @lane_count() {
  %r = call i32 @llvm.dx.wave.get.lane.count()
  ret i32 %r
}

; CHECK: Double-precision extensions for 11.1, because of:
; CHECK-NEXT: %r = fptosi double %a to i32
; CHECK-NEXT: %r = call double @llvm.fma.f64
