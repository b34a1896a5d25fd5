; RUN: not dxpass-opt -passes=inline %s 2>&1 | FileCheck %s

target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

; CHECK: inline-recursion.ll:7:3: error: @again is called recursively
define internal void @again() noinline {
  call void @again()
  ret void
}

define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
  call void @again()
  ret void
}
