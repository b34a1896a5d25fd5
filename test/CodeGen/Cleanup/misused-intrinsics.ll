; RUN: not dxpass-opt -passes=drop-unused %s 2>&1 | FileCheck %s
; CHECK: error: @llvm.dbg.value is an intrinsic, which has no address
; CHECK: error: a call of @llvm.dbg.value must be void

@table = global [1 x ptr] [ptr @llvm.dbg.value]

declare float @llvm.dbg.value(i32)

define float @f() {
  %x = call float @llvm.dbg.value(i32 4)
  ret float %x
}
