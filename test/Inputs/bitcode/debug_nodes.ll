; Each debug-info node of LLVM 3.7 with every field set, as DXC prints it.
target triple = "dxil-ms-dx"

@count = global i32 0

define void @main(i32 %x) {
  call void @llvm.dbg.value(metadata i32 %later, i64 0, metadata !20, metadata !21), !dbg !22
  %slot = alloca i32
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !19, metadata !26), !dbg !22
  %later = add i32 %x, 1, !dbg !27, !dx.precise !2
  call void @llvm.dbg.value(metadata float 2.000000e+00, i64 0, metadata !20, metadata !26), !dbg !27
  ret void, !dbg !27
}

declare void @llvm.dbg.value(metadata, i64, metadata, metadata)

declare void @llvm.dbg.declare(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!30}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: "p", isOptimized: true, flags: "-O3", runtimeVersion: 2, splitDebugFilename: "s", emissionKind: 1, enums: !2, retainedTypes: !{!6}, subprograms: !{!15}, globals: !{!28}, imports: !{!29}, dwoId: 9)
!1 = !DIFile(filename: "a.hlsl", directory: "")
!2 = !{!3}
!3 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "E", file: !1, line: 1, size: 32, align: 16, elements: !{!4})
!4 = !DIEnumerator(name: "Lowest", value: -9223372036854775808)
!5 = !DIBasicType(name: "int", size: 32, align: 16, encoding: DW_ATE_signed)
!6 = !DICompositeType(tag: DW_TAG_class_type, name: "C", scope: !7, file: !1, line: 2, baseType: !5, size: 64, align: 32, offset: 8, flags: DIFlagProtected | DIFlagVector, elements: !{!8}, runtimeLang: DW_LANG_C99, vtableHolder: !6, templateParams: !{!11, !12, !13}, identifier: "id")
!7 = !DINamespace(name: "n", scope: null, file: !1, line: 3)
!8 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !6, file: !1, line: 4, baseType: !9, size: 64, align: 32, offset: 16, flags: DIFlagPublic | DIFlagStaticMember, extraData: i32 7)
!9 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !{!10})
!10 = !DISubrange(count: -1, lowerBound: -2)
!11 = !DITemplateTypeParameter(name: "T", type: !5)
!12 = !DITemplateValueParameter(name: "N", type: !5, value: i32 4)
!13 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_parameter_pack, value: !{!11})
!14 = !DISubroutineType(flags: DIFlagLValueReference, types: !{null, !5})
!15 = !DISubprogram(name: "main", linkageName: "\01?main", scope: !1, file: !1, line: 5, type: !14, isLocal: false, isDefinition: true, scopeLine: 6, containingType: !6, virtuality: DW_VIRTUALITY_pure_virtual, virtualIndex: 3, flags: DIFlagPrototyped, isOptimized: true, function: void (i32)* @main, templateParams: !{!11}, declaration: !16, variables: !{!19})
!16 = !DISubprogram(name: "main", scope: null, isLocal: true, isDefinition: false, isOptimized: false)
!17 = distinct !DILexicalBlock(scope: !15, file: !1, line: 7, column: 8)
!18 = !DILexicalBlockFile(scope: !17, file: !1, discriminator: 0)
!19 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "global.count", arg: 0, scope: !15, file: !1, line: 9, type: !5, flags: DIFlagArtificial)
!20 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "v", scope: !18, type: !6)
!21 = !DIExpression(DW_OP_deref, DW_OP_plus, 6, DW_OP_bit_piece, 34, 6)
!22 = !DILocation(line: 10, column: 11, scope: !18, inlinedAt: !23)
!23 = distinct !DILocation(line: 12, column: 13, scope: !15, inlinedAt: !24)
!24 = !DILocation(line: 0, scope: !15)
!25 = !DIModule(scope: null, name: "M", configMacros: "-DX", includePath: "inc", isysroot: "root")
!26 = !DIExpression()
!27 = !DILocation(line: 14, scope: !15)
!28 = !DIGlobalVariable(name: "count", linkageName: "c", scope: !0, file: !1, line: 15, type: !5, isLocal: true, isDefinition: false, variable: i32* @count, declaration: !8)
!29 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "alias", scope: !0, entity: !25, line: 16)
!30 = !{i32 2, !"Debug Info Version", i32 3}
