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
; shader hash: a5c92b03b6e1fe888db2788f8ab59aeb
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
  %1 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)  ; CreateHandle(resourceClass,rangeId,index,nonUniformIndex)
  %2 = call i32 @dx.op.loadInput.i32(i32 4, i32 0, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %3 = icmp ult i32 %2, 3
  br i1 %3, label %4, label %9

; <label>:4                                       ; preds = %0
  %5 = icmp eq i32 %2, 1
  %6 = select i1 %5, float 3.000000e+00, float -1.000000e+00
  %7 = icmp eq i32 %2, 2
  %8 = select i1 %7, float 3.000000e+00, float -1.000000e+00
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %6)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %8)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float 0x3FEFF7CEE0000000)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float 1.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float 0.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 1, float 0.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 2, float 0.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 0, float %6)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 1, float %8)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  br label %86

; <label>:9                                       ; preds = %0
  %10 = add i32 %2, -3
  %11 = udiv i32 %10, 6
  %12 = urem i32 %10, 6
  %13 = udiv i32 %10, 192
  %14 = and i32 %11, 31
  %15 = lshr i32 50, %12
  %16 = lshr i32 44, %12
  %17 = and i32 %15, 1
  %18 = and i32 %16, 1
  %19 = add nuw nsw i32 %17, %13
  %20 = add nuw nsw i32 %18, %14
  %21 = uitofp i32 %19 to float
  %22 = uitofp i32 %20 to float
  %23 = fmul fast float %21, 3.906250e-03
  %24 = fmul fast float %22, 3.125000e-02
  %25 = fmul fast float %22, 0x3FC921FB60000000
  %26 = fmul fast float %21, 0x3FB2D97C80000000
  %27 = fadd fast float %26, 0x3F9EB851E0000000
  %28 = call float @dx.op.unary.f32(i32 12, float %27)  ; Cos(value)
  %29 = fadd fast float %28, 2.000000e+00
  %30 = fmul fast float %21, 0x3FA921FB60000000
  %31 = fadd fast float %30, 0x3F947AE140000000
  %32 = call float @dx.op.unary.f32(i32 13, float %31)  ; Sin(value)
  %33 = fmul fast float %29, %32
  %34 = call float @dx.op.unary.f32(i32 12, float %31)  ; Cos(value)
  %35 = fmul fast float %34, %29
  %36 = call float @dx.op.unary.f32(i32 13, float %27)  ; Sin(value)
  %37 = call float @dx.op.unary.f32(i32 12, float %26)  ; Cos(value)
  %38 = fadd fast float %37, 2.000000e+00
  %39 = call float @dx.op.unary.f32(i32 13, float %30)  ; Sin(value)
  %40 = fmul fast float %38, %39
  %41 = call float @dx.op.unary.f32(i32 12, float %30)  ; Cos(value)
  %42 = fmul fast float %41, %38
  %43 = call float @dx.op.unary.f32(i32 13, float %26)  ; Sin(value)
  %44 = fsub fast float %33, %40
  %45 = fsub fast float %35, %42
  %46 = fsub fast float %36, %43
  %47 = fmul fast float %46, 0x3FF3333340000000
  %48 = call float @dx.op.dot3.f32(i32 55, float %44, float %45, float %47, float %44, float %45, float %47)  ; Dot3(ax,ay,az,bx,by,bz)
  %49 = call float @dx.op.unary.f32(i32 25, float %48)  ; Rsqrt(value)
  %50 = fmul fast float %49, %44
  %51 = fmul fast float %49, %45
  %52 = fmul fast float %47, %49
  %53 = fsub fast float -0.000000e+00, %50
  %54 = call float @dx.op.dot3.f32(i32 55, float %51, float %53, float 0.000000e+00, float %51, float %53, float 0.000000e+00)  ; Dot3(ax,ay,az,bx,by,bz)
  %55 = call float @dx.op.unary.f32(i32 25, float %54)  ; Rsqrt(value)
  %56 = fmul fast float %55, %51
  %57 = fmul fast float %55, %53
  %58 = call float @dx.op.unary.f32(i32 12, float %25)  ; Cos(value)
  %59 = fmul fast float %58, %56
  %60 = fmul fast float %58, %57
  %61 = call float @dx.op.unary.f32(i32 13, float %25)  ; Sin(value)
  %62 = fmul fast float %57, %50
  %63 = fmul fast float %56, %51
  %64 = fsub fast float %62, %63
  %65 = fmul fast float %52, %61
  %66 = fmul fast float %65, %57
  %67 = fmul fast float %65, %56
  %68 = fmul fast float %64, %61
  %69 = fsub fast float %59, %66
  %70 = fadd fast float %67, %60
  %71 = fmul fast float %43, 0x3FF3333340000000
  %72 = fmul fast float %69, 0x3FE19999A0000000
  %73 = fmul fast float %70, 0x3FE19999A0000000
  %74 = fmul fast float %68, 0x3FE19999A0000000
  %75 = fadd fast float %72, %40
  %76 = fadd fast float %42, 0xBFC99999A0000000
  %77 = fadd fast float %76, %73
  %78 = fadd fast float %74, %71
  %79 = fsub fast float 1.200000e+01, %78
  %80 = fmul fast float %75, 3.000000e+00
  %81 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %1, i32 0)  ; CBufferLoadLegacy(handle,regIndex)
  %82 = extractvalue %dx.types.CBufRet.f32 %81, 3
  %83 = fdiv fast float %80, %82
  %84 = fmul fast float %77, 3.000000e+00
  %85 = fsub fast float 4.000000e+00, %78
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %83)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %84)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float %85)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float %79)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float %69)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 1, float %70)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 2, float %68)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 0, float %23)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 1, float %24)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  br label %86

; <label>:86                                      ; preds = %9, %4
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
!dx.viewIdState = !{!7}
!dx.entryPoints = !{!8}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 0}
!2 = !{i32 1, i32 10}
!3 = !{!"vs", i32 6, i32 0}
!4 = !{null, null, !5, null}
!5 = !{!6}
!6 = !{i32 0, %Scene* undef, !"", i32 0, i32 0, i32 1, i32 16, null}
!7 = !{[3 x i32] [i32 1, i32 10, i32 895]}
!8 = !{void ()* @vertex, !"vertex", !9, !4, null}
!9 = !{!10, !14, null}
!10 = !{!11}
!11 = !{i32 0, !"SV_VertexID", i8 5, i8 1, !12, i8 0, i32 1, i8 1, i32 0, i8 0, !13}
!12 = !{i32 0}
!13 = !{i32 3, i32 1}
!14 = !{!15, !17, !19}
!15 = !{i32 0, !"SV_Position", i8 9, i8 3, !12, i8 4, i32 1, i8 4, i32 0, i8 0, !16}
!16 = !{i32 3, i32 15}
!17 = !{i32 1, !"NORMAL", i8 9, i8 0, !12, i8 2, i32 1, i8 3, i32 1, i8 0, !18}
!18 = !{i32 3, i32 7}
!19 = !{i32 2, !"TEXCOORD", i8 9, i8 0, !12, i8 2, i32 1, i8 2, i32 2, i8 0, !20}
!20 = !{i32 3, i32 3}
