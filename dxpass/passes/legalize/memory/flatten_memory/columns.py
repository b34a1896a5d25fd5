"""Lays a variable out anew, as one array for each scalar type, from the way it is accessed.

Every run-time offset into a variable moves in multiples of some period. Cut into rows of that
length, the variable has columns, and each access is known to stay in its own.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import gcd

from dxpass.ir.builder import Builder
from dxpass.ir.layout import DataLayout
from dxpass.ir.types import I8, I16, I32, Type, array_type, int_type
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.pieces import lane_starts
from dxpass.passes.legalize.memory._storage.shapes import width_of
from dxpass.passes.legalize.memory._storage.transfers import Cell
from dxpass.passes.legalize.memory.flatten_memory.variable_storage import (
    VariableStorage,
    member_pointer,
)


class Part:
    """One of the new variables. `starts` says where in a row each of its columns lies."""

    __slots__ = ("held", "rows", "scalar", "starts", "variable")
    variable: Value

    def __init__(self, scalar: Type, held: Type, rows: int) -> None:
        self.scalar = scalar
        self.held = held
        self.rows = rows
        self.starts: list[int] = []

    @property
    def count(self) -> int:
        return self.rows * len(self.starts)

    @property
    def type(self) -> Type:
        return self.held if self.count == 1 else array_type(self.held, self.count)


class Columns(VariableStorage):
    """`element` is the variable's scalar type, if it holds nothing else and is to keep it."""

    def __init__(
        self,
        size: int,
        element: Type | None,
        accesses: Iterable[tuple[Offset, Type]],
        layout: DataLayout,
        *,
        native_16bit: bool,
    ) -> None:
        self._size = size
        self._layout = layout
        spans: dict[tuple[int, Type], None] = {}
        period = layout.size_of(element) if element else 0
        for offset, type in accesses:
            period = gcd(period, offset.period)
            for start in lane_starts(offset.constant, type, layout):
                if offset.terms or 0 <= start < size:
                    spans[start, type.scalar] = None
        self.period = period = period or max(size, 1)
        parts: dict[Type, Part] = {}
        self._columns: dict[int, tuple[Part, int]] = {}
        for start, scalar in _column_types(spans, period, element):
            if scalar not in parts:
                narrow = scalar is I8 or (scalar is I16 and not native_16bit)
                parts[scalar] = Part(scalar, I32 if narrow else scalar, -(-size // period))
            self._columns[start] = parts[scalar], len(parts[scalar].starts)
            parts[scalar].starts.append(start)
        self.parts = list(parts.values())

    def sources(self, part: Part) -> list[int]:
        """The old offset of each element of a part."""
        return [row * self.period + start for row in range(part.rows) for start in part.starts]

    def cells(self, site: Builder, offset: Offset, start: int, type: Type) -> Iterator[Cell]:
        for at in lane_starts(start, type, self._layout):
            end = at + width_of(type)
            while at < end and (offset.terms or 0 <= offset.constant + at < self._size):
                part, rank = self._columns[(offset.constant + at) % self.period]
                index = (offset + at).steps(self.period) * len(part.starts) + rank
                path = [index] if part.count > 1 else []
                pointer = member_pointer(site, part.variable, part.type, path)
                yield Cell(at, part.scalar, (pointer, part.held))
                at += width_of(part.scalar)


def _column_types(
    spans: Iterable[tuple[int, Type]], period: int, element: Type | None
) -> Iterator[tuple[int, Type]]:
    """Cut a row wherever an access starts or ends. Accesses that fill a column give its type."""
    folded = list({(start % period, type): None for start, type in spans})
    ends = [(start + width_of(type)) % period for start, type in folded]
    cuts = sorted({0, period, *ends, *[start for start, _ in folded]})
    votes: dict[int, dict[Type, None]] = {}
    for start, type in folded:
        left = width_of(type)
        while left > 0:
            width = cuts[bisect_left(cuts, start) + 1] - start
            voters = votes.setdefault(start, {})
            if width == width_of(type):
                voters[type] = None
            start, left = (start + width) % period, left - width
    for start, end in pairwise(cuts):
        if start not in votes:
            continue
        width, types = end - start, [element] if element else list(votes[start])
        if len(types) == 1 and width_of(types[0]) == width and width in (1, 2, 4, 8):
            yield start, types[0]
        else:
            step = 8 if width == 8 and votes[start] else gcd(width, 4)
            yield from ((at, int_type(8 * step)) for at in range(start, end, step))
