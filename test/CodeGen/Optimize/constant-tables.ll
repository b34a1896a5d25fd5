; RUN: dxpass-opt -S -passes=constant-tables,verify %s | FileCheck %s

; CHECK: @table.weights = internal unnamed_addr constant [2 x i32] [i32 5, i32 9]
; CHECK-LABEL: define i32 @filled
; CHECK-NEXT: getelementptr [2 x i32], [2 x i32]* @table.weights, i32 0, i32 %i
; CHECK-NEXT: load
define i32 @filled(i32 %i) {
  %weights = alloca [2 x i32]
  %first = getelementptr [2 x i32], [2 x i32]* %weights, i32 0, i32 0
  %second = getelementptr [2 x i32], [2 x i32]* %weights, i32 0, i32 1
  store i32 5, i32* %first
  store i32 9, i32* %second
  %p = getelementptr [2 x i32], [2 x i32]* %weights, i32 0, i32 %i
  %value = load i32, i32* %p
  ret i32 %value
}

; The read may come before the store, and then finds the initializer.
@static = internal global [2 x i32] [i32 1, i32 2]

; CHECK-LABEL: define i32 @read_first
; CHECK: store i32 5
define i32 @read_first(i32 %i) {
  %p = getelementptr [2 x i32], [2 x i32]* @static, i32 0, i32 %i
  %value = load i32, i32* %p
  store i32 5, i32* getelementptr ([2 x i32], [2 x i32]* @static, i32 0, i32 0)
  ret i32 %value
}
