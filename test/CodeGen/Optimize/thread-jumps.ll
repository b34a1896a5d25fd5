; RUN: dxpass-opt -S -passes=thread-jumps,verify %s | FileCheck %s

; CHECK-LABEL: define void @flag
; CHECK: store volatile i32 0
; CHECK-NEXT: store volatile i32 %x
define void @flag(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  store volatile i32 0, i32* @out
  br label %join
join:
  %flag = phi i1 [ true, %then ], [ false, %entry ]
  br i1 %flag, label %again, label %done
again:
  store volatile i32 %x, i32* @out
  br label %done
done:
  ret void
}

; The threads must meet before the wave operation.
; CHECK-LABEL: define void @meeting
; CHECK: br i1 %flag
define void @meeting(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  store volatile i32 0, i32* @out
  br label %join
join:
  %flag = phi i1 [ true, %then ], [ false, %entry ]
  br i1 %flag, label %again, label %done
again:
  %sum = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 1)
  store i32 %sum, i32* @out
  br label %done
done:
  ret void
}

; Later code uses a value of the bypassed block.
; CHECK-LABEL: define i32 @carried
; CHECK-NOT: %flag
; CHECK: %sum = add i32 %x, %x
; CHECK: phi i32 {{.*}}[ 5, %entry ]
define i32 @carried(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  store volatile i32 0, i32* @out
  br label %join
join:
  %flag = phi i1 [ true, %then ], [ false, %entry ]
  %value = phi i32 [ %x, %then ], [ 5, %entry ]
  br i1 %flag, label %again, label %done
again:
  %sum = add i32 %value, %value
  br label %done
done:
  %result = phi i32 [ %sum, %again ], [ %value, %join ]
  ret i32 %result
}

@out = global i32 0
declare i32 @dx.op.waveActiveOp.i32(i32, i32, i8, i8)
