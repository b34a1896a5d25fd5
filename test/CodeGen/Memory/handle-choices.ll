; RUN: dxpass-opt -passes=forward-handles,lower-pointer-access,verify %s | FileCheck %s

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-LABEL: @selected(
; CHECK: [[INDEX:%[^ ]+]] = select i1 %c, i32 1, i32 %varying
; CHECK-NEXT: [[MARKED:%[^ ]+]] = call i32 @llvm.dx.resource.nonuniformindex(i32 [[INDEX]])
; CHECK-NEXT: %h = call {{.*}}handlefrombinding{{.*}}(i32 0, i32 0, i32 4, i32 [[MARKED]], ptr null)
; CHECK-NEXT: store.rawbuffer{{.*}} %h, i32 0, i32 0, i32 7)
define void @selected(i1 %c, i32 %i) {
  %varying = call i32 @llvm.dx.resource.nonuniformindex(i32 %i)
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 4, i32 1, ptr null)
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 4, i32 %varying, ptr null)
  %h = select i1 %c, target("dx.RawBuffer", i32, 1, 0) %a, target("dx.RawBuffer", i32, 1, 0) %b
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %h, i32 0)
  store i32 7, ptr %p
  ret void
}

; CHECK-LABEL: @local_array(
; CHECK: store i32 3, ptr %array
; CHECK: store i32 2, ptr %second
; CHECK: [[INDEX:%[^ ]+]] = load i32, ptr %slot
; CHECK-NEXT: [[MARKED:%[^ ]+]] = call i32 @llvm.dx.resource.nonuniformindex(i32 [[INDEX]])
; CHECK-NEXT: %h = call {{.*}}handlefrombinding{{.*}}(i32 0, i32 0, i32 4, i32 [[MARKED]], ptr null)
define void @local_array(i32 %i) {
  %array = alloca [2 x target("dx.RawBuffer", i32, 1, 0)]
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 4, i32 3, ptr null)
  store target("dx.RawBuffer", i32, 1, 0) %a, ptr %array
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 4, i32 2, ptr null)
  %second = getelementptr i8, ptr %array, i32 4
  store target("dx.RawBuffer", i32, 1, 0) %b, ptr %second
  %slot = getelementptr [4 x i8], ptr %array, i32 %i
  %h = load target("dx.RawBuffer", i32, 1, 0), ptr %slot
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %h, i32 0)
  store i32 7, ptr %p
  ret void
}

; Clang copies a struct of two resources as one i64.
; CHECK-LABEL: @copied_as_integer(
; CHECK-NOT: i64
; CHECK: %h = call {{.*}}handlefrombinding{{.*}}(i32 0, i32 6, i32 1, i32 0, ptr null)
; CHECK-NEXT: store.rawbuffer{{.*}} %h,
define void @copied_as_integer() {
  %pair = alloca { target("dx.RawBuffer", i32, 1, 0), target("dx.RawBuffer", i32, 1, 0) }
  %copy = alloca target("dx.RawBuffer", i32, 1, 0)
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 5, i32 1, i32 0, ptr null)
  store target("dx.RawBuffer", i32, 1, 0) %a, ptr %pair
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 6, i32 1, i32 0, ptr null)
  %second = getelementptr i8, ptr %pair, i32 4
  store target("dx.RawBuffer", i32, 1, 0) %b, ptr %second
  %both = load i64, ptr %pair
  %high = lshr i64 %both, 32
  %word = trunc i64 %high to i32
  store i32 %word, ptr %copy
  %h = load target("dx.RawBuffer", i32, 1, 0), ptr %copy
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %h, i32 0)
  store i32 7, ptr %p
  ret void
}

; The optimizer merges the stores of two branches. Each resource gets its store back.
; CHECK-LABEL: @pointers_into_two(
; CHECK: switch i32
; CHECK-COUNT-2: call void @llvm.dx.resource.store.rawbuffer
define void @pointers_into_two(i1 %c) {
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 5, i32 1, i32 0, ptr null)
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 6, i32 1, i32 0, ptr null)
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %a, i32 0)
  %q = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %b, i32 1)
  %either = select i1 %c, ptr %p, ptr %q
  store i32 7, ptr %either
  ret void
}
