; RUN: dxpass-opt -passes=shader-flags %s | FileCheck %s --check-prefix=NATIVE
; RUN: dxpass-opt -passes=shader-flags -shader-model=6.1 %s | FileCheck %s --check-prefix=MINIMUM

; NATIVE: ; Shader Flags Value: 0x00800020
; NATIVE: Native low-precision data types
; NATIVE: Low-precision data types present
; NATIVE-NEXT: Enable native low-precision data types

; MINIMUM: ; Shader Flags Value: 0x00000020
; MINIMUM: Minimum-precision data types
; MINIMUM-NOT: native low-precision

target triple = "dxil-pc-shadermodel6.2-library"

define i16 @twice(i16 %a) {
  %r = add i16 %a, %a
  ret i16 %r
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"dx.nativelowprec", i32 1}
