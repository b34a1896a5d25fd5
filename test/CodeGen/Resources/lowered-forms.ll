; RUN: dxpass-opt -dxil-op-lower %s | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

; A global that only receives a handle goes with it.
; CHECK-NOT: @kept
@kept = internal global target("dx.TypedBuffer", <4 x float>, 0, 0, 0) poison

; CHECK-LABEL: define float @one_lane(
define float @one_lane(i32 %at) {
; CHECK-NEXT: %colors = call %dx.types.Handle @dx.op.createHandleFromBinding({{.*}}, i32 0, i1 true)
; CHECK-NEXT: %colors_annot = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %colors,
  %colors = call target("dx.TypedBuffer", <4 x float>, 0, 0, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, i1 true, ptr null)
  store target("dx.TypedBuffer", <4 x float>, 0, 0, 0) %colors, ptr @kept
; CHECK-NEXT: [[LOAD:%[0-9]+]] = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(
  %load = call { <4 x float>, i1 } @llvm.dx.resource.load.typedbuffer(target("dx.TypedBuffer", <4 x float>, 0, 0, 0) %colors, i32 %at)
  %color = extractvalue { <4 x float>, i1 } %load, 0
; CHECK: [[BLUE:%[0-9]+]] = extractvalue %dx.types.ResRet.f32 [[LOAD]], 2
; CHECK-NOT: insertelement
; CHECK: ret float [[BLUE]]
  %blue = extractelement <4 x float> %color, i32 2
  ret float %blue
}

; CHECK-LABEL: define <2 x float> @no_offset(
define <2 x float> @no_offset(i32 %x) {
  %ramp = call target("dx.Texture", <2 x float>, 0, 0, 0, 1) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
; CHECK: @dx.op.textureLoad.f32(i32 66, %dx.types.Handle %ramp_annot, i32 3, i32 %x, i32 undef, i32 undef, i32 undef, i32 undef, i32 undef)
; CHECK: %texel = insertelement <2 x float>
  %texel = call <2 x float> @llvm.dx.resource.load.level(target("dx.Texture", <2 x float>, 0, 0, 0, 1) %ramp, i32 %x, i32 3, i32 0)
  ret <2 x float> %texel
}

; CHECK: = { nounwind memory(none) }
