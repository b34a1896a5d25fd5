; RUN: not dxpass-opt -passes=legalize-integers %s 2>&1 | FileCheck %s --check-prefix=WIDTH
; RUN: not dxpass-opt -passes=legalize-instructions %s 2>&1 | FileCheck %s --check-prefix=POINTER
; WIDTH: refused.ll:10:3: error: DXIL has no i8, and this `ret` cannot do without it
; POINTER: refused.ll:9:3: error: DXIL cannot turn a pointer into an integer

target triple = "dxil-pc-shadermodel6.6-library"

define i8 @address(ptr %p) {
  %r = ptrtoint ptr %p to i32
  ret i8 7
}
