;
; Note: shader requires additional functionality:
;       Double-precision floating point
;       Double-precision extensions for 11.1
;
;
; Input signature:
;
; Name                 Index   Mask Register SysValue  Format   Used
; -------------------- ----- ------ -------- -------- ------- ------
; no parameters
;
; Output signature:
;
; Name                 Index   Mask Register SysValue  Format   Used
; -------------------- ----- ------ -------- -------- ------- ------
; no parameters
; shader debug name: d51ab883fc0818691a6ef830a71ae571.pdb
; shader hash: d51ab883fc0818691a6ef830a71ae571
;
; Pipeline Runtime Information: 
;
;PSVRuntimeInfo:
; Compute Shader
; NumThreads=(4,1,1)
; NumBytesGroupSharedMemory: 0
; MinimumExpectedWaveLaneCount: 0
; MaximumExpectedWaveLaneCount: 4294967295
; UsesViewID: false
; SigInputElements: 0
; SigOutputElements: 0
; SigPatchConstOrPrimElements: 0
; SigInputVectors: 0
; SigOutputVectors[0]: 0
; SigOutputVectors[1]: 0
; SigOutputVectors[2]: 0
; SigOutputVectors[3]: 0
; EntryFunctionName: main
;
;
; Buffer Definitions:
;
; cbuffer Settings
; {
;
;   struct Settings
;   {
;
;       uint Quality;                                 ; Offset:    0
;       float Exposure;                               ; Offset:    4
;   
;   } Settings;                                       ; Offset:    0 Size:     8
;
; }
;
; Resource bind info for Pixels
; {
;
;   float $Element;                                   ; Offset:    0 Size:     4
;
; }
;
;
; Resource Bindings:
;
; Name                                 Type  Format         Dim      ID      HLSL Bind  Count
; ------------------------------ ---------- ------- ----------- ------- -------------- ------
; Settings                          cbuffer      NA          NA     CB0            cb0     1
; Pixels                                UAV  struct         r/w      U0             u0     1
;
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }
%"class.RWStructuredBuffer<float>" = type { float }
%Settings = type { i32, float }

define void @main() {
  %Pixels_UAV_structbuf = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false), !dbg !51 ; line:7 col:17  ; CreateHandleFromBinding(bind,index,nonUniformIndex)
  %Settings_cbuffer = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 2 }, i32 0, i1 false), !dbg !51 ; line:7 col:17  ; CreateHandleFromBinding(bind,index,nonUniformIndex)
  %1 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %Settings_cbuffer, %dx.types.ResourceProperties { i32 13, i32 8 })  ; AnnotateHandle(res,props)  resource: CBuffer
  %2 = call i32 @dx.op.threadId.i32(i32 93, i32 0)  ; ThreadId(component)
  call void @llvm.dbg.value(metadata i32 %2, i64 0, metadata !52, metadata !53), !dbg !54 ; var:"i" !DIExpression() func:"main"
  %3 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %Pixels_UAV_structbuf, %dx.types.ResourceProperties { i32 4108, i32 4 }), !dbg !51 ; line:7 col:17  ; AnnotateHandle(res,props)  resource: RWStructuredBuffer<stride=4>
  %RawBufferLoad = call %dx.types.ResRet.f32 @dx.op.rawBufferLoad.f32(i32 139, %dx.types.Handle %3, i32 %2, i32 0, i8 1, i32 4), !dbg !51 ; line:7 col:17  ; RawBufferLoad(srv,index,elementOffset,mask,alignment)
  %4 = extractvalue %dx.types.ResRet.f32 %RawBufferLoad, 0, !dbg !51 ; line:7 col:17
  %5 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %1, i32 0), !dbg !55 ; line:7 col:29  ; CBufferLoadLegacy(handle,regIndex)
  %6 = extractvalue %dx.types.CBufRet.f32 %5, 1, !dbg !55 ; line:7 col:29
  %7 = fmul fast float %6, %4, !dbg !56 ; line:7 col:27
  call void @llvm.dbg.value(metadata float %7, i64 0, metadata !57, metadata !53), !dbg !58 ; var:"value" !DIExpression() func:"main"
  %8 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %1, i32 0), !dbg !59 ; line:8 col:7  ; CBufferLoadLegacy(handle,regIndex)
  %9 = extractvalue %dx.types.CBufRet.i32 %8, 0, !dbg !59 ; line:8 col:7
  %10 = icmp ugt i32 %9, 1, !dbg !61 ; line:8 col:15
  br i1 %10, label %11, label %16, !dbg !62 ; line:8 col:7

