; Each patch-constant function is held to the signature of its own hull shader: row 3 is past the
; factors of the isoline, and not of the quad.
; RUN: dxpass-opt -S -Werror -passes=simplify,validate %s | FileCheck %s

; CHECK: @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 3,
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

define void @"\01?ForLine@@YA?AULine@@XZ"() {
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 0, i8 0, float 1.000000e+00)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 1, i8 0, float 1.000000e+00)
  ret void
}

define void @"\01?ForQuad@@YA?AUQuad@@XZ"() {
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 0, i8 0, float 1.000000e+00)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 1, i8 0, float 1.000000e+00)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 2, i8 0, float 1.000000e+00)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 0, i32 3, i8 0, float 1.000000e+00)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 1, i32 0, i8 0, float 1.000000e+00)
  call void @dx.op.storePatchConstant.f32(i32 106, i32 1, i32 1, i8 0, float 1.000000e+00)
  ret void
}

define void @A() {
  ret void
}

define void @B() {
  ret void
}

declare void @dx.op.storePatchConstant.f32(i32, i32, i32, i8, float) #0

attributes #0 = { nounwind }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.typeAnnotations = !{!4}
!dx.entryPoints = !{!8, !9, !19}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 3}
!2 = !{i32 1, i32 10}
!3 = !{!"lib", i32 6, i32 3}
!4 = !{i32 1, void ()* @"\01?ForLine@@YA?AULine@@XZ", !5, void ()* @"\01?ForQuad@@YA?AUQuad@@XZ", !5, void ()* @A, !5, void ()* @B, !5}
!5 = !{!6}
!6 = !{i32 0, !7, !7}
!7 = !{}
!8 = !{null, !"", null, null, null}
!9 = !{void ()* @A, !"A", !10, null, !17}
!10 = !{!11, null, !14}
!11 = !{!12}
!12 = !{i32 0, !"X", i8 9, i8 0, !13, i8 2, i32 1, i8 1, i32 0, i8 0, null}
!13 = !{i32 0}
!14 = !{!15}
!15 = !{i32 0, !"SV_TessFactor", i8 9, i8 25, !16, i8 0, i32 2, i8 1, i32 0, i8 3, null}
!16 = !{i32 0, i32 1}
!17 = !{i32 8, i32 3, i32 3, !18, i32 5, !13}
!18 = !{void ()* @"\01?ForLine@@YA?AULine@@XZ", i32 1, i32 1, i32 1, i32 1, i32 2, float 6.400000e+01}
!19 = !{void ()* @B, !"B", !20, null, !25}
!20 = !{!11, null, !21}
!21 = !{!22, !24}
!22 = !{i32 0, !"SV_TessFactor", i8 9, i8 25, !23, i8 0, i32 4, i8 1, i32 0, i8 3, null}
!23 = !{i32 0, i32 1, i32 2, i32 3}
!24 = !{i32 1, !"SV_InsideTessFactor", i8 9, i8 26, !16, i8 0, i32 2, i8 1, i32 4, i8 3, null}
!25 = !{i32 8, i32 3, i32 3, !26, i32 5, !13}
!26 = !{void ()* @"\01?ForQuad@@YA?AUQuad@@XZ", i32 1, i32 1, i32 3, i32 1, i32 3, float 6.400000e+01}

