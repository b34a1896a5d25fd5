; RUN: dxpass-opt -passes=drop-unused %s | FileCheck %s

target triple = "dxil-ms-dx"

; CHECK-NOT: @dead
; CHECK: @listed = external
; CHECK-NOT: @dead
; CHECK: define void @main()
; CHECK-NOT: @dead
; CHECK: = !{i32 1, void ()* @main, !{{[0-9]+}}}
; CHECK-NOT: @dead
@dead.static = internal global i32 0
@dead.shared = external addrspace(3) global [4 x i32]
@listed = external global i32

define void @main() {
  ret void
}

define internal void @dead.helper() {
  store i32 1, i32* @dead.static
  call void @dead.import()
  ret void
}

declare void @dead.import()

!dx.typeAnnotations = !{!0}
!table = !{!2}
!0 = !{i32 1, void ()* @dead.helper, !1, void ()* @main, !1}
!1 = !{}
!2 = !{i32* @listed}
