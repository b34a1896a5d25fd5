; // dxc -T ps_6_2 -enable-16bit-types
; struct Tag { uint kind : 4; uint weight : 12; };
; struct Item { half scale; double mass; row_major float2x3 frame; float3 spots[2]; Tag tag; bool lit; };
; struct Camera { float4 eye; float4 spare; float4 corners[2]; };
; cbuffer Scene : register(b0) { float Gain; float Idle; row_major float1x2 Thin[3]; float3x2 Bend; };
; ConstantBuffer<Camera> View : register(b1);
; StructuredBuffer<Item> Items : register(t0);
; Texture2D<float> Depth : register(t1);
; SamplerComparisonState Shadow : register(s0);
; globallycoherent RWStructuredBuffer<uint2> Hits : register(u1);
; 
; [RootSignature("RootFlags(DENY_HULL_SHADER_ROOT_ACCESS), CBV(b0), RootConstants(b1, num32BitConstants=16), "
;                "DescriptorTable(SRV(t0, numDescriptors=2), UAV(u1, flags=DATA_VOLATILE)), "
;                "StaticSampler(s0, filter=FILTER_COMPARISON_MIN_MAG_MIP_POINT)")]
; [earlydepthstencil]
; float main(nointerpolation uint n : N, float4 uv : UV, centroid float ignored : IGNORED,
;            float late : LATE) : SV_Target {
;   Hits[n] = Items[n].tag.weight;
;   float shade = Depth.SampleCmpLevelZero(Shadow, uv.xz, Gain);
;   return shade + Thin[n][0].y + View.eye.x + EvaluateAttributeCentroid(late);
; }
target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%"class.StructuredBuffer<Item>" = type { %struct.Item }
%struct.Item = type { half, double, %class.matrix.float.2.3, [2 x <3 x float>], %struct.Tag, i32 }
%class.matrix.float.2.3 = type { [2 x <3 x float>] }
%struct.Tag = type { i32 }
%"class.Texture2D<float>" = type { float, %"class.Texture2D<float>::mips_type" }
%"class.Texture2D<float>::mips_type" = type { i32 }
%"class.RWStructuredBuffer<vector<unsigned int, 2> >" = type { <2 x i32> }
%Scene = type { float, float, [3 x %class.matrix.float.1.2], %class.matrix.float.3.2 }
%class.matrix.float.1.2 = type { [1 x <2 x float>] }
%class.matrix.float.3.2 = type { [3 x <2 x float>] }
%View = type { %struct.Camera }
%struct.Camera = type { <4 x float>, <4 x float>, [2 x <4 x float>] }
%struct.SamplerComparisonState = type { i32 }

define void @main() {
  %1 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 1, i1 false)
  %2 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 1, i32 1, i1 false)
  %3 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %4 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 3, i32 0, i32 0, i1 false)
  %5 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 1, i32 1, i1 false)
  %6 = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)
  %7 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 0, i32 undef)
  %8 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 2, i32 undef)
  %9 = call i32 @dx.op.loadInput.i32(i32 4, i32 0, i32 0, i8 0, i32 undef)
  %10 = call %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32 139, %dx.types.Handle %3, i32 %9, i32 64, i8 1, i32 4)
  %11 = extractvalue %dx.types.ResRet.i32 %10, 0
  %12 = lshr i32 %11, 4
  %13 = and i32 %12, 4095
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %1, i32 %9, i32 0, i32 %13, i32 %13, i32 undef, i32 undef, i8 3, i32 4)
  %14 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %6, i32 0)
  %15 = extractvalue %dx.types.CBufRet.f32 %14, 0
  %16 = call %dx.types.ResRet.f32 @dx.op.sampleCmpLevelZero.f32(i32 65, %dx.types.Handle %2, %dx.types.Handle %4, float %7, float %8, float undef, float undef, i32 0, i32 0, i32 undef, float %15)
  %17 = extractvalue %dx.types.ResRet.f32 %16, 0
  %18 = add i32 %9, 1
  %19 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %6, i32 %18)
  %20 = extractvalue %dx.types.CBufRet.f32 %19, 1
  %21 = fadd fast float %20, %17
  %22 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %5, i32 0)
  %23 = extractvalue %dx.types.CBufRet.f32 %22, 0
  %24 = fadd fast float %21, %23
  %25 = call float @dx.op.evalCentroid.f32(i32 89, i32 3, i32 0, i8 0)
  %26 = fadd fast float %24, %25
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %26)
  ret void
}

