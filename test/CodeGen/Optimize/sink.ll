; RUN: dxpass-opt -S -passes=sink,verify %s | FileCheck %s

; A derivative reads its operand in lanes that may not take the branch.
; CHECK: %across = fmul
; CHECK: br i1 %varies
; CHECK: %own = fmul
; CHECK: br i1 %same
; CHECK: %together = fmul
; CHECK: %invariant = fmul
; CHECK: loop:
target triple = "dxil-ms-dx"

define void @main() {
entry:
  %a = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 undef)
  %own = fmul float %a, 2.0
  %across = fmul float %a, 3.0
  %together = fmul float %a, 5.0
  %invariant = fmul float %a, 7.0
  %varies = fcmp ogt float %a, 0.0
  br i1 %varies, label %some, label %join
some:
  %dx = call float @dx.op.unary.f32(i32 83, float %across)
  %sum = fadd float %dx, %own
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %sum)
  br label %join
join:
  %same = call i1 @dx.op.waveAnyTrue(i32 113, i1 %varies)
  br i1 %same, label %all, label %done
all:
  %dy = call float @dx.op.unary.f32(i32 84, float %together)
  br label %loop
loop:
  %x = phi float [ %dy, %all ], [ %next, %loop ]
  %next = fadd float %x, %invariant
  %more = fcmp olt float %next, 9.0
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32)
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float)
declare float @dx.op.unary.f32(i32, float)
declare i1 @dx.op.waveAnyTrue(i32, i1)

!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"ps", i32 6, i32 0}
!1 = !{void ()* @main, !"main", null, null, null}
