"""Lowers the bit that says whether a load of a tiled resource hit mapped memory."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.passes.legalize.resources.lower_resource_ops import lower_accesses
from dxpass.passes.legalize.resources.lower_resource_ops.access import PREFIX


@module_pass("lower-load-status")
def lower_load_status(module: Module, cx: Context) -> None:
    """Turn a load's status bit into `dx.op.checkAccessFullyMapped`, where it is used.

    Only DXIL's loads give the status word, so those loads are lowered too. Where one is split,
    it counts as mapped only if every piece is. Loads whose status is unused are left alone.
    """
    loads = module.intrinsic_calls(f"{PREFIX}load.rawbuffer", f"{PREFIX}load.typedbuffer")
    checked = [
        load
        for load in loads
        if any(user.indices != (0,) and (user.users or not user.indices) for user in load.users)
    ]
    if checked:
        lower_accesses(module, cx, checked)
