"""Structured, byte-address and typed buffers and textures, as storage behind a pointer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dxpass.dxil.clang.handle_types import is_padding, packed_offsets, packed_size
from dxpass.dxil.enums import ATOMIC_BINOPS
from dxpass.ir.constants import const_int, i32, poison
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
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
from dxpass.passes.legalize.memory._storage.offsets import Offset, Site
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

# The cells of accesses at constant offsets, which most accesses to one element type share.
KnownCells = dict[tuple[Shape, int, int, Type], list[Cell]]


class ResourceShapes(Shapes):
    """No resource holds single bytes. Clang gives one to an empty struct."""

    def is_padding(self, member: Type) -> bool:
        return is_padding(member)


class PackedShapes(ResourceShapes):
    """From clang's data layout to a structured buffer's."""

    def target_stride(self, type: ArrayType | VectorType) -> int:
        return packed_size(type.element)

    def target_offsets(self, type: StructType) -> Iterable[int]:
        return packed_offsets(type)

    def _build(self, type: Type) -> Shape:
        shape = super()._build(type)
        # Padding at the end of the source would be the next value's place in the target.
        shape.same = shape.same and shape.size == packed_size(type)
        return shape


def scalar_cells(
    shape: Shape, site: Site, offset: Offset, start: int, type: Type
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


def _chosen_place(site: Site, spots: list[Spot]) -> Offset:
    # Padding is read too, for nothing, so it needs a place that is there.
    places = [(spot, spot.target.value(site) if spot.shape.type else i32(0)) for spot in spots]
    return Offset(0, ((choose(site, places), 1),))


class _Buffer:
    def __init__(self, pointer: Instruction) -> None:
        self.pointer = pointer

    def coordinates(self, site: Site, cell: Cell) -> list[Value]:
        """The handle, the index and the offset."""
        return [*self.pointer.args[:2], poison(I32)]

    def atomic(self, site: Site, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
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
        overloads = [type, handle.type, *[index.type] * bool(index.type.lanes)]
        return site.intrinsic(f"llvm.dx.resource.atomic.{name}", type, args, overloads)


class RawBuffer(_Buffer):
    """One element of a structured buffer, or without a shape, a byte-address buffer."""

    def __init__(self, pointer: Instruction, shape: Shape | None, known: KnownCells) -> None:
        super().__init__(pointer)
        self.shape = shape
        self._known = known

    def cells(self, site: Site, offset: Offset, start: int, type: Type) -> list[Cell]:
        if self.shape is None:
            return self._byte_cells(site, offset + start, start, type)
        if offset.terms or _is_atomic(site.following):
            return _runs(scalar_cells(self.shape, site, offset, start, type))
        key = (self.shape, offset.constant, start, type)
        if key not in self._known:
            self._known[key] = _runs(scalar_cells(self.shape, site, offset, start, type))
        return self._known[key]

    def _byte_cells(self, site: Site, offset: Offset, start: int, type: Type) -> list[Cell]:
        if scalar_bits(type) in (16, 32, 64):
            return [Cell(start, type.scalar if type.lanes == 1 else type, offset)]
        size = width_of(type) * (type.lanes or 1)
        if size % 2:
            raise error_at(site.following, f"a byte-address buffer cannot move {type}")
        step = 2 if size % 4 else 4
        return [Cell(start + at, int_type(8 * step), offset + at) for at in range(0, size, step)]

    def coordinates(self, site: Site, cell: Cell) -> list[Value]:
        handle, index = self.pointer.args[:2]
        offset = cell.place.value(site)
        if self.shape is None:
            return [handle, site.offset(index, offset), poison(I32)]
        return [handle, index, offset]

    def load(self, site: Site, cell: Cell) -> Value:
        args = self.coordinates(site, cell)
        result, overloads = struct_type((cell.type, I1)), (cell.type, args[0].type)
        loaded = site.intrinsic("llvm.dx.resource.load.rawbuffer", result, args, overloads)
        return site.extract_value(loaded, 0)

    def store(self, site: Site, cell: Cell, value: Value) -> Instruction:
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
    size = width_of(run.type) * (run.type.lanes or 1)
    return (
        run.type.scalar is cell.type
        and run.start + size == cell.start
        and run.present is cell.present is None
        and (run.place.constant + size, run.place.terms) == (cell.place.constant, cell.place.terms)
    )


class TypedBuffer(_Buffer):
    """One element of a typed buffer or texture, which moves only as a whole."""

    def __init__(self, pointer: Instruction, element: Type) -> None:
        super().__init__(pointer)
        self.element = element

    def cells(self, site: Site, offset: Offset, start: int, type: Type) -> list[Cell]:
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

    def _load_element(self, site: Site) -> Value:
        args, result = self.pointer.args[:2], struct_type((self.element, I1))
        overloads = self._overloads(self.element, args[0].type)
        loaded = site.intrinsic("llvm.dx.resource.load.typedbuffer", result, args, overloads)
        return site.extract_value(loaded, 0)

    def load(self, site: Site, cell: Cell) -> Value:
        element = self._load_element(site)
        return element if cell.place is None else site.extract_element(element, cell.place)

    def store(self, site: Site, cell: Cell, value: Value) -> Instruction:
        if cell.place is not None:
            value = site.insert_element(self._load_element(site), value, cell.place)
        args = [*self.pointer.args[:2], value]
        overloads = self._overloads(args[0].type, self.element)
        return site.intrinsic("llvm.dx.resource.store.typedbuffer", VOID, args, overloads)

    def atomic(self, site: Site, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
        if self.element.lanes > 1:
            raise error_at(inst, f"an atomic needs a resource of scalars, not of {self.element}")
        return super().atomic(site, cell, inst, values)
