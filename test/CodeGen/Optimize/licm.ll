; RUN: dxpass-opt -S -passes=licm,verify %s | FileCheck %s --check-prefixes=CHECK,EAGER
; RUN: dxpass-opt -S '-passes=licm<no-speculate>,verify' %s | FileCheck %s --check-prefixes=CHECK,SURE

@shared = addrspace(3) global i32 undef
@private = internal global i32 0

; CHECK-LABEL: define void @arithmetic
; CHECK: %square = mul
; CHECK-NEXT: %own = load
; EAGER-NEXT: %rare = add
; CHECK: loop:
; CHECK: then:
; SURE-NEXT: %rare = add
; CHECK-NEXT: %guarded = udiv
define void @arithmetic(i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %square = mul i32 %x, %x
  %own = load i32, i32* @private
  %hit = icmp eq i32 %i, %square
  br i1 %hit, label %then, label %latch
then:
  %rare = add i32 %own, 7
  %guarded = udiv i32 %rare, %x
  store i32 %guarded, i32 addrspace(3)* @shared
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The loop waits for another thread, writes @private, and loses lanes as it goes.
; CHECK-LABEL: define void @stays
; CHECK: loop:
; CHECK-NEXT: %flag = load
; CHECK-NEXT: %own = load
; CHECK-NEXT: %sum = call
define void @stays(i32 %x) {
entry:
  br label %loop
loop:
  %flag = load i32, i32 addrspace(3)* @shared
  %own = load i32, i32* @private
  %sum = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
  %total = add i32 %own, %sum
  store i32 %total, i32* @private
  %waits = icmp eq i32 %flag, 0
  br i1 %waits, label %loop, label %done
done:
  ret void
}

declare i32 @dx.op.waveActiveOp.i32(i32, i32, i8, i8)
