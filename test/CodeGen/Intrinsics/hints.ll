; RUN: dxpass-opt -passes=drop-hints %s | FileCheck %s

; CHECK-LABEL: define i32 @hinted(
; CHECK-NEXT: %sum = call i32 @llvm.dx.wave.reduce.sum.i32(i32 %x){{$}}
; CHECK-NEXT: ret i32 %sum
; CHECK-NOT: {{convergence|assume|expect}}

define i32 @hinted(i32 %x) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %small = icmp ult i32 %x, 8
  call void @llvm.assume(i1 %small)
  %likely = call i32 @llvm.expect.i32(i32 %x, i32 3)
  %sum = call i32 @llvm.dx.wave.reduce.sum.i32(i32 %likely) [ "convergencectrl"(token %token) ]
  ret i32 %sum
}
