; RUN: dxpass-opt -passes=legalize-lifetimes %s | FileCheck %s --check-prefix=KEPT
; RUN: dxpass-opt -passes=legalize-lifetimes -shader-model=6.3 %s | FileCheck %s --check-prefix=DOWN

; KEPT: %bytes = bitcast [2 x double]* %a to i8*
; KEPT-NEXT: call void @llvm.lifetime.start(i64 16, i8* %bytes)

; DOWN: %a = alloca
; DOWN-NEXT: store [2 x double] undef, [2 x double]* %a, align 8
; DOWN-NEXT: store [2 x double] undef, [2 x double]* %a, align 8
; DOWN-NEXT: ret void
; DOWN-NOT: lifetime.

target triple = "dxil-ms-dx"

define void @scoped() {
  %a = alloca [2 x double]
  %bytes = bitcast [2 x double]* %a to i8*
  call void @llvm.lifetime.start(i64 16, i8* %bytes)
  call void @llvm.lifetime.end(i64 16, i8* %bytes)
  ret void
}

declare void @llvm.lifetime.start(i64, i8* nocapture) nounwind
declare void @llvm.lifetime.end(i64, i8* nocapture) nounwind

!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!0 = !{i32 1, i32 8}
!1 = !{!"lib", i32 6, i32 6}
