; RUN: not dxpass-opt -passes=print-dx-shader-flags %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.6-library"

define void @plain() noinline optnone "hlsl.shader"="pixel" {
  ret void
}

; CHECK: mixed-optnone.ll:10:{{.*}} error: @plain is optnone and @tuned is not
define void @tuned() "hlsl.shader"="pixel" {
  ret void
}
