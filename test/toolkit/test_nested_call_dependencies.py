"""Which inputs an output depends on, when callees carry the value."""

import pytest

import dxpass
from dxpass.analysis.io_dependencies import io_dependencies
from dxpass.core.context import Context

CODE = """
target triple = "dxil-ms-dx"
@kept = internal global float 0.0
define internal void @inner(float %x) {
  store float %x, float* @kept
  ret void
}
define internal void @outer(float %x) {
  call void @inner(float %x)
  ret void
}
define void @main() {
  %y = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 1, i32 undef)
  call void @CALLEE(float %y)
  %result = load float, float* @kept
  call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float %result)
  ret void
}
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32)
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float)
!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"ps", i32 6, i32 6}
!1 = !{void ()* @main, !"main", !{!{!2}, !{!3}, null}, null, null}
!2 = !{i32 0, !"A", i8 9, i8 0, !{i32 0}, i8 2, i32 1, i8 2, i32 0, i8 0, null}
!3 = !{i32 0, !"SV_Target", i8 9, i8 16, !{i32 0}, i8 0, i32 1, i8 1, i32 0, i8 0, null}
"""


@pytest.mark.parametrize("callee", ["inner", "outer"])
def test_a_store_depends_on_every_call_that_leads_to_it(callee):
    module = dxpass.parse(CODE.replace("CALLEE", callee))
    [table] = Context(module).get(io_dependencies, module).tables
    assert table.from_inputs == (0, 1)
