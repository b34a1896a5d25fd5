"""The `annotate-op-effects` pass."""

from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.dxil.ops import op_of
from dxpass.ir.attributes import Attributes
from dxpass.ir.module import Function

_MEMORY_EFFECTS = {"rn": "memory(none)", "ro": "memory(read)"}


@function_pass("annotate-op-effects")
def annotate_op_effects(function: Function, cx: Context) -> None:
    """In modern IR, mark each call of a DXIL operation with its `memory(...)`, as LLVM does."""
    for inst in () if function.module.typed_pointers else function.instructions():
        op = op_of(inst)
        if op is not None and op.effect in _MEMORY_EFFECTS:
            inst.update(attributes=Attributes((_MEMORY_EFFECTS[op.effect],)))
