"""Finds the globals inside constants."""

from collections.abc import Iterable, Iterator

from dxpass.ir.constants import ConstantAggregate, ConstantExpr
from dxpass.ir.metadata import MDOperand
from dxpass.ir.module import Global


def globals_in(operands: Iterable[MDOperand]) -> Iterator[Global]:
    """The globals that these constants are built from."""
    pending = list(operands)
    while pending:
        item = pending.pop()
        if isinstance(item, Global):
            yield item
        elif isinstance(item, ConstantExpr):
            pending += item.operands
        elif isinstance(item, ConstantAggregate):
            pending += dict.fromkeys(item.elements)
