; RUN: dxpass-opt -dxil-translate-metadata %s | FileCheck %s
; RUN: dxpass-opt -dxil-prepare %s | FileCheck %s
; RUN: dxpass-opt -passes=legalize %s | FileCheck %s --check-prefix=DXIL

target triple = "dxil-pc-shadermodel6.6-library"

; A library's constructors run when it is linked, so their list must not become internal.
; CHECK: @llvm.global_ctors = appending global
; DXIL: @llvm.global_ctors = appending global
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @setup, ptr null }]
@seed = internal global i32 0

declare i32 @entropy()

; DXIL: call i32 @entropy()
define internal void @setup() {
  %fresh = call i32 @entropy()
  store i32 %fresh, ptr @seed
  ret void
}

define i32 @read() "hlsl.export" {
; CHECK: load i32, ptr @seed, align 4{{$}}
  %value = load i32, ptr @seed, align 4, !noundef !{}
  ret i32 %value
}

; CHECK-NOT: !vendor.notes
!vendor.notes = !{!0}

; CHECK: !{i32 1, !"dx.resmayalias", i32 0}
; CHECK: !{i32 2, !"frame-pointer", i32 2}
; DXIL-NOT: frame-pointer
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"dx.resmayalias", i32 0}
!1 = !{i32 7, !"frame-pointer", i32 2}
