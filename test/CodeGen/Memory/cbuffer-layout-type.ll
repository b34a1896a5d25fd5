; Clang 21 addresses a cbuffer's member as a variable. `dx.Layout` has the true offsets.
; RUN: dxpass-opt -passes=forward-handles,lower-pointer-access,verify %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-NOT: addrspace(2)
%Band = type <{ <2 x i32>, float }>
%Members = type <{ double, [3 x float], [2 x target("dx.Layout", %Band, 12, 0, 8)] }>

@Tuning.cb = global target("dx.CBuffer", target("dx.Layout", %Members, 92, 0, 16, 64)) poison
@Gain = external addrspace(2) global double
@Weights = external addrspace(2) global [3 x float]
@Bands = external addrspace(2) global [2 x target("dx.Layout", %Band, 12, 0, 8)]

; CHECK-LABEL: @main(
; CHECK: [[ROW:%[^ ]+]] = add i32 %i, 1
; CHECK-NEXT: [[WEIGHTS:%[^ ]+]] = call {{.*}}cbufferrow.4{{.*}} %h, i32 [[ROW]])
; CHECK-NEXT: %weight = extractvalue { float, float, float, float } [[WEIGHTS]], 0
; CHECK-NEXT: [[BAND:%[^ ]+]] = call {{.*}}cbufferrow.4{{.*}} %h, i32 5)
; CHECK-NEXT: %rate = extractvalue { float, float, float, float } [[BAND]], 2
; CHECK-NEXT: call { double, double } {{.*}}cbufferrow.2{{.*}} %h, i32 0)
; CHECK-NOT: hlsl.cbs
define void @main(i32 %i) #0 {
  %h = call target("dx.CBuffer", target("dx.Layout", %Members, 92, 0, 16, 64)) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, i1 false, ptr null)
  store target("dx.CBuffer", target("dx.Layout", %Members, 92, 0, 16, 64)) %h, ptr @Tuning.cb
  %p = getelementptr [3 x float], ptr addrspace(2) @Weights, i32 0, i32 %i
  %weight = load float, ptr addrspace(2) %p
  %rate = load float, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @Bands, i32 20)
  %gain = load double, ptr addrspace(2) @Gain
  call void @use(float %weight, float %rate, double %gain)
  ret void
}

declare void @use(float, float, double)

attributes #0 = { "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }

!hlsl.cbs = !{!0}
!0 = !{ptr @Tuning.cb, ptr addrspace(2) @Gain, ptr addrspace(2) @Weights, ptr addrspace(2) @Bands}
