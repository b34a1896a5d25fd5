; struct BF { uint lo : 4; uint : 3; int hi : 12; uint : 0; uint z : 5; float f; uint64_t w : 40; uint64_t k : 8; }; cbuffer C { BF v; BF a[2]; } RWByteAddressBuffer B;
; [numthreads(1,1,1)] void main(uint i : SV_GroupID) { B.Store4(0, uint4(v.hi, v.lo, v.z, v.k)); B.Store(16, a[i].hi); }
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.CBufRet.i32 = type { i32, i32, i32, i32 }
%dx.types.CBufRet.i64 = type { i64, i64 }
%struct.RWByteAddressBuffer = type { i32 }
%C = type { %struct.BF, [2 x %struct.BF] }
%struct.BF = type { i32, i32, float, i64 }

define void @main() {
  %B_UAV_rawbuf = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)  ; CreateHandleFromBinding(bind,index,nonUniformIndex)
  %C_cbuffer = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 2 }, i32 0, i1 false)  ; CreateHandleFromBinding(bind,index,nonUniformIndex)
  %1 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %C_cbuffer, %dx.types.ResourceProperties { i32 13, i32 88 })  ; AnnotateHandle(res,props)
  %2 = call i32 @dx.op.groupId.i32(i32 94, i32 0)  ; GroupId(component)
  %3 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %1, i32 0)  ; CBufferLoadLegacy(handle,regIndex)
  %4 = extractvalue %dx.types.CBufRet.i32 %3, 0
  %5 = shl i32 %4, 13
  %6 = ashr i32 %5, 20
  %7 = and i32 %4, 15
  %8 = extractvalue %dx.types.CBufRet.i32 %3, 1
  %9 = and i32 %8, 31
  %10 = call %dx.types.CBufRet.i64 @dx.op.cbufferLoadLegacy.i64(i32 59, %dx.types.Handle %1, i32 1)  ; CBufferLoadLegacy(handle,regIndex)
  %11 = extractvalue %dx.types.CBufRet.i64 %10, 0
  %12 = lshr i64 %11, 40
  %.tr = trunc i64 %12 to i32
  %13 = and i32 %.tr, 255
  %14 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %B_UAV_rawbuf, %dx.types.ResourceProperties { i32 4107, i32 0 })  ; AnnotateHandle(res,props)
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %14, i32 0, i32 undef, i32 %6, i32 %7, i32 %9, i32 %13, i8 15, i32 4)  ; RawBufferStore(uav,index,elementOffset,value0,value1,value2,value3,mask,alignment)
  %15 = shl i32 %2, 1
  %16 = add i32 %15, 2
  %17 = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, %dx.types.Handle %1, i32 %16)  ; CBufferLoadLegacy(handle,regIndex)
  %18 = extractvalue %dx.types.CBufRet.i32 %17, 0
  %19 = shl i32 %18, 13
  %20 = ashr i32 %19, 20
  %21 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %B_UAV_rawbuf, %dx.types.ResourceProperties { i32 4107, i32 0 })  ; AnnotateHandle(res,props)
  call void @dx.op.rawBufferStore.i32(i32 140, %dx.types.Handle %21, i32 16, i32 undef, i32 %20, i32 undef, i32 undef, i32 undef, i8 1, i32 4)  ; RawBufferStore(uav,index,elementOffset,value0,value1,value2,value3,mask,alignment)
  ret void
}

; Function Attrs: nounwind readnone
declare i32 @dx.op.groupId.i32(i32, i32) #0

; Function Attrs: nounwind
declare void @dx.op.rawBufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8, i32) #1

; Function Attrs: nounwind readonly
declare %dx.types.CBufRet.i64 @dx.op.cbufferLoadLegacy.i64(i32, %dx.types.Handle, i32) #2

; Function Attrs: nounwind readonly
declare %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32, %dx.types.Handle, i32) #2

; Function Attrs: nounwind readnone
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #0

; Function Attrs: nounwind readnone
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1) #0

attributes #0 = { nounwind readnone }
attributes #1 = { nounwind }
attributes #2 = { nounwind readonly }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.typeAnnotations = !{!9, !27}
!dx.entryPoints = !{!31}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 7}
!2 = !{i32 1, i32 10}
!3 = !{!"cs", i32 6, i32 7}
!4 = !{null, !5, !7, null}
!5 = !{!6}
!6 = !{i32 0, %struct.RWByteAddressBuffer* undef, !"B", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!7 = !{!8}
!8 = !{i32 0, %C* undef, !"C", i32 0, i32 0, i32 1, i32 88, null}
!9 = !{i32 0, %struct.BF undef, !10, %C undef, !24}
!10 = !{i32 24, !11, !16, !19, !20}
!11 = !{i32 3, i32 0, i32 7, i32 5, i32 11, !12}
!12 = !{!13, !14, !15}
!13 = !{i32 6, !"lo", i32 3, i32 0, i32 7, i32 5, i32 12, i32 4}
!14 = !{i32 3, i32 4, i32 7, i32 5, i32 12, i32 3}
!15 = !{i32 6, !"hi", i32 3, i32 7, i32 7, i32 4, i32 12, i32 12}
!16 = !{i32 3, i32 4, i32 7, i32 5, i32 11, !17}
!17 = !{!18}
!18 = !{i32 6, !"z", i32 3, i32 0, i32 7, i32 5, i32 12, i32 5}
!19 = !{i32 6, !"f", i32 3, i32 8, i32 7, i32 9}
!20 = !{i32 3, i32 16, i32 7, i32 7, i32 11, !21}
!21 = !{!22, !23}
!22 = !{i32 6, !"w", i32 3, i32 0, i32 7, i32 7, i32 12, i32 40}
!23 = !{i32 6, !"k", i32 3, i32 40, i32 7, i32 7, i32 12, i32 8}
!24 = !{i32 88, !25, !26}
!25 = !{i32 6, !"v", i32 3, i32 0, i32 9, i1 true}
!26 = !{i32 6, !"a", i32 3, i32 32, i32 9, i1 true}
!27 = !{i32 1, void ()* @main, !28}
!28 = !{!29}
!29 = !{i32 0, !30, !30}
!30 = !{}
!31 = !{void ()* @main, !"main", null, !4, !32}
!32 = !{i32 0, i64 8590983184, i32 4, !33}
!33 = !{i32 1, i32 1, i32 1}

