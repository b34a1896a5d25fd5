; RUN: dxpass-opt -passes=flatten-memory,verify %s | FileCheck %s --check-prefix=SAME
; RUN: dxpass-opt -passes=flatten-memory,verify -shader-model=6.6 %s | FileCheck %s

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

; SAME: @halves = internal constant [2 x <2 x half>]
; SAME: %v = alloca <5 x i32>
; SAME: store <5 x i32>

; CHECK: @halves = internal constant [4 x half] [half 0xH3C00, half 0xH4000, half 0xH4200, half 0xH4400]
@halves = internal constant [2 x <2 x half>] [<2 x half> <half 1.0, half 2.0>, <2 x half> <half 3.0, half 4.0>]

; CHECK: %v = alloca [5 x i32]
; CHECK: [[BYTES:%[^ ]+]] = bitcast [5 x i32]* %v to i8*
; CHECK-NEXT: call void @llvm.lifetime.start(i64 20, i8* [[BYTES]])
; CHECK-COUNT-5: store i32 0, i32*
; CHECK: getelementptr inbounds [5 x i32], [5 x i32]* %v, i32 0, i32 %i
; CHECK: load half, half* getelementptr inbounds ([4 x half], [4 x half]* @halves, i32 0, i32 3)
define void @main() {
  %v = alloca <5 x i32>, align 4
  %i = call i32 @index()
  %bytes = bitcast <5 x i32>* %v to i8*
  call void @llvm.lifetime.start(i64 20, i8* %bytes)
  store <5 x i32> zeroinitializer, <5 x i32>* %v, align 4
  %lane = getelementptr <5 x i32>, <5 x i32>* %v, i32 0, i32 %i
  %x = load i32, i32* %lane, align 4
  %h = load half, half* getelementptr inbounds ([2 x <2 x half>], [2 x <2 x half>]* @halves, i32 0, i32 1, i32 1)
  call void @use(i32 %x, half %h)
  ret void
}

declare i32 @index()
declare void @use(i32, half)
declare void @llvm.lifetime.start(i64, i8* nocapture)

!dx.shaderModel = !{!0}
!0 = !{!"cs", i32 6, i32 9}
