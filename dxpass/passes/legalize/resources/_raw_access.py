"""Loads and stores on raw and structured buffers, in the pieces that a shader model allows."""

from collections.abc import Sequence

from dxpass.dxil.model.target import Version
from dxpass.dxil.operations.calls import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I32, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.resources._lanes import join_words, split_into_words

FIRST_RAW_MODEL = (6, 2)
FIRST_WIDE_MODEL = (6, 3)
_PIECE = 4


class RawAccess:
    """`offset` is None for a byte-address buffer, whose `index` is the address."""

    def __init__(
        self,
        builder: Builder,
        model: Version,
        handle: Value,
        index: Value,
        offset: Value | None,
        alignment: int,
    ) -> None:
        self._builder = builder
        self._model = model
        self._handle = handle
        self._index = index
        self._offset = offset
        self._alignment = alignment
        self.pieces: list[Instruction] = []

    def load(self, type: Type, count: int) -> list[Value]:
        builder = self._builder
        if self._needs_words(type):
            return join_words(builder, self.load(I32, 2 * count), type)
        values: list[Value] = []
        for first in range(0, count, _PIECE):
            size = min(_PIECE, count - first)
            address, layout = self._piece(type, first, size)
            if self._model < FIRST_RAW_MODEL:
                piece = emit(builder, Op.BufferLoad, *address, overload=type)
            else:
                piece = emit(builder, Op.RawBufferLoad, *address, *layout, overload=type)
            self.pieces.append(piece)
            values += [builder.extract_value(piece, lane) for lane in range(size)]
        return values

    def store(self, values: Sequence[Value]) -> None:
        type = values[0].type
        if self._needs_words(type):
            self.store(split_into_words(self._builder, values))
            return
        for first in range(0, len(values), _PIECE):
            piece = values[first : first + _PIECE]
            address, (mask, alignment) = self._piece(type, first, len(piece))
            data = [*piece, *[None] * (_PIECE - len(piece))]
            if self._model < FIRST_RAW_MODEL:
                emit(self._builder, Op.BufferStore, *address, *data, mask)
            else:
                emit(self._builder, Op.RawBufferStore, *address, *data, mask, alignment)

    def _needs_words(self, type: Type) -> bool:
        return scalar_bits(type) == 64 and self._model < FIRST_WIDE_MODEL

    def _piece(
        self, type: Type, first: int, size: int
    ) -> tuple[tuple[Value, Value, Value | None], tuple[int, int]]:
        """The handle, index and offset of a piece; then its mask and alignment."""
        skip = first * scalar_bits(type) // 8
        index, offset = self._index, self._offset
        if skip and offset is None:
            index = self._builder.offset(index, skip)
        elif skip and offset is not None:
            offset = self._builder.offset(offset, skip)
        alignment = min(self._alignment, skip & -skip) if skip else self._alignment
        return (self._handle, index, offset), ((1 << size) - 1, alignment)


def all_mapped(builder: Builder, pieces: Sequence[Instruction]) -> Value:
    """Whether every piece of a load read mapped memory. The status is a result's last member."""
    mapped: Value | None = None
    for piece in pieces:
        status = builder.extract_value(piece, len(piece.type.parts) - 1)
        check = emit(builder, Op.CheckAccessFullyMapped, status)
        mapped = check if mapped is None else builder.binary("and", mapped, check)
    assert mapped is not None
    return mapped
