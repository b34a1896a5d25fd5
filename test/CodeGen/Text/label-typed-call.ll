; RUN: not dxpass-opt %s 2>&1 | FileCheck %s
; CHECK: error: only a block can have the type label
define void @main() {
  call label @g()
  br label %1
}
declare void @g()
