; Implicit bindings go in clang's order into the first gap that fits, by class and space.
; RUN: dxpass-opt -passes=place-bindings %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() {
  %fixed = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 2, i32 2, i32 0, ptr null)
; CHECK: %rest = {{.*}}handlefrombinding{{.*}}(i32 0, i32 7, i32 0, i32 5,
  %rest = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 9, i32 0, i32 0, i32 5, ptr null)
; CHECK: %three = {{.*}}handlefrombinding{{.*}}(i32 0, i32 4, i32 3, i32 0,
  %three = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 1, i32 0, i32 3, i32 0, ptr null)
; CHECK: %two = {{.*}}handlefrombinding{{.*}}(i32 0, i32 0, i32 2, i32 1,
  %two = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 2, i32 0, i32 2, i32 1, ptr null)
; CHECK: %srv = {{.*}}handlefrombinding{{.*}}(i32 0, i32 0, i32 3, i32 0,
  %srv = call target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 3, i32 0, i32 3, i32 0, ptr null)
; CHECK: %elsewhere = {{.*}}handlefrombinding{{.*}}(i32 1, i32 0, i32 3, i32 0,
  %elsewhere = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 4, i32 1, i32 3, i32 0, ptr null)
  ret void
}
; CHECK-NOT: implicitbinding
