; RUN: not dxpass-opt -passes=lower-intrinsics %s 2>&1 | FileCheck %s
; CHECK: missing-overload.ll:7:3: error: the DXIL operation Sqrt has no overload for double

target triple = "dxil-pc-shadermodel6.6-library"

define double @root(double %x) {
  %r = call double @llvm.sqrt.f64(double %x)
  ret double %r
}
