"""Writes the resource table ahead of lowering, for pipelines that stop before it."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.rewrite.resource_table import declare_bound_resources


@module_pass("declare-resources")
def declare_resources(module: Module, cx: Context, *, wide_components: bool = False) -> None:
    """Write `!dx.resources` for the resources that clang's handle intrinsics bind.

    From here on a resource stays in the table even if its handles go. `wide-components` keeps
    64-bit element types, as LLVM does; DXC declares those as 32-bit words.
    """
    declare_bound_resources(module, cx, wide_components=wide_components)
