; RUN: dxpass-opt -passes=simplify -verify-each %s | FileCheck %s

target triple = "dxil-ms-dx"

; CHECK-LABEL: define i32 @cascade(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 20
define i32 @cascade() {
entry:
  switch i32 2, label %other [ i32 1, label %join
                               i32 2, label %join ]
other:
  call void @act()
  br label %join
join:
  %flag = phi i1 [ false, %entry ], [ false, %entry ], [ true, %other ]
  br i1 %flag, label %yes, label %no
yes:
  ret i32 10
no:
  ret i32 20
}

; CHECK-LABEL: define i32 @empty_arms(
; CHECK-NEXT: entry:
; CHECK-NEXT: [[CHOICE:%.*]] = select i1 %c, i32 %x, i32 7
; CHECK-NEXT: ret i32 [[CHOICE]]
define i32 @empty_arms(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %result = phi i32 [ %x, %arm ], [ 7, %entry ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @asked_to_branch(
; CHECK: br i1 %c, label %arm, label %join, !dx.controlflow.hints
define i32 @asked_to_branch(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %join, !dx.controlflow.hints !0
arm:
  br label %join
join:
  %result = phi i32 [ %x, %arm ], [ 7, %entry ]
  ret i32 %result
}

; The threads of both arms still meet in the latch. The unused counter goes.
; CHECK-LABEL: define void @latch(
; CHECK-NOT: phi
; CHECK: latch:
; CHECK-NEXT: br label %head, !llvm.loop
define void @latch(i32 %x) {
entry:
  br label %head
head:
  %count = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %count, 1
  switch i32 %x, label %done [ i32 0, label %arm
                               i32 1, label %latch ]
arm:
  call void @act()
  br label %latch
latch:
  br label %head, !llvm.loop !1
done:
  ret void
}

; CHECK-LABEL: define void @loop_keeps_an_exit(
; CHECK: call void @act()
; CHECK: br i1 true, label %head, label
define void @loop_keeps_an_exit(i1 %c) {
entry:
  br i1 %c, label %head, label %done
head:
  call void @act()
  %never = icmp eq i32 1, 2
  br i1 %never, label %done, label %head
done:
  ret void
}

declare void @act()

!0 = distinct !{!0, !"dx.controlflow.hints", i32 1}
!1 = distinct !{!1}
