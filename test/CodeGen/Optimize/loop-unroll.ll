; RUN: dxpass-opt -S -passes=loop-unroll,verify %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=WARN %s < %t.log

; A counter need not advance by a constant.
; CHECK-LABEL: define void @halving
; CHECK-NEXT: entry:
; CHECK-NEXT: @use(i32 4)
; CHECK-NEXT: @use(i32 2)
; CHECK-NEXT: @use(i32 1)
; CHECK-NEXT: ret void
define void @halving() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 4, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = lshr i32 %i, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @forbidden
; CHECK: br i1 %more, label %loop
define void @forbidden() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: define void @too_long
; CHECK: br i1 %more, label %loop
define void @too_long() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 200
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define i32 @asked
; CHECK-NOT: br
; CHECK: @use(i32 199)
; CHECK-NEXT: ret i32 200
define i32 @asked() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 200
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret i32 %next
}

; Each copy keeps its way out, and the result comes from the copy that took it.
; CHECK-LABEL: define i32 @early_exit
; CHECK: %result = phi i32 [ 0, %{{.*}} ], [ 1, %{{.*}} ], [ -1, %{{.*}} ]
define i32 @early_exit(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @use(i32 %i)
  %found = icmp eq i32 %i, %x
  br i1 %found, label %done, label %latch
latch:
  call void @use(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  %result = phi i32 [ %i, %loop ], [ -1, %latch ]
  ret i32 %result
}

; CHECK-LABEL: define void @twice_in_each_trip
; CHECK: @use
; CHECK: @use
; CHECK-NOT: @use
; CHECK: !llvm.loop
define void @twice_in_each_trip(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !4
done:
  ret void
}

; CHECK-LABEL: define void @unknown_count
; WARN: loop-unroll.ll:119:3: warning: this loop is not unrolled
define void @unknown_count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !6
done:
  ret void
}

; The validator allows one such call in a function.
; CHECK-LABEL: define void @once_only
; CHECK: br i1 %more, label %loop
define void @once_only(i32* %unused) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @dx.op.setMeshOutputCounts(i32 168, i32 3, i32 1)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @two_conditions
; CHECK: @use(i32 2)
; CHECK-NOT: @use
; CHECK: ret void
define void @two_conditions(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %is_short = icmp ult i32 %next, 3
  %is_other = icmp ne i32 %i, %x
  %more = and i1 %is_short, %is_other
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @use(i32)
declare void @dx.op.setMeshOutputCounts(i32, i32, i32)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.full"}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.count", i32 2}
!6 = distinct !{!6, !3}
