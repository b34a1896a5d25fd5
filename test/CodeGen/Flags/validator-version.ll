; Below 1.6 an array of UAVs counts as one slot. Below 1.8 a library's UAV is at every stage, and
; every function says that UAVs do not alias.
; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' -validator-version=1.5 %s 2>&1 | FileCheck %s --check-prefix=V15
; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' -validator-version=1.7 %s 2>&1 | FileCheck %s --check-prefix=V17
; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' -validator-version=1.8 %s 2>&1 | FileCheck %s --check-prefix=V18
; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' -validator-version=1.8 -shader-model=6.6 %s 2>&1 | FileCheck %s --check-prefix=SM66

; V15: Function binds : 0x200050010
; V15: Function idle : 0x200050000
; V17: Function binds : 0x200058010
; V17: Function idle : 0x200058000
; V18: Function binds : 0x200048010
; V18: Function idle : 0x00048000
; V18: 64 UAV slots, because of:
; V18-NEXT: the resource 'Pool' (u2)
; SM66: Function binds : 0x00048010

target triple = "dxil-pc-shadermodel6.7-library"

@name = private constant [5 x i8] c"Pool\00"

define void @binds() {
  %h = call target("dx.RawBuffer", float, 1, 1) @llvm.dx.resource.handlefrombinding(i32 0, i32 2, i32 9, i32 0, ptr @name)
  ret void
}

define void @idle() {
  ret void
}
