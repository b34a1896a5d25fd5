; shader hash: d0f3edbd8154587d2f1747b614768ef8
;
; Buffer Definitions:
;
; cbuffer Weather
; {
;
;   struct Weather
;   {
;
;       float3 FogColor;                              ; Offset:    0
;       float Density;                                ; Offset:   12
;   
;   } Weather;                                        ; Offset:    0 Size:    16
;
; }
;
;
; Resource Bindings:
;
; Name                                 Type  Format         Dim      ID      HLSL Bind  Count
; ------------------------------ ---------- ------- ----------- ------- -------------- ------
; Weather                           cbuffer      NA          NA     CB0cb4294967295,space4294967295     1
;
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%Weather = type { <3 x float>, float }

@Weather = external constant %dx.types.Handle

; Function Attrs: nounwind readonly
define <3 x float> @"\01?AddFog@@YA?AV?$vector@M$02@@V1@M@Z"(<3 x float> %color, float %distance) #0 {
  %color.i0 = extractelement <3 x float> %color, i32 0
  %color.i1 = extractelement <3 x float> %color, i32 1
  %color.i2 = extractelement <3 x float> %color, i32 2
  %1 = load %dx.types.Handle, %dx.types.Handle* @Weather, align 4
  %Weather = call %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32 160, %dx.types.Handle %1)  ; CreateHandleForLib(Resource)
  %2 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %Weather, %dx.types.ResourceProperties { i32 13, i32 16 })  ; AnnotateHandle(res,props)  resource: CBuffer
  %3 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %2, i32 0)  ; CBufferLoadLegacy(handle,regIndex)
  %4 = extractvalue %dx.types.CBufRet.f32 %3, 3
  %5 = fmul fast float %4, %distance
  %6 = fsub fast float -0.000000e+00, %5
  %Exp = call float @dx.op.unary.f32(i32 21, float %6)  ; Exp(value)
  %7 = extractvalue %dx.types.CBufRet.f32 %3, 0
  %8 = extractvalue %dx.types.CBufRet.f32 %3, 1
  %9 = extractvalue %dx.types.CBufRet.f32 %3, 2
  %.i0 = fsub fast float %color.i0, %7
  %.i1 = fsub fast float %color.i1, %8
  %.i2 = fsub fast float %color.i2, %9
  %.i01 = fmul fast float %.i0, %Exp
  %.i12 = fmul fast float %.i1, %Exp
  %.i23 = fmul fast float %.i2, %Exp
  %.i04 = fadd fast float %.i01, %7
  %.i15 = fadd fast float %.i12, %8
  %.i26 = fadd fast float %.i23, %9
  %.upto0 = insertelement <3 x float> undef, float %.i04, i32 0
  %.upto1 = insertelement <3 x float> %.upto0, float %.i15, i32 1
  %10 = insertelement <3 x float> %.upto1, float %.i26, i32 2
  ret <3 x float> %10
}

; Function Attrs: nounwind readnone
declare float @dx.op.unary.f32(i32, float) #1

; Function Attrs: nounwind readonly
declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32) #0

; Function Attrs: nounwind readnone
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #1

; Function Attrs: nounwind readonly
declare %dx.types.Handle @dx.op.createHandleForLib.dx.types.Handle(i32, %dx.types.Handle) #0

attributes #0 = { nounwind readonly }
attributes #1 = { nounwind readnone }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.typeAnnotations = !{!7, !11}
!dx.entryPoints = !{!17}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 6}
!2 = !{i32 1, i32 10}
!3 = !{!"lib", i32 6, i32 6}
!4 = !{null, null, !5, null}
!5 = !{!6}
!6 = !{i32 0, %Weather* bitcast (%dx.types.Handle* @Weather to %Weather*), !"Weather", i32 -1, i32 -1, i32 1, i32 16, null}
!7 = !{i32 0, %Weather undef, !8}
!8 = !{i32 16, !9, !10}
!9 = !{i32 6, !"FogColor", i32 3, i32 0, i32 7, i32 9, i32 9, i1 true}
!10 = !{i32 6, !"Density", i32 3, i32 12, i32 7, i32 9, i32 9, i1 true}
!11 = !{i32 1, <3 x float> (<3 x float>, float)* @"\01?AddFog@@YA?AV?$vector@M$02@@V1@M@Z", !12}
!12 = !{!13, !16, !16}
!13 = !{i32 1, !14, !15}
!14 = !{i32 7, i32 9}
!15 = !{}
!16 = !{i32 0, !14, !15}
!17 = !{null, !"", null, !4, null}
