; RUN: dxpass-opt -passes=flatten-memory,verify %s | FileCheck %s

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

%Cell = type { double, float, i32, float, [4 x i8] }

; CHECK-DAG: @grid = external addrspace(3) global [24 x float], align 4
; CHECK-DAG: @cells.0 = external addrspace(3) global [4 x double], align 8
; CHECK-DAG: @cells.1 = external addrspace(3) global [8 x float], align 4
; CHECK-DAG: @cells.2 = external addrspace(3) global [8 x i32], align 4
; CHECK-DAG: @colors = internal constant [6 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6], align 4
; CHECK-DAG: @table = internal constant [3 x i32] [i32 9, i32 200, i32 31], align 4
; CHECK-DAG: @seen = internal global i32 1, align 4
@grid = external addrspace(3) global [2 x [3 x <4 x float>]], align 16
@cells = external addrspace(3) global [4 x %Cell]
@colors = private constant [2 x <3 x i32>] [<3 x i32> <i32 1, i32 2, i32 3>, <3 x i32> <i32 4, i32 5, i32 6>]
@table = private constant [3 x i8] c"\09\C8\1F"
@seen = internal global i1 true
@unused = internal global <4 x float> zeroinitializer

; CHECK-NOT: @unused
; CHECK-LABEL: @constant_offset(
; CHECK-NEXT: store float 1.000000e+00, {{.*}} @grid, i32 0, i32 20), align 4
; CHECK-NEXT: store float 2.000000e+00, {{.*}} @grid, i32 0, i32 21), align 4
define void @constant_offset() {
  store <2 x float> <float 1.0, float 2.0>, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @grid, i32 80), align 16
  ret void
}

; CHECK-LABEL: @members(
; CHECK-NEXT: getelementptr inbounds [4 x double], ptr addrspace(3) @cells.0, i32 0, i32 %i
; CHECK: store float
; CHECK: store i32
; CHECK: [[FIRST:%[^ ]+]] = mul i32 %i, 2
; CHECK-NEXT: [[SECOND:%[^ ]+]] = add i32 [[FIRST]], 1
; CHECK-NEXT: getelementptr inbounds [8 x float], ptr addrspace(3) @cells.1, i32 0, i32 [[SECOND]]
; CHECK: atomicrmw add ptr addrspace(3) {{%[^ ]+}}, i32 1 seq_cst
define void @members(i32 %i) {
  %cell = getelementptr [24 x i8], ptr addrspace(3) @cells, i32 %i
  call void @llvm.memset.p3.i32(ptr addrspace(3) %cell, i8 0, i32 24, i1 false)
  %count = getelementptr i8, ptr addrspace(3) %cell, i32 12
  %old = atomicrmw add ptr addrspace(3) %count, i32 1 monotonic
  ret void
}

; The stride of a byte offset is found in the arithmetic that gave it.
; CHECK-LABEL: @byte_offset(
; CHECK: [[ROW:%[^ ]+]] = sdiv i32 %offset, 12
; CHECK: mul i32 [[ROW]], 3
; CHECK: load i32
define i32 @byte_offset(i1 %c) {
  %offset = select i1 %c, i32 12, i32 0
  %p = getelementptr i8, ptr @colors, i32 %offset
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @narrow(
; CHECK: [[WORD:%[^ ]+]] = load i32, ptr
; CHECK-NEXT: %x = trunc i32 [[WORD]] to i8
; CHECK: store i32 0, ptr @seen
define i8 @narrow(i32 %i) {
  %p = getelementptr [3 x i8], ptr @table, i32 0, i32 %i
  %x = load i8, ptr %p
  store i1 false, ptr @seen
  ret i8 %x
}

; Only the lane that changes is stored, since other threads may be writing the rest.
; CHECK-LABEL: @one_lane(
; CHECK-NEXT: [[LANE:%[^ ]+]] = getelementptr inbounds [24 x float], ptr addrspace(3) @grid, i32 0, i32 %i
; CHECK-NEXT: store float %x, ptr addrspace(3) [[LANE]]
; CHECK-NEXT: ret void
define void @one_lane(i32 %i, float %x) {
  %old = load <4 x float>, ptr addrspace(3) @grid
  %new = insertelement <4 x float> %old, float %x, i32 %i
  store <4 x float> %new, ptr addrspace(3) @grid
  ret void
}

; CHECK-LABEL: @local(
; CHECK-NEXT: %rows = alloca [6 x i32], align 4
; CHECK-NEXT: call void @llvm.lifetime.start.p0(i64 24, ptr %rows)
; CHECK: [[OLD:%[^ ]+]] = load i32, ptr [[P:%[^ ,]+]]
; CHECK-NEXT: [[NEW:%[^ ]+]] = add i32 [[OLD]], 5
; CHECK-NEXT: store i32 [[NEW]], ptr [[P]]
; CHECK: ret i32 [[OLD]]
define i32 @local(i32 %i) {
  %rows = alloca [2 x [3 x i32]], align 16
  call void @llvm.lifetime.start.p0(i64 24, ptr %rows)
  %p = getelementptr [2 x [3 x i32]], ptr %rows, i32 0, i32 1, i32 %i
  %old = atomicrmw add ptr %p, i32 5 monotonic
  ret i32 %old
}

; CHECK-LABEL: @pointer_loop(
; CHECK-NOT: phi ptr
; CHECK: phi i32
; CHECK-NOT: phi ptr
; CHECK: icmp slt i32 {{%[^ ]+}}, 96
define void @pointer_loop() {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(3) [ @grid, %entry ], [ %next, %loop ]
  store float 0.0, ptr addrspace(3) %p
  %next = getelementptr i8, ptr addrspace(3) %p, i32 16
  %more = icmp ult ptr addrspace(3) %next, getelementptr (i8, ptr addrspace(3) @grid, i32 96)
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Bits are packed in a vector of i1, which the optimizer loads to test one of them.
; CHECK-LABEL: @bits(
; CHECK-COUNT-3: load i32
; CHECK: %v = bitcast <3 x i32> {{%[^ ]+}} to <96 x i1>
define <96 x i1> @bits() {
  %v = load <96 x i1>, ptr @colors
  ret <96 x i1> %v
}

; Clang 22 copies 16 bytes of a float3 that has 12. The rest must not reach the next element.
; CHECK-LABEL: @overlong_copy(
; CHECK-COUNT-3: store float
; CHECK-NEXT: ret void
define void @overlong_copy() {
  %v = alloca [3 x float]
  call void @llvm.memcpy.p3.p0.i32(ptr addrspace(3) @grid, ptr %v, i32 16, i1 false)
  ret void
}

; CHECK-LABEL: @some_lane(
; CHECK-NEXT: [[LANE:%[^ ]+]] = getelementptr inbounds [24 x float], ptr addrspace(3) @grid, i32 0, i32 %i
; CHECK-NEXT: [[X:%[^ ]+]] = load float, ptr addrspace(3) [[LANE]]
; CHECK-NEXT: ret float [[X]]
define float @some_lane(i32 %i) {
  %v = load <4 x float>, ptr addrspace(3) @grid
  %x = extractelement <4 x float> %v, i32 %i
  ret float %x
}
