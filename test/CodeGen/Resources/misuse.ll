; RUN: not dxpass-opt -passes=lower-resource-ops %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() {
  %srv = call target("dx.TypedBuffer", <4 x float>, 0, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
; CHECK: misuse.ll:8:3: error: llvm.dx.resource.store.typedbuffer does not apply to a SRV of kind TypedBuffer
  call void @llvm.dx.resource.store.typedbuffer(target("dx.TypedBuffer", <4 x float>, 0, 0, 0) %srv, i32 0, float 1.0)
; CHECK: error: llvm.dx.resource.load.typedbuffer moves at most four 32-bit components, which <3 x double> is not
  %wide = call { <3 x double>, i1 } @llvm.dx.resource.load.typedbuffer(target("dx.TypedBuffer", <4 x float>, 0, 0, 0) %srv, i32 0)
; CHECK: error: this resource is used before anything is assigned to it
  %n = call i32 @llvm.dx.resource.getdimensions.x(target("dx.RawBuffer", i8, 0, 0) poison)
; CHECK: error: unknown intrinsic llvm.dx.resource.teleport
  call void @llvm.dx.resource.teleport(target("dx.TypedBuffer", <4 x float>, 0, 0, 0) %srv)
  ret void
}
