; RUN: not dxpass-opt -passes=lower-intrinsics %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.3-compute"

define void @main(i32 %i, float %x, i1 %b) {
; CHECK-DAG: errors.ll:7:3: error: unknown intrinsic @llvm.dx.teleport.i32
  %a = call i32 @llvm.dx.teleport.i32(i32 %i)
; CHECK-DAG: error: llvm.sin is called as i32 (i32), but its type is T (T), where T is one floating-point
  %c = call i32 @llvm.sin.i32(i32 %i)
; CHECK-DAG: error: the DXIL operation Discard cannot run in a compute shader; it needs: pixel
  call void @llvm.dx.discard(i1 %b)
; CHECK-DAG: error: the DXIL operation Dot4AddU8Packed needs shader model 6.4 here, but the target is 6.3
  %d = call i32 @llvm.dx.dot4add.u8packed(i32 %i, i32 %i, i32 %i)
; CHECK-DAG: error: the DXIL operation DerivFineX needs shader model 6.6 here
  %e = call float @llvm.dx.ddx.fine.f32(float %x)
; CHECK-DAG: error: llvm.dx.load.input {{.*}} carries no signature
  %f = call float @llvm.dx.load.input.f32(i32 0, i32 0, i32 0, i8 0, i32 0)
  ret void
}