; Function Attrs: nounwind readnone
declare i32 @dx.op.loadInput.i32(i32, i32, i32, i8, i32) #0

; Function Attrs: nounwind readnone
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) #0

; Function Attrs: nounwind
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) #1

; Function Attrs: nounwind readonly
declare %dx.types.ResRet.i32 @dx.op.rawBufferLoad.i32(i32, %dx.types.Handle, i32, i32, i8, i32) #2

; Function Attrs: nounwind
declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32) #1

; Function Attrs: nounwind readonly
declare %dx.types.ResRet.f32 @dx.op.sampleCmpLevelZero.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32, i32, float) #2

; Function Attrs: nounwind readnone
declare float @dx.op.evalCentroid.f32(i32, i32, i32, i8) #0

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
!dx.viewIdState = !{!18}
!dx.entryPoints = !{!19}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 2}
!2 = !{i32 1, i32 10}
!3 = !{!"ps", i32 6, i32 2}
!4 = !{!5, !10, !13, !16}
!5 = !{!6, !8}
!6 = !{i32 0, %"class.StructuredBuffer<Item>"* undef, !"", i32 0, i32 0, i32 1, i32 12, i32 0, !7}
!7 = !{i32 1, i32 72}
!8 = !{i32 1, %"class.Texture2D<float>"* undef, !"", i32 0, i32 1, i32 1, i32 2, i32 0, !9}
!9 = !{i32 0, i32 9}
!10 = !{!11}
!11 = !{i32 0, %"class.RWStructuredBuffer<vector<unsigned int, 2> >"* undef, !"", i32 0, i32 1, i32 1, i32 12, i1 true, i1 false, i1 false, !12}
!12 = !{i32 1, i32 8}
!13 = !{!14, !15}
!14 = !{i32 0, %Scene* undef, !"", i32 0, i32 0, i32 1, i32 92, null}
!15 = !{i32 1, %View* undef, !"", i32 0, i32 1, i32 1, i32 64, null}
!16 = !{!17}
!17 = !{i32 0, %struct.SamplerComparisonState* undef, !"", i32 0, i32 0, i32 1, i32 1, null}
!18 = !{[15 x i32] [i32 13, i32 1, i32 1, i32 0, i32 0, i32 0, i32 1, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]}
!19 = !{void ()* @main, !"main", !20, !4, !31}
!20 = !{!21, !29, null}
!21 = !{!22, !25, !27, !28}
!22 = !{i32 0, !"N", i8 5, i8 0, !23, i8 1, i32 1, i8 1, i32 0, i8 0, !24}
!23 = !{i32 0}
!24 = !{i32 3, i32 1}
!25 = !{i32 1, !"UV", i8 9, i8 0, !23, i8 2, i32 1, i8 4, i32 1, i8 0, !26}
!26 = !{i32 3, i32 5}
!27 = !{i32 2, !"IGNORED", i8 9, i8 0, !23, i8 3, i32 1, i8 1, i32 2, i8 0, null}
!28 = !{i32 3, !"LATE", i8 9, i8 0, !23, i8 2, i32 1, i8 1, i32 3, i8 0, null}
!29 = !{!30}
!30 = !{i32 0, !"SV_Target", i8 9, i8 16, !23, i8 0, i32 1, i8 1, i32 0, i8 0, !24}
!31 = !{i32 0, i64 8388632}

