"""A bitcast that changes the number of lanes, done on scalars."""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.dxil.operations.calls import Op
from dxpass.ir.diagnostics import error_at
from dxpass.ir.types import DOUBLE, I32, Type, int_type, scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter


def regroup(e: Emitter, lanes: Sequence[Value], to: Type) -> list[Value]:
    """The lanes of `to` that hold the same bits. The first lane has the lowest."""
    source, element = lanes[0].type, to.scalar
    if not scalar_bits(source) or not scalar_bits(element):
        raise error_at(e.source, "cannot split a bitcast between vectors of pointers")
    if scalar_bits(source) == scalar_bits(element):
        return [e.cast("bitcast", lane, element) for lane in lanes]
    # Doubles go through 32-bit halves, so that the shader does not come to need 64-bit integers.
    if source is DOUBLE:
        words = [word for lane in lanes for word in e.members(Op.SplitDouble, lane)]
    else:
        words = [e.cast("bitcast", lane, int_type(scalar_bits(source))) for lane in lanes]
    if element is DOUBLE:
        halves = _cut(e, words, I32)
        return [e.op(Op.MakeDouble, low, high) for low, high in zip(halves[::2], halves[1::2])]
    pieces = _cut(e, words, int_type(scalar_bits(element)))
    return [e.cast("bitcast", piece, element) for piece in pieces]


def _cut(e: Emitter, words: Sequence[Value], type: Type) -> list[Value]:
    width, size = scalar_bits(words[0].type), scalar_bits(type)

    def contribution(index: int, start: int) -> Value:
        word, distance = words[index], index * width - start
        if distance < 0:
            word = e.math("lshr", word, -distance)
        word = e.resize(word, type)
        return e.math("shl", word, distance) if distance > 0 else word

    def piece(start: int) -> Value:
        indices = range(start // width, (start + size - 1) // width + 1)
        return e.fold("or", (contribution(index, start) for index in indices))

    return [piece(start) for start in range(0, width * len(words), size)]
