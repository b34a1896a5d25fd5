; RUN: not dxpass-opt -passes=split-vectors %s 2>&1 | FileCheck %s
; CHECK: too-long.ll:7:3: error: <1025 x i32> is too long: a vector has at most 1,024 elements

target triple = "dxil-pc-shadermodel6.9-library"

define <1025 x i32> @twice(<1025 x i32> %v) {
  %r = add <1025 x i32> %v, %v
  ret <1025 x i32> %r
}
