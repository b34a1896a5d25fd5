; RUN: dxpass-opt -passes=legalize,shader-flags %s | FileCheck %s

; The size is no use of 64-bit integers.
; CHECK: ; Shader Flags Value: 0x00000010
; CHECK: [[BYTES:%[^ ]+]] = bitcast [4 x i32]* {{.*}} to i8*
; CHECK: call void @llvm.lifetime.start(i64 16, i8* [[BYTES]])
; CHECK: call void @llvm.lifetime.end(i64 16, i8* %

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %a = alloca [4 x i32]
  %out = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %i = call i32 @llvm.dx.thread.id(i32 0)
  %j = call i32 @llvm.dx.thread.id(i32 1)
  call void @llvm.lifetime.start.p0(ptr %a)
  %to = getelementptr i32, ptr %a, i32 %i
  store i32 7, ptr %to
  %from = getelementptr i32, ptr %a, i32 %j
  %v = load i32, ptr %from
  call void @llvm.lifetime.end.p0(ptr %a)
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %out, i32 %i)
  store i32 %v, ptr %p
  ret void
}
