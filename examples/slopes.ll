target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%"class.RWStructuredBuffer<float>" = type { float }

@dx.nothing.a = internal constant [1 x i32] zeroinitializer

define void @main() {
  %Heights_UAV_structbuf = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false), !dbg !37
  %1 = call i32 @dx.op.threadId.i32(i32 93, i32 0), !dbg !38
  call void @llvm.dbg.value(metadata i32 %1, i64 0, metadata !39, metadata !40), !dbg !41
  %2 = add i32 %1, 1, !dbg !38
  %3 = urem i32 %2, 4, !dbg !42
  %4 = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %Heights_UAV_structbuf, i32 %3, i32 0), !dbg !37
  %5 = extractvalue %dx.types.ResRet.f32 %4, 0, !dbg !37
  %6 = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %Heights_UAV_structbuf, i32 %1, i32 0), !dbg !43
  %7 = extractvalue %dx.types.ResRet.f32 %6, 0, !dbg !43
  %8 = fsub fast float %5, %7, !dbg !44
  %9 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0), !dbg !45
  call void @llvm.dbg.value(metadata float %8, i64 0, metadata !46, metadata !40), !dbg !45
  %Sqrt = call float @dx.op.unary.f32(i32 24, float %8), !dbg !47
  %10 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0), !dbg !48
  call void @llvm.dbg.value(metadata float %Sqrt, i64 0, metadata !49, metadata !40), !dbg !48
  call void @dx.op.bufferStore.f32(i32 69, %dx.types.Handle %Heights_UAV_structbuf, i32 %1, i32 0, float %Sqrt, float undef, float undef, float undef, i8 1), !dbg !50
  %11 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0), !dbg !51
  ret void, !dbg !51
}

; Function Attrs: nounwind readnone
declare void @llvm.dbg.value(metadata, i64, metadata, metadata) #0

; Function Attrs: nounwind readnone
declare i32 @dx.op.threadId.i32(i32, i32) #0

; Function Attrs: nounwind readnone
declare float @dx.op.unary.f32(i32, float) #0

; Function Attrs: nounwind readonly
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) #1

; Function Attrs: nounwind readonly
declare %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32, %dx.types.Handle, i32, i32) #1

; Function Attrs: nounwind
declare void @dx.op.bufferStore.f32(i32, %dx.types.Handle, i32, i32, float, float, float, float, i8) #2

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind readonly }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!15, !16}
!llvm.ident = !{!17}
!dx.source.contents = !{!18}
!dx.source.defines = !{!2}
!dx.source.mainFileName = !{!19}
!dx.source.args = !{!20}
!dx.version = !{!21}
!dx.valver = !{!22}
!dx.shaderModel = !{!23}
!dx.resources = !{!24}
!dx.typeAnnotations = !{!28, !31}
!dx.entryPoints = !{!34}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: "dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)", isOptimized: false, runtimeVersion: 0, emissionKind: 1, enums: !2, subprograms: !3, globals: !9)
!1 = !DIFile(filename: "slopes.hlsl", directory: "")
!2 = !{}
!3 = !{!4}
!4 = !DISubprogram(name: "main", scope: !1, file: !1, line: 5, type: !5, isLocal: false, isDefinition: true, scopeLine: 5, flags: DIFlagPrototyped, isOptimized: false, function: void ()* @main)
!5 = !DISubroutineType(types: !6)
!6 = !{null, !7}
!7 = !DIDerivedType(tag: DW_TAG_typedef, name: "uint", file: !1, baseType: !8)
!8 = !DIBasicType(name: "unsigned int", size: 32, align: 32, encoding: DW_ATE_unsigned)
!9 = !{!10}
!10 = !DIGlobalVariable(name: "Heights", linkageName: "\01?Heights@@3V?$RWStructuredBuffer@M@@A", scope: !0, file: !1, line: 2, type: !11, isLocal: false, isDefinition: true)
!11 = !DICompositeType(tag: DW_TAG_class_type, name: "RWStructuredBuffer<float>", file: !1, line: 2, size: 32, align: 32, elements: !2, templateParams: !12)
!12 = !{!13}
!13 = !DITemplateTypeParameter(name: "element", type: !14)
!14 = !DIBasicType(name: "float", size: 32, align: 32, encoding: DW_ATE_float)
!15 = !{i32 2, !"Dwarf Version", i32 4}
!16 = !{i32 2, !"Debug Info Version", i32 3}
!17 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!18 = !{!"slopes.hlsl", !"// dxc -T cs_6_0 -Od -Zi -Qembed_debug\0ARWStructuredBuffer<float> Heights : register(u0);\0A\0A[numthreads(4, 1, 1)]\0Avoid main(uint i : SV_DispatchThreadID) {\0A  float rise = Heights[(i + 1) % 4] - Heights[i];\0A  float slope = sqrt(rise);\0A  Heights[i] = slope;\0A}\0A"}
!19 = !{!"slopes.hlsl"}
!20 = !{!"-E", !"main", !"-T", !"cs_6_0", !"-Od", !"-Zi", !"-Qembed_debug"}
!21 = !{i32 1, i32 0}
!22 = !{i32 1, i32 10}
!23 = !{!"cs", i32 6, i32 0}
!24 = !{null, !25, null, null}
!25 = !{!26}
!26 = !{i32 0, %"class.RWStructuredBuffer<float>"* undef, !"Heights", i32 0, i32 0, i32 1, i32 12, i1 false, i1 false, i1 false, !27}
!27 = !{i32 1, i32 4}
!28 = !{i32 0, %"class.RWStructuredBuffer<float>" undef, !29}
!29 = !{i32 4, !30}
!30 = !{i32 6, !"h", i32 3, i32 0, i32 7, i32 9}
!31 = !{i32 1, void ()* @main, !32}
!32 = !{!33}
!33 = !{i32 0, !2, !2}
!34 = !{void ()* @main, !"main", null, !24, !35}
!35 = !{i32 0, i64 17, i32 4, !36}
!36 = !{i32 4, i32 1, i32 1}
!37 = !DILocation(line: 6, column: 16, scope: !4)
!38 = !DILocation(line: 6, column: 27, scope: !4)
!39 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "i", arg: 1, scope: !4, file: !1, line: 5, type: !7)
!40 = !DIExpression()
!41 = !DILocation(line: 5, column: 16, scope: !4)
!42 = !DILocation(line: 6, column: 32, scope: !4)
!43 = !DILocation(line: 6, column: 39, scope: !4)
!44 = !DILocation(line: 6, column: 37, scope: !4)
!45 = !DILocation(line: 6, column: 9, scope: !4)
!46 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "rise", scope: !4, file: !1, line: 6, type: !14)
!47 = !DILocation(line: 7, column: 17, scope: !4)
!48 = !DILocation(line: 7, column: 9, scope: !4)
!49 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "slope", scope: !4, file: !1, line: 7, type: !14)
!50 = !DILocation(line: 8, column: 14, scope: !4)
!51 = !DILocation(line: 9, column: 1, scope: !4)
