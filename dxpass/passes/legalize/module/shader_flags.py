"""Stores the shader flags and reports them."""

from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.flags import FLAGS, describe_flags
from dxpass.dxil.model.target import target_of
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.rewrite.stored_flags import refresh_flags


@module_pass("shader-flags")
def recompute_shader_flags(module: Module, cx: Context) -> None:
    """Recompute the shader flags, store them, and head the text with their value and names.

    Under shader model 6.9, a type that occurs only inside native vectors sets no flag, because
    Microsoft's validator rejects a module that declares it. That gets a warning.
    """
    flags = cx.get(shader_flags, module)
    refresh_flags(module, cx)
    module.comments["shader-flags"] = "\n".join(describe_flags(flags.mask))
    for info in FLAGS if target_of(module).has_native_vectors else ():
        for cause in flags.undeclarable.get(info.mask, [])[:1]:
            cx.warning(
                cause if isinstance(cause, Instruction) else module,
                f"the shader uses '{info.description}' only inside native vectors, so its flags "
                "cannot declare that; check the device's support yourself",
            )
