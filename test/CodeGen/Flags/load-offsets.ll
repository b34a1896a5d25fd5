; RUN: dxpass-opt -disable-output -dxil-op-lower -print-dx-shader-flags %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.7-library"

; CHECK: Function across : 0x400000000
define void @across(i32 %shift) {
  %map = call target("dx.Texture", float, 0, 0, 0, 2) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %offset = insertelement <2 x i32> zeroinitializer, i32 %shift, i32 0
  %texel = call float @llvm.dx.resource.load.level(target("dx.Texture", float, 0, 0, 0, 2) %map, <2 x i32> zeroinitializer, i32 0, <2 x i32> %offset)
  ret void
}

; Microsoft's validator does not look at a load's second offset, and wants the same mask.
; CHECK: Function down : 0x00000000
define void @down(i32 %shift) {
  %map = call target("dx.Texture", float, 0, 0, 0, 2) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %offset = insertelement <2 x i32> zeroinitializer, i32 %shift, i32 1
  %texel = call float @llvm.dx.resource.load.level(target("dx.Texture", float, 0, 0, 0, 2) %map, <2 x i32> zeroinitializer, i32 0, <2 x i32> %offset)
  ret void
}
