"""A variable's memory as slots, each holding one number, vector, pointer or handle."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from dxpass.dxil.clang.buffer_layout import is_padding
from dxpass.ir.builder import Builder
from dxpass.ir.constants import zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.types import ArrayType, StructType, Type, int_type, scalar_bits
from dxpass.ir.values import Value

# An offset in bytes, a type, and the indices that lead there.
Leaf = tuple[int, Type, tuple[int, ...]]
MAX_SLOTS = 4096


def leaf_count(type: Type, known: dict[Type, int]) -> int:
    """No less than the work that `leaves` would do."""
    if type not in known:
        if isinstance(type, ArrayType):
            known[type] = 1 + type.count * leaf_count(type.element, known)
        else:
            fields = type.fields if isinstance(type, StructType) else ()
            known[type] = 1 + sum(leaf_count(field, known) for field in fields)
    return known[type]


def leaves(
    type: Type, layout: DataLayout, offset: int = 0, path: tuple[int, ...] = ()
) -> Iterator[Leaf]:
    """The members that are no structs or arrays, without `dx.Padding`."""
    if isinstance(type, ArrayType):
        stride = layout.size_of(type.element)
        for index in range(type.count):
            yield from leaves(type.element, layout, offset + index * stride, (*path, index))
    elif isinstance(type, StructType):
        for index, (field, start) in enumerate(zip(type.fields, layout.field_offsets(type))):
            if not is_padding(field):
                yield from leaves(field, layout, offset + start, (*path, index))
    else:
        yield offset, type, path


def with_gaps_filled(
    slots: Iterable[tuple[int, Type]], size: int, layout: DataLayout
) -> list[tuple[int, Type]]:
    """These slots, and integers for all the other bytes below `size`."""
    filled: list[tuple[int, Type]] = []
    end = 0
    for start, type in [*slots, (size, None)]:
        for width in (4, 2, 1):
            while end + width <= start:
                filled.append((end, int_type(8 * width)))
                end += width
        if type is not None:
            filled.append((start, type))
            end = start + byte_width(type, layout)
    return filled


def is_bytewise(type: Type, layout: DataLayout) -> bool:
    """Whether it is numbers that fill their bytes, so that another type can view them."""
    return scalar_bits(type) == 8 * layout.size_of(type.scalar)


def byte_width(type: Type, layout: DataLayout) -> int:
    """Its size without the padding that may follow a vector."""
    if type.lanes and is_bytewise(type, layout):
        return type.lanes * layout.size_of(type.scalar)
    return layout.size_of(type)


class Slots:
    """Reads and writes at byte offsets, as loads and stores of one new alloca for each slot."""

    def __init__(self, types: Iterable[tuple[int, Type]], layout: DataLayout, name: str) -> None:
        self.types = dict(types)
        self.allocas: dict[int, Instruction] = {}
        self._layout = layout
        self._name = name
        self._starts = list(self.types)
        self._ends = [start + byte_width(type, layout) for start, type in self.types.items()]

    def _overlapping(self, offset: int, size: int) -> list[int]:
        first, last = bisect_right(self._ends, offset), bisect_left(self._starts, offset + size)
        return self._starts[first:last]

    def can_view(self, offset: int, type: Type) -> bool:
        """Whether `read` and `write` can treat what is here as this type."""
        if self.types.get(offset) is type:
            return True
        touched = self._overlapping(offset, byte_width(type, self._layout))
        kinds = (type, *[self.types[start] for start in touched])
        return all(is_bytewise(kind, self._layout) for kind in kinds)

    def covers(self, offset: int, size: int) -> bool:
        """Whether each of these bytes is in a slot."""
        covered = 0
        for start in self._overlapping(offset, size):
            end = start + byte_width(self.types[start], self._layout)
            covered += min(end, offset + size) - max(start, offset)
        return covered == size

    def pieces(self, offset: int, size: int) -> list[tuple[int, Type]] | None:
        """The whole slots and lanes that make up a range; None if it cuts through one."""
        found = []
        for start in self._overlapping(offset, size):
            type = self.types[start]
            if offset <= start and start + byte_width(type, self._layout) <= offset + size:
                found.append((start, type))
                continue
            if not is_bytewise(type, self._layout):
                return None
            for _, _, at in self._cells(start, offset, size):
                if at < offset or at + scalar_bits(type) // 8 > offset + size:
                    return None
                found.append((at, type.scalar))
        return found

    def _cells(self, start: int, offset: int, size: int) -> Iterator[tuple[int, int, int]]:
        """The numbers of one slot that a range touches, each as its slot, lane and offset."""
        type = self.types[start]
        width = scalar_bits(type) // 8
        last = min(type.lanes or 1, -((start - offset - size) // width))
        for lane in range(max(0, (offset - start) // width), last):
            yield start, lane, start + lane * width

    def _touched(self, offset: int, size: int) -> list[tuple[int, int, int]]:
        starts = self._overlapping(offset, size)
        return [cell for start in starts for cell in self._cells(start, offset, size)]

    def alloca(self, builder: Builder, start: int) -> Instruction:
        if start not in self.allocas:
            self.allocas[start] = builder.alloca(self.types[start], name=self._name)
        return self.allocas[start]

    def read(self, builder: Builder, offset: int, type: Type) -> Value:
        if self.types.get(offset) is type:
            return builder.load(type, self.alloca(builder, offset))
        size = scalar_bits(type) // 8
        if type.lanes:
            lanes = range(offset, offset + size * type.lanes, size)
            return builder.vector([self.read(builder, at, type.scalar) for at in lanes])
        bits: Value | None = None
        for start, lane, at in self._touched(offset, size):
            cell = self._read_cell(builder, start, lane)
            if at == offset and scalar_bits(cell.type) == 8 * size:
                return builder.cast("bitcast", cell, type)
            part = _shifted(builder, cell, at - offset, size)
            bits = part if bits is None else builder.binary("or", bits, part)
        return zero(type) if bits is None else builder.cast("bitcast", bits, type)

    def write(self, builder: Builder, offset: int, value: Value) -> None:
        type = value.type
        if self.types.get(offset) is type:
            builder.store(value, self.alloca(builder, offset))
            return
        size = scalar_bits(type) // 8
        if type.lanes:
            for lane in range(type.lanes):
                self.write(builder, offset + lane * size, builder.extract_element(value, lane))
            return
        for start, lane, at in self._touched(offset, size):
            held = self.types[start]
            width = scalar_bits(held) // 8
            new = (
                value
                if (at, width) == (offset, size)
                else _shifted(builder, value, offset - at, width)
            )
            if at < offset or at + width > offset + size:
                old = builder.cast("bitcast", self._read_cell(builder, start, lane), new.type)
                written = _mask(offset - at, size)
                new = builder.binary("or", builder.binary("and", old, ~written), new)
            new = builder.cast("bitcast", new, held.scalar)
            if held.lanes:
                new = builder.insert_element(self.read(builder, start, held), new, lane)
            builder.store(new, self.alloca(builder, start))

    def _read_cell(self, builder: Builder, start: int, lane: int) -> Value:
        whole = self.read(builder, start, self.types[start])
        return builder.extract_element(whole, lane) if whole.type.lanes else whole


def _mask(distance: int, size: int) -> int:
    """`size` bytes of ones, moved up by `distance` bytes, or down if that is negative."""
    return ((1 << 8 * (size + distance)) - 1) >> 8 * max(0, distance) << 8 * max(0, distance)


def _shifted(builder: Builder, number: Value, distance: int, size: int) -> Value:
    """A number's bits moved up by `distance` bytes, or down, as an integer of `size` bytes."""
    bits = builder.cast("bitcast", number, int_type(scalar_bits(number.type)))
    if distance < 0:
        bits = builder.binary("lshr", bits, -8 * distance)
    bits = builder.resize(bits, int_type(8 * size))
    return builder.binary("shl", bits, 8 * distance) if distance > 0 else bits
