"""Which places of a constant buffer a read at a computed position can reach.

The position is either a choice among members, as clang makes of `c ? a : b`, or it indexes an
array or a matrix. An index that leaves its array is undefined, and still reads the buffer.
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from dxpass.analysis.congruences import Congruences
from dxpass.analysis.constant_reads import ConstantRead
from dxpass.analysis.known_bits import KnownBits, known_bits
from dxpass.analysis.shader_reflection import ConstantBuffer
from dxpass.core.context import Context
from dxpass.dxil.layout.cbuffer import Member
from dxpass.ir.constants import ConstantInt, const_int
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import INTEGER_BINARY
from dxpass.ir.values import Value
from dxpass.rewrite.folding.constants import fold_constants

_FOLLOWED = INTEGER_BINARY | {"zext", "sext", "trunc"}
# Past either limit a position may be anything.
_MOST_CHOICES = 256
_MOST_STEPS = 64


class _TooComplexError(Exception):
    pass


class _Position(NamedTuple):
    """The numbers that it is chosen among, and whether it may come from an index as well."""

    choices: set[ConstantInt]
    is_indexed: bool


class Reach:
    def __init__(self, buffer: ConstantBuffer, cx: Context) -> None:
        self._buffer = buffer
        self._cx = cx
        self._congruences = Congruences()

    def among(self, read: ConstantRead, positions: list[int]) -> list[int]:
        """Those of the positions that the read may have."""
        facts = self._cx.get(known_bits, read.value.function)
        modulus, residue = self._congruences.of(read.position)
        possible = [
            position
            for position in positions
            if facts.of(read.position).may_be(position)
            if not modulus or (position - residue) % modulus == 0
        ]
        if self._buffer.offsets_are_inferred:
            return possible
        places = self._buffer.resource.byte_size // read.stride + 1
        try:
            choices, is_indexed = _trace(read.position, facts, places, {})
        except _TooComplexError:
            return possible
        members, stride = self._buffer.members, read.stride
        return [
            position
            for position in possible
            if const_int(read.position.type, position) in choices
            or (is_indexed and _has_index(members, position * stride + read.within, stride))
        ]


def _trace(value: Value, facts: KnownBits, places: int, seen: dict[Value, _Position]) -> _Position:
    if value in seen:
        return seen[value]
    if len(seen) > _MOST_STEPS:
        raise _TooComplexError
    # A value that comes round a loop is a counter.
    seen[value] = found = _Position(set(), True)
    known = facts.of(value)
    step = known.possible & -known.possible or 1
    if (known.high - known.low) // step < places:
        numbers = range(known.low // step * step, known.high + 1, step)
        found = _Position({const_int(value.type, n) for n in numbers if known.may_be(n)}, False)
    elif isinstance(value, Instruction) and value.opcode in ("phi", "select", *_FOLLOWED):
        inputs = value.operands[1:] if value.opcode == "select" else value.operands
        traced = [_trace(each, facts, places, seen) for each in inputs]
        sets = [each.choices for each in traced]
        if any(len(each) > _MOST_CHOICES for each in sets):
            raise _TooComplexError
        choices = {number for each in sets for number in each}
        if value.opcode in _FOLLOWED:
            results = (fold_constants(value, operands) for operands in product(*sets))
            choices = {result for result in results if isinstance(result, ConstantInt)}
        found = _Position(choices, any(each.is_indexed for each in traced))
    seen[value] = found
    return found


def _has_index(members: tuple[Member, ...], offset: int, stride: int) -> bool:
    """Whether the byte lies in an array, or in a vector or matrix of several positions."""
    return any(
        member.dimensions
        or (not member.members and member.size > stride)
        or _has_index(member.members, offset - member.offset, stride)
        for member in members
        if member.offset <= offset < member.offset + member.size
    )
