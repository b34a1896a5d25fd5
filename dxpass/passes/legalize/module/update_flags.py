"""Stores the shader flags, without the report that shader-flags adds."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.rewrite.stored_flags import refresh_flags


@module_pass("update-flags")
def update_flags(module: Module, cx: Context) -> None:
    """Store the shader flags that the code needs in the first entry point's record.

    A graphics shader that has changed also gets the work of update-signatures.
    """
    refresh_flags(module, cx)
