; RUN: dxpass-opt -passes=legalize-lifetimes -shader-model=6.6 %s | FileCheck %s --check-prefix=KEPT
; RUN: dxpass-opt -passes=legalize-lifetimes -shader-model=6.5 -validator-version=1.6 %s | FileCheck %s --check-prefix=UNDEF
; RUN: dxpass-opt -passes=legalize-lifetimes -shader-model=6.5 -validator-version=1.5 %s | FileCheck %s --check-prefix=ZERO
; RUN: dxpass-opt -passes=legalize-lifetimes -shader-model=6.5 -validator-version=0.0 %s | FileCheck %s --check-prefix=ZERO

target triple = "dxil-pc-shadermodel6.6-library"

@table = internal global [2 x i32] [i32 1, i32 2]

; KEPT-LABEL: @both_forms(
; KEPT: call void @llvm.lifetime.start(i64 12, ptr %a)
; KEPT-NEXT: call void @llvm.lifetime.end(i64 12, ptr %a)
; UNDEF-LABEL: @both_forms(
; UNDEF: store [3 x float] undef, ptr %a, align 4
; UNDEF-NEXT: store [3 x float] undef, ptr %a, align 4
; ZERO-LABEL: @both_forms(
; ZERO: store [3 x float] zeroinitializer, ptr %a, align 4
; ZERO-NEXT: store [3 x float] zeroinitializer, ptr %a, align 4
define void @both_forms() {
  %a = alloca [3 x float]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(i64 12, ptr %a)
  ret void
}

; A store would destroy the initializer, or the part of the array that is not marked.
; ZERO-LABEL: @not_overwritten(
; ZERO-NEXT: alloca
; ZERO-NEXT: ret void
define void @not_overwritten() {
  %a = alloca [3 x float]
  call void @llvm.lifetime.end.p0(i64 8, ptr @table)
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  ret void
}

; KEPT: declare void @llvm.lifetime.{{start|end}}(i64, ptr nocapture) #0
; KEPT: attributes #0 = { nounwind }
; KEPT-NOT: memory(
; UNDEF-NOT: llvm.lifetime
; ZERO-NOT: llvm.lifetime
declare void @llvm.lifetime.start.p0(ptr) nounwind memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64, ptr) nounwind memory(argmem: readwrite)
