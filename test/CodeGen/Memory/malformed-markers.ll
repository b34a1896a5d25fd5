; RUN: not dxpass-opt -passes=legalize %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %a = alloca [4 x i32]
; CHECK: error: a call of @llvm.lifetime.start.p0 must be void
  %r = call i32 @llvm.lifetime.start.p0(ptr %a)
; CHECK: error: @llvm.lifetime.end.p0 takes a pointer
  call void @llvm.lifetime.end.p0(i64 16)
; CHECK: error: a call of @llvm.memset.p0.i32 must be void
  %s = call i32 @llvm.memset.p0.i32(ptr %a, i8 0, i32 16, i1 false)
; CHECK: error: @llvm.memcpy.p0.p0.i32 takes a pointer, a pointer and a length
  call void @llvm.memcpy.p0.p0.i32(ptr %a, i8 0, i32 16, i1 false)
  ret void
}
