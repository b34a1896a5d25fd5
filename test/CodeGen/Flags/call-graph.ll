; Callers inherit from callees, through recursion too. Every function starts from the module's flags.
; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

; CHECK: Shader Flags Value: 0x00100104
; CHECK: Function top : 0x00100104
; CHECK: Function ping : 0x00100104
; CHECK: Function pong : 0x00100104
; CHECK: Function leaf : 0x00000104
; CHECK: Function apart : 0x00000100

define void @top() {
  call void @ping()
  ret void
}

define void @ping() {
  %wide = add i64 1, 2
  call void @pong()
  ret void
}

define void @pong() {
  call void @ping()
  call void @leaf()
  ret void
}

define void @leaf() {
  %d = fadd double 1.0, 2.0
  ret void
}

define void @apart() {
  call void @outside(i64 1)
  ret void
}

declare void @outside(i64)

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"dx.allresourcesbound", i32 1}
