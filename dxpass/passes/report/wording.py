"""Short descriptions that several reports share."""

from collections.abc import Sequence

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.flag_rules import Cause
from dxpass.dxil.resources import UNBOUNDED, Resource
from dxpass.ir.instructions import Instruction
from dxpass.ir.printer import Printer
from dxpass.ir.spelling import printable


def cause_text(cause: Cause, printer: Printer) -> str:
    if isinstance(cause, Instruction):
        return " ".join(printer.instruction_text(cause).split("\n"))
    if isinstance(cause, Resource):
        return printable(f"the resource {cause.label}")
    return cause if isinstance(cause, str) else printable(f"the signature element {cause.name}")


def element_text(resource: Resource) -> str:
    """What one element is: `4 x f32`, `stride 16`, `32 bytes`."""
    if resource.kind.is_typed:
        count = f"{resource.component_count} x " * (resource.component_count > 1)
        return count + resource.component.name.lower()
    if resource.kind is ResourceKind.StructuredBuffer:
        return f"stride {resource.stride}"
    return f"{resource.byte_size} bytes" if resource.kind is ResourceKind.CBuffer else ""


def count_text(resource: Resource) -> str:
    return "unbounded" if resource.size == UNBOUNDED else str(resource.size)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows as lines, in columns as wide as their widest cell."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
