; RUN: dxpass-opt -passes=lower-intrinsics %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.0-compute"

; CHECK-LABEL: @reductions(
; CHECK-NEXT: @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 2, i8 0)
; CHECK-NEXT: @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 2, i8 1)
; CHECK-NEXT: @dx.op.waveActiveOp.f32(i32 119, float %y, i8 3, i8 0)
; CHECK-NEXT: @dx.op.wavePrefixOp.i32(i32 121, i32 %x, i8 1, i8 1)
; CHECK-NEXT: @dx.op.waveActiveBit.i32(i32 120, i32 %x, i8 2)
define void @reductions(i32 %x, float %y) {
  %signed = call i32 @llvm.dx.wave.reduce.min.i32(i32 %x)
  %unsigned = call i32 @llvm.dx.wave.reduce.umin.i32(i32 %x)
  %real = call float @llvm.dx.wave.reduce.max.f32(float %y)
  %before = call i32 @llvm.dx.wave.prefix.uproduct.i32(i32 %x)
  %parity = call i32 @llvm.dx.wave.reduce.xor.i32(i32 %x)
  ret void
}

; The quad operations have no overload for i1.
; CHECK-LABEL: @neighbour(
; CHECK-NEXT: %[[WIDE:.*]] = zext i1 %b to i32
; CHECK-NEXT: %[[READ:.*]] = call i32 @dx.op.quadOp.i32(i32 123, i32 %[[WIDE]], i8 1)
; CHECK-NEXT: %r = trunc i32 %[[READ]] to i1
define i1 @neighbour(i1 %b) {
  %r = call i1 @llvm.dx.quad.read.across.y.i1(i1 %b)
  ret i1 %r
}

; CHECK-LABEL: @ballot(
; CHECK-NEXT: %[[MASK:.*]] = call %dx.types.fouri32 @dx.op.waveActiveBallot(i32 116, i1 %b)
; CHECK: extractvalue %dx.types.fouri32 %[[MASK]], 3
; CHECK: ret <4 x i32>
define <4 x i32> @ballot(i1 %b) {
  %r = call <4 x i32> @llvm.dx.wave.ballot(i1 %b)
  ret <4 x i32> %r
}

; CHECK-LABEL: @barriers(
; CHECK-NEXT: @dx.op.barrier(i32 80, i32 8)
; CHECK-NEXT: @dx.op.barrier(i32 80, i32 3)
; CHECK-NEXT: @dx.op.barrier(i32 80, i32 11)
; CHECK-NOT: @llvm.
define void @barriers() {
  call void @llvm.dx.group.memory.barrier()
  call void @llvm.dx.device.memory.barrier.with.group.sync()
  call void @llvm.dx.all.memory.barrier.with.group.sync()
  ret void
}
