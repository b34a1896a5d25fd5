"""Explains the shader flags."""

from dxpass.analysis.flags.listing import flag_summary
from dxpass.analysis.flags.rules import cause_text
from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.flags import FLAGS
from dxpass.ir.module import Module
from dxpass.ir.text.printer import Printer
from dxpass.ir.text.spelling import printable

_CAUSES_SHOWN = 3


@module_pass("print<shader-flags>")
def print_shader_flags(module: Module, cx: Context) -> None:
    """Print the module's shader flags, each function's, and what causes each flag."""
    lines = flag_summary(module, cx)
    causes = cx.get(shader_flags, module).causes
    printer = Printer(module)
    for info in FLAGS:
        found = causes.get(info.mask, [])
        if found:
            lines.append(f"{info.description}, because of:")
        lines += [f"  {printable(cause_text(cause, printer))}" for cause in found[:_CAUSES_SHOWN]]
        if len(found) > _CAUSES_SHOWN:
            lines.append(f"  and {len(found) - _CAUSES_SHOWN} more")
    cx.print(*[f"; {line}".rstrip() for line in lines])
