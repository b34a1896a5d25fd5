;
; Input signature:
;
; Name                 Index   Mask Register SysValue  Format   Used
; -------------------- ----- ------ -------- -------- ------- ------
; SV_VertexID              0   x           0   VERTID    uint   x   
;
;
; Output signature:
;
; Name                 Index   Mask Register SysValue  Format   Used
; -------------------- ----- ------ -------- -------- ------- ------
; SV_Position              0   xyzw        0      POS   float   xyzw
; NORMAL                   0   xyz         1     NONE   float   xyz 
; TEXCOORD                 0   xy          2     NONE   float   xy  
;
; shader hash: cb85b1d3b3390360cb589038b602597c
;
; Pipeline Runtime Information: 
;
;PSVRuntimeInfo:
; Vertex Shader
; OutputPositionPresent=1
; MinimumExpectedWaveLaneCount: 0
; MaximumExpectedWaveLaneCount: 4294967295
; UsesViewID: false
; SigInputElements: 1
; SigOutputElements: 3
; SigPatchConstOrPrimElements: 0
; SigInputVectors: 1
; SigOutputVectors[0]: 3
; SigOutputVectors[1]: 0
; SigOutputVectors[2]: 0
; SigOutputVectors[3]: 0
; EntryFunctionName: vertex
;
;
; Input signature:
;
; Name                 Index             InterpMode DynIdx
; -------------------- ----- ---------------------- ------
; SV_VertexID              0                              
;
; Output signature:
;
; Name                 Index             InterpMode DynIdx
; -------------------- ----- ---------------------- ------
; SV_Position              0          noperspective       
; NORMAL                   0                 linear       
; TEXCOORD                 0                 linear       
;
; Buffer Definitions:
;
; cbuffer Scene
; {
;
;   struct Scene
;   {
;
;       float3 Light;                                 ; Offset:    0
;       float Aspect;                                 ; Offset:   12
;   
;   } Scene;                                          ; Offset:    0 Size:    16
;
; }
;
;
; Resource Bindings:
;
; Name                                 Type  Format         Dim      ID      HLSL Bind  Count
; ------------------------------ ---------- ------- ----------- ------- -------------- ------
; Scene                             cbuffer      NA          NA     CB0            cb0     1
;
;
; ViewId state:
;
; Number of inputs: 1, outputs: 10
; Outputs dependent on ViewId: {  }
; Inputs contributing to computation of Outputs:
;   output 0 depends on inputs: { 0 }
;   output 1 depends on inputs: { 0 }
;   output 2 depends on inputs: { 0 }
;   output 3 depends on inputs: { 0 }
;   output 4 depends on inputs: { 0 }
;   output 5 depends on inputs: { 0 }
;   output 6 depends on inputs: { 0 }
;   output 8 depends on inputs: { 0 }
;   output 9 depends on inputs: { 0 }
;
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%Scene = type { <3 x float>, float }

define void @vertex() {
  %Scene_cbuffer = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)  ; CreateHandle(resourceClass,rangeId,index,nonUniformIndex)
  %1 = call i32 @dx.op.loadInput.i32(i32 4, i32 0, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %2 = icmp ult i32 %1, 3
  br i1 %2, label %3, label %8

; <label>:3                                       ; preds = %0
  %4 = icmp eq i32 %1, 1
  %5 = select i1 %4, float 3.000000e+00, float -1.000000e+00
  %6 = icmp eq i32 %1, 2
  %7 = select i1 %6, float 3.000000e+00, float -1.000000e+00
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %5)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %7)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float 0x3FEFF7CEE0000000)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float 1.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float 0.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 1, float 0.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 2, float 0.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 0, float %5)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 1, float %7)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  br label %45

