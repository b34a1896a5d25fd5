; RUN: dxpass-opt -passes=split-vectors -verify-each %s | FileCheck %s
; RUN: dxpass-opt -passes=split-vectors -verify-each -shader-model=6.9 %s | FileCheck %s --check-prefix=NATIVE

target triple = "dxil-pc-shadermodel6.6-library"

; Lanes that nothing reads are not computed, even around a loop.
; CHECK-LABEL: @loop(
; CHECK: %v.i2 = phi float [ 3.000000e+00, %entry ], [ %next.i2, %body ]
; CHECK-NEXT: %next.i2 = call fast float @llvm.sin.f32(float %v.i2)
; CHECK: ret float %next.i2
; NATIVE-LABEL: @loop(
; NATIVE: phi <3 x float>
define float @loop(i1 %again) {
entry:
  br label %body
body:
  %v = phi <3 x float> [ <float 1.0, float 2.0, float 3.0>, %entry ], [ %next, %body ]
  %next = call fast <3 x float> @llvm.sin.v3f32(<3 x float> %v)
  br i1 %again, label %body, label %done
done:
  %r = extractelement <3 x float> %next, i64 2
  ret float %r
}

; CHECK-LABEL: @through_pointer(
; CHECK: %v.i0 = load i32, ptr %{{.*}}, align 8
; CHECK-NEXT: %v.i1 = load i32, ptr %{{.*}}, align 4
; CHECK: store i32 %v.i1, ptr %{{.*}}, align 8
; CHECK-NEXT: store i32 %v.i0, ptr %{{.*}}, align 4
define void @through_pointer(ptr %p) {
  %v = load <2 x i32>, ptr %p, align 8
  %swapped = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  store <2 x i32> %swapped, ptr %p, align 8
  ret void
}

; The validator refuses a select that reads undef.
; CHECK-LABEL: @indexed(
; CHECK-NEXT: %[[IS1:.*]] = icmp eq i32 %i, 1
; CHECK-NEXT: %[[R:.*]] = select i1 %[[IS1]], i32 0, i32 %x
; CHECK-NEXT: ret i32 %[[R]]
define i32 @indexed(i32 %x, i32 %i) {
  %v = insertelement <2 x i32> poison, i32 %x, i64 0
  %r = extractelement <2 x i32> %v, i32 %i
  ret i32 %r
}

; NATIVE-LABEL: @one_lane(
; NATIVE-NEXT: %twice.i0 = add i32 %x, %x
; NATIVE-NEXT: insertelement <4 x i32> poison, i32 %twice.i0, i64 0
; NATIVE-NEXT: shufflevector <4 x i32>
define <4 x i32> @one_lane(i32 %x) {
  %v = insertelement <1 x i32> poison, i32 %x, i64 0
  %twice = add <1 x i32> %v, %v
  %r = shufflevector <1 x i32> %twice, <1 x i32> poison, <4 x i32> zeroinitializer
  ret <4 x i32> %r
}

; A vector result without a vector argument is not elementwise.
; CHECK-LABEL: @ballot(
; CHECK-NEXT: call <4 x i32> @llvm.dx.wave.ballot(i1 %b)
define <4 x i32> @ballot(i1 %b) {
  %r = call <4 x i32> @llvm.dx.wave.ballot(i1 %b)
  ret <4 x i32> %r
}
