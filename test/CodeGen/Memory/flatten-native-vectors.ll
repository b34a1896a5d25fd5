; RUN: dxpass-opt -passes=flatten-memory,verify %s | FileCheck %s --check-prefix=WHOLE
; RUN: dxpass-opt -passes=flatten-memory,verify -shader-model=6.8 %s | FileCheck %s --check-prefix=FLAT

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.9-library"

; WHOLE: @rows = external addrspace(3) global [4 x <5 x float>]
; FLAT: @rows = external addrspace(3) global [20 x float]
@rows = external addrspace(3) global [2 x [2 x <5 x float>]]

; WHOLE: [[ROW:%[^ ]+]] = add i32 %i, 2
; WHOLE-NEXT: [[P:%[^ ]+]] = getelementptr inbounds [4 x <5 x float>], ptr addrspace(3) @rows, i32 0, i32 [[ROW]]
; WHOLE-NEXT: store <5 x float> %v, ptr addrspace(3) [[P]], align 4
; WHOLE-NEXT: load float, {{.*}} @rows, i32 0, i32 1, i32 2)
; FLAT-COUNT-5: store float
; FLAT-NEXT: load float, {{.*}} @rows, i32 0, i32 7)
define float @f(i32 %i, <5 x float> %v) {
  %p = getelementptr [2 x [2 x <5 x float>]], ptr addrspace(3) @rows, i32 0, i32 1, i32 %i
  store <5 x float> %v, ptr addrspace(3) %p
  %x = load float, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @rows, i32 28)
  ret float %x
}
