"""Which members of a constant buffer a shader uses."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from dxpass.analysis.constant_reads import ConstantRead
from dxpass.dxil.layout.cbuffer import Member
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.values import Value


def with_usage(members: Sequence[Member], reads: list[ConstantRead] | None) -> tuple[Member, ...]:
    """The members, with `is_used` set on each that the compiler marked or the code may read.

    `reads` is None if the code cannot be followed.
    """
    used = _Bytes(reads)
    if len(members) == 1:
        # Direct3D counts a buffer's only member as used.
        marks = [True]
    elif any(member.is_used for member in members):
        # The compiler's marks hold, but an edit may have added reads that they do not explain.
        marked = _Spans([_span(member, 0) for member in members if member.is_used])
        added = _Spans([s for read in reads or () for s in _aim(read) if not marked.meets(*s)])
        marks = [member.is_used or added.meets(*_span(member, 0)) for member in members]
    else:
        marks = [used.may_include(member, 0) for member in members]
    return tuple(used.marked(member, 0, mark) for member, mark in zip(members, marks))


class _Spans:
    """Runs of bytes, each from its start up to its end."""

    def __init__(self, spans: list[tuple[int, int]]) -> None:
        self._starts: list[int] = []
        self._furthest = [0]
        for start, end in sorted(spans):
            self._starts.append(start)
            self._furthest.append(max(end, self._furthest[-1]))

    def meets(self, start: int, end: int) -> bool:
        return start < end and self._furthest[bisect_left(self._starts, end)] > start


class _Bytes:
    """What the code may read."""

    def __init__(self, reads: list[ConstantRead] | None) -> None:
        self._is_unknown = reads is None
        self._is_indexed = any(int_value(read.position) is None for read in reads or ())
        self._spans = _Spans(
            [_at(read, row) for read in reads or () for row in _choices(read.position)]
        )

    def may_include(self, member: Member, base: int) -> bool:
        if self._is_unknown or self._spans.meets(*_span(member, base)):
            return True
        return self._is_indexed and _can_be_indexed(member)

    def marked(self, member: Member, base: int, is_used: bool, in_array: bool = False) -> Member:
        """The members of an array's elements are used if the array is."""
        base, in_array = base + member.offset, in_array or bool(member.dimensions)
        inner = [
            self.marked(x, base, is_used and (in_array or self.may_include(x, base)), in_array)
            for x in member.members
        ]
        return member._replace(is_used=is_used, members=tuple(inner))


def _span(member: Member, base: int) -> tuple[int, int]:
    return base + member.offset, base + member.offset + member.size


def _at(read: ConstantRead, position: int) -> tuple[int, int]:
    start = position * read.stride + read.within
    return start, start + read.size


def _can_be_indexed(member: Member) -> bool:
    is_table = bool(member.dimensions) or member.kind == "matrix"
    return is_table or any(map(_can_be_indexed, member.members))


def _choices(position: Value) -> Iterator[int]:
    """The constants that a position is, or is chosen from."""
    options: Sequence[Value] = [position]
    if isinstance(position, Instruction) and position.opcode in ("phi", "select"):
        options = position.operands[position.opcode == "select" :]
    return (number for number in map(int_value, options) if number is not None)


def _aim(read: ConstantRead) -> Iterator[tuple[int, int]]:
    """Where a read goes, or starts from if it adds an index to the row of an array."""
    position = read.position
    if isinstance(position, Instruction) and position.opcode == "add":
        position = position.operands[1]
    if (number := int_value(position)) is not None:
        yield _at(read, number)
