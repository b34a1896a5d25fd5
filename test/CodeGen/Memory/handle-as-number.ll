; A handle's variable that is also used as something else cannot be removed.
; RUN: not dxpass-opt -passes=legalize %s 2>&1 | FileCheck %s
; CHECK: handle-as-number.ll:{{[0-9]+}}:3: error: DXIL cannot {{.*}}dx.CBuffer

target triple = "dxil-pc-shadermodel6.6-compute"

@slot = global target("dx.CBuffer", <{ i32 }>) poison

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %h = call target("dx.CBuffer", <{ i32 }>) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @slot)
  store target("dx.CBuffer", <{ i32 }>) %h, ptr @slot
  ret void
}
