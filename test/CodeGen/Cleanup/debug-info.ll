; RUN: dxpass-opt -passes=inline,promote-locals,simplify -verify-each %s | FileCheck %s

target triple = "dxilv1.6-unknown-shadermodel6.6-library"

; CHECK-LABEL: define i32 @outer(
; CHECK-NEXT: dbg{{.}}value({{.*}}i32 %a, {{.*}}DW_OP_LLVM_fragment, 32, 32
; CHECK-NEXT: %sum = add i32 %a, 1, !dbg [[SUM:![0-9]+]]
; CHECK: [[SUM]] = !DILocation(line: 3, scope: !{{[0-9]+}}, inlinedAt: !{{[0-9]+}})
define i32 @outer(i32 %a) !dbg !2 {
  %r = call i32 @inner(i32 %a), !dbg !DILocation(line: 9, scope: !2)
  ret i32 %r
}

define internal i32 @inner(i32 %x) !dbg !3 {
  %pair = alloca [2 x i32]
    #dbg_declare(ptr %pair, !4, !DIExpression(), !5)
  %second = getelementptr i8, ptr %pair, i32 4
  store i32 %x, ptr %second
  %read = load i32, ptr %second
  %sum = add i32 %read, 1, !dbg !DILocation(line: 3, scope: !3)
  ret i32 %sum
}

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1)
!1 = !DIFile(filename: "a.hlsl", directory: "")
!2 = distinct !DISubprogram(name: "outer", file: !1, unit: !0)
!3 = distinct !DISubprogram(name: "inner", file: !1, unit: !0)
!4 = !DILocalVariable(name: "pair", scope: !3)
!5 = !DILocation(line: 2, scope: !3)
