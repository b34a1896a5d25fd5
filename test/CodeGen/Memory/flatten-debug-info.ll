; RUN: dxpass-opt -passes=flatten-memory,verify %s | FileCheck %s

target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-pc-shadermodel6.6-library"

; CHECK: dbg{{.}}declare({{(metadata )?}}ptr %rows, {{.*}}!DIExpression()
; CHECK: dbg{{.}}declare({{(metadata )?}}ptr %pair.0, {{.*}}!DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK: dbg{{.}}declare({{(metadata )?}}ptr %pair.1, {{.*}}!DIExpression(DW_OP_LLVM_fragment, 32, 64)
define void @f(i32 %i) !dbg !0 {
  %rows = alloca [2 x <2 x i32>]
  %pair = alloca { i32, <2 x float> }
    #dbg_declare(ptr %rows, !1, !DIExpression(), !3)
    #dbg_declare(ptr %pair, !2, !DIExpression(), !3)
  %p = getelementptr i32, ptr %rows, i32 %i
  store i32 1, ptr %p
  store { i32, <2 x float> } zeroinitializer, ptr %pair
  ret void
}

!0 = distinct !DISubprogram(name: "f")
!1 = !DILocalVariable(name: "rows", scope: !0)
!2 = !DILocalVariable(name: "pair", scope: !0)
!3 = !DILocation(line: 1, scope: !0)
