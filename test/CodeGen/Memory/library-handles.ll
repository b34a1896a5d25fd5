; A library binds its resources in a constructor. Each function gets handles of its own.
; RUN: dxpass-opt -passes=forward-handles,promote-locals,lower-pointer-access,verify %s | FileCheck %s

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-NOT: global
%Members = type <{ float, target("dx.Padding", 12), <4 x float> }>
%Buffer = type { target("dx.RawBuffer", i32, 1, 0), target("dx.RawBuffer", i32, 1, 0) }

@Out = internal global %Buffer poison
@Scene.cb = internal global target("dx.CBuffer", %Members) poison
@Tint = external addrspace(2) global <4 x float>
@llvm.compiler.used = appending global [1 x ptr] [ptr @Scene.cb], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

; CHECK-LABEL: @write(
; CHECK-NEXT: [[OUT:%[^ ]+]] = call {{.*}}handlefrombinding{{.*}}(i32 0, i32 3, i32 1, i32 0, ptr null)
; CHECK-NEXT: @llvm.dx.resource.store.rawbuffer{{.*}} [[OUT]], i32 %i, i32 0, i32 7)
define void @write(i32 %i) {
  %h = load target("dx.RawBuffer", i32, 1, 0), ptr @Out
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %h, i32 %i)
  store i32 7, ptr %p
  ret void
}

; A row is loaded once; a lane that is known only at run time is selected from it.
; CHECK-LABEL: @read(
; CHECK-NEXT: [[SCENE:%[^ ]+]] = call {{.*}}handlefrombinding{{.*}}(i32 0, i32 2, i32 1, i32 0, ptr null)
; CHECK: cbufferrow.4{{.*}} [[SCENE]], i32
; CHECK-COUNT-3: select i1
define float @read(i32 %lane) {
  %p = getelementptr float, ptr addrspace(2) @Tint, i32 %lane
  %x = load float, ptr addrspace(2) %p
  ret float %x
}

define internal void @init() {
  %out = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 3, i32 1, i32 0, ptr null)
  store target("dx.RawBuffer", i32, 1, 0) %out, ptr @Out
  %scene = call target("dx.CBuffer", %Members) @llvm.dx.resource.handlefrombinding(i32 0, i32 2, i32 1, i32 0, ptr null)
  store target("dx.CBuffer", %Members) %scene, ptr @Scene.cb
  ret void
}

!hlsl.cbs = !{!0}
!0 = !{ptr @Scene.cb, null, ptr addrspace(2) @Tint}
