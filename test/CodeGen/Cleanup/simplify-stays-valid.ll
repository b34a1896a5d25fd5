; Folding must not show the validator a constant that it rejects, or take away what it requires.
; RUN: dxpass-opt -passes=validate -disable-output %s
; RUN: dxpass-opt -S -passes=simplify,validate %s 2> %t.log | FileCheck %s
; RUN: FileCheck --check-prefix=WARN %s < %t.log
; RUN: dxpass-opt -S -passes=simplify,simplify,validate %s | FileCheck %s

; WARN: warning: the operand 'index' of CreateHandle is out of range whenever this runs
; CHECK: [[REGISTER:%[0-9]+]] = add i32 9, 0
; CHECK-NEXT: @dx.op.createHandle(i32 57, i8 2, i32 0, i32 [[REGISTER]], i1 false)
; CHECK: [[ROW:%[0-9]+]] = add i32 9, 0
; CHECK-NEXT: @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %cb, i32 [[ROW]])
; CHECK: [[INPUT:%[0-9]+]] = add i32 9, 0
; CHECK-NEXT: @dx.op.loadInput.f32(i32 4, i32 0, i32 [[INPUT]], i8 0, i32 undef)
; CHECK: [[ELEMENT:%[0-9]+]] = add i32 9, 0
; CHECK-NEXT: getelementptr [4 x float], [4 x float]* %array, i32 0, i32 [[ELEMENT]]
; CHECK: getelementptr [4 x float], [4 x float]* %array, i32 0, i32 3
; CHECK: br i1 false
; CHECK: @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float 0.000000e+00)

target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%dx.types.Handle = type { i8* }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%Settings = type { [2 x <4 x float>] }

define void @main() {
entry:
  %array = alloca [4 x float]
  %nine = add i32 4, 5
  %three = sub i32 %nine, 6
  %cb = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 2, i32 0, i32 %nine, i1 false)
  %row = call %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32 59, %dx.types.Handle %cb, i32 %nine)
  %x = extractvalue %dx.types.CBufRet.f32 %row, 0
  %in = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 %nine, i8 0, i32 undef)
  %sum = fadd float %x, %in
  %past = getelementptr [4 x float], [4 x float]* %array, i32 0, i32 %nine
  store float %sum, float* %past
  %last = getelementptr [4 x float], [4 x float]* %array, i32 0, i32 %three
  %y = load float, float* %last
  call void @dx.op.storeOutput.f32(i32 5, i32 1, i32 0, i8 0, float %y)
  %never = icmp eq i32 %nine, 0
  br i1 %never, label %depth, label %done

depth:
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %y)
  br label %done

done:
  ret void
}

declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
declare %dx.types.CBufRet.f32 @dx.op.cbufferLoadLegacy.f32(i32, %dx.types.Handle, i32) nounwind readonly
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32) nounwind readnone
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float) nounwind

!dx.version = !{!0}
!dx.valver = !{!1}
!dx.shaderModel = !{!2}
!dx.resources = !{!3}
!dx.entryPoints = !{!5}
!0 = !{i32 1, i32 0}
!1 = !{i32 1, i32 8}
!2 = !{!"ps", i32 6, i32 0}
!3 = !{null, null, !{!4}, null}
!4 = !{i32 0, [2 x %Settings]* undef, !"", i32 0, i32 0, i32 2, i32 32, null}
!5 = !{void ()* @main, !"main", !{!{!6}, !{!7, !8}, null}, !3, null}
!6 = !{i32 0, !"A", i8 9, i8 0, !{i32 0, i32 1}, i8 2, i32 2, i8 1, i32 0, i8 0, null}
!7 = !{i32 0, !"SV_Depth", i8 9, i8 17, !{i32 0}, i8 0, i32 1, i8 1, i32 -1, i8 -1, null}
!8 = !{i32 1, !"SV_Target", i8 9, i8 16, !{i32 0}, i8 0, i32 1, i8 1, i32 0, i8 0, null}
