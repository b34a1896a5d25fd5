; RUN: dxpass-opt -load-pass-plugin=%S/../../../examples/count_blocks.py -passes=legalize,count-blocks %S/../../../examples/count_blocks_test.ll > %t
; RUN: FileCheck %S/../../../examples/count_blocks_test.ll < %t
; RUN: FileCheck %s < %t

; CHECK: !"BlockCounts", i32 9, i32 0, i32 1, i32 11,
