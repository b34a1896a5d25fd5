; RUN: dxpass-opt -S -passes=forward-memory,verify %s | FileCheck %s

%Payload = type { float, i32 }
@shared = addrspace(3) global [4 x i32] undef

; CHECK-LABEL: define i32 @neighbours
; CHECK-NEXT: ret i32 %x
define i32 @neighbours(i32 %i, i32 %x) {
  %array = alloca [4 x i32]
  %j = add i32 %i, 1
  %p = getelementptr [4 x i32], [4 x i32]* %array, i32 0, i32 %i
  %q = getelementptr [4 x i32], [4 x i32]* %array, i32 0, i32 %j
  store i32 %x, i32* %p
  store i32 7, i32* %q
  %value = load i32, i32* %p
  ret i32 %value
}

; CHECK-LABEL: define i32 @may_overlap
; CHECK: ret i32 %value
define i32 @may_overlap(i32 %i, i32 %j, i32 %x) {
  %array = alloca [4 x i32]
  %p = getelementptr [4 x i32], [4 x i32]* %array, i32 0, i32 %i
  %q = getelementptr [4 x i32], [4 x i32]* %array, i32 0, i32 %j
  store i32 %x, i32* %p
  store i32 7, i32* %q
  %value = load i32, i32* %p
  ret i32 %value
}

; CHECK-LABEL: define i32 @barrier
; CHECK: store i32 %x
; CHECK: ret i32 %value
define i32 @barrier(i32 %i, i32 %x) {
  %p = getelementptr [4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 %i
  store i32 %x, i32 addrspace(3)* %p
  call void @dx.op.barrier(i32 80, i32 9)
  %value = load i32, i32 addrspace(3)* %p
  ret i32 %value
}

; CHECK-LABEL: define void @copied_back
; CHECK-NEXT: %count = getelementptr
; CHECK-NEXT: store i32 2, i32* %count
; CHECK-NEXT: ret void
define void @copied_back(%Payload* noalias %payload) {
  %color = getelementptr %Payload, %Payload* %payload, i32 0, i32 0
  %count = getelementptr %Payload, %Payload* %payload, i32 0, i32 1
  %old = load float, float* %color
  store i32 1, i32* %count
  store float %old, float* %color
  store i32 2, i32* %count
  ret void
}

; CHECK-LABEL: define void @may_be_the_same
; CHECK: store i32 %old, i32* %a
define void @may_be_the_same(i32* %a, i32* %b) {
  %old = load i32, i32* %a
  store i32 1, i32* %b
  store i32 %old, i32* %a
  ret void
}

declare void @dx.op.barrier(i32, i32)
