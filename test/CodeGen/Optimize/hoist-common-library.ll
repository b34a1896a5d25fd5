; RUN: dxpass-opt -S -passes=hoist-common,verify %s | FileCheck %s

%dx.types.Handle = type { i8* }

@buffers = external constant [4 x %dx.types.Handle]
@numbers = internal constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

; A library picks a resource by its address, and the index may be uniform only within each arm.
; CHECK-LABEL: entry:
; CHECK-NEXT: getelementptr [4 x i32]
; CHECK-NEXT: load i32
; CHECK-NEXT: br i1 %c
; CHECK: @buffers, i32 0, i32 %x
; CHECK: @buffers, i32 0, i32 %x
define void @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %p = getelementptr [4 x i32], [4 x i32]* @numbers, i32 0, i32 %x
  %m = load i32, i32* %p
  %a = getelementptr [4 x %dx.types.Handle], [4 x %dx.types.Handle]* @buffers, i32 0, i32 %x
  %first = load %dx.types.Handle, %dx.types.Handle* %a
  call void @use(%dx.types.Handle %first, i32 %m, i32 1)
  ret void
else:
  %q = getelementptr [4 x i32], [4 x i32]* @numbers, i32 0, i32 %x
  %n = load i32, i32* %q
  %b = getelementptr [4 x %dx.types.Handle], [4 x %dx.types.Handle]* @buffers, i32 0, i32 %x
  %second = load %dx.types.Handle, %dx.types.Handle* %b
  call void @use(%dx.types.Handle %second, i32 %n, i32 2)
  ret void
}

declare void @use(%dx.types.Handle, i32, i32)
