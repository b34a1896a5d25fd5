; RUN: dxpass-opt -disable-output '-passes=print<dxil-resources>' %s 2>&1 | FileCheck %s
; RUN: not dxpass-opt -passes=check-resources %s 2>&1 | FileCheck %s --check-prefix=COUNTER

target triple = "dxil-pc-shadermodel6.6-library"

define void @f() {
; CHECK: Lower Bound: 3
; CHECK: Has Atomic64 Use: 1
  %wide = call target("dx.RawBuffer", i64, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 3, i32 1, i32 0, ptr null)
  %slot = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i64, 1, 0) %wide, i32 0)
  %before = atomicrmw max ptr %slot, i64 5 monotonic
; CHECK: Lower Bound: 4
; CHECK: Has Atomic64 Use: 0
  %bytes = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 4, i32 1, i32 0, ptr null)
; COUNTER: usage.ll:16:3: error: only a writable structured buffer has a counter
  %count = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i8, 1, 0) %bytes, i8 1)
  ret void
}
