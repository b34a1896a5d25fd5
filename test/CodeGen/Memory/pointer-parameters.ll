; What a function can see through a pointer keeps its members.
; RUN: dxpass-opt -passes=flatten-memory,type-pointers,verify %s | FileCheck %s

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

; CHECK: target datalayout = "{{.*}}-i16:32-{{.*}}"
; CHECK: target triple = "dxil-ms-dx"
%Ray = type { <3 x float>, i32 }

; CHECK: @llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @caller, ptr null }]

; CHECK-LABEL: define void @stated(%Ray* sret
; CHECK-NEXT: getelementptr inbounds %Ray, %Ray* %ray, i32 0, i32 1
define void @stated(ptr sret(%Ray) %ray) {
  %id = getelementptr i8, ptr %ray, i32 12
  store i32 1, ptr %id
  ret void
}

; CHECK-LABEL: define void @inferred(float* %one, [4 x i32]* {{.*}}%many, { i32, float }* %mixed, i32 %i)
define void @inferred(ptr %one, ptr dereferenceable(16) %many, ptr %mixed, i32 %i) {
  store float 1.0, ptr %one
  %element = getelementptr [4 x i8], ptr %many, i32 %i
  store i32 2, ptr %element
  store i32 3, ptr %mixed
  %second = getelementptr i8, ptr %mixed, i32 4
  store float 4.0, ptr %second
  ret void
}

; CHECK-LABEL: define void @caller()
; CHECK: %ray = alloca %Ray
; CHECK: [[BYTES:%[^ ]+]] = bitcast %Ray* %ray to i8*
; CHECK-NEXT: call void @llvm.lifetime.start(i64 16, i8* [[BYTES]])
; CHECK-NEXT: [[ID:%[^ ]+]] = getelementptr inbounds %Ray, %Ray* %ray, i32 0, i32 1
; CHECK-NEXT: call void @outside(%Ray* %ray, i32* [[ID]], [4 x float]* %grid)
define void @caller() {
  %ray = alloca %Ray
  %grid = alloca [2 x [2 x float]]
  call void @llvm.lifetime.start(i64 16, ptr %ray)
  %id = getelementptr i8, ptr %ray, i32 12
  call void @outside(ptr %ray, ptr %id, ptr %grid)
  ret void
}

; CHECK: declare void @outside(%Ray*, i32*, [4 x float]*)
declare void @outside(ptr, ptr, ptr)
declare void @llvm.lifetime.start(i64, ptr)
