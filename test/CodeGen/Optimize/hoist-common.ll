; RUN: dxpass-opt -S -passes=hoist-common,verify %s | FileCheck %s

%dx.types.Handle = type { i8* }

; The index of the handle may be uniform only within each arm.
; CHECK-LABEL: entry:
; CHECK-NEXT: %square = mul
; CHECK-NEXT: %index = add
; CHECK-NEXT: br i1 %c
; CHECK: @dx.op.createHandle(i32 57, i8 0, i32 0, i32 %index, i1 false)
; CHECK: @dx.op.createHandle(i32 57, i8 0, i32 0, i32 %index, i1 false)
define void @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %square = mul i32 %x, %x
  %index = add i32 %square, 1
  %first = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 %index, i1 false)
  call void @use(%dx.types.Handle %first, i32 1)
  ret void
else:
  %product = mul i32 %x, %x
  %same = add i32 %product, 1
  %second = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 %same, i1 false)
  call void @use(%dx.types.Handle %second, i32 2)
  ret void
}

declare void @use(%dx.types.Handle, i32)
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
