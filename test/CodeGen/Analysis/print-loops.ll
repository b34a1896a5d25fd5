; RUN: dxpass-opt -passes='print<loops>' -disable-output %s 2>&1 | FileCheck %s

; CHECK:      Loop at depth 1 containing: %outer<header>,%inner<exiting>,%more,%latch<latch><exiting>
; CHECK-NEXT:   trip count: at most 4
; CHECK-NEXT:     Loop at depth 2 containing: %inner<header><exiting>,%more<latch><exiting>
; CHECK-NEXT:       trip count: at most 3
define void @nest(i1 %stop) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 6, %outer ], [ %j.next, %more ]
  br i1 %stop, label %done, label %more
more:
  %j.next = sub i32 %j, 2
  %j.ends = icmp eq i32 %j.next, 0
  br i1 %j.ends, label %latch, label %inner
latch:
  %i.next = add i32 %i, 1
  %i.again = icmp slt i32 %i.next, 4
  br i1 %i.again, label %outer, label %done
done:
  ret void
}
