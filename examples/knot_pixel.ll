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
; shader hash: 55a51eb6dd524887a117a2b2cbc5682f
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
  %1 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)  ; CreateHandle(resourceClass,rangeId,index,nonUniformIndex)
  %2 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %3 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %4 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %5 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %6 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 2, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %7 = fmul fast float %2, 3.600000e+01
  %8 = fmul fast float %3, 2.000000e+00
  %9 = fadd fast float %8, %7
  %10 = fmul fast float %9, 0x401921FB60000000
  %11 = call float @dx.op.unary.f32(i32 13, float %10)  ; Sin(value)
  %12 = fadd fast float %11, 0xBFE99999A0000000
  %13 = call float @dx.op.unary.f32(i32 83, float %11)  ; DerivCoarseX(value)
  %14 = call float @dx.op.unary.f32(i32 6, float %13)  ; FAbs(value)
  %15 = call float @dx.op.unary.f32(i32 84, float %11)  ; DerivCoarseY(value)
  %16 = call float @dx.op.unary.f32(i32 6, float %15)  ; FAbs(value)
  %17 = fadd fast float %16, %14
  %18 = call float @dx.op.binary.f32(i32 35, float %17, float 0x3EE4F8B580000000)  ; FMax(a,b)
  %19 = fdiv fast float %12, %18
  %20 = fadd fast float %19, 5.000000e-01
  %21 = call float @dx.op.unary.f32(i32 7, float %20)  ; Saturate(value)
  %22 = fadd fast float %3, 0x3FF3333340000000
  %23 = fmul fast float %22, 5.000000e-01
  %24 = call float @dx.op.unary.f32(i32 7, float %23)  ; Saturate(value)
  %25 = fmul fast float %24, 2.000000e+00
  %26 = fsub fast float 3.000000e+00, %25
  %27 = fmul fast float %24, %24
  %28 = fmul fast float %27, %26
  %29 = fmul fast float %28, 0x3FC3333320000000
  %30 = fmul fast float %28, 0x3FA99999A0000000
  %31 = fmul fast float %28, 0x3FA9999980000000
  %32 = fsub fast float 0x3FC47AE140000000, %29
  %33 = fsub fast float 0x3FB1EB8520000000, %30
  %34 = fsub fast float 0x3FBEB851E0000000, %31
  %35 = fcmp fast une float %4, 0.000000e+00
  %36 = fcmp fast une float %5, 0.000000e+00
  %37 = fcmp fast une float %6, 0.000000e+00
  %38 = or i1 %35, %36
  %39 = or i1 %38, %37
  br i1 %39, label %40, label %127

