; RUN: dxpass-opt -passes=split-signatures,split-vectors -verify-each %s | FileCheck %s

target triple = "dxil-ms-dx"

; DXC carries short vectors like this, so it is left alone.
; CHECK-LABEL: define float @first(<3 x float>* %p)
; CHECK-NEXT: %v = load <3 x float>, <3 x float>* %p, align 4
define float @first(<3 x float>* %p) {
  %v = load <3 x float>, <3 x float>* %p, align 4
  %r = extractelement <3 x float> %v, i32 0
  ret float %r
}

; An export keeps its type, and computes on scalars.
; CHECK-LABEL: define <2 x float> @square(<2 x float> %v)
; CHECK: %r.i0 = fmul fast float %v.i0, %v.i0
; CHECK: insertelement <2 x float> %{{.*}}, float %r.i1, i32 1
define <2 x float> @square(<2 x float> %v) {
  %r = fmul fast <2 x float> %v, %v
  ret <2 x float> %r
}

!dx.shaderModel = !{!0}
!0 = !{!"lib", i32 6, i32 6}
