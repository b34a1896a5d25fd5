; A group passes one column and one row at a time through groupshared memory.
; RUN: dxpass-opt -passes=linalg-emulate,legalize -shader-model=6.6 %s | FileCheck %s

; CHECK-COUNT-2: addrspace(3) global [64 x float]

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%struct.Buffer = type { i32 }
%dx.types.LinAlgMatrixC9M64N512U0S2 = type { i8* }
%dx.types.LinAlgMatrixC9M512N64U1S2 = type { i8* }
%dx.types.LinAlgMatrixC9M64N64U2S2 = type { i8* }

define void @main() {
  %srv.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %srv = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %srv.raw, %dx.types.ResourceProperties { i32 11, i32 0 })
  %uav.raw = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %uav = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %uav.raw, %dx.types.ResourceProperties { i32 4107, i32 0 })
  %a = call %dx.types.LinAlgMatrixC9M64N512U0S2 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M64N512U0S2(i32 -2147483634, %dx.types.Handle %srv, i32 0, i32 2048, i32 0, i32 128)
  %b = call %dx.types.LinAlgMatrixC9M512N64U1S2 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M512N64U1S2(i32 -2147483634, %dx.types.Handle %srv, i32 0, i32 256, i32 0, i32 128)
  ; CHECK: @dx.op.barrier(i32 80, i32 9)
  ; CHECK: fmul float
  %c = call %dx.types.LinAlgMatrixC9M64N64U2S2 @dx.op.linAlgMatrixMultiply.mC9M64N64U2S2.mC9M64N512U0S2.mC9M512N64U1S2(i32 -2147483625, %dx.types.LinAlgMatrixC9M64N512U0S2 %a, %dx.types.LinAlgMatrixC9M512N64U1S2 %b)
  ; CHECK-NOT: fmul
  ; CHECK: @dx.op.rawBufferStore.f32
  call void @dx.op.linAlgMatrixStoreToDescriptor.mC9M64N64U2S2(i32 -2147483628, %dx.types.LinAlgMatrixC9M64N64U2S2 %c, %dx.types.Handle %uav, i32 0, i32 256, i32 0, i32 128)
  ; CHECK-NOT: LinAlg
  ; CHECK-NOT: dx.targetTypes
  ret void
}

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
declare %dx.types.LinAlgMatrixC9M64N512U0S2 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M64N512U0S2(i32, %dx.types.Handle, i32, i32, i32, i32)
declare %dx.types.LinAlgMatrixC9M512N64U1S2 @dx.op.linAlgMatrixLoadFromDescriptor.mC9M512N64U1S2(i32, %dx.types.Handle, i32, i32, i32, i32)
declare %dx.types.LinAlgMatrixC9M64N64U2S2 @dx.op.linAlgMatrixMultiply.mC9M64N64U2S2.mC9M64N512U0S2.mC9M512N64U1S2(i32, %dx.types.LinAlgMatrixC9M64N512U0S2, %dx.types.LinAlgMatrixC9M512N64U1S2)
declare void @dx.op.linAlgMatrixStoreToDescriptor.mC9M64N64U2S2(i32, %dx.types.LinAlgMatrixC9M64N64U2S2, %dx.types.Handle, i32, i32, i32, i32)

!dx.version = !{!0}
!dx.valver = !{!0}
!dx.shaderModel = !{!1}
!dx.entryPoints = !{!2}
!dx.resources = !{!5}
!dx.targetTypes = !{!10, !11, !12}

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
!10 = !{%dx.types.LinAlgMatrixC9M64N512U0S2 undef, i32 9, i32 64, i32 512, i32 0, i32 2}
!11 = !{%dx.types.LinAlgMatrixC9M512N64U1S2 undef, i32 9, i32 512, i32 64, i32 1, i32 2}
!12 = !{%dx.types.LinAlgMatrixC9M64N64U2S2 undef, i32 9, i32 64, i32 64, i32 2, i32 2}
