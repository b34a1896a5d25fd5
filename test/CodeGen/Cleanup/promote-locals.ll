; RUN: dxpass-opt -passes=promote-locals,simplify -verify-each %s | FileCheck %s

target triple = "dxilv1.6-unknown-shadermodel6.6-library"

%struct.Padded = type { i32, [4 x i8], <2 x float> }

; CHECK-NOT: @own
; CHECK: @common = internal global
@own = internal global [2 x i32] [i32 5, i32 6]
@common = internal global i32 0

; CHECK-LABEL: define i32 @loop(
; CHECK: %i = phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK: ret i32 %next
define i32 @loop(i32 %n) {
entry:
  %i = alloca i32
  %address = alloca ptr
  store ptr %i, ptr %address
  store i32 0, ptr %i
  br label %body
body:
  %pointer = load ptr, ptr %address
  %old = load i32, ptr %pointer
  %next = add i32 %old, 1
  store i32 %next, ptr %i
  %more = icmp ult i32 %next, %n
  br i1 %more, label %body, label %done
done:
  %result = load i32, ptr %i
  ret i32 %result
}

; A byte array may hold bit-fields, so it is copied like any other member.
; CHECK-LABEL: define void @copy_keeps_bytes(
; CHECK-NEXT: store i32 16843009, ptr %out
; CHECK-NEXT: [[BYTES:%.*]] = getelementptr inbounds i8, ptr %out, i32 4
; CHECK-NEXT: store i32 16843009, ptr [[BYTES]]
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr inbounds i8, ptr %out, i32 8
; CHECK-NEXT: store <2 x float> {{.*}}, ptr [[FIELD]]
; CHECK-NEXT: ret void
define void @copy_keeps_bytes(ptr %out) {
  %local = alloca %struct.Padded
  call void @llvm.memset.p0.i32(ptr %local, i8 1, i32 16, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %out, ptr %local, i32 16, i1 false)
  ret void
}

; Bytes 2 to 5 of 11 22 33 44 aa bb 80 3f.
; CHECK-LABEL: define i32 @punning(
; CHECK-NEXT: ret i32 -1146469325
define i32 @punning() {
  %local = alloca { i32, float }
  store i64 4575657222552625681, ptr %local
  %high = getelementptr i8, ptr %local, i32 4
  store i16 -17494, ptr %high
  %middle = getelementptr i8, ptr %local, i32 2
  %result = load i32, ptr %middle
  ret i32 %result
}

; CHECK-LABEL: define float @untyped_bytes(
; CHECK-NEXT: ret float %x
define float @untyped_bytes(float %x) {
  %local = alloca [8 x i8]
  %second = getelementptr i8, ptr %local, i32 4
  store float %x, ptr %second
  %result = load float, ptr %second
  ret float %result
}

; CHECK-LABEL: define i32 @dynamic_index(
; CHECK-NEXT: alloca [2 x i32]
define i32 @dynamic_index(i32 %i) {
  %local = alloca [2 x i32]
  store [2 x i32] [i32 1, i32 2], ptr %local
  %element = getelementptr i32, ptr %local, i32 %i
  %result = load i32, ptr %element
  ret i32 %result
}

; CHECK-LABEL: define i32 @never_written(
; CHECK-NEXT: %read = load i32, ptr @common
; CHECK-NEXT: ret i32 %read
define i32 @never_written() {
  %local = alloca i32
  %nothing = load i32, ptr %local
  %read = load i32, ptr @common
  %sum = add i32 %read, %nothing
  ret i32 %sum
}

; CHECK-LABEL: define void @main(
; CHECK-NEXT: call {{.*}} @llvm.dx.resource.handlefrombinding
; CHECK-NEXT: store i32 6, ptr @common
; CHECK-NEXT: ret void
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
  %slot = alloca target("dx.RawBuffer", i8, 1, 0)
  %unused = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  store target("dx.RawBuffer", i8, 1, 0) %unused, ptr %slot
  %second = load i32, ptr getelementptr (i8, ptr @own, i32 4)
  store i32 %second, ptr @common
  ret void
}
