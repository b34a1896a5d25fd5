"""The shader flags as LLVM lists them."""

from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.dxil.flags import FUNCTION_ONLY_FLAGS, describe_flags
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import printable


def flag_summary(module: Module, cx: Context) -> list[str]:
    """The module's mask and each function's, in LLVM's words."""
    flags = cx.get(shader_flags, module)
    return [
        "Combined Shader Flags for Module",
        *describe_flags(flags.mask),
        "Shader Flags for Module Functions",
        *[
            f"Function {printable(function.name)} : 0x{mask & ~FUNCTION_ONLY_FLAGS:08x}\n;"
            for function, mask in flags.of_function.items()
        ],
    ]
