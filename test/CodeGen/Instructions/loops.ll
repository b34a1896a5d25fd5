; RUN: dxpass-opt -S -passes=legalize-loops,verify %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=WARN %s < %t.log

; CHECK-LABEL: @two_entrances
; CHECK: [[CHOICE:%[0-9]+]] = phi i32
; CHECK-DAG: %x = phi i32
; CHECK-DAG: %y = phi i32
; CHECK: switch i32 [[CHOICE]], label %b [
; CHECK-NEXT: i32 1, label %a
define i32 @two_entrances(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = phi i32 [ 1, %entry ], [ %y2, %b ]
  %x2 = add i32 %x, 3
  br label %b
b:
  %y = phi i32 [ 1, %entry ], [ %x2, %a ]
  %y2 = mul i32 %y, 2
  %more = icmp ult i32 %y2, 100
  br i1 %more, label %a, label %done
done:
  ret i32 %y2
}

; CHECK-LABEL: @endless
; CHECK: br i1 true, label %loop, label
; CHECK: ret void
define void @endless() {
entry:
  br label %loop
loop:
; WARN: loops.ll:34:3: warning: this loop never ends
  br label %loop
}
