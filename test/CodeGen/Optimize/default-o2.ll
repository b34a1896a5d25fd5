; DXC's code with -Od for:
;   cbuffer B { uint Taps; uint Detail; float4 Kernel[8]; };
;   Texture2D Extra, Base; SamplerState S;
;   float4 main(float2 uv : UV, float2 uvb : UVB) : SV_Target {
;     float4 c = 0;
;     for (uint i = 0; i < Taps; ++i) c += Base.Sample(S, uv + Kernel[i].xy);
;     if (Detail) c *= Extra.Sample(S, uvb);
;     return c;
;   }
; RUN: dxpass-opt '-passes=specialize<Taps=2;Detail=0>,default<O2>,validate' %s -o %t.dxil
; RUN: dxpass-opt %t.dxil | FileCheck %s
; RUN: dxpass-opt %t.dxil | FileCheck %s --check-prefix=GONE
; RUN: dxpass-info %t.dxil --json | FileCheck %s --check-prefix=INFO
; RUN: dxpass-opt '-passes=default<O2>' %s -o %t.plain.dxil
; RUN: dxpass-diff --run %s %t.plain.dxil

; Base is the first texture of the table now, and still in register 1.
; CHECK: define void @main
; CHECK: @dx.op.createHandle(i32 57, i8 0, i32 0, i32 1, i1 false)
; CHECK-COUNT-2: call {{.*}} @dx.op.sample
; CHECK-NOT: call {{.*}} @dx.op.sample
; The input is marked as used no more.
; CHECK: !"UVB", {{.*}}, i8 2, null}

; GONE-NOT: {{Extra|select|br i1}}

; INFO: "flags": 0
; INFO: "name": "Base"
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%"class.Texture2D<vector<float, 4> >" = type { <4 x float>, %"class.Texture2D<vector<float, 4> >::mips_type" }
%"class.Texture2D<vector<float, 4> >::mips_type" = type { i32 }
%B = type { i32, i32, [8 x <4 x float>] }
%struct.SamplerState = type { i32 }

@dx.nothing.a = internal constant [1 x i32] zeroinitializer

define void @main() {
  %Base_texture_2d = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 1, i32 1, i1 false)
  %Extra_texture_2d = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
  %S_sampler = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 3, i32 0, i32 0, i1 false)
  %B_cbuffer = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 0, i1 false)
  %1 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 0, i32 undef)
  %2 = call float @dx.op.loadInput.f32(i32 4, i32 1, i32 0, i8 1, i32 undef)
  %3 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 0, i32 undef)
  %4 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 1, i32 undef)
  %5 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  %6 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  %7 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %B_cbuffer, i32 0)
  %8 = extractvalue %dx.types.CBufRet.i32 %7, 0
  %9 = icmp ult i32 0, %8
  br i1 %9, label %.lr.ph, label %30

.lr.ph:                                           ; preds = %0
  br label %10

  %c.0.i0 = phi float [ 0.000000e+00, %.lr.ph ], [ %.i0, %22 ]
  %c.0.i1 = phi float [ 0.000000e+00, %.lr.ph ], [ %.i1, %22 ]
  %c.0.i2 = phi float [ 0.000000e+00, %.lr.ph ], [ %.i2, %22 ]
  %c.0.i3 = phi float [ 0.000000e+00, %.lr.ph ], [ %.i3, %22 ]
  %i.0 = phi i32 [ 0, %.lr.ph ], [ %23, %22 ]
  %11 = mul i32 %i.0, 1
  %12 = add i32 1, %11
  %13 = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %B_cbuffer, i32 %12)
  %14 = extractvalue %dx.types.CBufRet.f32 %13, 0
  %15 = extractvalue %dx.types.CBufRet.f32 %13, 1
  %.i01 = fadd fast float %3, %14
  %.i12 = fadd fast float %4, %15
  %16 = call %dx.types.ResRet.f32 @dx.op.sample.f32(i32 60, %dx.types.Handle %Base_texture_2d, %dx.types.Handle %S_sampler, float %.i01, float %.i12, float undef, float undef, i32 0, i32 0, i32 undef, float undef)
  %17 = extractvalue %dx.types.ResRet.f32 %16, 0
  %18 = extractvalue %dx.types.ResRet.f32 %16, 1
  %19 = extractvalue %dx.types.ResRet.f32 %16, 2
  %20 = extractvalue %dx.types.ResRet.f32 %16, 3
  %.i0 = fadd fast float %c.0.i0, %17
  %.i1 = fadd fast float %c.0.i1, %18
  %.i2 = fadd fast float %c.0.i2, %19
  %.i3 = fadd fast float %c.0.i3, %20
  %21 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  br label %22

  %23 = add i32 %i.0, 1
  %24 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  %25 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %B_cbuffer, i32 0)
  %26 = extractvalue %dx.types.CBufRet.i32 %25, 0
  %27 = icmp ult i32 %23, %26
  %28 = icmp ne i1 %27, false
  %29 = icmp ne i1 %28, false
  br i1 %29, label %10, label %._crit_edge

