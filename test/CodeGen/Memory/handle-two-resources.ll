; RUN: not dxpass-opt -passes=lower-pointer-access %s 2>&1 | FileCheck %s

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

@left = private constant [5 x i8] c"Left\00"
@right = private constant [6 x i8] c"Right\00"

; CHECK-DAG: error: this phi has no unique resource: it may give 'Left' or 'Right'
define void @merged(i1 %c) {
entry:
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @left)
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr @right)
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %h = phi target("dx.RawBuffer", i32, 1, 0) [ %a, %entry ], [ %b, %side ]
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %h, i32 0)
  store i32 7, ptr %p
  ret void
}

; CHECK-DAG: error: this load from a local array has no unique resource: it may give 'Left' or 'Right'
define void @indexed(i32 %i) {
  %array = alloca [2 x target("dx.RawBuffer", i32, 1, 0)]
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @left)
  store target("dx.RawBuffer", i32, 1, 0) %a, ptr %array
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr @right)
  %second = getelementptr i8, ptr %array, i32 4
  store target("dx.RawBuffer", i32, 1, 0) %b, ptr %second
  %slot = getelementptr [4 x i8], ptr %array, i32 %i
  %h = load target("dx.RawBuffer", i32, 1, 0), ptr %slot
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %h, i32 0)
  store i32 7, ptr %p
  ret void
}
