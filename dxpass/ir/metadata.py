"""Metadata nodes: plain tuples and the specialized debug-info nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from dxpass.ir.constants import i32
from dxpass.ir.values import Value


class MDWord(str):
    """A bare word in a debug-info node: `DW_TAG_member`, `true`, `DIFlagA | DIFlagB`."""

    __slots__ = ()


class MDNode:
    """`kind` is empty for `!{...}`, else such as `DILocation`, with `fields` naming each operand.

    `DIExpression` has operands but no fields. To change metadata, build new nodes and attach
    them: editing one in place would not invalidate analyses. Writers merge equal nodes.
    """

    __slots__ = ("distinct", "fields", "kind", "line", "operands")

    def __init__(
        self,
        operands: Iterable[MDOperand] = (),
        kind: str = "",
        fields: tuple[str, ...] = (),
        distinct: bool = False,
    ) -> None:
        self.operands = tuple(operands)
        self.kind = kind
        self.fields = fields
        self.distinct = distinct
        self.line = 0

    def get(self, field: str) -> MDOperand:
        """A debug-info field; None if it is left out."""
        return self.operands[self.fields.index(field)] if field in self.fields else None


# A `str` is a metadata string. A bare `int` or an MDWord occurs only in debug-info nodes.
MDOperand: TypeAlias = MDNode | Value | str | int | None


def md_tuple(*operands: MDOperand) -> MDNode:
    """`!{...}`, with each Python int made an `i32`."""
    return MDNode([i32(item) if isinstance(item, int) else item for item in operands])


def reachable_nodes(roots: Iterable[MDNode]) -> Iterator[MDNode]:
    """Each node that the roots lead to, once."""
    seen: set[MDNode] = set()
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            yield node
            pending += [item for item in reversed(node.operands) if isinstance(item, MDNode)]


def map_values(roots: Iterable[MDNode], change: Callable[[Value], Value | None]) -> None:
    """Apply `change`, in place, to each value under the roots. The caller bumps the version."""
    for node in reachable_nodes(roots):
        node.operands = tuple([change(x) if isinstance(x, Value) else x for x in node.operands])


def fragment_word(typed_pointers: bool) -> MDWord:
    """In a debug expression it says which bits of a variable a value holds."""
    return MDWord("DW_OP_bit_piece" if typed_pointers else "DW_OP_LLVM_fragment")