; <label>:8                                       ; preds = %0
  %9 = add i32 %1, -3
  %10 = udiv i32 %9, 6
  %11 = urem i32 %9, 6
  %12 = udiv i32 %9, 192
  %13 = and i32 %10, 31
  %.i014 = lshr i32 50, %11
  %.i115 = lshr i32 44, %11
  %.i016 = and i32 %.i014, 1
  %.i117 = and i32 %.i115, 1
  %.i018 = add nuw nsw i32 %.i016, %12
  %.i119 = add nuw nsw i32 %.i117, %13
  %.i020 = uitofp i32 %.i018 to float
  %.i121 = uitofp i32 %.i119 to float
  %.i022 = fmul fast float %.i020, 3.906250e-03
  %.i123 = fmul fast float %.i121, 3.125000e-02
  %14 = fmul fast float %.i121, 0x3FC921FB60000000
  %15 = fmul fast float %.i020, 0x3FB2D97C80000000
  %16 = fadd fast float %15, 0x3F9EB851E0000000
  %Cos11 = call float @dx.op.unary.f32(i32 12, float %16)  ; Cos(value)
  %17 = fadd fast float %Cos11, 2.000000e+00
  %18 = fmul fast float %.i020, 0x3FA921FB60000000
  %19 = fadd fast float %18, 0x3F947AE140000000
  %Sin10 = call float @dx.op.unary.f32(i32 13, float %19)  ; Sin(value)
  %20 = fmul fast float %17, %Sin10
  %Cos9 = call float @dx.op.unary.f32(i32 12, float %19)  ; Cos(value)
  %21 = fmul fast float %Cos9, %17
  %Sin8 = call float @dx.op.unary.f32(i32 13, float %16)  ; Sin(value)
  %Cos7 = call float @dx.op.unary.f32(i32 12, float %15)  ; Cos(value)
  %22 = fadd fast float %Cos7, 2.000000e+00
  %Sin6 = call float @dx.op.unary.f32(i32 13, float %18)  ; Sin(value)
  %23 = fmul fast float %22, %Sin6
  %Cos5 = call float @dx.op.unary.f32(i32 12, float %18)  ; Cos(value)
  %24 = fmul fast float %Cos5, %22
  %Sin4 = call float @dx.op.unary.f32(i32 13, float %15)  ; Sin(value)
  %.i024 = fsub fast float %20, %23
  %25 = fsub fast float %21, %24
  %26 = fsub fast float %Sin8, %Sin4
  %27 = fmul fast float %26, 0x3FF3333340000000
  %28 = call float @dx.op.dot3.f32(i32 55, float %.i024, float %25, float %27, float %.i024, float %25, float %27)  ; Dot3(ax,ay,az,bx,by,bz)
  %Rsqrt = call float @dx.op.unary.f32(i32 25, float %28)  ; Rsqrt(value)
  %.i026 = fmul fast float %Rsqrt, %.i024
  %.i127 = fmul fast float %Rsqrt, %25
  %.i228 = fmul fast float %27, %Rsqrt
  %29 = fsub fast float -0.000000e+00, %.i026
  %30 = call float @dx.op.dot3.f32(i32 55, float %.i127, float %29, float 0.000000e+00, float %.i127, float %29, float 0.000000e+00)  ; Dot3(ax,ay,az,bx,by,bz)
  %Rsqrt1 = call float @dx.op.unary.f32(i32 25, float %30)  ; Rsqrt(value)
  %.i029 = fmul fast float %Rsqrt1, %.i127
  %.i130 = fmul fast float %Rsqrt1, %29
  %Cos13 = call float @dx.op.unary.f32(i32 12, float %14)  ; Cos(value)
  %.i032 = fmul fast float %Cos13, %.i029
  %.i133 = fmul fast float %Cos13, %.i130
  %Sin12 = call float @dx.op.unary.f32(i32 13, float %14)  ; Sin(value)
  %31 = fmul fast float %.i130, %.i026
  %32 = fmul fast float %.i029, %.i127
  %33 = fsub fast float %31, %32
  %34 = fmul fast float %.i228, %Sin12
  %35 = fmul fast float %34, %.i130
  %.i136 = fmul fast float %34, %.i029
  %.i237 = fmul fast float %33, %Sin12
  %.i038 = fsub fast float %.i032, %35
  %.i139 = fadd fast float %.i136, %.i133
  %36 = fmul fast float %Sin4, 0x3FF3333340000000
  %.i041 = fmul fast float %.i038, 0x3FE19999A0000000
  %.i142 = fmul fast float %.i139, 0x3FE19999A0000000
  %.i243 = fmul fast float %.i237, 0x3FE19999A0000000
  %.i044 = fadd fast float %.i041, %23
  %37 = fadd fast float %24, 0xBFC99999A0000000
  %.i145 = fadd fast float %37, %.i142
  %.i246 = fadd fast float %.i243, %36
  %38 = fsub fast float 1.200000e+01, %.i246
  %39 = fmul fast float %.i044, 3.000000e+00
  %40 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %Scene_cbuffer, i32 0)  ; CBufferLoadLegacy(handle,regIndex)
  %41 = extractvalue %dx.types.CBufRet.f32 %40, 3
  %42 = fdiv fast float %39, %41
  %43 = fmul fast float %.i145, 3.000000e+00
  %44 = fsub fast float 4.000000e+00, %.i246
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %42)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %43)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float %44)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float %38)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float %.i038)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 1, float %.i139)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 2, float %.i237)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 0, float %.i022)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 1, float %.i123)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  br label %45

