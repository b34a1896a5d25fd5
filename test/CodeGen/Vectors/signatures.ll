; RUN: dxpass-opt -passes=scalarize-vectors -verify-each %s | FileCheck %s

target triple = "dxil-ms-dx"

; A vector passed by value becomes arguments. One passed by pointer has its function inlined.
; CHECK-LABEL: define void @main()
; CHECK-NOT: x i32>
; CHECK: call void @twice(i32 1, i32 2, [2 x i32]* %{{.*}})
; CHECK-NOT: {{x i32>|@put}}
; CHECK: define internal void @twice(i32 %v.i0, i32 %v.i1, [2 x i32]*
; CHECK-NOT: {{x i32>|@put}}
define void @main() {
  %local = alloca <2 x i32>
  %r = call <2 x i32> @twice(<2 x i32> <i32 1, i32 2>)
  call void @put(<2 x i32>* %local, <2 x i32> %r)
  ret void
}

define internal <2 x i32> @twice(<2 x i32> %v) noinline readnone {
  %r = add <2 x i32> %v, %v
  ret <2 x i32> %r
}

define internal void @put(<2 x i32>* %p, <2 x i32> %v) noinline {
  store <2 x i32> %v, <2 x i32>* %p
  ret void
}

!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 6}
!1 = !{void ()* @main, !"main", null, null, null}