; <label>:11                                      ; preds = %0
  %12 = fpext float %7 to double, !dbg !63 ; line:9 col:33
  %13 = fadd fast double %12, 1.000000e+00, !dbg !64 ; line:9 col:56
  %14 = fdiv fast double %12, %13, !dbg !65 ; line:9 col:39
  %15 = fptrunc double %14 to float, !dbg !66 ; line:9 col:24
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %3, i32 %2, i32 0, float %15, float undef, float undef, float undef, i8 1, i32 4), !dbg !67 ; line:9 col:15  ; RawBufferStore(uav,index,elementOffset,value0,value1,value2,value3,mask,alignment)
  br label %17, !dbg !68 ; line:9 col:5

; <label>:16                                      ; preds = %0
  %Saturate = call float @dx.op.unary.f32(i32 7, float %7), !dbg !69 ; line:11 col:17  ; Saturate(value)
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %3, i32 %2, i32 0, float %Saturate, float undef, float undef, float undef, i8 1, i32 4), !dbg !70 ; line:11 col:15  ; RawBufferStore(uav,index,elementOffset,value0,value1,value2,value3,mask,alignment)
  br label %17

; <label>:17                                      ; preds = %16, %11
  ret void, !dbg !71 ; line:12 col:1
}

; Function Attrs: nounwind readnone
declare void @llvm.dbg.value(metadata, i64, metadata, metadata) #0

; Function Attrs: nounwind readnone
declare i32 @dx.op.threadId.i32(i32, i32) #0

; Function Attrs: nounwind readonly
declare %dx.types.ResRet.f32 @dx.op.rawBufferLoad.f32(i32, %dx.types.Handle, i32, i32, i8, i32) #1

; Function Attrs: nounwind
declare void @dx.op.rawBufferStore.f32(i32, %dx.types.Handle, i32, i32, float, float, float, float, i8, i32) #2

; Function Attrs: nounwind readnone
declare float @dx.op.unary.f32(i32, float) #0

; Function Attrs: nounwind readonly
declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32) #1

; Function Attrs: nounwind readonly
declare %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32, %dx.types.Handle, i32) #1

; Function Attrs: nounwind readnone
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #0

