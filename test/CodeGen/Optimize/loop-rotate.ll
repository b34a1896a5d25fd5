; RUN: dxpass-opt -S -passes=loop-rotate,verify %s | FileCheck %s

; CHECK-LABEL: define i32 @sum
; CHECK: icmp ugt i32 %n, 0
; CHECK: %next = add
; CHECK-NEXT: [[MORE:%.*]] = icmp ult i32 %next, %n
; CHECK-NEXT: br i1 [[MORE]], label %body, label %done, !llvm.loop
; CHECK: phi i32 [ %next, %body ], [ 0, %entry ]
define i32 @sum(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %head, !llvm.loop !0
done:
  ret i32 %i
}

; CHECK-LABEL: define void @votes
; CHECK: @dx.op.waveAnyTrue
; CHECK-NOT: call i1 @dx.op.waveAnyTrue
define void @votes(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %wants = icmp ult i32 %i, %n
  %more = call i1 @dx.op.waveAnyTrue(i32 113, i1 %wants)
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

declare void @use(i32)
declare i1 @dx.op.waveAnyTrue(i32, i1)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
