"""Removes the stores of outputs that the source left unset."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.operations.calls import Op, calls
from dxpass.ir.constants import Undef
from dxpass.ir.module import Module


@module_pass("drop-undefined-outputs")
def drop_undefined_outputs(module: Module, cx: Context) -> None:
    """Delete each `StoreOutput` of an undefined value, so that the column counts as not written."""
    for store in calls(module, Op.StoreOutput):
        if isinstance(store.operands[-1], Undef):
            store.erase()
            cx.count("stores deleted")