; <label>:45                                      ; preds = %8, %3
  ret void
}

; Function Attrs: nounwind readnone
declare i32 @dx.op.loadInput.i32(i32, i32, i32, i8, i32) #0

; Function Attrs: nounwind
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) #1

; Function Attrs: nounwind readnone
declare float @dx.op.dot3.f32(i32, float, float, float, float, float, float) #0

; Function Attrs: nounwind readnone
declare float @dx.op.unary.f32(i32, float) #0

; Function Attrs: nounwind readonly
declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32) #2

; Function Attrs: nounwind readonly
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) #2

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind }
attributes #2 = { nounwind readonly }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.typeAnnotations = !{!7, !11}
!dx.viewIdState = !{!15}
!dx.entryPoints = !{!16}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 0}
!2 = !{i32 1, i32 10}
!3 = !{!"vs", i32 6, i32 0}
!4 = !{null, null, !5, null}
!5 = !{!6}
!6 = !{i32 0, %Scene* undef, !"Scene", i32 0, i32 0, i32 1, i32 16, null}
!7 = !{i32 0, %Scene undef, !8}
!8 = !{i32 16, !9, !10}
!9 = !{i32 6, !"Light", i32 3, i32 0, i32 7, i32 9}
!10 = !{i32 6, !"Aspect", i32 3, i32 12, i32 7, i32 9}
!11 = !{i32 1, void ()* @vertex, !12}
!12 = !{!13}
!13 = !{i32 0, !14, !14}
!14 = !{}
!15 = !{[3 x i32] [i32 1, i32 10, i32 895]}
!16 = !{void ()* @vertex, !"vertex", !17, !4, null}
!17 = !{!18, !22, null}
!18 = !{!19}
!19 = !{i32 0, !"SV_VertexID", i8 5, i8 1, !20, i8 0, i32 1, i8 1, i32 0, i8 0, !21}
!20 = !{i32 0}
!21 = !{i32 3, i32 1}
!22 = !{!23, !25, !27}
!23 = !{i32 0, !"SV_Position", i8 9, i8 3, !20, i8 4, i32 1, i8 4, i32 0, i8 0, !24}
!24 = !{i32 3, i32 15}
!25 = !{i32 1, !"NORMAL", i8 9, i8 0, !20, i8 2, i32 1, i8 3, i32 1, i8 0, !26}
!26 = !{i32 3, i32 7}
!27 = !{i32 2, !"TEXCOORD", i8 9, i8 0, !20, i8 2, i32 1, i8 2, i32 2, i8 0, !28}
!28 = !{i32 3, i32 3}
