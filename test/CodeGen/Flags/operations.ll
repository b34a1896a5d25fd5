; What each operation sets. As in DXC, a later plain sample clears SampleCmpBias's flag.
; RUN: dxpass-opt -disable-output -passes='print<shader-flags>' %s 2>&1 | FileCheck %s

; CHECK: Function msad : 0x00000080
; CHECK: Function inner_coverage : 0x00000400
; CHECK: Function mapped : 0x00001000
; CHECK: Function quad : 0x00080000
; CHECK: Function view_id : 0x00200000
; CHECK: Function attribute : 0x00400000
; CHECK: Function ray_query : 0x02000000
; CHECK: Function feedback : 0x04000000
; CHECK: Function gather_raw : 0x400000000
; CHECK: Function store_sample : 0xc00000000
; CHECK: Function cmp_bias : 0x2000000000
; CHECK: Function cmp_bias_then_sample : 0x00000000
; CHECK: Function start_vertex : 0x4000000000
; CHECK: Function helper_lane : 0x00000000

target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }

define void @msad() {
  %1 = call i32 @dx.op.tertiary.i32(i32 50, i32 undef, i32 undef, i32 undef)
  ret void
}

declare i32 @dx.op.tertiary.i32(i32, i32, i32, i32) #0

define void @inner_coverage() {
  %1 = call i32 @dx.op.innerCoverage.i32(i32 92)
  ret void
}

declare i32 @dx.op.innerCoverage.i32(i32) #0

define void @mapped() {
  %1 = call i1 @dx.op.checkAccessFullyMapped.i32(i32 71, i32 undef)
  ret void
}

declare i1 @dx.op.checkAccessFullyMapped.i32(i32, i32) #1

define void @quad() {
  %1 = call float @dx.op.quadOp.f32(i32 123, float undef, i8 undef)
  ret void
}

declare float @dx.op.quadOp.f32(i32, float, i8) #2

define void @view_id() {
  %1 = call i32 @dx.op.viewID.i32(i32 138)
  ret void
}

declare i32 @dx.op.viewID.i32(i32) #0

define void @attribute() {
  %1 = call float @dx.op.attributeAtVertex.f32(i32 137, i32 undef, i32 undef, i8 undef, i8 undef)
  ret void
}

declare float @dx.op.attributeAtVertex.f32(i32, i32, i32, i8, i8) #0

define void @ray_query() {
  %1 = call i32 @dx.op.allocateRayQuery(i32 178, i32 undef)
  ret void
}

declare i32 @dx.op.allocateRayQuery(i32, i32) #2

define void @feedback() {
  call void @dx.op.writeSamplerFeedback(i32 174, %dx.types.Handle undef, %dx.types.Handle undef, %dx.types.Handle undef, float undef, float undef, float undef, float undef, float undef)
  ret void
}

declare void @dx.op.writeSamplerFeedback(i32, %dx.types.Handle, %dx.types.Handle, %dx.types.Handle, float, float, float, float, float) #2

define void @gather_raw() {
  %1 = call %dx.types.ResRet.i32 @dx.op.textureGatherRaw.i32(i32 223, %dx.types.Handle undef, %dx.types.Handle undef, float undef, float undef, float undef, float undef, i32 undef, i32 undef)
  ret void
}

declare %dx.types.ResRet.i32 @dx.op.textureGatherRaw.i32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32) #1

define void @store_sample() {
  call void @dx.op.textureStoreSample.f32(i32 225, %dx.types.Handle undef, i32 undef, i32 undef, i32 undef, float undef, float undef, float undef, float undef, i8 undef, i32 undef)
  ret void
}

declare void @dx.op.textureStoreSample.f32(i32, %dx.types.Handle, i32, i32, i32, float, float, float, float, i8, i32) #2

define void @cmp_bias() {
  %1 = call %dx.types.ResRet.f32 @dx.op.sampleCmpBias.f32(i32 255, %dx.types.Handle undef, %dx.types.Handle undef, float undef, float undef, float undef, float undef, i32 undef, i32 undef, i32 undef, float undef, float undef, float undef)
  ret void
}

declare %dx.types.ResRet.f32 @dx.op.sampleCmpBias.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32, i32, float, float, float) #1

define void @cmp_bias_then_sample() {
  %1 = call %dx.types.ResRet.f32 @dx.op.sampleCmpBias.f32(i32 255, %dx.types.Handle undef, %dx.types.Handle undef, float undef, float undef, float undef, float undef, i32 undef, i32 undef, i32 undef, float undef, float undef, float undef)
  %2 = call %dx.types.ResRet.f32 @dx.op.sample.f32(i32 60, %dx.types.Handle undef, %dx.types.Handle undef, float undef, float undef, float undef, float undef, i32 undef, i32 undef, i32 undef, float undef)
  ret void
}

declare %dx.types.ResRet.f32 @dx.op.sample.f32(i32, %dx.types.Handle, %dx.types.Handle, float, float, float, float, i32, i32, i32, float) #1

define void @start_vertex() {
  %1 = call i32 @dx.op.startVertexLocation.i32(i32 256)
  ret void
}

declare i32 @dx.op.startVertexLocation.i32(i32) #0

define void @helper_lane() {
  %1 = call i1 @dx.op.isHelperLane.i1(i32 221)
  ret void
}

declare i1 @dx.op.isHelperLane.i1(i32) #1

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind readonly }
attributes #2 = { nounwind }

!dx.valver = !{!0}
!dx.shaderModel = !{!1}

!0 = !{i32 1, i32 9}
!1 = !{!"lib", i32 6, i32 9}
