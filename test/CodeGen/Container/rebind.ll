; RUN: dxpass-opt -passes='rebind<Pages=t0:space2;u2:space1=u6>' %S/../../Inputs/container/nonuniform_index.ll | FileCheck %s
; RUN: dxpass-opt -passes='rebind<Layers=t10>' %S/../../Inputs/container/resource_array.ll | FileCheck %s --check-prefix=BINDING
; RUN: not dxpass-opt -passes=strip %S/../../Inputs/container/resource_array.ll 2>&1 | FileCheck %s --check-prefix=NOTHING

; CHECK: ; Pages texture struct r/o T1 t0,space2 4
; CHECK: [[PAGE:%[0-9]+]] = extractvalue %dx.types.ResRet.i32 %3, 0
; CHECK: @dx.op.createHandle(i32 57, i8 0, i32 1, i32 [[PAGE]], i1 true)
; CHECK: [[QUEUE:%[0-9]+]] = add i32 %{{[0-9]+}}, 6
; CHECK-NEXT: @dx.op.createHandle(i32 57, i8 1, i32 0, i32 [[QUEUE]], i1 true)
; CHECK: !"", i32 2, i32 0, i32 4,

; BINDING: %dx.types.ResBind { i32 10, i32 12, i32 0, i8 0 }, i32 12, i1 false)

; NOTHING: error: say what to remove
