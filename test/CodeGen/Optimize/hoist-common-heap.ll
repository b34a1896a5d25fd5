; RUN: dxpass-opt -S -passes=hoist-common,verify %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

; The index into the heap may be uniform only within each arm.
; CHECK-LABEL: entry:
; CHECK-NEXT: handlefromheap(i32 3)
; CHECK-NEXT: br i1 %c
; CHECK: handlefromheap(i32 %x)
; CHECK: handlefromheap(i32 %x)
define void @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %fixed = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromheap(i32 3)
  %first = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromheap(i32 %x)
  call void @use(target("dx.RawBuffer", i32, 1, 0) %fixed, target("dx.RawBuffer", i32, 1, 0) %first, i32 1)
  ret void
else:
  %same = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromheap(i32 3)
  %second = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromheap(i32 %x)
  call void @use(target("dx.RawBuffer", i32, 1, 0) %same, target("dx.RawBuffer", i32, 1, 0) %second, i32 2)
  ret void
}

declare void @use(target("dx.RawBuffer", i32, 1, 0), target("dx.RawBuffer", i32, 1, 0), i32)
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromheap(i32)
