; RUN: dxpass-opt -S -passes=flatten-branches,verify %s | FileCheck %s

; CHECK-LABEL: define i32 @cheap
; CHECK: select i1 %c, i32 %y, i32 %x
define i32 @cheap(i1 %c, i32 %x, i32* %p) {
entry:
  br i1 %c, label %then, label %done
then:
  %y = add i32 %x, 1
  br label %done
done:
  %result = phi i32 [ %y, %then ], [ %x, %entry ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @division
; CHECK: br i1 %c
define i32 @division(i1 %c, i32 %x, i32* %p) {
entry:
  br i1 %c, label %then, label %done
then:
  %y = udiv i32 7, %x
  br label %done
done:
  %result = phi i32 [ %y, %then ], [ %x, %entry ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @memory
; CHECK: br i1 %c
define i32 @memory(i1 %c, i32 %x, i32* %p) {
entry:
  br i1 %c, label %then, label %done
then:
  %y = load i32, i32* %p
  br label %done
done:
  %result = phi i32 [ %y, %then ], [ %x, %entry ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @hinted
; CHECK: br i1 %c
define i32 @hinted(i1 %c, i32 %x, i32* %p) {
entry:
  br i1 %c, label %then, label %done, !dx.controlflow.hints !0
then:
  %y = add i32 %x, 1
  br label %done
done:
  %result = phi i32 [ %y, %then ], [ %x, %entry ]
  ret i32 %result
}

!0 = distinct !{!0, !"dx.controlflow.hints", i32 1}