; dxpass-container 1 (what the container holds besides the module; dxpass reads this back)
; root-signature "1.1"
;   RootFlags(DENY_HULL_SHADER_ROOT_ACCESS),
;   CBV(b0),
;   RootConstants(b1, num32BitConstants=16),
;   DescriptorTable(
;     SRV(t0, numDescriptors=2),
;     UAV(u1, flags=DATA_VOLATILE)),
;   StaticSampler(s0, filter=FILTER_COMPARISON_MIN_MAG_MIP_POINT)
; resource "Items", 0, "t0"
; resource "Depth", 1, "t1"
; resource "Hits", 0, "u1"
; resource "Scene", 0, "b0"
; resource "View", 1, "b1"
; resource "Shadow", 0, "s0"
; annotations
;   %struct.Camera = type { <4 x float>, <4 x float>, [2 x <4 x float>] }
;   %"class.StructuredBuffer<Item>" = type { %struct.Item }
;   %struct.Item = type { half, double, %class.matrix.float.2.3, [2 x <3 x float>], %struct.Tag, i32 }
;   %class.matrix.float.2.3 = type { [2 x <3 x float>] }
;   %struct.Tag = type { i32 }
;   %"class.RWStructuredBuffer<vector<unsigned int, 2> >" = type { <2 x i32> }
;   %Scene = type { float, float, [3 x %class.matrix.float.1.2], %class.matrix.float.3.2 }
;   %class.matrix.float.1.2 = type { [1 x <2 x float>] }
;   %class.matrix.float.3.2 = type { [3 x <2 x float>] }
;   %View = type { %struct.Camera }
;   declare void @main()
;   !dx.typeAnnotations = !{!0, !37}
;   !0 = !{i32 0, %struct.Camera undef, !1, %"class.StructuredBuffer<Item>" undef, !5, %struct.Item undef, !10, %struct.Tag undef, !18, %"class.RWStructuredBuffer<vector<unsigned int, 2> >" undef, !23, %Scene undef, !28, %View undef, !35}
;   !1 = !{i32 64, !2, !3, !4}
;   !2 = !{i32 6, !"eye", i32 3, i32 0, i32 7, i32 9, i32 13, i32 4}
;   !3 = !{i32 6, !"spare", i32 3, i32 16, i32 7, i32 9, i32 13, i32 4}
;   !4 = !{i32 6, !"corners", i32 3, i32 32, i32 7, i32 9, i32 13, i32 4}
;   !5 = !{i32 88, !6, !7}
;   !6 = !{i32 6, !"h", i32 3, i32 0}
;   !7 = !{i32 0, !8}
;   !8 = !{!9}
;   !9 = !{i32 0, %struct.Item undef}
;   !10 = !{i32 88, !11, !12, !13, !15, !16, !17}
;   !11 = !{i32 6, !"scale", i32 3, i32 0, i32 7, i32 8}
;   !12 = !{i32 6, !"mass", i32 3, i32 8, i32 7, i32 10}
;   !13 = !{i32 6, !"frame", i32 2, !14, i32 3, i32 16, i32 7, i32 9}
;   !14 = !{i32 2, i32 3, i32 1}
;   !15 = !{i32 6, !"spots", i32 3, i32 48, i32 7, i32 9, i32 13, i32 3}
;   !16 = !{i32 6, !"tag", i32 3, i32 80}
;   !17 = !{i32 6, !"lit", i32 3, i32 84, i32 7, i32 1}
;   !18 = !{i32 4, !19}
;   !19 = !{i32 3, i32 0, i32 7, i32 5, i32 11, !20}
;   !20 = !{!21, !22}
;   !21 = !{i32 6, !"kind", i32 3, i32 0, i32 7, i32 5, i32 12, i32 4}
;   !22 = !{i32 6, !"weight", i32 3, i32 4, i32 7, i32 5, i32 12, i32 12}
;   !23 = !{i32 8, !24, !25}
;   !24 = !{i32 6, !"h", i32 3, i32 0, i32 7, i32 5, i32 13, i32 2}
;   !25 = !{i32 0, !26}
;   !26 = !{!27}
;   !27 = !{i32 0, <2 x i32> undef}
;   !28 = !{i32 92, !29, !30, !31, !33}
;   !29 = !{i32 6, !"Gain", i32 3, i32 0, i32 7, i32 9, i32 9, i1 true}
;   !30 = !{i32 6, !"Idle", i32 3, i32 4, i32 7, i32 9}
;   !31 = !{i32 6, !"Thin", i32 2, !32, i32 3, i32 16, i32 7, i32 9, i32 9, i1 true}
;   !32 = !{i32 1, i32 2, i32 1}
;   !33 = !{i32 6, !"Bend", i32 2, !34, i32 3, i32 64, i32 7, i32 9}
;   !34 = !{i32 3, i32 2, i32 2}
;   !35 = !{i32 64, !36}
;   !36 = !{i32 6, !"View", i32 3, i32 0}
;   !37 = !{i32 1, void ()* @main, !38}
;   !38 = !{!39}
;   !39 = !{i32 0, !40, !40}
;   !40 = !{}
; instruction-counts
; end-container
