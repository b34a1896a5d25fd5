"""Makes the views that lower-matrices left share their variables' memory."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.linalg.ops import WORD_VIEWS
from dxpass.ir.constants import const_expr
from dxpass.ir.diagnostics import error_at
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import GlobalVariable, Module


@module_pass("merge-word-views")
def merge_word_views(module: Module, cx: Context) -> None:
    """Turn each view of a groupshared matrix as words into a cast of the flattened variable.

    It is the step of linalg-emulate that follows lower-matrices and flatten-memory.
    """
    size_of = DataLayout.of(module).size_of
    nodes = module.named_metadata.get(WORD_VIEWS, ())
    module.set_metadata(WORD_VIEWS, None)
    for node in nodes:
        match node.operands:
            case (GlobalVariable() as view, str() as name):
                real = module.variables.get(name)
            case _:
                raise error_at(node, f"each node of !{WORD_VIEWS} holds a variable and a name")
        if real is None or size_of(real.value_type) != size_of(view.value_type):
            message = f"@{name} holds a matrix, and is accessed as other types too"
            raise error_at(next(iter(view.users), view), f"{message}; use an array of uint")
        real.update(align=max(real.align, view.align))
        view.replace_uses_with(const_expr("bitcast", view.type, [real]))
        module.erase(view)
