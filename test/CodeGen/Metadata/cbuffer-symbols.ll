; RUN: dxpass-opt -dxil-translate-metadata %s | FileCheck %s
; RUN: dxpass-opt -passes=legalize -disable-dxil-remove-unused-resources %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

define void @f() {
; CHECK: %CBuffer = type { i32, float }
  %stated = call target("dx.CBuffer", target("dx.Layout", { i32, float }, 8, 0, 4)) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
; CHECK: %CBuffer.1 = type { { i32, double } }
  %padded = call target("dx.CBuffer", <{ i32, target("dx.Padding", 4), double }>) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  ret void
}
