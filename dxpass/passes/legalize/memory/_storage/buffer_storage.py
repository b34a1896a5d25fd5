"""Structured, byte-address and typed buffers and textures, as storage behind a pointer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dxpass.dxil.clang.buffer_layout import WORD_BYTES, BufferLayout
from dxpass.dxil.enums import ATOMIC_BINOPS
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Undef, const_int, i32, is_zero, poison
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.types import (
    I1,
    I32,
    VOID,
    ArrayType,
    FloatType,
    StructType,
    Type,
    VectorType,
    int_type,
    scalar_bits,
    struct_type,
    vector_type,
)
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.bit_fields import extract_bits, insert_bits, word_around
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.shapes import (
    Shape,
    Shapes,
    Spot,
    choose,
    locate,
    presence,
    width_of,
)
from dxpass.passes.legalize.memory._storage.transfers import Cell


class PackedShapes(Shapes):
    """From clang's data layout to a structured buffer's."""

    def __init__(self, layout: DataLayout, packed: BufferLayout) -> None:
        super().__init__(layout)
        self.packed = packed

    def target_stride(self, type: ArrayType | VectorType) -> int:
        return self.packed.size_of(type.element)

    def target_offsets(self, type: StructType) -> Iterable[int]:
        return self.packed.field_offsets(type)

    def _build(self, type: Type) -> Shape:
        shape = super()._build(type)
        # Padding at the end of the source would be the next value's place in the target.
        shape.same = shape.same and shape.size == self.packed.size_of(type)
        return shape


def scalar_cells(
    shape: Shape, site: Builder, offset: Offset, start: int, type: Type
) -> Iterator[Cell]:
    """The scalars of `shape` that a value overlaps, each placed at its target offset."""
    scalar, width = type.scalar, width_of(type)
    whole = shape.same or isinstance(scalar, FloatType) or _is_atomic(site.following)
    for lane in range(start, start + width * (type.lanes or 1), width):
        for at, found in shape.cut(offset + lane, width, whole=whole):
            if at == 0 and width_of(found) == width:
                found = scalar
            spots = locate(shape, offset + (lane + at), site, lambda part, _: part.same)
            data = [spot for spot in spots if spot.shape.type is not None]
            if len(spots) == 1:
                yield from (Cell(lane + at, found, spot.target) for spot in data)
            elif data:
                yield Cell(lane + at, found, _chosen_place(site, spots), presence(site, spots))


def _is_atomic(inst: Instruction | None) -> bool:
    return inst is not None and inst.opcode in ("atomicrmw", "cmpxchg")


def _chosen_place(site: Builder, spots: list[Spot]) -> Offset:
    # Padding is read too, for nothing, so it needs a place that is there.
    places = [(spot, spot.target.value(site) if spot.shape.type else i32(0)) for spot in spots]
    return Offset(0, ((choose(site, places), 1),))


class _Buffer:
    def __init__(self, pointer: Instruction) -> None:
        self.pointer = pointer

    def coordinates(self, site: Builder, cell: Cell) -> list[Value]:
        """The handle, the index and the offset."""
        return [*self.pointer.args[:2], poison(I32)]

    def atomic(self, site: Builder, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
        handle, index, offset = self.coordinates(site, cell)
        type = values[0].type
        if inst.opcode == "cmpxchg":
            name, args = "compare.exchange", [handle, index, offset, *values]
        else:
            operation, value = inst.predicate, values[0]
            if operation == "sub":
                operation, value = "add", site.binary("sub", const_int(type, 0), value)
            if operation not in ATOMIC_BINOPS:
                raise error_at(inst, f"DXIL has no atomic {operation} on a resource")
            code = i32(ATOMIC_BINOPS.index(operation))
            name, args = "binop", [handle, code, index, offset, value]
        overloads = [type, handle.type, index.type] if index.type.lanes else [type, handle.type]
        return site.intrinsic(f"llvm.dx.resource.atomic.{name}", type, args, overloads)


class _BitsCell(Cell):
    """Bytes within one word, which a buffer can move only as a whole."""

    __slots__ = ()


class StructuredElement:
    """What the pointers into the structured buffers of one element type share."""

    def __init__(self, type: Type, shapes: PackedShapes) -> None:
        self.type = type
        self.shape = shapes.of(type)
        self.uses_bit_fields = False
        self._packed = shapes.packed
        # The cells of accesses at constant offsets, which are most of them.
        self._known: dict[tuple[int, int, Type], list[Cell]] = {}

    def cells(self, site: Builder, offset: Offset, start: int, type: Type) -> list[Cell]:
        key = (offset.constant, start, type)
        if offset.terms or _is_atomic(site.following):
            cells = self._find_cells(site, offset, start, type)
        elif key in self._known:
            cells = self._known[key]
        else:
            cells = self._known[key] = self._find_cells(site, offset, start, type)
        if any(isinstance(cell, _BitsCell) for cell in cells) and not _is_copy(site.following):
            self.uses_bit_fields = True
        return cells

    def _find_cells(self, site: Builder, offset: Offset, start: int, type: Type) -> list[Cell]:
        cells: list[Cell] = []
        for cell in scalar_cells(self.shape, site, offset, start, type):
            if not self._packed.is_part_of_word(cell.type, self.type):
                cells.append(cell)
                continue
            if cells and _shares_word(cells[-1], cell):
                first = cells.pop()
                joined = int_type(scalar_bits(first.type) + scalar_bits(cell.type))
                cell = Cell(first.start, joined, first.place)
            kind = Cell if cell.type is I32 else _BitsCell
            cells.append(kind(cell.start, cell.type, cell.place, cell.present))
        return _runs(cells)


def _is_copy(access: Instruction | None) -> bool:
    """Whether it only passes bytes on, as the copy of an empty struct does too."""
    if access is None or access.opcode == "load":
        return access is None or all(user.opcode == "store" for user in access.users)
    value = access.operands[0]
    is_loaded = isinstance(value, Instruction) and value.opcode == "load"
    return is_loaded or isinstance(value, Undef) or is_zero(value)


def _shares_word(first: Cell, second: Cell) -> bool:
    place = second.place
    starts_word = place.period % WORD_BYTES or place.constant % WORD_BYTES == 0
    return isinstance(first, _BitsCell) and not starts_word and _adjoins(first, second)


class RawBuffer(_Buffer):
    """One element of a structured buffer, or without an element, a byte-address buffer."""

    def __init__(self, pointer: Instruction, element: StructuredElement | None) -> None:
        super().__init__(pointer)
        self._element = element
        self.shape = element.shape if element else None

    def cells(self, site: Builder, offset: Offset, start: int, type: Type) -> list[Cell]:
        if self._element is None:
            return self._byte_cells(site, offset + start, start, type)
        return self._element.cells(site, offset, start, type)

    def atomic(self, site: Builder, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
        if isinstance(cell, _BitsCell):
            raise error_at(inst, f"DXIL has no atomics on {cell.type}")
        return super().atomic(site, cell, inst, values)

    def _byte_cells(self, site: Builder, offset: Offset, start: int, type: Type) -> list[Cell]:
        if scalar_bits(type) in (16, 32, 64):
            return [Cell(start, type.scalar if type.lanes == 1 else type, offset)]
        size = width_of(type) * (type.lanes or 1)
        if size % 2:
            raise error_at(site.following, f"a byte-address buffer cannot move {type}")
        step = 2 if size % 4 else 4
        return [Cell(start + at, int_type(8 * step), offset + at) for at in range(0, size, step)]

    def coordinates(self, site: Builder, cell: Cell) -> list[Value]:
        handle, index = self.pointer.args[:2]
        offset = cell.place.value(site)
        if self.shape is None:
            return [handle, site.offset(index, offset), poison(I32)]
        return [handle, index, offset]

    def load(self, site: Builder, cell: Cell) -> Value:
        if isinstance(cell, _BitsCell):
            place, shift = word_around(site, cell.place)
            return extract_bits(site, self.load(site, Cell(0, I32, place)), shift, cell.type)
        args = self.coordinates(site, cell)
        result, overloads = struct_type((cell.type, I1)), (cell.type, args[0].type)
        loaded = site.intrinsic("llvm.dx.resource.load.rawbuffer", result, args, overloads)
        return site.extract_value(loaded, 0)

    def store(self, site: Builder, cell: Cell, value: Value) -> Instruction:
        if isinstance(cell, _BitsCell):
            place, shift = word_around(site, cell.place)
            cell = Cell(0, I32, place)
            value = insert_bits(site, self.load(site, cell), shift, value)
        args = [*self.coordinates(site, cell), value]
        overloads = (args[0].type, cell.type)
        return site.intrinsic("llvm.dx.resource.store.rawbuffer", VOID, args, overloads)


def _runs(cells: Iterable[Cell]) -> list[Cell]:
    """Neighbouring scalars of one type, joined into vectors."""
    runs: list[Cell] = []
    for cell in cells:
        if runs and _continues(runs[-1], cell):
            runs[-1].type = vector_type(cell.type, (runs[-1].type.lanes or 1) + 1)
        else:
            runs.append(cell)
    return runs


def _continues(run: Cell, cell: Cell) -> bool:
    are_whole = not isinstance(run, _BitsCell) and not isinstance(cell, _BitsCell)
    return are_whole and run.type.scalar is cell.type and _adjoins(run, cell)


def _adjoins(run: Cell, cell: Cell) -> bool:
    size = width_of(run.type) * (run.type.lanes or 1)
    return (
        run.start + size == cell.start
        and run.present is cell.present is None
        and (run.place.constant + size, run.place.terms) == (cell.place.constant, cell.place.terms)
    )


class TypedBuffer(_Buffer):
    """One element of a typed buffer or texture, which moves only as a whole."""

    def __init__(self, pointer: Instruction, element: Type) -> None:
        super().__init__(pointer)
        self.element = element

    def cells(self, site: Builder, offset: Offset, start: int, type: Type) -> list[Cell]:
        """A cell's place is None for the element, or the run-time number of one lane."""
        if not offset.terms or not self.element.lanes:
            return [Cell(0 if offset.terms else -offset.constant, self.element, None)]
        width = width_of(self.element)
        if offset.period % width:
            raise error_at(site.following, f"this offset may fall inside a lane of {self.element}")
        first = start - (offset.constant + start) % width
        starts = range(first, start + width_of(type) * (type.lanes or 1), width)
        scalar = self.element.scalar
        return [Cell(at, scalar, (offset + at).steps(width).value(site)) for at in starts]

    def _overloads(self, *types: Type) -> list[Type]:
        index = self.pointer.args[1].type
        return [*types, index] if index.lanes else list(types)

    def _load_element(self, site: Builder) -> Value:
        args, result = self.pointer.args[:2], struct_type((self.element, I1))
        overloads = self._overloads(self.element, args[0].type)
        loaded = site.intrinsic("llvm.dx.resource.load.typedbuffer", result, args, overloads)
        return site.extract_value(loaded, 0)

    def load(self, site: Builder, cell: Cell) -> Value:
        element = self._load_element(site)
        return element if cell.place is None else site.extract_element(element, cell.place)

    def store(self, site: Builder, cell: Cell, value: Value) -> Instruction:
        if cell.place is not None:
            value = site.insert_element(self._load_element(site), value, cell.place)
        args = [*self.pointer.args[:2], value]
        overloads = self._overloads(args[0].type, self.element)
        return site.intrinsic("llvm.dx.resource.store.typedbuffer", VOID, args, overloads)

    def atomic(self, site: Builder, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
        if self.element.lanes > 1:
            raise error_at(inst, f"an atomic needs a resource of scalars, not of {self.element}")
        return super().atomic(site, cell, inst, values)
