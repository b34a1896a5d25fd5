; RUN: dxpass-opt %S/../../Inputs/container/ps_od.ll -o %t.dxil
; RUN: dxpass-opt %t.dxil | FileCheck %s

; CHECK: ; Input signature:
; CHECK: ; NORMAL 0 xyz 0 NONE f32 xyz linear
; CHECK: ; Output signature:
; CHECK: ; SV_Target 0 xyzw 0 Target f32 xyzw
; CHECK: ; cbuffer Lights {
; CHECK-NEXT: ; Lamp {{[a-zA-Z]+}}[2]; ; Offset: 0
; CHECK: ; Resource Bindings:
; CHECK: ; Lights cbuffer NA NA CB0 cb0 1
; CHECK: @dx.op.loadInput.f32({{.*}} ; LoadInput(inputSigId,rowIndex,colIndex,gsVertexAxis)
