;
; Input signature:
;
; Name                 Index   Mask Register SysValue  Format   Used
; -------------------- ----- ------ -------- -------- ------- ------
; SV_Position              0   xyzw        0      POS   float       
; NORMAL                   0   xyz         1     NONE   float   xyz 
; TEXCOORD                 0   xy          2     NONE   float   xy  
;
;
; Output signature:
;
; Name                 Index   Mask Register SysValue  Format   Used
; -------------------- ----- ------ -------- -------- ------- ------
; SV_Target                0   xyzw        0   TARGET   float   xyzw
;
; shader hash: f0dbe3bb7e066c7ccf07e19a623c7df6
;
; Pipeline Runtime Information: 
;
;PSVRuntimeInfo:
; Pixel Shader
; DepthOutput=0
; SampleFrequency=0
; MinimumExpectedWaveLaneCount: 0
; MaximumExpectedWaveLaneCount: 4294967295
; UsesViewID: false
; SigInputElements: 3
; SigOutputElements: 1
; SigPatchConstOrPrimElements: 0
; SigInputVectors: 3
; SigOutputVectors[0]: 1
; SigOutputVectors[1]: 0
; SigOutputVectors[2]: 0
; SigOutputVectors[3]: 0
; EntryFunctionName: pixel
;
;
; Input signature:
;
; Name                 Index             InterpMode DynIdx
; -------------------- ----- ---------------------- ------
; SV_Position              0          noperspective       
; NORMAL                   0                 linear       
; TEXCOORD                 0                 linear       
;
; Output signature:
;
; Name                 Index             InterpMode DynIdx
; -------------------- ----- ---------------------- ------
; SV_Target                0                              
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
; Number of inputs: 10, outputs: 4
; Outputs dependent on ViewId: {  }
; Inputs contributing to computation of Outputs:
;   output 0 depends on inputs: { 4, 5, 6, 8, 9 }
;   output 1 depends on inputs: { 4, 5, 6, 8, 9 }
;   output 2 depends on inputs: { 4, 5, 6, 8, 9 }
;
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%Scene = type { <3 x float>, float }

define void @pixel() {
  %Scene_cbuffer = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)  ; CreateHandle(resourceClass,rangeId,index,nonUniformIndex)
  %1 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %2 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %3 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %4 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %5 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 2, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %6 = fmul fast float %1, 3.600000e+01
  %7 = fmul fast float %2, 2.000000e+00
  %8 = fadd fast float %7, %6
  %9 = fmul fast float %8, 0x401921FB60000000
  %Sin = call float @dx.op.unary.f32(i32 13, float %9)  ; Sin(value)
  %10 = fadd fast float %Sin, 0xBFE99999A0000000
  %DerivCoarseX = call float @dx.op.unary.f32(i32 83, float %Sin)  ; DerivCoarseX(value)
  %FAbs = call float @dx.op.unary.f32(i32 6, float %DerivCoarseX)  ; FAbs(value)
  %DerivCoarseY = call float @dx.op.unary.f32(i32 84, float %Sin)  ; DerivCoarseY(value)
  %FAbs1 = call float @dx.op.unary.f32(i32 6, float %DerivCoarseY)  ; FAbs(value)
  %11 = fadd fast float %FAbs1, %FAbs
  %FMax = call float @dx.op.binary.f32(i32 35, float %11, float 0x3EE4F8B580000000)  ; FMax(a,b)
  %12 = fdiv fast float %10, %FMax
  %13 = fadd fast float %12, 5.000000e-01
  %Saturate = call float @dx.op.unary.f32(i32 7, float %13)  ; Saturate(value)
  %14 = fadd fast float %2, 0x3FF3333340000000
  %15 = fmul fast float %14, 5.000000e-01
  %Saturate17 = call float @dx.op.unary.f32(i32 7, float %15)  ; Saturate(value)
  %16 = fmul fast float %Saturate17, 2.000000e+00
  %17 = fsub fast float 3.000000e+00, %16
  %18 = fmul fast float %Saturate17, %Saturate17
  %19 = fmul fast float %18, %17
  %.i0 = fmul fast float %19, 0x3FC3333320000000
  %.i1 = fmul fast float %19, 0x3FA99999A0000000
  %.i2 = fmul fast float %19, 0x3FA9999980000000
  %.i01883 = fsub fast float 0x3FC47AE140000000, %.i0
  %.i11984 = fsub fast float 0x3FB1EB8520000000, %.i1
  %.i22085 = fsub fast float 0x3FBEB851E0000000, %.i2
  %20 = fcmp fast une float %3, 0.000000e+00
  %21 = fcmp fast une float %4, 0.000000e+00
  %22 = fcmp fast une float %5, 0.000000e+00
  %23 = or i1 %20, %21
  %24 = or i1 %23, %22
  br i1 %24, label %25, label %47

