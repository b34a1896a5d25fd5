; The map says the same of clang's IR and of the DXIL made from it, in every style of handle.
; RUN: dxpass-opt -disable-output -passes='print<resource-map>' %s 2>&1 | FileCheck %s --check-prefixes=CHECK,CLANG
; RUN: dxpass-opt -disable-output -passes='legalize,print<resource-map>' %s 2>&1 | FileCheck %s --check-prefixes=CHECK,BINDING
; RUN: dxpass-opt -disable-output -passes='legalize,print<resource-map>' -shader-model=6.0 %s 2>&1 | FileCheck %s --check-prefixes=CHECK,LEGACY
; RUN: dxpass-opt -disable-output -passes='legalize,print<resource-map>' -mtriple=dxil-pc-shadermodel6.3-library %s 2>&1 | FileCheck %s --check-prefixes=CHECK,LIBRARY
; RUN: dxpass-opt -disable-output -passes='legalize,print<resource-map>' -mtriple=dxil-pc-shadermodel6.6-library %s 2>&1 | FileCheck %s --check-prefixes=CHECK,LIBRARY

; CHECK: Resource 'Pages' (t4:space2): SRV, TypedBuffer, 4 x f32, count unbounded
; CLANG-NEXT: handle: %page = call
; CLANG-NEXT: handle: %from = call ptr @llvm.dx.resource.getpointer
; CLANG-NEXT: use: %v = load <4 x float>, ptr %from
; BINDING-NEXT: handle: {{.*}}@dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 -1, i32 2, i8 0 }, i32 %{{.*}}, i1 true)
; BINDING-NEXT: handle: {{.*}}@dx.op.annotateHandle({{.*}} { i32 10, i32 1033 })
; BINDING-NEXT: use: {{.*}}@dx.op.bufferLoad.f32
; LEGACY-NEXT: handle: {{.*}}@dx.op.createHandle(i32 57, i8 0, i32 0, i32 %{{.*}}, i1 true)
; LIBRARY-NEXT: handle: {{.*}}dx.op.createHandleForLib
; CHECK: Resource 'Idle' (u0): UAV, RawBuffer, count 2
; CHECK: Resource 'Queue' (u2): UAV, StructuredBuffer, stride 16, count 1, counter

target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-v48:16:16-v96:32:32-v192:64:64"
target triple = "dxil-pc-shadermodel6.6-compute"

%struct.Body = type { <3 x float>, [4 x i8], float }

@Pages.str = private constant [6 x i8] c"Pages\00"
@Queue.str = private constant [6 x i8] c"Queue\00"
@Idle.str = private constant [5 x i8] c"Idle\00"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %i = call i32 @llvm.dx.thread.id(i32 0)
  %varying = call i32 @llvm.dx.resource.nonuniformindex(i32 %i)
  %next = add i32 %varying, 1
  %page = call target("dx.TypedBuffer", <4 x float>, 0, 0, 0) @llvm.dx.resource.handlefrombinding(i32 2, i32 4, i32 -1, i32 %next, ptr @Pages.str)
  %queue = call target("dx.RawBuffer", %struct.Body, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 0, i32 0, i32 1, i32 0, ptr @Queue.str)
  %idle = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 2, i32 0, ptr @Idle.str)
  %from = call ptr @llvm.dx.resource.getpointer(target("dx.TypedBuffer", <4 x float>, 0, 0, 0) %page, i32 0)
  %v = load <4 x float>, ptr %from
  %x = extractelement <4 x float> %v, i32 0
  %slot = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", %struct.Body, 1, 0) %queue, i8 1)
  %to = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", %struct.Body, 1, 0) %queue, i32 %slot)
  store float %x, ptr %to
  %word = call ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i8_1_0t(target("dx.RawBuffer", i8, 1, 0) %idle, i32 0)
  store i32 0, ptr %word
  ret void
}
