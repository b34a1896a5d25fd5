; A handle's variable that is also used as something else cannot be removed.
; RUN: not dxpass-opt -passes=legalize %s 2>&1 | FileCheck %s
; CHECK: handle-as-number.ll:{{[0-9]+}}:3: error: DXIL cannot {{.*}}dx.CBuffer

target triple = "dxil-pc-shadermodel6.6-compute"

@sink = external addrspace(3) global i32
@slot = global target("dx.CBuffer", <{ i32 }>) poison

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %h = call target("dx.CBuffer", <{ i32 }>) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @slot)
  store target("dx.CBuffer", <{ i32 }>) %h, ptr @slot
  %row = call { i32, i32, i32, i32 } @llvm.dx.resource.load.cbufferrow.4(target("dx.CBuffer", <{ i32 }>) %h, i32 0)
  %x = extractvalue { i32, i32, i32, i32 } %row, 0
  store volatile i32 %x, ptr addrspace(3) @sink
  ret void
}
