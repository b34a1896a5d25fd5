; RUN: dxpass-opt -S -passes=propagate-constants,verify %s | FileCheck %s

; The flag stays 1 only because the branch that would change it is never taken.
; CHECK-LABEL: define i32 @round_a_loop
; CHECK-NOT: @use
; CHECK: ret i32 1
define i32 @round_a_loop() {
entry:
  br label %loop
loop:
  %flag = phi i32 [ 1, %entry ], [ %kept, %latch ]
  %is_set = icmp eq i32 %flag, 1
  br i1 %is_set, label %latch, label %change
change:
  call void @use(i32 0, i1 false, i1 false)
  br label %latch
latch:
  %kept = phi i32 [ %flag, %loop ], [ 2, %change ]
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret i32 %kept
}

; CHECK-LABEL: define void @under_a_branch
; CHECK: @use(i32 3, i1 true, i1 %unknown)
define void @under_a_branch(i32 %x, i32 %y) {
entry:
  %is_three = icmp eq i32 %x, 3
  %is_small = icmp ult i32 %y, 4
  %both = and i1 %is_three, %is_small
  br i1 %both, label %then, label %done
then:
  %known = icmp ult i32 %y, 8
  %unknown = icmp ult i32 %y, 3
  call void @use(i32 %x, i1 %known, i1 %unknown)
  br label %done
done:
  ret void
}

declare void @use(i32, i1, i1)
declare i1 @again()
