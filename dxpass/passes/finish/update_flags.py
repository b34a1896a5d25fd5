"""The `update-flags` pass."""

from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.entry_points import store_flags
from dxpass.ir.module import Module


@module_pass("update-flags")
def update_flags(module: Module, cx: Context) -> None:
    """Store the shader flags that the code needs in the first entry point's record."""
    if "dx.entryPoints" in module.named_metadata:
        store_flags(module, cx.get(shader_flags, module).mask)
