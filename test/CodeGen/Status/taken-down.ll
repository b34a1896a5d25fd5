; RUN: dxpass-opt -passes=legalize-buffer-ops -shader-model=6.8 -verify-each %s | FileCheck %s --check-prefixes=CHECK,RAW
; RUN: dxpass-opt -passes=legalize-buffer-ops -shader-model=6.1 %s | FileCheck %s --check-prefixes=CHECK,OLD

; RAW: @dx.op.rawBufferLoad.f32(i32 139, %dx.types.Handle %h, i32 %i, i32 8, i8 15, i32 8)
; RAW: @dx.op.rawBufferLoad.f32(i32 139, %dx.types.Handle %h, i32 %i, i32 24, i8 1, i32 8)
; OLD: @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %h, i32 %i, i32 8)
; OLD: @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %h, i32 %i, i32 24)
; CHECK: [[A:%[^ ]+]] = call i1 @dx.op.checkAccessFullyMapped
; CHECK: [[B:%[^ ]+]] = call i1 @dx.op.checkAccessFullyMapped
; CHECK: [[BOTH:%[^ ]+]] = and i1 [[A]], [[B]]
; CHECK: ret i1 [[BOTH]]

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.v5f32 = type { <5 x float>, i32 }

define i1 @resident(%dx.types.Handle %h, i32 %i) {
  %l = call %dx.types.ResRet.v5f32 @dx.op.rawBufferVectorLoad.v5f32(i32 303, %dx.types.Handle %h, i32 %i, i32 8, i32 8)
  %s = extractvalue %dx.types.ResRet.v5f32 %l, 1
  %m = call i1 @dx.op.checkAccessFullyMapped.i32(i32 71, i32 %s)
  ret i1 %m
}

declare %dx.types.ResRet.v5f32 @dx.op.rawBufferVectorLoad.v5f32(i32, %dx.types.Handle, i32, i32, i32)
declare i1 @dx.op.checkAccessFullyMapped.i32(i32, i32)

!dx.shaderModel = !{!0}
!0 = !{!"lib", i32 6, i32 9}