; <label>:40                                      ; preds = %0
  %41 = call float @dx.op.dot3.f32(i32 55, float %4, float %5, float %6, float %4, float %5, float %6)  ; Dot3(ax,ay,az,bx,by,bz)
  %42 = call float @dx.op.unary.f32(i32 25, float %41)  ; Rsqrt(value)
  %43 = fmul fast float %42, %4
  %44 = fmul fast float %42, %5
  %45 = fmul fast float %42, %6
  %46 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %1, i32 0)  ; CBufferLoadLegacy(handle,regIndex)
  %47 = extractvalue %dx.types.CBufRet.f32 %46, 0
  %48 = extractvalue %dx.types.CBufRet.f32 %46, 1
  %49 = extractvalue %dx.types.CBufRet.f32 %46, 2
  %50 = call float @dx.op.dot3.f32(i32 55, float %47, float %48, float %49, float %47, float %48, float %49)  ; Dot3(ax,ay,az,bx,by,bz)
  %51 = call float @dx.op.unary.f32(i32 25, float %50)  ; Rsqrt(value)
  %52 = fmul fast float %51, %47
  %53 = fmul fast float %51, %48
  %54 = fmul fast float %51, %49
  %55 = fadd fast float %2, 0x3FD51EB860000000
  %56 = fadd fast float %2, 0x3FE570A3E0000000
  %57 = fmul fast float %2, 0x401921FB60000000
  %58 = fmul fast float %55, 0x401921FB60000000
  %59 = fmul fast float %56, 0x401921FB60000000
  %60 = call float @dx.op.unary.f32(i32 12, float %57)  ; Cos(value)
  %61 = call float @dx.op.unary.f32(i32 12, float %58)  ; Cos(value)
  %62 = call float @dx.op.unary.f32(i32 12, float %59)  ; Cos(value)
  %63 = fmul fast float %60, 0x3FDCCCCCC0000000
  %64 = fmul fast float %61, 0x3FDCCCCCC0000000
  %65 = fmul fast float %62, 0x3FDCCCCCC0000000
  %66 = fadd fast float %63, 5.000000e-01
  %67 = fadd fast float %64, 5.000000e-01
  %68 = fadd fast float %65, 5.000000e-01
  %69 = fmul fast float %66, %66
  %70 = fmul fast float %67, %67
  %71 = fmul fast float %68, %68
  %72 = fsub fast float 0x3FEE666660000000, %69
  %73 = fsub fast float 0x3FEE666660000000, %70
  %74 = fsub fast float 0x3FEE666660000000, %71
  %75 = fmul fast float %72, %21
  %76 = fmul fast float %73, %21
  %77 = fmul fast float %74, %21
  %78 = fadd fast float %75, %69
  %79 = fadd fast float %76, %70
  %80 = fadd fast float %77, %71
  %81 = fadd fast float %54, 1.000000e+00
  %82 = call float @dx.op.dot3.f32(i32 55, float %52, float %53, float %81, float %52, float %53, float %81)  ; Dot3(ax,ay,az,bx,by,bz)
  %83 = call float @dx.op.unary.f32(i32 25, float %82)  ; Rsqrt(value)
  %84 = fmul fast float %83, %52
  %85 = fmul fast float %83, %53
  %86 = fmul fast float %83, %81
  %87 = call float @dx.op.dot3.f32(i32 55, float %43, float %44, float %45, float %84, float %85, float %86)  ; Dot3(ax,ay,az,bx,by,bz)
  %88 = call float @dx.op.unary.f32(i32 7, float %87)  ; Saturate(value)
  %89 = call float @dx.op.unary.f32(i32 23, float %88)  ; Log(value)
  %90 = fmul fast float %89, 6.000000e+01
  %91 = call float @dx.op.unary.f32(i32 21, float %90)  ; Exp(value)
  %92 = call float @dx.op.unary.f32(i32 7, float %45)  ; Saturate(value)
  %93 = fsub fast float 1.000000e+00, %92
  %94 = call float @dx.op.unary.f32(i32 23, float %93)  ; Log(value)
  %95 = fmul fast float %94, 3.000000e+00
  %96 = call float @dx.op.unary.f32(i32 21, float %95)  ; Exp(value)
  %97 = call float @dx.op.dot3.f32(i32 55, float %43, float %44, float %45, float %52, float %53, float %54)  ; Dot3(ax,ay,az,bx,by,bz)
  %98 = call float @dx.op.unary.f32(i32 7, float %97)  ; Saturate(value)
  %99 = fmul fast float %98, 0x3FECCCCCC0000000
  %100 = fadd fast float %99, 0x3FAEB851E0000000
  %101 = fmul fast float %100, %78
  %102 = fmul fast float %100, %79
  %103 = fmul fast float %100, %80
  %104 = fmul fast float %91, 0x3FE3333340000000
  %105 = fadd fast float %101, %104
  %106 = fadd fast float %102, %104
  %107 = fadd fast float %103, %104
  %108 = fadd fast float %44, 0x3FF3333340000000
  %109 = fmul fast float %108, 5.000000e-01
  %110 = call float @dx.op.unary.f32(i32 7, float %109)  ; Saturate(value)
  %111 = fmul fast float %110, 2.000000e+00
  %112 = fsub fast float 3.000000e+00, %111
  %113 = fmul fast float %110, %110
  %114 = fmul fast float %113, %112
  %115 = fmul fast float %114, 0x3FC3333320000000
  %116 = fmul fast float %114, 0x3FA99999A0000000
  %117 = fmul fast float %114, 0x3FA9999980000000
  %118 = fsub fast float 0x3FC47AE140000000, %115
  %119 = fsub fast float 0x3FB1EB8520000000, %116
  %120 = fsub fast float 0x3FBEB851E0000000, %117
  %121 = fmul fast float %118, %96
  %122 = fmul fast float %119, %96
  %123 = fmul fast float %120, %96
  %124 = fadd fast float %105, %121
  %125 = fadd fast float %106, %122
  %126 = fadd fast float %107, %123
  br label %127

; <label>:127                                     ; preds = %40, %0
  %128 = phi float [ %124, %40 ], [ %32, %0 ]
  %129 = phi float [ %125, %40 ], [ %33, %0 ]
  %130 = phi float [ %126, %40 ], [ %34, %0 ]
  %131 = call float @dx.op.unary.f32(i32 7, float %128)  ; Saturate(value)
  %132 = call float @dx.op.unary.f32(i32 7, float %129)  ; Saturate(value)
  %133 = call float @dx.op.unary.f32(i32 7, float %130)  ; Saturate(value)
  %134 = call float @dx.op.unary.f32(i32 24, float %131)  ; Sqrt(value)
  %135 = call float @dx.op.unary.f32(i32 24, float %132)  ; Sqrt(value)
  %136 = call float @dx.op.unary.f32(i32 24, float %133)  ; Sqrt(value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %134)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %135)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float %136)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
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
!dx.viewIdState = !{!7}
!dx.entryPoints = !{!8}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 0}
!2 = !{i32 1, i32 10}
!3 = !{!"ps", i32 6, i32 0}
!4 = !{null, null, !5, null}
!5 = !{!6}
!6 = !{i32 0, %Scene* undef, !"", i32 0, i32 0, i32 1, i32 16, null}
!7 = !{[12 x i32] [i32 10, i32 4, i32 0, i32 0, i32 0, i32 0, i32 7, i32 7, i32 7, i32 0, i32 7, i32 7]}
!8 = !{void ()* @pixel, !"pixel", !9, !4, null}
!9 = !{!10, !17, null}
!10 = !{!11, !13, !15}
!11 = !{i32 0, !"SV_Position", i8 9, i8 3, !12, i8 4, i32 1, i8 4, i32 0, i8 0, null}
!12 = !{i32 0}
!13 = !{i32 1, !"NORMAL", i8 9, i8 0, !12, i8 2, i32 1, i8 3, i32 1, i8 0, !14}
!14 = !{i32 3, i32 7}
!15 = !{i32 2, !"TEXCOORD", i8 9, i8 0, !12, i8 2, i32 1, i8 2, i32 2, i8 0, !16}
!16 = !{i32 3, i32 3}
!17 = !{!18}
!18 = !{i32 0, !"SV_Target", i8 9, i8 16, !12, i8 0, i32 1, i8 4, i32 0, i8 0, !19}
!19 = !{i32 3, i32 15}
