; RUN: not dxpass-opt -passes=check-resources %s 2>&1 | FileCheck %s
; RUN: not dxpass-opt -passes=place-bindings %s 2>&1 | FileCheck %s --check-prefix=ROOM
; RUN: dxpass-opt -disable-output -passes='print<resource-map>' %s 2>&1 | FileCheck %s --check-prefix=MAP

; MAP: No room: 'C' in space 0
; MAP: Overlap: 'A' (u0) and 'B' (u70)

target triple = "dxil-pc-shadermodel6.6-compute"

@A = private constant [2 x i8] c"A\00"
@B = private constant [2 x i8] c"B\00"
@C = private constant [2 x i8] c"C\00"

define void @main() {
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 -1, i32 0, ptr @A)
; CHECK: conflicts.ll:17:3: error: the registers of 'B' (u70) overlap those of 'A' (u0)
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 70, i32 1, i32 0, ptr @B)
; ROOM: conflicts.ll:19:3: error: there is no room for the resource 'C'
  %c = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 0, i32 0, i32 1, i32 0, ptr @C)
  %up = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %b, i8 1)
; CHECK: conflicts.ll:22:3: error: the counter of 'B' (u70) is both incremented and decremented
  %down = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %b, i8 -1)
  ret void
}