; Function Attrs: nounwind readnone
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1) #0

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind readonly }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!21, !22}
!llvm.ident = !{!23}
!dx.source.contents = !{!24}
!dx.source.defines = !{!2}
!dx.source.mainFileName = !{!25}
!dx.source.args = !{!26}
!dx.version = !{!27}
!dx.valver = !{!28}
!dx.shaderModel = !{!29}
!dx.resources = !{!30}
!dx.typeAnnotations = !{!36, !45}
!dx.entryPoints = !{!48}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: "dxc(private) 1.9.0.0 (private, 00000000)", isOptimized: false, runtimeVersion: 0, emissionKind: 1, enums: !2, retainedTypes: !3, subprograms: !6, globals: !12)
!1 = !DIFile(filename: "tonemap.hlsl", directory: "")
!2 = !{}
!3 = !{!4, !5}
!4 = !DIBasicType(name: "float", size: 32, align: 32, encoding: DW_ATE_float)
!5 = !DIBasicType(name: "double", size: 64, align: 64, encoding: DW_ATE_float)
!6 = !{!7}
!7 = !DISubprogram(name: "main", scope: !1, file: !1, line: 6, type: !8, isLocal: false, isDefinition: true, scopeLine: 6, flags: DIFlagPrototyped, isOptimized: false, function: void ()* @main)
!8 = !DISubroutineType(types: !9)
!9 = !{null, !10}
!10 = !DIDerivedType(tag: DW_TAG_typedef, name: "uint", file: !1, line: 2, baseType: !11)
!11 = !DIBasicType(name: "unsigned int", size: 32, align: 32, encoding: DW_ATE_unsigned)
!12 = !{!13, !15, !17}
!13 = !DIGlobalVariable(name: "Quality", linkageName: "\01?Quality@Settings@@3IB", scope: !0, file: !1, line: 2, type: !14, isLocal: false, isDefinition: true)
!14 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !10)
!15 = !DIGlobalVariable(name: "Exposure", linkageName: "\01?Exposure@Settings@@3MB", scope: !0, file: !1, line: 2, type: !16, isLocal: false, isDefinition: true)
!16 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !4)
!17 = !DIGlobalVariable(name: "Pixels", linkageName: "\01?Pixels@@3V?$RWStructuredBuffer@M@@A", scope: !0, file: !1, line: 3, type: !18, isLocal: false, isDefinition: true)
!18 = !DICompositeType(tag: DW_TAG_class_type, name: "RWStructuredBuffer<float>", file: !1, line: 3, size: 32, align: 32, elements: !2, templateParams: !19)
!19 = !{!20}
!20 = !DITemplateTypeParameter(name: "element", type: !4)
!21 = !{i32 2, !"Dwarf Version", i32 4}
!22 = !{i32 2, !"Debug Info Version", i32 3}
!23 = !{!"dxc(private) 1.9.0.0 (private, 00000000)"}
!24 = !{!"tonemap.hlsl", !"// dxc -T cs_6_6 -Zi -Qembed_debug\0Acbuffer Settings : register(b0) { uint Quality; float Exposure; }\0ARWStructuredBuffer<float> Pixels : register(u0);\0A\0A[numthreads(4, 1, 1)]\0Avoid main(uint i : SV_DispatchThreadID) {\0A  float value = Pixels[i] * Exposure;\0A  if (Quality > 1)\0A    Pixels[i] = (float)((double)value / ((double)value + 1.0L));\0A  else\0A    Pixels[i] = saturate(value);\0A}\0A"}
!25 = !{!"tonemap.hlsl"}
!26 = !{!"-E", !"main", !"-T", !"cs_6_6", !"-Zi", !"-Qembed_debug"}
!27 = !{i32 1, i32 6}
!28 = !{i32 1, i32 10}
!29 = !{!"cs", i32 6, i32 6}
!30 = !{null, !31, !34, null}
!31 = !{!32}
!32 = !{i32 0, %"class.RWStructuredBuffer<float>"* undef, !"Pixels", i32 0, i32 0, i32 1, i32 12, i1 false, i1 false, i1 false, !33}
!33 = !{i32 1, i32 4}
!34 = !{!35}
!35 = !{i32 0, %Settings* undef, !"Settings", i32 0, i32 0, i32 1, i32 8, null}
!36 = !{i32 0, %"class.RWStructuredBuffer<float>" undef, !37, %Settings undef, !42}
!37 = !{i32 4, !38, !39}
!38 = !{i32 6, !"h", i32 3, i32 0, i32 7, i32 9}
!39 = !{i32 0, !40}
!40 = !{!41}
!41 = !{i32 0, float undef}
!42 = !{i32 8, !43, !44}
!43 = !{i32 6, !"Quality", i32 3, i32 0, i32 7, i32 5, i32 9, i1 true}
!44 = !{i32 6, !"Exposure", i32 3, i32 4, i32 7, i32 9, i32 9, i1 true}
!45 = !{i32 1, void ()* @main, !46}
!46 = !{!47}
!47 = !{i32 0, !2, !2}
!48 = !{void ()* @main, !"main", null, !30, !49}
!49 = !{i32 0, i64 84, i32 4, !50}
!50 = !{i32 4, i32 1, i32 1}
!51 = !DILocation(line: 7, column: 17, scope: !7)
!52 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "i", arg: 1, scope: !7, file: !1, line: 6, type: !10)
!53 = !DIExpression()
!54 = !DILocation(line: 6, column: 16, scope: !7)
!55 = !DILocation(line: 7, column: 29, scope: !7)
!56 = !DILocation(line: 7, column: 27, scope: !7)
!57 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "value", scope: !7, file: !1, line: 7, type: !4)
!58 = !DILocation(line: 7, column: 9, scope: !7)
!59 = !DILocation(line: 8, column: 7, scope: !60)
!60 = distinct !DILexicalBlock(scope: !7, file: !1, line: 8, column: 7)
!61 = !DILocation(line: 8, column: 15, scope: !60)
!62 = !DILocation(line: 8, column: 7, scope: !7)
!63 = !DILocation(line: 9, column: 33, scope: !60)
!64 = !DILocation(line: 9, column: 56, scope: !60)
!65 = !DILocation(line: 9, column: 39, scope: !60)
!66 = !DILocation(line: 9, column: 24, scope: !60)
!67 = !DILocation(line: 9, column: 15, scope: !60)
!68 = !DILocation(line: 9, column: 5, scope: !60)
!69 = !DILocation(line: 11, column: 17, scope: !60)
!70 = !DILocation(line: 11, column: 15, scope: !60)
!71 = !DILocation(line: 12, column: 1, scope: !7)

