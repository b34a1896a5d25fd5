; RUN: not dxpass-opt -passes=lower-pointer-access %s 2>&1 | FileCheck %s
; CHECK: error: llvm.dx.resource.getpointer gives a pointer, not i1

define i1 @f(half %x) {
  %p = call i1 @llvm.dx.resource.getpointer(half %x)
  ret i1 %p
}
