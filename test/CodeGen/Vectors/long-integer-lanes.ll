; Shader model 6.9 keeps vectors, but not those whose lanes must be taken apart themselves.
; RUN: dxpass-opt -S -passes=legalize,validate %s | FileCheck %s
; CHECK: [[CHOSEN:%[0-9]+]] = icmp eq i32 [[ONE:%[0-9]+]], 1
; CHECK: select i1 [[CHOSEN]], i32 [[ONE]], i32 0
target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-v48:16:16-v96:32:32-v192:64:64"
target triple = "dxilv1.9-unknown-shadermodel6.9-compute"

define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
entry:
  %h = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %out = call ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t(target("dx.RawBuffer", i32, 1, 0) %h, i32 0)
  %one = load i32, ptr %out
  %w = zext i32 %one to i96
  %v = insertelement <2 x i96> zeroinitializer, i96 %w, i32 %one
  %e = extractelement <2 x i96> %v, i32 1
  %result = trunc i96 %e to i32
  store i32 %result, ptr %out
  ret void
}
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32, i32, i32, i32, ptr)
declare ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t(target("dx.RawBuffer", i32, 1, 0), i32)
