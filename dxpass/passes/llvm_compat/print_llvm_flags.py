"""Lists the shader flags as LLVM's tests expect them."""

from dxpass.analysis.flags.listing import flag_summary
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module


@module_pass("print<llvm-flags>")
def print_llvm_flags(module: Module, cx: Context) -> None:
    """Print the shader flags in the format of LLVM's `print-dx-shader-flags`."""
    cx.print(*[f"; {line}".rstrip() for line in flag_summary(module, cx)])
