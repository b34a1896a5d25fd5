"""Prints how uniform each value and block is."""

from dxpass.analysis.divergence import Scope, Uniformity, uniformity
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.ir.text.printer import Printer
from dxpass.ir.text.spelling import printable, spell_name
from dxpass.ir.types import VOID
from dxpass.ir.values import Value


@module_pass("print<uniformity>")
def print_uniformity(module: Module, cx: Context) -> None:
    """Print the widest scope across which each block, value and branch is uniform, and why."""
    facts = cx.get(uniformity, module)
    printer = Printer(module)
    for function in module.definitions():
        lines = [f"Uniformity for function '{spell_name(function.name)}':"]
        lines += [_line(facts, each, f"argument {each.index}") for each in function.args]
        for block in function.blocks:
            lines.append(_line(facts, block, f"{printer.block_name(block)}:"))
            for inst in block:
                if inst.type is not VOID or len(inst.targets) > 1:
                    text = printer.instruction_text(inst).splitlines()[0]
                    lines.append(_line(facts, inst, f"  {text}"))
        cx.print(*lines)


def _line(facts: Uniformity, value: Value, text: str) -> str:
    scope, cause = facts.scope_of(value), facts.cause_of(value)
    word = "varies" if scope is Scope.LANE else scope.name.lower()
    return f"{word:9}{text}" + (f"  ; {printable(cause.text)}" if cause else "")
