"""Stores the shader flags, without the report that shader-flags adds."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.rewrite.stored_flags import allow_optimizations, refresh_flags


@module_pass("update-flags")
def update_flags(module: Module, cx: Context, *, optimized: bool = False) -> None:
    """Store the shader flags that the code needs in the first entry point's record.

    A graphics shader that has changed also gets the work of update-signatures. The option optimized
    clears the flag with which -Od tells the driver not to optimize.
    """
    refresh_flags(module, cx)
    if optimized:
        allow_optimizations(module, cx)
