; RUN: dxpass-opt -S -passes=sroa,instcombine,simplifycfg,gvn,dce %s | FileCheck %s
; RUN: dxpass-opt -S -mem2reg -instcombine %s | FileCheck %s
; RUN: dxpass-opt -S '-passes=function(sroa,early-cse,loop(licm)),default<O2>' %s | FileCheck %s

; With no target, the optimizer leaves modern IR modern.
; CHECK: define i32 @f(i32 %x, ptr %unused)
; CHECK-NEXT: ret i32 %x
define i32 @f(i32 %x, ptr %unused) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %loaded = load i32, ptr %slot
  %mixed = xor i32 %loaded, 5
  %result = xor i32 %mixed, 5
  ret i32 %result
}