._crit_edge:                                      ; preds = %22
  br label %30

  %c.1.i0 = phi float [ %.i0, %._crit_edge ], [ 0.000000e+00, %0 ]
  %c.1.i1 = phi float [ %.i1, %._crit_edge ], [ 0.000000e+00, %0 ]
  %c.1.i2 = phi float [ %.i2, %._crit_edge ], [ 0.000000e+00, %0 ]
  %c.1.i3 = phi float [ %.i3, %._crit_edge ], [ 0.000000e+00, %0 ]
  %31 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %B_cbuffer, i32 0)
  %32 = extractvalue %dx.types.CBufRet.i32 %31, 1
  %33 = icmp ne i32 %32, 0
  br i1 %33, label %34, label %41

  %35 = call %dx.types.ResRet.f32 @dx.op.sample.f32(i32 60, %dx.types.Handle %Extra_texture_2d, %dx.types.Handle %S_sampler, float %1, float %2, float undef, float undef, i32 0, i32 0, i32 undef, float undef)
  %36 = extractvalue %dx.types.ResRet.f32 %35, 0
  %37 = extractvalue %dx.types.ResRet.f32 %35, 1
  %38 = extractvalue %dx.types.ResRet.f32 %35, 2
  %39 = extractvalue %dx.types.ResRet.f32 %35, 3
  %.i07 = fmul fast float %c.1.i0, %36
  %.i18 = fmul fast float %c.1.i1, %37
  %.i29 = fmul fast float %c.1.i2, %38
  %.i310 = fmul fast float %c.1.i3, %39
  %40 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  br label %41

  %c.2.i0 = phi float [ %.i07, %34 ], [ %c.1.i0, %30 ]
  %c.2.i1 = phi float [ %.i18, %34 ], [ %c.1.i1, %30 ]
  %c.2.i2 = phi float [ %.i29, %34 ], [ %c.1.i2, %30 ]
  %c.2.i3 = phi float [ %.i310, %34 ], [ %c.1.i3, %30 ]
  %42 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %c.2.i0)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 1, float %c.2.i1)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 2, float %c.2.i2)
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 3, float %c.2.i3)
  ret void
}

declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) #0

declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) #1

declare %dx.types.ResRet.f32 @dx.op.sample.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32, i32, float) #2

declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32) #2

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
!dx.typeAnnotations = !{!13, !18}
!dx.viewIdState = !{!22}
!dx.entryPoints = !{!23}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 0}
!2 = !{i32 1, i32 10}
!3 = !{!"ps", i32 6, i32 0}
!4 = !{!5, null, !9, !11}
!5 = !{!6, !8}
!6 = !{i32 0, %"class.Texture2D<vector<float, 4> >"* undef, !"Extra", i32 0, i32 0, i32 1, i32 2, i32 0, !7}
!7 = !{i32 0, i32 9}
!8 = !{i32 1, %"class.Texture2D<vector<float, 4> >"* undef, !"Base", i32 0, i32 1, i32 1, i32 2, i32 0, !7}
!9 = !{!10}
!10 = !{i32 0, %B* undef, !"B", i32 0, i32 0, i32 1, i32 144, null}
!11 = !{!12}
!12 = !{i32 0, %struct.SamplerState* undef, !"S", i32 0, i32 0, i32 1, i32 0, null}
!13 = !{i32 0, %B undef, !14}
!14 = !{i32 144, !15, !16, !17}
!15 = !{i32 6, !"Taps", i32 3, i32 0, i32 7, i32 5}
!16 = !{i32 6, !"Detail", i32 3, i32 4, i32 7, i32 5}
!17 = !{i32 6, !"Kernel", i32 3, i32 16, i32 7, i32 9}
!18 = !{i32 1, void ()* @main, !19}
!19 = !{!20}
!20 = !{i32 0, !21, !21}
!21 = !{}
!22 = !{[6 x i32] [i32 4, i32 4, i32 15, i32 15, i32 15, i32 15]}
!23 = !{void ()* @main, !"main", !24, !4, !33}
!24 = !{!25, !30, null}
!25 = !{!26, !29}
!26 = !{i32 0, !"UV", i8 9, i8 0, !27, i8 2, i32 1, i8 2, i32 0, i8 0, !28}
!27 = !{i32 0}
!28 = !{i32 3, i32 3}
!29 = !{i32 1, !"UVB", i8 9, i8 0, !27, i8 2, i32 1, i8 2, i32 0, i8 2, !28}
!30 = !{!31}
!31 = !{i32 0, !"SV_Target", i8 9, i8 16, !27, i8 0, i32 1, i8 4, i32 0, i8 0, !32}
!32 = !{i32 3, i32 15}
!33 = !{i32 0, i64 1}

