; RUN: dxpass-opt -passes=retarget -shader-model=6.6 -verify-each %s | FileCheck %s

; CHECK-LABEL: @main()
; CHECK-NEXT: @dx.op.barrier(i32 80, i32 11)
; CHECK-NEXT: @dx.op.barrier(i32 80, i32 4)
; CHECK-NEXT: @dx.op.barrier(i32 80, i32 9)
; CHECK-NEXT: ret void
; CHECK-NOT: barrierByMemoryType

; The wave size takes its old form, and the promise about aliasing goes.
; CHECK: = !{i32 4, !{{[0-9]+}}, i32 11, ![[SIZE:[0-9]+]]}
; CHECK: ![[SIZE]] = !{i32 32}

target triple = "dxil-ms-dx"

define void @main() {
  call void @dx.op.barrierByMemoryType(i32 244, i32 15, i32 5)
  call void @dx.op.barrierByMemoryType(i32 244, i32 1, i32 2)
  call void @dx.op.barrierByMemoryType(i32 244, i32 0, i32 1)
  ret void
}

declare void @dx.op.barrierByMemoryType(i32, i32, i32)

!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 8}
!1 = !{void ()* @main, !"main", null, null, !2}
!2 = !{i32 0, i64 8589934592, i32 4, !3, i32 23, !4}
!3 = !{i32 32, i32 1, i32 1}
!4 = !{i32 32, i32 0, i32 0}
