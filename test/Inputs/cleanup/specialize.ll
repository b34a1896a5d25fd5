; DXC's code for this shader, with its reflection kept:
;   struct Light { float2 color; int kind; };
;   cbuffer Scene : register(b0) { int Quality; bool Precise; half Gain; float Bias; double Scale; Light Lights[2]; uint64_t Big; }
;   cbuffer Other : register(b2, space1) { float2x2 Turn; }
;   RWStructuredBuffer<float> Out : register(u0);
;   [numthreads(2,1,1)] void main(uint t : SV_GroupIndex) {
;     Out[t] = Lights[t].color.y;
;     Out[2] = Quality; Out[3] = Gain; Out[4] = Bias; Out[5] = Turn._12; Out[7] = (uint)(Big >> 32);
;     [branch] if (Precise) Out[6] = (float)(Scale * Bias);
;   }
target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }
%dx.types.CBufRet.f16.8 = type { half, half, half, half, half, half, half, half }
%dx.types.CBufRet.i64 = type { i64, i64 }
%dx.types.CBufRet.f64 = type { double, double }
%"class.RWStructuredBuffer<float>" = type { float }
%Scene = type { i32, i32, half, float, double, [2 x %struct.Light], i64 }
%struct.Light = type { <2 x float>, i32 }
%Other = type { %class.matrix.float.2.2 }
%class.matrix.float.2.2 = type { [2 x <2 x float>] }

define void @main() {
  %Out_UAV_structbuf = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %Other_cbuffer = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 1, i32 2, i1 false)
  %Scene_cbuffer = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)
  %1 = call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96)
  %2 = add i32 %1, 2
  %3 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %Scene_cbuffer, i32 %2)
  %4 = extractvalue %dx.types.CBufRet.f32 %3, 1
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %Out_UAV_structbuf, i32 %1, i32 0, float %4, float undef, float undef, float undef, i8 1, i32 4)
  %5 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %Scene_cbuffer, i32 0)
  %6 = extractvalue %dx.types.CBufRet.i32 %5, 0
  %7 = sitofp i32 %6 to float
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %Out_UAV_structbuf, i32 2, i32 0, float %7, float undef, float undef, float undef, i8 1, i32 4)
  %8 = call %dx.types.CBufRet.f16.8 @dx.op.cbufferLoadLegacy.f16(i32 59, %dx.types.Handle %Scene_cbuffer, i32 0)
  %9 = extractvalue %dx.types.CBufRet.f16.8 %8, 4
  %10 = fpext half %9 to float
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %Out_UAV_structbuf, i32 3, i32 0, float %10, float undef, float undef, float undef, i8 1, i32 4)
  %11 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %Scene_cbuffer, i32 0)
  %12 = extractvalue %dx.types.CBufRet.f32 %11, 3
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %Out_UAV_structbuf, i32 4, i32 0, float %12, float undef, float undef, float undef, i8 1, i32 4)
  %13 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %Other_cbuffer, i32 1)
  %14 = extractvalue %dx.types.CBufRet.f32 %13, 0
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %Out_UAV_structbuf, i32 5, i32 0, float %14, float undef, float undef, float undef, i8 1, i32 4)
  %15 = call %dx.types.CBufRet.i64 @dx.op.cbufferLoadLegacy.i64(i32 59, %dx.types.Handle %Scene_cbuffer, i32 4)
  %16 = extractvalue %dx.types.CBufRet.i64 %15, 0
  %17 = lshr i64 %16, 32
  %18 = trunc i64 %17 to i32
  %19 = uitofp i32 %18 to float
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %Out_UAV_structbuf, i32 7, i32 0, float %19, float undef, float undef, float undef, i8 1, i32 4)
  %20 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %Scene_cbuffer, i32 0)
  %21 = extractvalue %dx.types.CBufRet.i32 %20, 1
  %22 = icmp eq i32 %21, 0
  br i1 %22, label %31, label %23, !dx.controlflow.hints !35

  %24 = call %dx.types.CBufRet.f64 @dx.op.cbufferLoadLegacy.f64(i32 59, %dx.types.Handle %Scene_cbuffer, i32 1)
  %25 = extractvalue %dx.types.CBufRet.f64 %24, 0
  %26 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %Scene_cbuffer, i32 0)
  %27 = extractvalue %dx.types.CBufRet.f32 %26, 3
  %28 = fpext float %27 to double
  %29 = fmul fast double %28, %25
  %30 = fptrunc double %29 to float
  call void @dx.op.rawBufferStore.f32(i32 140, %dx.types.Handle %Out_UAV_structbuf, i32 6, i32 0, float %30, float undef, float undef, float undef, i8 1, i32 4)
  br label %31

  ret void
}

