; RUN: dxpass-opt %s | FileCheck %s

; CHECK: ret i32 %y
; CHECK-NEXT: }
define i32 @f(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y

  uselistorder i32 %x, { 1, 0 }
}

uselistorder ptr @f, { 1, 0 }
