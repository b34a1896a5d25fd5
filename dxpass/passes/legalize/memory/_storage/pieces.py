"""Reads values of any type out of the bytes of other values."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter

from dxpass.ir.builder import Builder
from dxpass.ir.constants import (
    Constant,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    Undef,
    const_int,
    constant_member,
    float_from_bits,
    undef,
)
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.references import globals_in
from dxpass.ir.types import FloatType, Type, int_type
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.shapes import width_of

# A scalar or vector, after the number of the byte that it starts at.
Piece = tuple[int, Value]


def lane_starts(start: int, type: Type, layout: DataLayout) -> range:
    stride = layout.size_of(type.scalar)
    return range(start, start + stride * (type.lanes or 1), stride)


def bits_of(constant: Value) -> int:
    if isinstance(constant, ConstantExpr):
        message = f"the bits of a constant {constant.opcode} expression are not known in DXIL"
        symbol = next(iter(globals_in([constant])), None)
        raise error_at(symbol, message) if symbol else DxpassError(message)
    if isinstance(constant, ConstantFloat):
        return constant.bits
    return constant.value if isinstance(constant, ConstantInt) else 0


def from_bits(type: Type, bits: int) -> Constant:
    if isinstance(type, FloatType):
        return float_from_bits(type, bits & ((1 << type.bits) - 1))
    return const_int(type, bits)


def reinterpret(site: Builder, value: Value, type: Type) -> Value:
    """A scalar as another scalar of the same width."""
    if isinstance(value, ConstantInt | ConstantFloat):
        return from_bits(type, bits_of(value))
    if isinstance(value, Instruction) and value.opcode == "bitcast":
        value = value.operands[0] if value.operands[0].type is type else value
    return undef(type) if isinstance(value, Undef) else site.cast("bitcast", value, type)


class Pieces:
    """Pieces that do not overlap. The bytes between them read as zero."""

    def __init__(self, site: Builder, layout: DataLayout, pieces: Iterable[Piece]) -> None:
        self._site = site
        self._layout = layout
        self._pieces = sorted(pieces, key=itemgetter(0))
        self._starts = [start for start, _ in self._pieces]

    def covers(self, start: int, type: Type) -> bool:
        if self._piece(start, type):
            return True
        width = width_of(type)
        return all(self._held(at, width) == width for at in lane_starts(start, type, self._layout))

    def take(self, start: int, type: Type, old: Value | None = None) -> Value:
        """The value at `start`. Where no piece lies, it keeps the bytes of `old`."""
        if whole := self._piece(start, type):
            return whole
        if not type.lanes:
            return self._scalar(start, type, old)
        site, width = self._site, width_of(type)
        starts = lane_starts(start, type, self._layout)
        if old is None:
            return site.vector([self._scalar(at, type.scalar, None) for at in starts])
        for lane, at in enumerate(starts):
            if held := self._held(at, width):
                before = site.extract_element(old, lane) if held < width else None
                old = site.insert_element(old, self._scalar(at, type.scalar, before), lane)
        return old

    def _piece(self, start: int, type: Type) -> Value | None:
        """The piece that is exactly this value, if there is one."""
        if not self._pieces:
            return None
        at, value = self._pieces[bisect_right(self._starts, start) - 1]
        return value if at == start and value.type is type else None

    def _overlaps(self, start: int, width: int) -> Iterator[tuple[int, Value, int]]:
        """Each scalar in a range: its start, its piece and its lane."""
        first = max(0, bisect_right(self._starts, start) - 1)
        for at, value in self._pieces[first : bisect_right(self._starts, start + width - 1)]:
            starts = lane_starts(at, value.type, self._layout)
            for lane in range(max(0, (start - at) // starts.step), len(starts)):
                if starts[lane] >= start + width:
                    break
                if starts[lane] + width_of(value.type) > start:
                    yield starts[lane], value, lane

    def _held(self, start: int, width: int) -> int:
        return sum(
            min(start + width, at + width_of(value.type)) - max(start, at)
            for at, value, _ in self._overlaps(start, width)
        )

    def _lane(self, value: Value, lane: int) -> Value:
        if not value.type.lanes:
            return value
        if isinstance(value, Constant):
            return constant_member(value, lane)
        return self._site.once(
            (value, "lane", lane), lambda: self._site.extract_element(value, lane)
        )

    def _scalar(self, start: int, type: Type, old: Value | None) -> Value:
        site, width = self._site, width_of(type)
        parts = [(at - start, self._lane(v, lane)) for at, v, lane in self._overlaps(start, width)]
        if len(parts) == 1 and parts[0][0] == 0 and width_of(parts[0][1].type) == width:
            return reinterpret(site, parts[0][1], type)
        word = int_type(8 * width)
        known = replaced = 0
        terms: list[Value] = []
        for shift, part in parts:
            replaced |= _shifted((1 << 8 * width_of(part.type)) - 1, shift)
            if isinstance(part, Constant):
                known |= _shifted(bits_of(part), shift)
                continue
            term = reinterpret(site, part, int_type(8 * width_of(part.type)))
            term = site.resize(site.binary("lshr", term, -8 * shift) if shift < 0 else term, word)
            terms.append(site.binary("shl", term, 8 * shift) if shift > 0 else term)
        if old is not None:
            terms.append(site.binary("and", reinterpret(site, old, word), ~replaced))
        if known & word.mask or not terms:
            terms.append(const_int(word, known))
        total = terms[0]
        for term in terms[1:]:
            total = site.binary("or", total, term)
        return reinterpret(site, total, type)


def _shifted(bits: int, by_bytes: int) -> int:
    return bits << 8 * by_bytes if by_bytes >= 0 else bits >> -8 * by_bytes
