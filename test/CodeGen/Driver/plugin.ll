; RUN: dxpass-opt -load-pass-plugin=%S/../../../examples/count_blocks.py -passes=legalize,count-blocks %s | FileCheck %s
; CHECK: call i32 @dx.op.atomicBinOp.i32(i32 78,
; CHECK: !"BlockCounts", i32 9, i32 0, i32 1, i32 11,

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}
