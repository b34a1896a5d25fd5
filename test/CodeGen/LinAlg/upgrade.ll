; RUN: dxpass-opt -passes=coopvec-upgrade %s 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WARN < %t
; RUN: dxpass-opt -passes=validate -disable-output %s 2>&1 | FileCheck %s --check-prefix=RETIRED

; WARN: warning: the MulOptimalTranspose layout is opaque{{.*}}convert the matrix data again
; WARN: warning: the MulOptimalTranspose layout has no stride, so this one becomes 0
; RETIRED: warning: {{.*}}current validators reject them; coopvec-upgrade

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%struct.Buffer = type { i32 }

define void @main() {
  %srv.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %srv = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %srv.raw, %dx.types.ResourceProperties { i32 11, i32 0 })
  %uav.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %uav = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %uav.raw, %dx.types.ResourceProperties { i32 4107, i32 0 })
  ; I8 was 20 and is 19, U8 the other way round, and the sign flag inverts.
  ; CHECK: @dx.op.linAlgConvert.v2i32.v8f32({{.*}}, i32 9, i32 19)
  ; CHECK: @dx.op.linAlgMatrixLoadFromDescriptor.mC20M4N8U0S0({{.*}}, i32 0, i32 0, i32 3, i32 128)
  ; CHECK: @dx.op.linAlgMatVecMul.v4i32.mC20M4N8U0S0.v2i32({{.*}}, i1 false, {{.*}}, i32 19)
  %y = call <4 x i32> @dx.op.matVecMul.v4i32.v8f32(i32 305, <8 x float> zeroinitializer, i1 false, i32 20, %dx.types.Handle %srv, i32 0, i32 19, i32 4, i32 8, i32 2, i1 true, i32 32, i1 true)
  ; CHECK: @dx.op.linAlgMatrixOuterProduct.mC8M4N4U2S0.v4f16.v4f16(
  ; CHECK: @dx.op.linAlgMatrixAccumulateToDescriptor.mC8M4N4U2S0({{.*}}, i32 0, i32 0, i32 4, i32 128)
  call void @dx.op.outerProductAccumulate.v4f32.v4f32(i32 307, <4 x float> zeroinitializer, <4 x float> zeroinitializer, %dx.types.Handle %uav, i32 0, i32 8, i32 3, i32 0)
  ; CHECK: @dx.op.linAlgVectorAccumulateToDescriptor.v4i32(i32 -2147483617, %dx.types.Handle %uav, i32 256, i32 64, <4 x i32> %y)
  call void @dx.op.vectorAccumulate.v4i32(i32 308, <4 x i32> %y, %dx.types.Handle %uav, i32 256)
  ; CHECK-NOT: @dx.op.matVecMul
  ; CHECK: !{i32 1, i32 10}
  ; CHECK: !{!"cs", i32 6, i32 10}
  ; CHECK: undef, i32 20, i32 4, i32 8, i32 0, i32 0}
  ret void
}

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare <4 x i32> @dx.op.matVecMul.v4i32.v8f32(i32, <8 x float>, i1, i32, %dx.types.Handle, i32, i32, i32, i32, i32, i1, i32, i1)
declare void @dx.op.outerProductAccumulate.v4f32.v4f32(i32, <4 x float>, <4 x float>, %dx.types.Handle, i32, i32, i32, i32)
declare void @dx.op.vectorAccumulate.v4i32(i32, <4 x i32>, %dx.types.Handle, i32)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.resources = !{!5}

!0 = !{i32 1, i32 9}
!1 = !{!"cs", i32 6, i32 9}
!2 = !{void ()* @main, !"main", null, !5, !3}
!3 = !{i32 0, i64 8388624, i32 4, !4}
!4 = !{i32 32, i32 1, i32 1}
!5 = !{!6, !7, null, null}
!6 = !{!8}
!7 = !{!9}
!8 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!9 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
