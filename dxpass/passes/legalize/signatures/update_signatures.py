"""Recomputes what the metadata says about the use of a shader's inputs and outputs."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.rewrite.signatures import update_signatures


@module_pass("update-signatures")
def update_masks_and_tables(module: Module, cx: Context) -> None:
    """Recompute the signatures' usage masks and `!dx.viewIdState` from the code, as DXC does."""
    update_signatures(module, cx)