; <label>:25                                      ; preds = %0
  %26 = call float @dx.op.dot3.f32(i32 55, float %3, float %4, float %5, float %3, float %4, float %5)  ; Dot3(ax,ay,az,bx,by,bz)
  %Rsqrt = call float @dx.op.unary.f32(i32 25, float %26)  ; Rsqrt(value)
  %.i021 = fmul fast float %Rsqrt, %3
  %.i122 = fmul fast float %Rsqrt, %4
  %.i223 = fmul fast float %Rsqrt, %5
  %27 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %Scene_cbuffer, i32 0)  ; CBufferLoadLegacy(handle,regIndex)
  %28 = extractvalue %dx.types.CBufRet.f32 %27, 0
  %29 = extractvalue %dx.types.CBufRet.f32 %27, 1
  %30 = extractvalue %dx.types.CBufRet.f32 %27, 2
  %31 = call float @dx.op.dot3.f32(i32 55, float %28, float %29, float %30, float %28, float %29, float %30)  ; Dot3(ax,ay,az,bx,by,bz)
  %Rsqrt14 = call float @dx.op.unary.f32(i32 25, float %31)  ; Rsqrt(value)
  %.i024 = fmul fast float %Rsqrt14, %28
  %.i125 = fmul fast float %Rsqrt14, %29
  %.i226 = fmul fast float %Rsqrt14, %30
  %.i128 = fadd fast float %1, 0x3FD51EB860000000
  %.i229 = fadd fast float %1, 0x3FE570A3E0000000
  %.i030 = fmul fast float %1, 0x401921FB60000000
  %.i131 = fmul fast float %.i128, 0x401921FB60000000
  %.i232 = fmul fast float %.i229, 0x401921FB60000000
  %Cos = call float @dx.op.unary.f32(i32 12, float %.i030)  ; Cos(value)
  %Cos12 = call float @dx.op.unary.f32(i32 12, float %.i131)  ; Cos(value)
  %Cos13 = call float @dx.op.unary.f32(i32 12, float %.i232)  ; Cos(value)
  %.i033 = fmul fast float %Cos, 0x3FDCCCCCC0000000
  %.i134 = fmul fast float %Cos12, 0x3FDCCCCCC0000000
  %.i235 = fmul fast float %Cos13, 0x3FDCCCCCC0000000
  %.i036 = fadd fast float %.i033, 5.000000e-01
  %.i137 = fadd fast float %.i134, 5.000000e-01
  %.i238 = fadd fast float %.i235, 5.000000e-01
  %.i039 = fmul fast float %.i036, %.i036
  %.i140 = fmul fast float %.i137, %.i137
  %.i241 = fmul fast float %.i238, %.i238
  %.i042 = fsub fast float 0x3FEE666660000000, %.i039
  %.i143 = fsub fast float 0x3FEE666660000000, %.i140
  %.i244 = fsub fast float 0x3FEE666660000000, %.i241
  %.i045 = fmul fast float %.i042, %Saturate
  %.i146 = fmul fast float %.i143, %Saturate
  %.i247 = fmul fast float %.i244, %Saturate
  %.i048 = fadd fast float %.i045, %.i039
  %.i149 = fadd fast float %.i146, %.i140
  %.i250 = fadd fast float %.i247, %.i241
  %.i253 = fadd fast float %.i226, 1.000000e+00
  %32 = call float @dx.op.dot3.f32(i32 55, float %.i024, float %.i125, float %.i253, float %.i024, float %.i125, float %.i253)  ; Dot3(ax,ay,az,bx,by,bz)
  %Rsqrt15 = call float @dx.op.unary.f32(i32 25, float %32)  ; Rsqrt(value)
  %.i054 = fmul fast float %Rsqrt15, %.i024
  %.i155 = fmul fast float %Rsqrt15, %.i125
  %.i256 = fmul fast float %Rsqrt15, %.i253
  %33 = call float @dx.op.dot3.f32(i32 55, float %.i021, float %.i122, float %.i223, float %.i054, float %.i155, float %.i256)  ; Dot3(ax,ay,az,bx,by,bz)
  %Saturate2 = call float @dx.op.unary.f32(i32 7, float %33)  ; Saturate(value)
  %Log = call float @dx.op.unary.f32(i32 23, float %Saturate2)  ; Log(value)
  %34 = fmul fast float %Log, 6.000000e+01
  %Exp = call float @dx.op.unary.f32(i32 21, float %34)  ; Exp(value)
  %Saturate3 = call float @dx.op.unary.f32(i32 7, float %.i223)  ; Saturate(value)
  %35 = fsub fast float 1.000000e+00, %Saturate3
  %Log5 = call float @dx.op.unary.f32(i32 23, float %35)  ; Log(value)
  %36 = fmul fast float %Log5, 3.000000e+00
  %Exp6 = call float @dx.op.unary.f32(i32 21, float %36)  ; Exp(value)
  %37 = call float @dx.op.dot3.f32(i32 55, float %.i021, float %.i122, float %.i223, float %.i024, float %.i125, float %.i226)  ; Dot3(ax,ay,az,bx,by,bz)
  %Saturate4 = call float @dx.op.unary.f32(i32 7, float %37)  ; Saturate(value)
  %38 = fmul fast float %Saturate4, 0x3FECCCCCC0000000
  %39 = fadd fast float %38, 0x3FAEB851E0000000
  %.i057 = fmul fast float %39, %.i048
  %.i158 = fmul fast float %39, %.i149
  %.i259 = fmul fast float %39, %.i250
  %40 = fmul fast float %Exp, 0x3FE3333340000000
  %.i060 = fadd fast float %.i057, %40
  %.i161 = fadd fast float %.i158, %40
  %.i262 = fadd fast float %.i259, %40
  %41 = fadd fast float %.i122, 0x3FF3333340000000
  %42 = fmul fast float %41, 5.000000e-01
  %Saturate16 = call float @dx.op.unary.f32(i32 7, float %42)  ; Saturate(value)
  %43 = fmul fast float %Saturate16, 2.000000e+00
  %44 = fsub fast float 3.000000e+00, %43
  %45 = fmul fast float %Saturate16, %Saturate16
  %46 = fmul fast float %45, %44
  %.i063 = fmul fast float %46, 0x3FC3333320000000
  %.i164 = fmul fast float %46, 0x3FA99999A0000000
  %.i265 = fmul fast float %46, 0x3FA9999980000000
  %.i06686 = fsub fast float 0x3FC47AE140000000, %.i063
  %.i16787 = fsub fast float 0x3FB1EB8520000000, %.i164
  %.i26888 = fsub fast float 0x3FBEB851E0000000, %.i265
  %.i069 = fmul fast float %.i06686, %Exp6
  %.i170 = fmul fast float %.i16787, %Exp6
  %.i271 = fmul fast float %.i26888, %Exp6
  %.i072 = fadd fast float %.i060, %.i069
  %.i173 = fadd fast float %.i161, %.i170
  %.i274 = fadd fast float %.i262, %.i271
  br label %47

