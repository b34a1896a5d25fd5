; shader hash: f22f70af01de85311951c477cf6f5536
;
; Buffer Definitions:
;
; cbuffer Camera
; {
;
;   struct Camera
;   {
;
;       float3 Eye;                                   ; Offset:    0
;   
;   } Camera;                                         ; Offset:    0 Size:    12
;
; }
;
;
; Resource Bindings:
;
; Name                                 Type  Format         Dim      ID      HLSL Bind  Count
; ------------------------------ ---------- ------- ----------- ------- -------------- ------
; Camera                            cbuffer      NA          NA     CB0cb4294967295,space4294967295     1
;
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%Camera = type { <3 x float> }

@Camera = external constant %dx.types.Handle

declare <3 x float> @"\01?AddFog@@YA?AV?$vector@M$02@@V1@M@Z"(<3 x float>, float)

define void @Place() {
  %1 = load %dx.types.Handle, %dx.types.Handle* @Camera, align 4
  %Camera = call %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32 160, %dx.types.Handle %1)  ; CreateHandleForLib(Resource)
  %2 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %Camera, %dx.types.ResourceProperties { i32 13, i32 12 })  ; AnnotateHandle(res,props)  resource: CBuffer
  %3 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %4 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %5 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 2, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %6 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %7 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %8 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %9 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %10 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 2, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %11 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %2, i32 0)  ; CBufferLoadLegacy(handle,regIndex)
  %12 = extractvalue %dx.types.CBufRet.f32 %11, 0
  %13 = extractvalue %dx.types.CBufRet.f32 %11, 1
  %14 = extractvalue %dx.types.CBufRet.f32 %11, 2
  %.i0 = fsub fast float %8, %12
  %.i1 = fsub fast float %9, %13
  %.i2 = fsub fast float %10, %14
  %15 = fsub fast float -0.000000e+00, %6
  %16 = call float @dx.op.dot3.f32(i32 55, float %7, float %15, float 0.000000e+00, float %7, float %15, float 0.000000e+00)  ; Dot3(ax,ay,az,bx,by,bz)
  %Rsqrt = call float @dx.op.unary.f32(i32 25, float %16)  ; Rsqrt(value)
  %.i01 = fmul fast float %Rsqrt, %7
  %.i12 = fmul fast float %Rsqrt, %15
  %17 = fmul fast float %.i0, %.i0
  %18 = fmul fast float %.i1, %.i1
  %19 = fadd fast float %17, %18
  %20 = fmul fast float %.i2, %.i2
  %21 = fadd fast float %19, %20
  %Sqrt = call float @dx.op.unary.f32(i32 24, float %21)  ; Sqrt(value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %.i0)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %.i1)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float %.i2)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float %.i2)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float %.i01)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 1, float %.i12)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 2, float 0.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 0, float %3)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 1, float %4)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 2, i32 0, i8 2, float %5)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 3, i32 0, i8 0, float %Sqrt)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  ret void
}

define void @Shade() {
  %1 = call float @dx.op.loadInput.f32(i32 4, i32 3, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %2 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 0, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %3 = insertelement <3 x float> undef, float %2, i64 0
  %4 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 1, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %5 = insertelement <3 x float> %3, float %4, i64 1
  %6 = call float @dx.op.loadInput.f32(i32 4, i32 2, i32 0, i8 2, i32 undef)  ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
  %7 = insertelement <3 x float> %5, float %6, i64 2
  %8 = call <3 x float> @"\01?AddFog@@YA?AV?$vector@M$02@@V1@M@Z"(<3 x float> %7, float %1) #1
  %9 = extractelement <3 x float> %8, i64 0
  %10 = extractelement <3 x float> %8, i64 1
  %11 = extractelement <3 x float> %8, i64 2
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %9)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %10)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float %11)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float 1.000000e+00)  ; StoreOutput(outputSigId,rowIndex,colIndex,value)
  ret void
}

; Function Attrs: nounwind readnone
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) #0

; Function Attrs: nounwind
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) #1

; Function Attrs: nounwind readnone
declare float @dx.op.dot3.f32(i32, float, float, float, float, float, float) #0

; Function Attrs: nounwind readnone
declare float @dx.op.unary.f32(i32, float) #0

; Function Attrs: nounwind readonly
declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32) #2

; Function Attrs: nounwind readnone
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #0

; Function Attrs: nounwind readonly
declare %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32, %dx.types.Handle) #2

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind }
attributes #2 = { nounwind readonly }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.typeAnnotations = !{!7, !10}
!dx.entryPoints = !{!18, !19, !32}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 6}
!2 = !{i32 1, i32 10}
!3 = !{!"lib", i32 6, i32 6}
!4 = !{null, null, !5, null}
!5 = !{!6}
!6 = !{i32 0, %Camera* bitcast (%dx.types.Handle* @Camera to %Camera*), !"Camera", i32 -1, i32 -1, i32 1, i32 12, null}
!7 = !{i32 0, %Camera undef, !8}
!8 = !{i32 12, !9}
!9 = !{i32 6, !"Eye", i32 3, i32 0, i32 7, i32 9}
!10 = !{i32 1, <3 x float> (<3 x float>, float)* @"\01?AddFog@@YA?AV?$vector@M$02@@V1@M@Z", !11, void ()* @Place, !16, void ()* @Shade, !16}
!11 = !{!12, !15, !15}
!12 = !{i32 1, !13, !14}
!13 = !{i32 7, i32 9}
!14 = !{}
!15 = !{i32 0, !13, !14}
!16 = !{!17}
!17 = !{i32 0, !14, !14}
!18 = !{null, !"", null, !4, null}
!19 = !{void ()* @Place, !"Place", !20, null, !31}
!20 = !{!21, !26, null}
!21 = !{!22, !24, !25}
!22 = !{i32 0, !"POSITION", i8 9, i8 0, !23, i8 0, i32 1, i8 3, i32 0, i8 0, null}
!23 = !{i32 0}
!24 = !{i32 1, !"NORMAL", i8 9, i8 0, !23, i8 0, i32 1, i8 3, i32 1, i8 0, null}
!25 = !{i32 2, !"COLOR", i8 9, i8 0, !23, i8 0, i32 1, i8 3, i32 2, i8 0, null}
!26 = !{!27, !28, !29, !30}
!27 = !{i32 0, !"SV_Position", i8 9, i8 3, !23, i8 4, i32 1, i8 4, i32 0, i8 0, null}
!28 = !{i32 1, !"TANGENT", i8 9, i8 0, !23, i8 2, i32 1, i8 3, i32 1, i8 0, null}
!29 = !{i32 2, !"COLOR", i8 9, i8 0, !23, i8 2, i32 1, i8 3, i32 2, i8 0, null}
!30 = !{i32 3, !"DISTANCE", i8 9, i8 0, !23, i8 2, i32 1, i8 1, i32 1, i8 3, null}
!31 = !{i32 8, i32 1, i32 5, !23}
!32 = !{void ()* @Shade, !"Shade", !33, null, !36}
!33 = !{!26, !34, null}
!34 = !{!35}
!35 = !{i32 0, !"SV_Target", i8 9, i8 16, !23, i8 0, i32 1, i8 4, i32 0, i8 0, null}
!36 = !{i32 8, i32 0, i32 5, !23}
