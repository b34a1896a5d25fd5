; RUN: dxpass-opt -dxil-translate-metadata -mtriple=dxil-pc-shadermodel6.8-compute %s | FileCheck %s
; RUN: not dxpass-opt -dxil-translate-metadata -mtriple=dxil-pc-shadermodel6.7-compute %s 2>&1 | FileCheck %s --check-prefix=OLD

; CHECK: i32 23, ![[RANGE:[0-9]+]]}
; CHECK: ![[RANGE]] = !{i32 8, i32 64, i32 32}
; OLD: error: a wave size needs shader model 6.6, and a range of them 6.8
define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="64,1,1" "hlsl.wavesize"="8,64,32" {
  ret void
}
