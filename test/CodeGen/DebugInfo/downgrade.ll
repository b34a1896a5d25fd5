; RUN: dxpass-opt -passes=downgrade-debug-info,type-pointers %s -o %t.bc
; RUN: dxpass-opt %t.bc | FileCheck %s
; RUN: dxpass-opt %t.bc | FileCheck %s --check-prefix=GONE
; RUN: dxpass-opt -passes=downgrade-debug-info,downgrade-debug-info,type-pointers %s | FileCheck %s

; GONE-NOT: {{DILabel|llvm.dbg.label|llvm.dbg.assign|DIAssignID|checksum|atomic_type|identifier}}

target triple = "dxil-pc-shadermodel6.6-library"

; CHECK: @total = global i32 0{{$}}
@total = global i32 0, !dbg !5

; CHECK: define void @f(i32 %x) {
define void @f(i32 %x) !dbg !20 {
entry:
  %slot = alloca [2 x i32], !DIAssignID !40
; CHECK: call void @llvm.dbg.declare(metadata [2 x i32]* %slot, metadata [[PAIR:![0-9]+]], metadata [[PLAIN:![0-9]+]]), !dbg [[AT:![0-9]+]]
    #dbg_declare(ptr %slot, !24, !DIExpression(), !30)
; CHECK-NEXT: call void @llvm.dbg.value(metadata i32 %x, i64 0, metadata [[X:![0-9]+]], metadata [[PLAIN]]), !dbg [[AT]]
    #dbg_value(i32 %x, !23, !DIExpression(), !30)
; CHECK-NEXT: call void @llvm.dbg.value(metadata i32 %x, i64 0, metadata [[PAIR]], metadata [[HIGH:![0-9]+]])
    #dbg_assign(i32 %x, !24, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !40, ptr %slot, !DIExpression(), !30)
; What 3.7 cannot compute ends the earlier value, rather than showing a wrong one.
; CHECK-NEXT: call void @llvm.dbg.value(metadata i32 undef, i64 0, metadata [[PAIR]], metadata [[HIGH]])
    #dbg_value(i32 %x, !24, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value, DW_OP_LLVM_fragment, 32, 32), !30)
; CHECK-NEXT: call void @llvm.dbg.value(metadata i32 undef, i64 0, metadata [[X]], metadata [[PLAIN]])
    #dbg_value(!DIArgList(i32 %x, i32 2), !23, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_mul, DW_OP_stack_value), !30)
    #dbg_declare(ptr poison, !24, !DIExpression(), !30)
    #dbg_label(!25, !30)
; CHECK-NEXT: br label %loop
  br label %loop

loop:
; CHECK: br label %loop, !dbg [[AT]], !llvm.loop [[LOOP:![0-9]+]]
  br label %loop, !dbg !30, !llvm.loop !31
}

; CHECK: declare void @llvm.dbg.value(metadata, i64, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

; CHECK-DAG: distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: {{![0-9]+}}, isOptimized: true, runtimeVersion: 0, emissionKind: 1, enums: {{![0-9]+}}, subprograms: {{![0-9]+}}, globals: {{![0-9]+}})
!0 = distinct !DICompileUnit(language: DW_LANG_HLSL, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, nameTableKind: None)
; CHECK-DAG: !DIFile(filename: "a.hlsl", directory: ".")
!1 = !DIFile(filename: "a.hlsl", directory: ".", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000")
; CHECK-DAG: !{i32 2, !"Dwarf Version", i32 4}
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{!5, !7}
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
; CHECK-DAG: !DIGlobalVariable(name: "total", {{.*}}, line: 1, type: {{.*}}, variable: i32* @total)
!6 = distinct !DIGlobalVariable(name: "total", scope: !0, file: !1, line: 1, type: !11, isLocal: false, isDefinition: true)
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression(DW_OP_constu, 1075838976, DW_OP_stack_value))
; CHECK-DAG: !DIGlobalVariable(name: "Scale", {{.*}}, variable: float 2.500000e+00)
!8 = distinct !DIGlobalVariable(name: "Scale", scope: !0, file: !1, line: 2, type: !9, isLocal: true, isDefinition: true)
!9 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = !DIDerivedType(tag: DW_TAG_atomic_type, baseType: !10)
; 3.7 wants a file for each class.
; CHECK-DAG: !DICompositeType(tag: DW_TAG_class_type, name: "Pair", file: {{![0-9]+}}, size: 64, flags: DIFlagPublic, elements: {{![0-9]+}})
!12 = distinct !DICompositeType(tag: DW_TAG_class_type, name: "Pair", size: 64, flags: DIFlagPublic | DIFlagTypePassByValue, elements: !{!13}, identifier: "_ZTS4Pair")
; CHECK-DAG: !DIDerivedType(tag: DW_TAG_member, name: "high", scope: {{.*}}, size: 5, offset: 32)
!13 = !DIDerivedType(tag: DW_TAG_member, name: "high", scope: !12, baseType: !10, size: 5, offset: 32, flags: DIFlagBitField, extraData: i64 32)
; CHECK-DAG: distinct !DISubprogram(name: "f", {{.*}}, isLocal: true, isDefinition: true, scopeLine: 5, isOptimized: true, function: void (i32)* @f, variables: {{![0-9]+}})
!20 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 4, type: !21, scopeLine: 5, flags: DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !{!23, !25})
!21 = !DISubroutineType(types: !{null, !10})
!22 = distinct !DILexicalBlock(scope: !20, file: !1, line: 6, column: 3)
; CHECK-DAG: [[X]] = !DILocalVariable(tag: DW_TAG_arg_variable, name: "x", arg: 1,
!23 = !DILocalVariable(name: "x", arg: 1, scope: !20, file: !1, line: 4, type: !10)
; CHECK-DAG: [[PAIR]] = !DILocalVariable(tag: DW_TAG_auto_variable, name: "pair",
!24 = !DILocalVariable(name: "pair", scope: !22, file: !1, line: 7, type: !12, align: 32)
!25 = !DILabel(scope: !20, name: "again", file: !1, line: 8)
; CHECK-DAG: [[AT]] = !DILocation(line: 7, column: 9, scope: {{![0-9]+}})
!30 = !DILocation(line: 7, column: 9, scope: !22, atomGroup: 1, atomRank: 1)
; CHECK-DAG: [[LOOP]] = distinct !{[[LOOP]], {{![0-9]+}}}
!31 = distinct !{!31, !30, !30, !{!"llvm.loop.unroll.disable"}}
!40 = distinct !DIAssignID()
; CHECK-DAG: [[HIGH]] = !DIExpression(DW_OP_bit_piece, 32, 32)
