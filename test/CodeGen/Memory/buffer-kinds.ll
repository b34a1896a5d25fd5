; RUN: dxpass-opt -passes=lower-pointer-access,verify %s | FileCheck %s

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-LABEL: @byte_address(
; CHECK-NEXT: [[AT:%[^ ]+]] = add i32 %address, 8
; CHECK-NEXT: @llvm.dx.resource.load.rawbuffer.v7f32{{.*}} %h, i32 [[AT]], i32 poison)
define <7 x float> @byte_address(target("dx.RawBuffer", i8, 1, 0) %h, i32 %address) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i8, 1, 0) %h, i32 %address)
  %q = getelementptr i8, ptr %p, i32 8
  %v = load <7 x float>, ptr %q
  ret <7 x float> %v
}

; A typed element is written whole, so the other lanes are read first.
; CHECK-LABEL: @one_lane(
; CHECK-NEXT: [[PAIR:%[^ ]+]] = call { <4 x float>, i1 } @llvm.dx.resource.load.typedbuffer
; CHECK-NEXT: [[OLD:%[^ ]+]] = extractvalue { <4 x float>, i1 } [[PAIR]], 0
; CHECK-NEXT: [[NEW:%[^ ]+]] = insertelement <4 x float> [[OLD]], float %x, i32 2
; CHECK-NEXT: @llvm.dx.resource.store.typedbuffer{{.*}} %h, <2 x i32> %at, <4 x float> [[NEW]])
define void @one_lane(target("dx.Texture", <4 x float>, 1, 0, 0, 2) %h, <2 x i32> %at, float %x) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.Texture", <4 x float>, 1, 0, 0, 2) %h, <2 x i32> %at)
  %z = getelementptr i8, ptr %p, i32 8
  store float %x, ptr %z
  ret void
}

; CHECK-LABEL: @some_lane(
; CHECK: extractelement <4 x float> {{%[^ ]+}}, i32 %lane
define float @some_lane(target("dx.Texture", <4 x float>, 1, 0, 0, 2) %h, <2 x i32> %at, i32 %lane) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.Texture", <4 x float>, 1, 0, 0, 2) %h, <2 x i32> %at)
  %q = getelementptr [4 x i8], ptr %p, i32 %lane
  %x = load float, ptr %q
  ret float %x
}

; CHECK-LABEL: @atomics(
; CHECK-NEXT: @llvm.dx.resource.atomic.binop{{.*}} %h, i32 2, i32 %i, i32 4, i32 8)
; CHECK-NEXT: [[MINUS:%[^ ]+]] = sub i32 0, %i
; CHECK-NEXT: @llvm.dx.resource.atomic.binop{{.*}} %h, i32 0, i32 %i, i32 4, i32 [[MINUS]])
; CHECK-NEXT: @llvm.dx.resource.atomic.binop{{.*}} %h, i32 7, i32 %i, i32 0, i32 5)
; CHECK-NEXT: [[WAS:%[^ ]+]] = call i32 @llvm.dx.resource.atomic.compare.exchange{{.*}} %h, i32 %i, i32 0, i32 1, i32 2)
; CHECK-NEXT: [[SWAPPED:%[^ ]+]] = icmp eq i32 [[WAS]], 1
; CHECK-NEXT: ret i1 [[SWAPPED]]
define i1 @atomics(target("dx.RawBuffer", { i32, i32 }, 1, 0) %h, i32 %i) {
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", { i32, i32 }, 1, 0) %h, i32 %i)
  %second = getelementptr i8, ptr %p, i32 4
  %a = call i32 @llvm.dx.interlocked.or.i32.p0(ptr %second, i32 8)
  %b = atomicrmw sub ptr %second, i32 %i monotonic
  %c = atomicrmw umax ptr %p, i32 5 monotonic
  %d = cmpxchg ptr %p, i32 1, i32 2 monotonic monotonic
  %swapped = extractvalue { i32, i1 } %d, 1
  ret i1 %swapped
}
