; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

; CHECK: Function uav_vector : 0x00002000
define <2 x float> @uav_vector() {
  %h = call target("dx.Texture", <2 x float>, 1, 0, 0, 2) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.Texture", <2 x float>, 1, 0, 0, 2) %h, <2 x i32> zeroinitializer)
  %v = load <2 x float>, ptr %p
  ret <2 x float> %v
}

; CHECK: Function srv_status : 0x00001000
define i1 @srv_status() {
  %h = call target("dx.TypedBuffer", <4 x float>, 0, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %l = call { <4 x float>, i1 } @llvm.dx.resource.load.typedbuffer(target("dx.TypedBuffer", <4 x float>, 0, 0, 0) %h, i32 0)
  %s = extractvalue { <4 x float>, i1 } %l, 1
  ret i1 %s
}

; CHECK: Function typed_atomic : 0x08100000
define void @typed_atomic() {
  %h = call target("dx.TypedBuffer", i64, 1, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.TypedBuffer", i64, 1, 0, 0) %h, i32 0)
  %r = atomicrmw add ptr %p, i64 1 seq_cst
  ret void
}

; A handle from the heap is in no table, so it sets no buffer flag.
; CHECK: Function heaps : 0xc0000000
define void @heaps() {
  %h = call target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefromheap(i32 0)
  %s = call target("dx.Sampler", 0) @llvm.dx.resource.handlefromheap(i32 1)
  ret void
}

; CHECK: Function clamp_and_offset : 0x400001000
define void @clamp_and_offset(<2 x i32> %offset) {
  %t = call target("dx.Texture", float, 0, 0, 0, 2) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %s = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %v = call float @llvm.dx.resource.sample.clamp(target("dx.Texture", float, 0, 0, 0, 2) %t, target("dx.Sampler", 0) %s, <2 x float> zeroinitializer, <2 x i32> %offset, float 2.0)
  ret void
}

!dx.valver = !{!0}
!0 = !{i32 1, i32 8}
