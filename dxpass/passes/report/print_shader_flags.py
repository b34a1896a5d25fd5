"""The `print<shader-flags>` pass."""

from dxpass.analysis.flags.rules import cause_text
from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.flags import FLAGS, FUNCTION_ONLY_FLAGS, describe_flags
from dxpass.ir.module import Module
from dxpass.ir.text.printer import Printer
from dxpass.ir.text.spelling import printable

_CAUSES_SHOWN = 3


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


@module_pass("print<shader-flags>")
def print_shader_flags(module: Module, cx: Context) -> None:
    """Print the module's shader flags, each function's, and what causes each flag."""
    lines = flag_summary(module, cx)
    causes = cx.get(shader_flags, module).causes
    printer = Printer(module)
    for info in FLAGS:
        found = causes.get(info.mask, [])
        lines += [f"{info.description}, because of:"] * bool(found)
        lines += [f"  {printable(cause_text(cause, printer))}" for cause in found[:_CAUSES_SHOWN]]
        lines += [f"  and {len(found) - _CAUSES_SHOWN} more"] * (len(found) > _CAUSES_SHOWN)
    cx.print(*[f"; {line}".rstrip() for line in lines])
