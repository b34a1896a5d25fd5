; RUN: not dxpass-opt -passes=check-linalg -disable-output %s 2>&1 | FileCheck %s

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%struct.Buffer = type { i32 }
%dx.types.LinAlgMatrixC9M4N4U2S0 = type { i8* }

define void @main() {
  %uav.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %uav = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %uav.raw, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %m = call %dx.types.LinAlgMatrixC9M4N4U2S0 @dx.op.linAlgMatrixOuterProduct.mC9M4N4U2S0.v4f32.v4f32(i32 -2147483619, <4 x float> zeroinitializer, <4 x float> zeroinitializer)
  ; CHECK: error: {{.*}}3 in the Direct3D host API, but 4 in DXIL{{.*}}[Instr.LinAlgMatrixScopeReqLayout2]
  call void @dx.op.linAlgMatrixAccumulateToDescriptor.mC9M4N4U2S0(i32 -2147483621, %dx.types.LinAlgMatrixC9M4N4U2S0 %m, %dx.types.Handle %uav, i32 0, i32 0, i32 3, i32 128)
  ; CHECK: error: {{.*}}obsolete operand order, with the vector first{{.*}}[Instr.CallOload]
  call void @dx.op.linAlgVectorAccumulateToDescriptor.v4f32(i32 -2147483617, <4 x float> zeroinitializer, %dx.types.Handle %uav, i32 0, i32 64)
  ret void
}

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare %dx.types.LinAlgMatrixC9M4N4U2S0 @dx.op.linAlgMatrixOuterProduct.mC9M4N4U2S0.v4f32.v4f32(i32, <4 x float>, <4 x float>)
declare void @dx.op.linAlgMatrixAccumulateToDescriptor.mC9M4N4U2S0(i32, %dx.types.LinAlgMatrixC9M4N4U2S0, %dx.types.Handle, i32, i32, i32, i32)
declare void @dx.op.linAlgVectorAccumulateToDescriptor.v4f32(i32, <4 x float>, %dx.types.Handle, i32, i32)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.resources = !{!5}
!dx.targetTypes = !{!10}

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
!10 = !{%dx.types.LinAlgMatrixC9M4N4U2S0 undef, i32 9, i32 4, i32 4, i32 2, i32 0}
