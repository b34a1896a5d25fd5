; Each type, constant, instruction and attribute form that bitcode has a record for.
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%0 = type { i32, float }
%"class.Odd<name>" = type <{ i8, %0 }>
%Hidden = type opaque

@0 = private unnamed_addr constant [3 x i8] c"a\FF\00", section "text", align 1
@shared = internal addrspace(3) global [4 x i32] undef, align 4
@hidden = external hidden constant %Hidden
@doubles = weak_odr global [2 x double] [double -0.000000e+00, double 0x7FF8000000000001]
@halves = constant <2 x half> <half 0xH3C00, half undef>
@nested = global %"class.Odd<name>" <{ i8 -128, %0 { i32 -2147483648, float 1.500000e+00 } }>
@extremes = global { i64, i64, i1, i128 } { i64 -9223372036854775808, i64 9223372036854775807, i1 true, i128 -18446744073709551617 }
@address = global i8 addrspace(3)* bitcast (i32 addrspace(3)* getelementptr inbounds ([4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 2) to i8 addrspace(3)*)
@outside = global i32 addrspace(3)* getelementptr ([4 x i32], [4 x i32] addrspace(3)* @shared, i32 2, i32 1)
@nothing = global [2 x i32*] zeroinitializer

declare zeroext i1 @variadic(i32* nocapture dereferenceable(4), ...) #1

define internal fastcc <2 x float> @vectors(<2 x float> %v, i32 signext %i) #0 !custom !2 {
entry:
  %e = extractelement <2 x float> %v, i32 %i
  %f = fadd fast float %e, 1.000000e+00, !dx.precise !0
  %g = frem nnan arcp float %f, %e
  %w = insertelement <2 x float> undef, float %g, i32 1
  %s = shufflevector <2 x float> %v, <2 x float> %w, <2 x i32> <i32 3, i32 undef>
  %c = fcmp fast olt <2 x float> %s, zeroinitializer
  %"r\C3\A9sult" = select <2 x i1> %c, <2 x float> %s, <2 x float> %v
  ret <2 x float> %"r\C3\A9sult"
}

define void @main(i32) {
  %2 = alloca %0, align 8
  %3 = alloca i32, i32 %0
  %4 = getelementptr %0, %0* %2, i32 0, i32 0
  store volatile i32 %0, i32* %4, align 4
  store atomic i32 1, i32* %3 singlethread release, align 4
  %5 = load atomic volatile i32, i32* %3 acquire, align 4
  %6 = atomicrmw umax i32 addrspace(3)* getelementptr inbounds ([4 x i32], [4 x i32] addrspace(3)* @shared, i32 0, i32 1), i32 %5 seq_cst
  %7 = cmpxchg weak volatile i32* %3, i32 %5, i32 %6 acq_rel monotonic
  fence seq_cst
  br label %defines

uses:
  %sum = add nuw nsw i32 %late, %late
  %wide = sext i32 %late to i64
  %part = extractvalue { i32, i1 } %pair, 1
  %old = cmpxchg i32* %pointer, i32 %late, i32 %late seq_cst seq_cst
  %loaded = load i32, i32* %pointer
  store i32 %late, i32* %pointer
  %said = call zeroext i1 (i32*, ...) @variadic(i32* nonnull %pointer, i32 %late, double 2.000000e+00)
  %less = icmp slt i32 %late, %sum
  switch i32 %late, label %defines [
    i32 -1, label %done
    i32 70000, label %never
  ], !llvm.loop !1

defines:
  %carried = phi i32 [ 0, %1 ], [ %sum, %uses ]
  %late = sdiv exact i32 %carried, 3
  %pair = insertvalue { i32, i1 } %7, i32 %late, 0
  %pointer = getelementptr inbounds i32, i32* %3, i32 %late
  %result = tail call fastcc <2 x float> @vectors(<2 x float> <float 1.000000e+00, float 0.000000e+00>, i32 signext %late) #0
  br i1 undef, label %uses, label %done

never:
  unreachable

done:
  ret void
}

attributes #0 = { alwaysinline nounwind readnone "fp32-denorm-mode"="ftz" "waveops" }
attributes #1 = { noduplicate alignstack=8 }

!named = !{!0, !1, !2}
!empty = !{}

!0 = !{i32 1}
!1 = distinct !{!1, !2}
!2 = !{null, !"", !"caf\C3\A9\00", void (i32)* @main, %0 undef, [2 x i16] [i16 1, i16 -1]}
