"""Constant buffers as storage behind a pointer, under both of clang's schemes."""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd

from dxpass.dxil.clang.buffer_layout import is_padding
from dxpass.dxil.clang.handle_types import cbuffer_size
from dxpass.dxil.layout.rows import element_stride
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.builder import Builder
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.types import (
    I32,
    ArrayType,
    StructType,
    TargetType,
    Type,
    VectorType,
    struct_type,
)
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.bit_fields import extract_bits, word_around
from dxpass.passes.legalize.memory._storage.buffer_storage import scalar_cells
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.resource_roots import is_target
from dxpass.passes.legalize.memory._storage.shapes import (
    Member,
    Record,
    Repeat,
    Shape,
    Shapes,
    width_of,
)
from dxpass.passes.legalize.memory._storage.transfers import Cell


def placed_members(contents: Type, layout: DataLayout) -> list[tuple[int, Type]]:
    """The offset and type of each member, in the order that `!hlsl.cbs` lists them."""
    if isinstance(contents, TargetType) and contents.types:
        return list(zip(contents.ints[1:], contents.types[0].parts))
    if not isinstance(contents, StructType):
        return [(0, contents)]
    members = zip(layout.field_offsets(contents), contents.fields)
    return [member for member in members if not is_padding(member[1])]


class RowShapes(Shapes):
    """Clang 21 addresses a member as if it were a variable, and lists the true offsets apart."""

    def _build(self, type: Type) -> Shape:
        if isinstance(type, ArrayType):
            stride = element_stride(cbuffer_size(type.element))
            return Repeat(type, self.of(type.element), type.count, stride)
        if not is_target(type, "dx.Layout"):
            return super()._build(type)
        members, end = [], 0
        for target, field in placed_members(type, self.layout):
            members.append(Member(self.of(field), end, target))
            end += members[-1].shape.size
        return Record(type, members, end)

    def target_stride(self, type: ArrayType | VectorType) -> int:
        return width_of(type.element)


class ConstantBuffer:
    """What `shape` describes, lying at `base` in the buffer."""

    def __init__(self, pointer: Instruction, shape: Shape, base: Offset) -> None:
        self.pointer = pointer
        self.shape = shape
        self.base = base

    def cells(self, site: Builder, offset: Offset, start: int, type: Type) -> Iterable[Cell]:
        return scalar_cells(self.shape, site, offset, start, type)

    def load(self, site: Builder, cell: Cell) -> Value:
        width = width_of(cell.type)
        if width == 1:
            place, shift = word_around(site, self.base + cell.place)
            word = self.load(site, Cell(0, I32, place + self.base * -1))
            return extract_bits(site, word, shift, cell.type)
        if width not in (2, 4, 8):
            raise error_at(site.following, f"a constant buffer cannot give {cell.type}")
        row, rest = (self.base + cell.place).divide(ROW_BYTES, site)
        if rest.constant % gcd(rest.period, width):
            raise error_at(
                site.following, f"this {cell.type} is not aligned in its constant buffer"
            )
        index = row.value(site)
        loaded = site.once((index, cell.type), lambda: self._load_row(site, index, cell.type))
        if not rest.terms:
            return site.extract_value(loaded, rest.constant // width)
        first, *others = [
            at for at in range(rest.constant, ROW_BYTES, rest.period) if at % width == 0
        ]
        value: Value = site.extract_value(loaded, first // width)
        for at in others:
            meant = site.compare("eq", rest.value(site), at)
            value = site.select(meant, site.extract_value(loaded, at // width), value)
        return value

    def _load_row(self, site: Builder, index: Value, type: Type) -> Value:
        handle, fields = self.pointer.args[0], [type] * (ROW_BYTES // width_of(type))
        name = f"llvm.dx.resource.load.cbufferrow.{len(fields)}"
        return site.intrinsic(name, struct_type(fields), [handle, index], [*fields, handle.type])

    def store(self, site: Builder, cell: Cell, value: Value) -> Instruction:
        raise _read_only(site)

    def atomic(self, site: Builder, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
        raise _read_only(site)


def _read_only(site: Builder) -> DxpassError:
    return error_at(site.following, "this writes to a constant buffer, which is read-only")
