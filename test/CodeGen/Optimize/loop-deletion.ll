; RUN: dxpass-opt -S -passes=loop-deletion,verify %s | FileCheck %s

@shared = addrspace(3) global i32 undef

; CHECK-LABEL: define i32 @nest
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %n
define i32 @nest(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %inner ]
  %j.next = add i32 %j, 1
  %again = icmp ne i32 %j.next, %n
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %outer, label %done
done:
  %result = phi i32 [ %n, %latch ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @gives_a_value
; CHECK: br i1 %more, label %loop
define i32 @gives_a_value(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

; CHECK-LABEL: define void @waits
; CHECK: br i1 %more, label %loop
define void @waits() {
entry:
  br label %loop
loop:
  %flag = load i32, i32 addrspace(3)* @shared
  %more = icmp eq i32 %flag, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; An even counter never meets an odd bound.
; CHECK-LABEL: define void @may_miss_its_bound
; CHECK: br i1 %more, label %loop
define void @may_miss_its_bound(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
