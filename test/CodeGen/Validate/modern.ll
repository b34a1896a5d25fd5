; RUN: not dxpass-opt -passes=validate -disable-output %s 2>&1 | FileCheck %s
; RUN: dxpass-opt -passes=legalize,shader-flags,validate -validator-version=1.8 %s | FileCheck %s --check-prefix=LEGAL

; CHECK: error: validate works on DXIL, not modern IR; run legalize first
; LEGAL: target triple = "dxil-ms-dx"

target triple = "dxilv1.6-unknown-shadermodel6.6-compute"

define void @main() #0 {
  %p = alloca i32
  store i32 1, ptr %p
  ret void
}

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }
