"""Draws control-flow graphs, in Graphviz's language."""

from collections.abc import Iterator

from dxpass.analysis.divergence import Scope, Uniformity, uniformity
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.mangling import unmangled
from dxpass.ir.constants import ConstantInt
from dxpass.ir.module import Function, Module
from dxpass.ir.text.printer import Printer
from dxpass.passes.report._graphviz import file_stem, label, write_graph

_COLOURS = {Scope.WAVE: "gold", Scope.QUAD: "darkorange", Scope.LANE: "red"}


@module_pass("dot-cfg")
def dot_cfg(module: Module, cx: Context, *, prefix: str = "cfg", names_only: bool = False) -> None:
    """Write each function's control-flow graph to `PREFIX.FUNCTION.dot`.

    A branch is red if it may split a quad, orange if a wave, and gold if only a group.
    `names-only` leaves the instructions out.
    """
    printer = Printer(module)
    taken: set[str] = set()
    for number, function in enumerate(module.definitions()):
        stem = file_stem(unmangled(function.name))
        while stem.lower() in taken:
            stem += f".{number}"
        taken.add(stem.lower())
        statements = _statements(function, printer, cx.get(uniformity, module), names_only)
        write_graph(f"{prefix}.{stem}.dot", f"CFG of {unmangled(function.name)}", statements, cx)


def _statements(
    function: Function, printer: Printer, facts: Uniformity, names_only: bool
) -> Iterator[str]:
    numbers = {block: number for number, block in enumerate(function.blocks)}
    for block, number in numbers.items():
        code = "".join(f"\n  {printer.instruction_text(inst)}" for inst in block if not names_only)
        text = f"{printer.block_name(block)}:{code}"
        end = block.terminator
        colour = _COLOURS.get(facts.scope_of(end)) if len(set(end.targets)) > 1 else None
        style = f", color={colour}, penwidth=2" if colour else ""
        yield f"b{number} [label={label(*text.splitlines())}{style}]"
        choices = ["T", "F"] if end.operands else [""]
        if end.opcode == "switch":
            cases = [case for case in end.operands[1:] if isinstance(case, ConstantInt)]
            choices = ["default", *[str(case.signed) for case in cases]]
        for successor, choice in zip(end.targets, choices):
            yield f'b{number} -> b{numbers[successor]} [label="{choice}"{style}]'