; <label>:47                                      ; preds = %25, %0
  %color.0.i0 = phi float [ %.i072, %25 ], [ %.i01883, %0 ]
  %color.0.i1 = phi float [ %.i173, %25 ], [ %.i11984, %0 ]
  %color.0.i2 = phi float [ %.i274, %25 ], [ %.i22085, %0 ]
  %Saturate7 = call float @dx.op.unary.f32(i32 7, float %color.0.i0)  ; Saturate(value)
  %Saturate8 = call float @dx.op.unary.f32(i32 7, float %color.0.i1)  ; Saturate(value)
  %Saturate9 = call float @dx.op.unary.f32(i32 7, float %color.0.i2)  ; Saturate(value)
  %Sqrt = call float @dx.op.unary.f32(i32 24, float %Saturate7)  ; Sqrt(value)
  %Sqrt10 = call float @dx.op.unary.f32(i32 24, float %Saturate8)  ; Sqrt(value)
  %Sqrt11 = call float @dx.op.unary.f32(i32 24, float %Saturate9)  ; Sqrt(value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %Sqrt)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %Sqrt10)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float %Sqrt11)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float 1.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  ret void
}

; Function Attrs: nounwind readnone
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) #0

; Function Attrs: nounwind
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) #1

; Function Attrs: nounwind readnone
declare float @dx.op.unary.f32(i32, float) #0

; Function Attrs: nounwind readnone
declare float @dx.op.binary.f32(i32, float, float) #0

; Function Attrs: nounwind readnone
declare float @dx.op.dot3.f32(i32, float, float, float, float, float, float) #0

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
!3 = !{!"ps", i32 6, i32 0}
!4 = !{null, null, !5, null}
!5 = !{!6}
!6 = !{i32 0, %Scene* undef, !"Scene", i32 0, i32 0, i32 1, i32 16, null}
!7 = !{i32 0, %Scene undef, !8}
!8 = !{i32 16, !9, !10}
!9 = !{i32 6, !"Light", i32 3, i32 0, i32 7, i32 9}
!10 = !{i32 6, !"Aspect", i32 3, i32 12, i32 7, i32 9}
!11 = !{i32 1, void ()* @pixel, !12}
!12 = !{!13}
!13 = !{i32 0, !14, !14}
!14 = !{}
!15 = !{[12 x i32] [i32 10, i32 4, i32 0, i32 0, i32 0, i32 0, i32 7, i32 7, i32 7, i32 0, i32 7, i32 7]}
!16 = !{void ()* @pixel, !"pixel", !17, !4, null}
!17 = !{!18, !25, null}
!18 = !{!19, !21, !23}
!19 = !{i32 0, !"SV_Position", i8 9, i8 3, !20, i8 4, i32 1, i8 4, i32 0, i8 0, null}
!20 = !{i32 0}
!21 = !{i32 1, !"NORMAL", i8 9, i8 0, !20, i8 2, i32 1, i8 3, i32 1, i8 0, !22}
!22 = !{i32 3, i32 7}
!23 = !{i32 2, !"TEXCOORD", i8 9, i8 0, !20, i8 2, i32 1, i8 2, i32 2, i8 0, !24}
!24 = !{i32 3, i32 3}
!25 = !{!26}
!26 = !{i32 0, !"SV_Target", i8 9, i8 16, !20, i8 0, i32 1, i8 4, i32 0, i8 0, !27}
!27 = !{i32 3, i32 15}
