"""Adds the memory attributes that LLVM's tests expect. DXIL does not keep them."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.operations.calls import is_op_function, op_of
from dxpass.ir.attributes import Attributes
from dxpass.ir.module import Module

_MEMORY_EFFECTS = {"rn": "memory(none)", "ro": "memory(read)"}
_RESPELLED = {"readnone": "memory(none)", "readonly": "memory(read)"}


@module_pass("annotate-op-effects")
def annotate_op_effects(module: Module, cx: Context) -> None:
    """In modern IR, mark DXIL operations and their calls with `memory(...)`, as LLVM does."""
    for callee in (
        () if module.typed_pointers else filter(is_op_function, module.functions.values())
    ):
        words = [_RESPELLED.get(word, word) for word in callee.attributes.function]
        callee.update(attributes=Attributes(tuple(words)))
        for call in callee.calls():
            op = op_of(call)
            if op is not None and op.effect in _MEMORY_EFFECTS:
                call.update(attributes=Attributes((_MEMORY_EFFECTS[op.effect],)))
