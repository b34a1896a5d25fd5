"""Finds the globals inside constants."""

from collections.abc import Iterable, Iterator

from dxpass.ir.constants import ConstantAggregate, ConstantExpr
from dxpass.ir.metadata import MDOperand
from dxpass.ir.module import Global


def globals_in(operands: Iterable[MDOperand]) -> Iterator[Global]:
    """The globals that these constants are built from."""
    pending = list(operands)
    # Constants share their parts, so without this the walk could take exponential time.
    expanded: set[ConstantExpr | ConstantAggregate] = set()
    while pending:
        item = pending.pop()
        if isinstance(item, Global):
            yield item
        elif isinstance(item, (ConstantExpr, ConstantAggregate)) and item not in expanded:
            expanded.add(item)
            pending += (
                item.operands if isinstance(item, ConstantExpr) else dict.fromkeys(item.elements)
            )
