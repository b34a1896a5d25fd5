"""Reports quad operations that a change of the shader model gives another meaning."""

from dxpass.analysis.quad_layout import FIRST_WITH_SQUARE_QUADS, square_quad_calls
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.target import target_of, version_text, written_model
from dxpass.ir.module import Module


@module_pass("check-quads")
def check_quads(module: Module, cx: Context) -> None:
    """Check the quad operations of a 2D thread group that moves across shader model 6.6.

    From 6.6 its quads are 2x2 squares. Going down loses that promise, which is an error. Going up
    may regroup the threads, which is a warning.
    """
    model = target_of(module).model
    had_squares = written_model(module) >= FIRST_WITH_SQUARE_QUADS
    if had_squares == (model >= FIRST_WITH_SQUARE_QUADS):
        return
    for call in square_quad_calls(module, cx)[:1]:
        if had_squares:
            needs = f"needs shader model 6.6, but the target is {version_text(model)}"
            cx.error(call, f"a quad operation on 2x2 squares of a thread group {needs}")
        else:
            cx.warning(
                call,
                "from shader model 6.6, the quads of this thread group are 2x2 squares of thread "
                "IDs; code that takes them for four consecutive threads gives other results",
            )
