; RUN: not dxpass-opt -passes=forward-handles %s 2>&1 | FileCheck %s
; CHECK: error: the cbuffer member @member holds a handle

@buffer = global target("dx.CBuffer", <{ float }>) poison
@member = external addrspace(2) global target("dx.RawBuffer", float, 1, 0)

!hlsl.cbs = !{!0}
!0 = !{ptr @buffer, ptr addrspace(2) @member}
