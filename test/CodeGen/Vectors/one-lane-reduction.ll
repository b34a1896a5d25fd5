; RUN: dxpass-opt -passes=split-vectors %s | FileCheck %s --check-prefix=KEPT
; RUN: dxpass-opt -passes=split-vectors -shader-model=6.8 %s | FileCheck %s --check-prefix=DOWN

; DXC emits this for shader model 6.9, and its validator accepts it.
; KEPT: call i1 @dx.op.vectorReduce.v1i1(
; DOWN: @any(i1 %b)
; DOWN-NEXT: ret i1 %b
; DOWN-NOT: vectorReduce

target triple = "dxil-ms-dx"

define i1 @any(i1 %b) {
  %v = insertelement <1 x i1> undef, i1 %b, i32 0
  %r = call i1 @dx.op.vectorReduce.v1i1(i32 310, <1 x i1> %v)
  ret i1 %r
}

declare i1 @dx.op.vectorReduce.v1i1(i32, <1 x i1>)

!dx.shaderModel = !{!0}
!0 = !{!"cs", i32 6, i32 9}
