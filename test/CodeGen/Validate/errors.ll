; Every error is reported, in the order of the text, with its place and its rule.
; RUN: not dxpass-opt -passes=validate -disable-output %s 2>&1 | FileCheck %s

target triple = "dxil-ms-dx"

define void @main() {
; CHECK: errors.ll:9:3: error: this divides by zero; change the divisor [Instr.NoUDivByZero]
; CHECK-NEXT: %q = udiv i32 1, 0
  %q = udiv i32 1, 0
; CHECK: errors.ll:11:3: error: Discard cannot run in compute code; move it to: pixel [Sm.Opcode]
  call void @dx.op.discard(i32 82, i1 true)
  ret void
}

declare void @dx.op.discard(i32, i1)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}

!0 = !{i32 1, i32 0}
!1 = !{!"cs", i32 6, i32 0}
; CHECK: errors.ll:25:1: error: numthreads Z is 65; make it 1 to 64 [Sm.ThreadGroupChannelRange]
!2 = !{void ()* @main, !"main", null, null, !3}
!3 = !{i32 4, !4}
!4 = !{i32 1, i32 1, i32 65}
