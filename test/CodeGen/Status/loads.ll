; RUN: dxpass-opt -passes=lower-load-status -verify-each %s | FileCheck %s --check-prefixes=CHECK,PIECES
; RUN: dxpass-opt -passes=lower-load-status -shader-model=6.9 %s | FileCheck %s --check-prefixes=CHECK,NATIVE

target triple = "dxil-pc-shadermodel6.2-compute"

; CHECK-LABEL: @typed(
; CHECK: [[LOAD:%[^ ]+]] = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68,
; CHECK: [[STATUS:%[^ ]+]] = extractvalue %dx.types.ResRet.f32 [[LOAD]], 4
; CHECK-NEXT: [[MAPPED:%[^ ]+]] = call i1 @dx.op.checkAccessFullyMapped.i32(i32 71, i32 [[STATUS]])
; CHECK-NEXT: ret i1 [[MAPPED]]
define i1 @typed(i32 %i) {
  %h = call target("dx.TypedBuffer", float, 0, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %l = call { float, i1 } @llvm.dx.resource.load.typedbuffer(target("dx.TypedBuffer", float, 0, 0, 0) %h, i32 %i)
  %s = extractvalue { float, i1 } %l, 1
  ret i1 %s
}

; CHECK-LABEL: @unused(
; CHECK-NOT: checkAccessFullyMapped
; CHECK: ret float
define float @unused(i32 %i) {
  %h = call target("dx.TypedBuffer", float, 0, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %l = call { float, i1 } @llvm.dx.resource.load.typedbuffer(target("dx.TypedBuffer", float, 0, 0, 0) %h, i32 %i)
  %s = extractvalue { float, i1 } %l, 1
  %v = extractvalue { float, i1 } %l, 0
  ret float %v
}

; Five doubles are ten words below 6.3, so three pieces.
; CHECK-LABEL: @split(
; PIECES: [[A:%[^ ]+]] = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32({{.*}}, i32 0, i32 undef, i8 15, i32 8)
; PIECES: [[B:%[^ ]+]] = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32({{.*}}, i32 16, i32 undef, i8 15, i32 8)
; PIECES: [[C:%[^ ]+]] = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32({{.*}}, i32 32, i32 undef, i8 3, i32 8)
; PIECES: extractvalue %dx.types.ResRet.i32 [[A]], 4
; PIECES-NEXT: [[MA:%[^ ]+]] = call i1 @dx.op.checkAccessFullyMapped
; PIECES-NEXT: extractvalue %dx.types.ResRet.i32 [[B]], 4
; PIECES-NEXT: [[MB:%[^ ]+]] = call i1 @dx.op.checkAccessFullyMapped
; PIECES-NEXT: [[AB:%[^ ]+]] = and i1 [[MA]], [[MB]]
; PIECES-NEXT: extractvalue %dx.types.ResRet.i32 [[C]], 4
; PIECES-NEXT: [[MC:%[^ ]+]] = call i1 @dx.op.checkAccessFullyMapped
; PIECES-NEXT: [[ALL:%[^ ]+]] = and i1 [[AB]], [[MC]]
; PIECES-NEXT: ret i1 [[ALL]]
; NATIVE: [[V:%[^ ]+]] = call %dx.types.ResRet.v5f64 @dx.op.rawBufferVectorLoad.v5f64(i32 303,
; NATIVE: extractvalue %dx.types.ResRet.v5f64 [[V]], 1
; NATIVE-NEXT: call i1 @dx.op.checkAccessFullyMapped
define i1 @split() {
  %h = call target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %l = call { <5 x double>, i1 } @llvm.dx.resource.load.rawbuffer(target("dx.RawBuffer", i8, 0, 0) %h, i32 0, i32 poison)
  %s = extractvalue { <5 x double>, i1 } %l, 1
  ret i1 %s
}
