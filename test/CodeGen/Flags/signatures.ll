; RUN: dxpass-opt -disable-output -passes=print-dx-shader-flags %s 2>&1 | FileCheck %s

target triple = "dxil-pc-shadermodel6.8-library"

!dx.semantic.signatures = !{!0, !1, !2}
!9 = !{i32 0}

; CHECK: Extended command information
; CHECK: Function instance : 0x4000000000
define i32 @instance() {
  %first = call i32 @llvm.dx.start.instance.location()
  ret i32 %first
}

; CHECK: Function layered : 0x00000200
define void @layered() "hlsl.shader"="vertex" {
  ret void
}
!0 = !{ptr @layered, null, !{!{i32 0, !"SV_ViewportArrayIndex", i32 5, i32 5, !9, i32 0, i32 1, i8 1, i32 0, i8 0, i8 0, i8 0, i32 0}}}

; CHECK: Function narrow : 0x00000020
define void @narrow() "hlsl.shader"="pixel" {
  ret void
}
!1 = !{ptr @narrow, !{!{i32 0, !"TINT", i32 8, i32 0, !9, i32 2, i32 1, i8 3, i32 0, i8 0, i8 0, i8 0, i32 0}}, null}

; A 16-bit element that takes no register does not count as low precision.
; CHECK: Function weights : 0x00400000
define void @weights() "hlsl.shader"="pixel" {
  ret void
}
!2 = !{ptr @weights, !{!{i32 0, !"SV_Barycentrics", i32 8, i32 28, !9, i32 2, i32 1, i8 3, i32 -1, i8 -1, i8 0, i8 0, i32 0}}, null}

!dx.valver = !{!8}
!8 = !{i32 1, i32 8}
