; The stored mask wrongly claims doubles and wave operations, and keeps only the options.
; RUN: dxpass-opt -passes=shader-flags %s 2>&1 | FileCheck %s

; CHECK: warning: the shader uses 'Double-precision floating point' only inside native vectors
; CHECK: ; Shader Flags Value: 0x200000010
; CHECK: i32 0, i64 8589934608{{[,}]}}

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.ResRet.v5f64 = type { <5 x double>, i32 }
%"class.RWStructuredBuffer<vector<double, 5> >" = type { <5 x double> }

define void @main() {
  %1 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 0, i32 0, i8 1 }, i32 0, i1 false)
  %2 = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %1, %dx.types.ResourceProperties { i32 4108, i32 40 })
  %3 = call %dx.types.ResRet.v5f64 @dx.op.rawBufferVectorLoad.v5f64(i32 303, %dx.types.Handle %2, i32 0, i32 0, i32 8)
  %4 = extractvalue %dx.types.ResRet.v5f64 %3, 0
  %5 = call %dx.types.ResRet.v5f64 @dx.op.rawBufferVectorLoad.v5f64(i32 303, %dx.types.Handle %2, i32 1, i32 0, i32 8)
  %6 = extractvalue %dx.types.ResRet.v5f64 %5, 0
  %7 = fmul fast <5 x double> %6, %4
  call void @dx.op.rawBufferVectorStore.v5f64(i32 304, %dx.types.Handle %2, i32 2, i32 0, <5 x double> %7, i32 8)
  ret void
}

declare %dx.types.ResRet.v5f64 @dx.op.rawBufferVectorLoad.v5f64(i32, %dx.types.Handle, i32, i32, i32) #0

declare void @dx.op.rawBufferVectorStore.v5f64(i32, %dx.types.Handle, i32, i32, <5 x double>, i32) #1

declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #2

declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1) #2

attributes #0 = { nounwind readonly }
attributes #1 = { nounwind }
attributes #2 = { nounwind readnone }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.entryPoints = !{!8}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 9}
!2 = !{i32 1, i32 10}
!3 = !{!"cs", i32 6, i32 9}
!4 = !{null, !5, null, null}
!5 = !{!6}
!6 = !{i32 0, %"class.RWStructuredBuffer<vector<double, 5> >"* undef, !"", i32 0, i32 0, i32 1, i32 12, i1 false, i1 false, i1 false, !7}
!7 = !{i32 1, i32 40}
!8 = !{void ()* @main, !"main", null, !4, !9}
!9 = !{i32 0, i64 8590458884, i32 4, !10}
!10 = !{i32 1, i32 1, i32 1}
