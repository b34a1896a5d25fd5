; RUN: dxpass-opt -passes=legalize,shader-flags,validate %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.8-vertex"

; CHECK: Extended command information
define void @main() "hlsl.shader"="vertex" {
  %log = call target("dx.TypedBuffer", i32, 1, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
; CHECK: call i32 @dx.op.startVertexLocation.i32(i32 256)
  %vertex = call i32 @llvm.dx.start.vertex.location()
; CHECK: call i32 @dx.op.startInstanceLocation.i32(i32 257)
  %instance = call i32 @llvm.dx.start.instance.location()
  call void @llvm.dx.resource.store.typedbuffer(target("dx.TypedBuffer", i32, 1, 0, 0) %log, i32 %instance, i32 %vertex)
  ret void
}
