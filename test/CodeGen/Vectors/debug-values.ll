; RUN: dxpass-opt -passes=split-vectors %s | FileCheck %s

; CHECK: @llvm.dbg.value(metadata i32 %sum.i0, i64 0, metadata !{{[0-9]+}}, metadata ![[LOW:[0-9]+]])
; CHECK-NEXT: @llvm.dbg.value(metadata i32 %sum.i1, i64 0, metadata !{{[0-9]+}}, metadata ![[HIGH:[0-9]+]])
; CHECK: ![[LOW]] = !DIExpression(DW_OP_bit_piece, 64, 32)
; CHECK: ![[HIGH]] = !DIExpression(DW_OP_bit_piece, 96, 32)

target triple = "dxil-ms-dx"

define <2 x i32> @add(<2 x i32> %v) {
  %sum = add <2 x i32> %v, %v
  call void @llvm.dbg.value(metadata <2 x i32> %sum, i64 0, metadata !1, metadata !2)
  ret <2 x i32> %sum
}

declare void @llvm.dbg.value(metadata, i64, metadata, metadata)

!dx.shaderModel = !{!0}
!0 = !{!"lib", i32 6, i32 6}
!1 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "sum", scope: null)
!2 = !DIExpression(DW_OP_bit_piece, 64, 64)
