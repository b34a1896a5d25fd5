; RUN: not dxpass-opt -passes=retarget -shader-model=6.0 %s 2>&1 | FileCheck %s

; CHECK: blockers.ll:17:1: error: a range of wave sizes needs shader model 6.8, but the target is 6.0
; CHECK: blockers.ll:18:3: error: the operation CreateHandleFromHeap needs shader model 6.6
; CHECK: blockers.ll:19:3: error: DerivFineX, which takes derivatives in a thread group, needs shader model 6.6
; CHECK: blockers.ll:20:3: error: a 64-bit atomic on groupshared memory needs shader model 6.6
; CHECK: blockers.ll:21:3: error: a native 16-bit type needs shader model 6.2
; CHECK: blockers.ll:22:3: error: the operation AllocateRayQuery2 needs shader model 6.5
; CHECK: note: the lowest shader model for this module is 6.8
; CHECK-NOT: error

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
@total = addrspace(3) global i64 undef

define void @main() {
  %h = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 0, i1 false, i1 false)
  %slope = call float @dx.op.unary.f32(i32 85, float 1.0)
  %old = atomicrmw add i64 addrspace(3)* @total, i64 1 seq_cst
  %small = fptrunc float %slope to half
  %query = call i32 @dx.op.allocateRayQuery2(i32 258, i32 0, i32 0)
  %dot = call i32 @dx.op.dot4AddPacked.i32(i32 163, i32 0, i32 1, i32 2)
  ret void
}

declare %dx.types.Handle @dx.op.createHandleFromHeap(i32, i32, i1, i1)
declare float @dx.op.unary.f32(i32, float)
declare i32 @dx.op.allocateRayQuery2(i32, i32, i32)
declare i32 @dx.op.dot4AddPacked.i32(i32, i32, i32, i32)

!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 0, i64 8388608, i32 4, !3, i32 23, !4}
!3 = !{i32 32, i32 1, i32 1}
!4 = !{i32 16, i32 64, i32 0}
