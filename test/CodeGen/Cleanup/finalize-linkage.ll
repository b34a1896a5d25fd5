; RUN: dxpass-opt -passes=finalize-linkage %s | FileCheck %s --check-prefixes=CHECK,LIB
; RUN: dxpass-opt -passes=finalize-linkage -mtriple=dxil-pc-shadermodel6.6-compute %s | FileCheck %s --check-prefixes=CHECK,CS
; RUN: dxpass-opt -dxil-finalize-linkage -mtriple=dxil-pc-shadermodel6.6-compute %s | FileCheck %s --check-prefixes=CHECK,LIB

target triple = "dxilv1.6-unknown-shadermodel6.6-library"

; CHECK: @table = internal constant
@table = private constant [1 x i32] [i32 1]

; CHECK-NOT: {{@ping|@pong}}
define hidden void @ping() {
  call void @pong()
  ret void
}

define internal void @pong() {
  call void @ping()
  ret void
}

; LIB: define void @exported()
; CS-NOT: @exported
define void @exported() {
  ret void
}

; CHECK: define internal void @called()
define hidden void @called() {
  ret void
}

; CHECK: define void @main()
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {
  call void @called()
  ret void
}
