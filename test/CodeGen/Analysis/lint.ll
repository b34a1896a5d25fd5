; RUN: dxpass-opt -passes=lint -disable-output %s 2>&1 | FileCheck %s
; RUN: dxpass-opt -passes='lint<no-DivergentBarrier;no-DivergentDerivative>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=INDEX
; RUN: not dxpass-opt -passes=lint -Werror -disable-output %s 2>&1 | FileCheck %s --check-prefix=ERRORS
; RUN: dxpass-opt -passes='mark-non-uniform,lint<no-DivergentBarrier;no-DivergentDerivative>' -Werror %s | FileCheck %s --check-prefix=MARKED

; ERRORS-COUNT-3: error:
; ERRORS-NOT: error:

target triple = "dxilv1.6-unknown-shadermodel6.6-library"

define void @barriers() #0 {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  %one = load i32, ptr %slot
  %x = call i32 @llvm.dx.thread.id(i32 0)
  store i32 %x, ptr %slot
  %always = icmp eq i32 %one, 1
  br i1 %always, label %all, label %end
all:
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %again = load i32, ptr %slot
  %low = icmp ult i32 %again, 5
  br i1 %low, label %some, label %end
some:
  call void @llvm.dx.group.memory.barrier()
; CHECK: warning: only some threads {{.*}} [Lint.DivergentBarrier]
; CHECK-NEXT: barrier.with.group.sync
; CHECK: lint.ll:{{[0-9]+}}:3: note: lanes may go different ways at this branch
; CHECK: note: SV_DispatchThreadID.x differs between lanes
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  br label %end
end:
  ret void
}

define void @derivatives() "hlsl.shader"="pixel" {
entry:
  %u = call float @llvm.dx.load.input.f32(i32 0, i32 0, i8 0, i32 0)
  %low = fcmp olt float %u, 0.5
  br i1 %low, label %some, label %end
some:
  %of_input = call float @llvm.dx.ddx.fine.f32(float %u)
  %square = fmul float %u, %u
; CHECK: warning: this derivative is undefined {{.*}} [Lint.DivergentDerivative]
; CHECK-NEXT: %of_result =
  %of_result = call float @llvm.dx.ddx.fine.f32(float %square)
  br label %end
end:
  ret void
}

; MARKED-LABEL: @indices
define void @indices() #0 {
entry:
  %x = call i32 @llvm.dx.thread.id(i32 0)
  %said = call i32 @llvm.dx.resource.nonuniformindex(i32 %x)
  %marked = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 8, i32 %said, ptr null)
; MARKED: %marked =
; MARKED-NEXT: [[SAID:%[0-9]+]] = call i32 @llvm.dx.resource.nonuniformindex(i32 %x)
; MARKED-NEXT: %bare = {{.*}} i32 [[SAID]], ptr null)
; MARKED-NOT: call i32 @llvm.dx.resource.nonuniformindex
; INDEX-NOT: Lint.Divergent
; INDEX: warning: {{.*}} [Lint.NonUniformIndex]
; CHECK: warning: the index into t0 may differ within a wave
; CHECK-NEXT: %bare =
  %bare = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 8, i32 %x, ptr null)
  %first = call i32 @llvm.dx.wave.readlane.first.i32(i32 %x)
  %agrees = icmp eq i32 %first, %x
  br i1 %agrees, label %agreed, label %rest
agreed:
  %waterfall = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 8, i32 %x, ptr null)
  br label %rest
rest:
  %leads = call i1 @llvm.dx.wave.is.first.lane()
  br i1 %leads, label %alone, label %end
alone:
  %single = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 8, i32 %x, ptr null)
  br label %end
end:
  ret void
}

; Nothing says how other modules call this.
define void @exported(i32 %index) {
  %h = call target("dx.RawBuffer", i32, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_0_0t(i32 0, i32 0, i32 8, i32 %index, ptr null)
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  ret void
}

attributes #0 = { "hlsl.numthreads"="64,1,1" "hlsl.shader"="compute" }
