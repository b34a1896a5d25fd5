; Clang 21 gives a float3 16 bytes; the buffer packs it in 12.
; RUN: dxpass-opt -passes=lower-pointer-access,verify %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

%Body = type <{ <3 x float>, float, <3 x float>, [2 x i32] }>

; CHECK-LABEL: @member(
; CHECK: @llvm.dx.resource.load.rawbuffer.v3f32{{.*}} %h, i32 %i, i32 16)
define <3 x float> @member(target("dx.RawBuffer", %Body, 1, 0) %h, i32 %i) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", %Body, 1, 0) %h, i32 %i)
  %velocity = getelementptr i8, ptr %p, i32 20
  %v = load <3 x float>, ptr %velocity
  ret <3 x float> %v
}

; An i64 over padding and a float moves the float alone.
; CHECK-LABEL: @punned(
; CHECK-NOT: i64
; CHECK: [[PAIR:%[^ ]+]] = call { float, i1 } @llvm.dx.resource.load.rawbuffer.f32{{.*}} %h, i32 0, i32 12)
; CHECK-NEXT: [[MASS:%[^ ]+]] = extractvalue { float, i1 } [[PAIR]], 0
; CHECK-NEXT: @llvm.dx.resource.store.rawbuffer{{.*}} %h, i32 1, i32 12, float [[MASS]])
; CHECK-NEXT: ret void
define void @punned(target("dx.RawBuffer", %Body, 1, 0) %h) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", %Body, 1, 0) %h, i32 0)
  %from = getelementptr i8, ptr %p, i32 12
  %v = load i64, ptr %from
  %q = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", %Body, 1, 0) %h, i32 1)
  %to = getelementptr i8, ptr %q, i32 12
  store i64 %v, ptr %to
  ret void
}

; CHECK-LABEL: @into_padding(
; CHECK-NEXT: ret void
define void @into_padding(target("dx.RawBuffer", %Body, 1, 0) %h) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", %Body, 1, 0) %h, i32 0)
  %gap = getelementptr i8, ptr %p, i32 32
  store i32 0, ptr %gap
  ret void
}

; CHECK-LABEL: @cleared(
; CHECK-NEXT: %h, i32 0, i32 0, <3 x float> zeroinitializer)
; CHECK-NEXT: %h, i32 0, i32 12, <4 x float> zeroinitializer)
; CHECK-NEXT: %h, i32 0, i32 28, <2 x i32> zeroinitializer)
; CHECK-NEXT: ret void
define void @cleared(target("dx.RawBuffer", %Body, 1, 0) %h) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", %Body, 1, 0) %h, i32 0)
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 44, i1 false)
  ret void
}

; CHECK-LABEL: @with_status(
; CHECK: @llvm.dx.resource.load.rawbuffer.v3f32{{.*}} %h, i32 %i, i32 0)
; CHECK: @llvm.dx.resource.load.rawbuffer.f32{{.*}} %h, i32 %i, i32 12)
; CHECK: @llvm.dx.resource.load.rawbuffer.i32{{.*}} %h, i32 %i, i32 32)
; CHECK: [[ALL:%[^ ]+]] = and i1
; CHECK-NEXT: ret i1 [[ALL]]
define i1 @with_status(target("dx.RawBuffer", %Body, 1, 0) %h, i32 %i) {
  %r = call { %Body, i1 } @llvm.dx.resource.load.rawbuffer(target("dx.RawBuffer", %Body, 1, 0) %h, i32 %i, i32 0)
  %mapped = extractvalue { %Body, i1 } %r, 1
  ret i1 %mapped
}