declare i32 @dx.op.flattenedThreadIdInGroup.i32(i32) #0

declare void @dx.op.rawBufferStore.f32(i32, %dx.types.Handle, i32, i32, float, float, float, float, i8, i32) #1

declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32) #2

declare %dx.types.CBufRet.i64 @dx.op.cbufferLoadLegacy.i64(i32, %dx.types.Handle, i32) #2

declare %dx.types.CBufRet.f64 @dx.op.cbufferLoadLegacy.f64(i32, %dx.types.Handle, i32) #2

declare %dx.types.CBufRet.f16.8 @dx.op.cbufferLoadLegacy.f16(i32, %dx.types.Handle, i32) #2

declare %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32, %dx.types.Handle, i32) #2

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) #2

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind }
attributes #2 = { nounwind readonly }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.typeAnnotations = !{!11, !28}
!dx.entryPoints = !{!32}

!0 = !{!"dxc(private) 1.9.0.0 (private, 00000000)"}
!1 = !{i32 1, i32 2}
!2 = !{i32 1, i32 10}
!3 = !{!"cs", i32 6, i32 2}
!4 = !{null, !5, !8, null}
!5 = !{!6}
!6 = !{i32 0, %"class.RWStructuredBuffer<float>"* undef, !"Out", i32 0, i32 0, i32 1, i32 12, i1 false, i1 false, i1 false, !7}
!7 = !{i32 1, i32 4}
!8 = !{!9, !10}
!9 = !{i32 0, %Scene* undef, !"Scene", i32 0, i32 0, i32 1, i32 72, null}
!10 = !{i32 1, %Other* undef, !"Other", i32 1, i32 2, i32 1, i32 24, null}
!11 = !{i32 0, %struct.Light undef, !12, %"class.RWStructuredBuffer<float>" undef, !15, %Scene undef, !17, %Other undef, !25}
!12 = !{i32 12, !13, !14}
!13 = !{i32 6, !"color", i32 3, i32 0, i32 7, i32 9}
!14 = !{i32 6, !"kind", i32 3, i32 8, i32 7, i32 4}
!15 = !{i32 4, !16}
!16 = !{i32 6, !"h", i32 3, i32 0, i32 7, i32 9}
!17 = !{i32 72, !18, !19, !20, !21, !22, !23, !24}
!18 = !{i32 6, !"Quality", i32 3, i32 0, i32 7, i32 4}
!19 = !{i32 6, !"Precise", i32 3, i32 4, i32 7, i32 1}
!20 = !{i32 6, !"Gain", i32 3, i32 8, i32 7, i32 8}
!21 = !{i32 6, !"Bias", i32 3, i32 12, i32 7, i32 9}
!22 = !{i32 6, !"Scale", i32 3, i32 16, i32 7, i32 10}
!23 = !{i32 6, !"Lights", i32 3, i32 32}
!24 = !{i32 6, !"Big", i32 3, i32 64, i32 7, i32 7}
!25 = !{i32 24, !26}
!26 = !{i32 6, !"Turn", i32 2, !27, i32 3, i32 0, i32 7, i32 9}
!27 = !{i32 2, i32 2, i32 2}
!28 = !{i32 1, void ()* @main, !29}
!29 = !{!30}
!30 = !{i32 0, !31, !31}
!31 = !{}
!32 = !{void ()* @main, !"main", null, !4, !33}
!33 = !{i32 0, i64 9437236, i32 4, !34}
!34 = !{i32 2, i32 1, i32 1}
!35 = distinct !{!35, !"dx.controlflow.hints", i32 1}

