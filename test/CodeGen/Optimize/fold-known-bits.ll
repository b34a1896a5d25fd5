; RUN: dxpass-opt -S -passes=fold-known-bits,verify %s | FileCheck %s

; CHECK-LABEL: define i32 @unpack
; CHECK-NEXT: %low = and i32 %a, 255
; CHECK-NEXT: %half = lshr i32 %low, 1
; CHECK-NEXT: ret i32 %half
define i32 @unpack(i32 %a, i32 %b) {
  %low = and i32 %a, 255
  %high = shl i32 %b, 8
  %packed = or i32 %low, %high
  %again = and i32 %packed, 255
  %half = sdiv i32 %again, 2
  ret i32 %half
}

; CHECK-LABEL: define void @counter
; CHECK: @use(i32 %i, i1 true, i1 %small)
define void @counter() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wrapped = urem i32 %i, 100
  %fits = icmp slt i32 %i, 100
  %small = icmp slt i32 %i, 99
  call void @use(i32 %wrapped, i1 %fits, i1 %small)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @use(i32, i1, i1)
