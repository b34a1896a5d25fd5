; RUN: not dxpass-opt -passes=check-linalg -disable-output %s 2>&1 | FileCheck %s

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%struct.Buffer = type { i32 }
%dx.types.LinAlgMatrixC9M4N8U0S1 = type { i8* }
%dx.types.LinAlgMatrixC9M4N4U1S2 = type { i8* }
%dx.types.LinAlgMatrixC9M4N8U0S0 = type { i8* }
%dx.types.LinAlgMatrixC9M4N4U2S1 = type { i8* }

define void @main() {
  %srv.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %srv = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %srv.raw, %dx.types.ResourceProperties { i32 11, i32 0 })
  %uav.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %uav = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %uav.raw, %dx.types.ResourceProperties { i32 4107, i32 0 })
  ; CHECK: error: {{.*}}offset operand is undef{{.*}}[Instr.NoReadingUninitialized]
  %a = call %dx.types.LinAlgMatrixC9M4N8U0S1 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N8U0S1(i32 -2147483634, %dx.types.Handle %srv, i32 undef, i32 32, i32 0, i32 128)
  ; CHECK: error: {{.*}}alignment is 64{{.*}}[Instr.ParamMultiple]
  %b = call %dx.types.LinAlgMatrixC9M4N4U1S2 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N4U1S2(i32 -2147483634, %dx.types.Handle %srv, i32 0, i32 32, i32 0, i32 64)
  ; CHECK: error: {{.*}}read-only ByteAddressBuffer{{.*}}[Instr.LinAlgMatrixLoadThreadRequiresBAB]
  %t = call %dx.types.LinAlgMatrixC9M4N8U0S0 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N8U0S0(i32 -2147483634, %dx.types.Handle %uav, i32 0, i32 32, i32 0, i32 128)
  ; CHECK: error: {{.*}}need one scope{{.*}}[Instr.LinAlgMatrixScopeMustMatch3]
  ; CHECK: error: {{.*}}is 4x4, and must be 8x4{{.*}}[Instr.LinAlgMatrixMatrixKDimMustMatch]
  %c = call %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgMatrixMultiply.mC9M4N4U2S1.mC9M4N8U0S1.mC9M4N4U1S2(i32 -2147483625, %dx.types.LinAlgMatrixC9M4N8U0S1 %a, %dx.types.LinAlgMatrixC9M4N4U1S2 %b)
  ; CHECK: error: {{.*}}RWByteAddressBuffer{{.*}}[Instr.LinAlgMatrixRequiresRWBAB]
  call void @dx.op.linAlgMatrixStoreToDescriptor.mC9M4N4U2S1(i32 -2147483628, %dx.types.LinAlgMatrixC9M4N4U2S1 %c, %dx.types.Handle %srv, i32 0, i32 32, i32 0, i32 128)
  ; CHECK: error: {{.*}}has use A, and needs Accumulator{{.*}}[Instr.LinAlgMatrixUseMismatch]
  call void @dx.op.linAlgMatrixAccumulateToDescriptor.mC9M4N8U0S1(i32 -2147483621, %dx.types.LinAlgMatrixC9M4N8U0S1 %a, %dx.types.Handle %uav, i32 0, i32 32, i32 0, i32 128)
  ; CHECK: error: {{.*}}input vector, <8 x {{.*}}>, has 8 lanes, and the {{.*}} matrix needs 2 for 8 elements of {{.*}}, packed 4 to an i32{{.*}}[Instr.LinAlgMatrixDimKVecKMismatch]
  ; CHECK: error: {{.*}}isOutputSigned{{.*}}[Instr.LinAlgMatrixUnsignedFloatTypeNotAllowed]
  %y = call <4 x float> @dx.op.linAlgMatVecMul.v4f32.mC9M4N8U0S0.v8i32(i32 -2147483623, %dx.types.LinAlgMatrixC9M4N8U0S0 %t, i1 false, <8 x i32> zeroinitializer, i32 19)
  ret void
}

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare %dx.types.LinAlgMatrixC9M4N8U0S1 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N8U0S1(i32, %dx.types.Handle, i32, i32, i32, i32)
declare %dx.types.LinAlgMatrixC9M4N4U1S2 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N4U1S2(i32, %dx.types.Handle, i32, i32, i32, i32)
declare %dx.types.LinAlgMatrixC9M4N8U0S0 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M4N8U0S0(i32, %dx.types.Handle, i32, i32, i32, i32)
declare %dx.types.LinAlgMatrixC9M4N4U2S1 @dx.op.linAlgMatrixMultiply.mC9M4N4U2S1.mC9M4N8U0S1.mC9M4N4U1S2(i32, %dx.types.LinAlgMatrixC9M4N8U0S1, %dx.types.LinAlgMatrixC9M4N4U1S2)
declare void @dx.op.linAlgMatrixStoreToDescriptor.mC9M4N4U2S1(i32, %dx.types.LinAlgMatrixC9M4N4U2S1, %dx.types.Handle, i32, i32, i32, i32)
declare void @dx.op.linAlgMatrixAccumulateToDescriptor.mC9M4N8U0S1(i32, %dx.types.LinAlgMatrixC9M4N8U0S1, %dx.types.Handle, i32, i32, i32, i32)
declare <4 x float> @dx.op.linAlgMatVecMul.v4f32.mC9M4N8U0S0.v8i32(i32, %dx.types.LinAlgMatrixC9M4N8U0S0, i1, <8 x i32>, i32)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.resources = !{!5}
!dx.targetTypes = !{!10, !11, !12, !13}

!0 = !{i32 1, i32 10}
!1 = !{!"cs", i32 6, i32 10}
!2 = !{void ()* @main, !"main", null, !5, !3}
!3 = !{i32 0, i64 8388624, i32 4, !4}
!4 = !{i32 32, i32 1, i32 1}
!5 = !{!6, !7, null, null}
!6 = !{!8}
!7 = !{!9}
!8 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}
!9 = !{i32 0, %struct.Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!10 = !{%dx.types.LinAlgMatrixC9M4N8U0S1 undef, i32 9, i32 4, i32 8, i32 0, i32 1}
!11 = !{%dx.types.LinAlgMatrixC9M4N4U1S2 undef, i32 9, i32 4, i32 4, i32 1, i32 2}
!12 = !{%dx.types.LinAlgMatrixC9M4N8U0S0 undef, i32 9, i32 4, i32 8, i32 0, i32 0}
!13 = !{%dx.types.LinAlgMatrixC9M4N4U2S1 undef, i32 9, i32 4, i32 4, i32 2, i32 1}
