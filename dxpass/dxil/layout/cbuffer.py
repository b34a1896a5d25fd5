"""The members of a constant or structured buffer: their names, offsets and types."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dxpass.dxil.clang.buffer_layout import is_padding
from dxpass.dxil.clang.handle_types import cbuffer_size
from dxpass.dxil.enums import ComponentType
from dxpass.dxil.layout.rows import (
    array_size,
    element_stride,
    matrix_size,
    packed_offset,
    scalar_size,
)
from dxpass.dxil.model.annotations import FieldAnnotation, MatrixShape, struct_annotations
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.diagnostics import error_at
from dxpass.ir.layout import DataLayout
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import ArrayType, FloatType, StructType, TargetType, Type, scalar_bits
from dxpass.ir.values import Value

_HLSL_NAMES = {
    **{"I1": "bool", "I32": "int", "U32": "uint", "F32": "float", "F64": "double"},
    **{"I16": "int16_t", "U16": "uint16_t", "F16": "half", "I64": "int64_t", "U64": "uint64_t"},
    **{"SNormF32": "snorm float", "UNormF32": "unorm float"},
}
_MINIMUM_PRECISION_NAMES = {"I16": "min16int", "U16": "min16uint", "F16": "min16float"}


class Member(NamedTuple):
    """`offset` counts from the start of the enclosing struct. `name` is empty if it is unknown.

    `type_name` and `element_size` describe one element, under the array's `dimensions`. A struct
    has `members`. Anything else is `rows` by `columns` scalars, each of `scalar_size` bytes.
    A bit-field is `bit_width` bits of the scalar at `offset`, from `bit_offset` up.
    `kind` is `scalar`, `vector`, `matrix` or `struct`. `is_used` is for constant buffers. A member
    of a structured buffer `is_tight`: its elements and rows do not each start 16 bytes on.
    """

    name: str
    offset: int
    type_name: str
    element_size: int
    dimensions: tuple[int, ...] = ()
    component: ComponentType = ComponentType.Invalid
    scalar_size: int = 0
    rows: int = 1
    columns: int = 1
    column_major: bool = False
    members: tuple[Member, ...] = ()
    bit_offset: int = 0
    bit_width: int = 0
    kind: str = "scalar"
    scalar_name: str = ""
    is_used: bool = False
    is_tight: bool = False

    @property
    def stride(self) -> int:
        """The distance between an array's elements."""
        return self.element_size if self.is_tight else element_stride(self.element_size)

    @property
    def matrix_stride(self) -> int:
        """The distance between a matrix's columns if it is column-major, else between its rows."""
        size = (self.rows if self.column_major else self.columns) * self.scalar_size
        return size if self.is_tight else element_stride(size)

    @property
    def size(self) -> int:
        """Up to the end of the last scalar."""
        count = math.prod(self.dimensions)
        return count * self.element_size if self.is_tight else array_size(count, self.element_size)

    @property
    def declaration(self) -> str:
        """As in `float3 Axes[2]`."""
        suffix = "".join(f"[{count}]" for count in self.dimensions)
        width = f" : {self.bit_width}" if self.bit_width else ""
        return f"{self.type_name} {self.name}".rstrip() + suffix + width

    def scalar_offsets(self) -> Iterator[int]:
        """Where each scalar of one element is, row by row, counting from `offset`."""
        steps = (self.scalar_size, self.matrix_stride)
        down, across = steps if self.column_major else steps[::-1]
        return (row * down + at * across for row in range(self.rows) for at in range(self.columns))


class LayoutReader:
    """`annotations` is `!dx.typeAnnotations`. Structs that it lacks are packed by HLSL's rules.

    A `tight` reader is for the structured buffers of DXIL, which follow the module's data layout.
    """

    def __init__(self, module: Module, annotations: Iterable[MDNode], tight: bool = False) -> None:
        self._module = module
        self._tight = DataLayout.of(module) if tight else None
        self._counts: dict[int, int] = {}
        self._is_dxil = module.typed_pointers
        self._native_16bit = has_native_16bit(module)
        self._annotations = struct_annotations(module, annotations)
        self._members: dict[Type, tuple[Member, ...]] = {}
        self._clang_names = _clang_member_names(module)

    def states_offsets(self, type: Type) -> bool:
        """If not, the offsets are inferred, and miss any `packoffset` that the source had."""
        return type in self._annotations or not self._is_dxil

    def members(self, type: Type) -> tuple[Member, ...]:
        """Of a struct, or of the `dx.Layout` type in which clang 21 states a struct's offsets."""
        if type not in self._members:
            members = self._members[type] = tuple(self._lay_out(type))
            # Structs share their members, but whoever lists them all does not.
            count = sum(1 + self._counts.get(id(member.members), 0) for member in members)
            if count > MAX_EXPANSION:
                name = struct_name(type)
                raise error_at(self._module, f"{name} has over {MAX_EXPANSION} nested members")
            self._counts[id(members)] = count
        return self._members[type]

    def _lay_out(self, type: Type) -> Iterator[Member]:
        names = iter(self._clang_names.get(type, ()))
        stated: tuple[int, ...] = ()
        if isinstance(type, TargetType) and type.types:
            stated = type.ints[1:]
            type = type.types[0]
        elif _is_wrapper(type):
            type = type.parts[0]
        annotation = self._annotations.get(type)
        fields = type.fields if isinstance(type, StructType) else ()
        end = 0
        for index, field in enumerate(fields[: len(annotation.fields)] if annotation else fields):
            if annotation is None and is_padding(field):
                end += cbuffer_size(field)
                continue
            notes = annotation.fields[index] if annotation else FieldAnnotation()
            member = self._member(field, notes)
            if self._tight and isinstance(type, StructType):
                offset = self._tight.field_offsets(type)[index]
            elif notes.offset is not None:
                offset = notes.offset
            else:
                offset = stated[index] if index < len(stated) else _packed_offset(member, end)
            end = offset + member.size
            name = next(names, member.name)
            member = member._replace(offset=offset, name=name, is_used=notes.is_used)
            yield from self._bit_fields(member, field, notes) if notes.bit_fields else [member]

    def _bit_fields(self, storage: Member, type: Type, notes: FieldAnnotation) -> Iterator[Member]:
        bit = 0
        for field in notes.bit_fields:
            member = self._scalar(type, field)._replace(name=field.name, offset=storage.offset)
            # A bit-field without a name is padding.
            if field.name:
                yield member._replace(bit_offset=bit, bit_width=field.bit_width)
            bit += field.bit_width

    def _member(self, type: Type, notes: FieldAnnotation) -> Member:
        name = notes.name
        type, dimensions = _array_shape(type)
        if notes.matrix:
            rows, columns, column_major = notes.matrix
            if isinstance(type, StructType):
                type = _array_shape(type.fields[0] if type.fields else type)[0]
            else:
                dimensions = _dimensions_around(notes.matrix, type, dimensions)
            scalar = self._scalar(type.scalar, notes)
            prefix = "" if column_major else "row_major "
            size = matrix_size(rows, columns, column_major, scalar.scalar_size)
            return scalar._replace(
                name=name,
                kind="matrix",
                type_name=f"{prefix}{scalar.type_name}{rows}x{columns}",
                element_size=rows * columns * scalar.scalar_size if self._tight else size,
                dimensions=dimensions,
                rows=rows,
                columns=columns,
                column_major=column_major,
            )
        if isinstance(type, StructType | TargetType):
            members = self.members(type)
            size = max([member.offset + member.size for member in members], default=0)
            size = self._tight.size_of(type) if self._tight else size
            struct = Member(name, 0, struct_name(type), size, dimensions, members=members)
            return struct._replace(kind="struct", is_tight=bool(self._tight))
        lanes = type.lanes
        if notes.vector_size and not lanes:
            lanes = notes.vector_size
            dimensions = dimensions[:-1] if dimensions[-1:] == (lanes,) else dimensions
        scalar, count = self._scalar(type.scalar, notes), lanes or 1
        return scalar._replace(
            name=name,
            kind="vector" if lanes else "scalar",
            type_name=f"{scalar.type_name}{lanes or ''}",
            element_size=count * scalar.scalar_size,
            dimensions=dimensions,
            columns=count,
        )

    def _scalar(self, type: Type, notes: FieldAnnotation) -> Member:
        bits = scalar_bits(type)
        plain = f"{'F' if isinstance(type, FloatType) else 'I'}{bits}"
        component = notes.component or ComponentType.__members__.get(plain, ComponentType.Invalid)
        names = _HLSL_NAMES if self._native_16bit else _HLSL_NAMES | _MINIMUM_PRECISION_NAMES
        size = self._tight.size_of(type) if self._tight else scalar_size(bits, self._native_16bit)
        type_name = names.get(component.name, type.text)
        scalar = Member("", 0, type_name, size, component=component, scalar_size=size)
        return scalar._replace(scalar_name=type_name, is_tight=bool(self._tight))


def _dimensions_around(
    matrix: MatrixShape, element: Type, dimensions: tuple[int, ...]
) -> tuple[int, ...]:
    """Those that are not the matrix's own. One with a single row or column is a bare vector."""
    lines = matrix.columns if matrix.column_major else matrix.rows
    scalars, covered = matrix.rows * matrix.columns, element.lanes or 1
    for _ in range((lines > 1) + (not element.lanes)):
        if dimensions and dimensions[-1] and scalars % (covered * dimensions[-1]) == 0:
            covered, dimensions = covered * dimensions[-1], dimensions[:-1]
    return dimensions


def _clang_member_names(module: Module) -> dict[Type, list[str]]:
    """`!hlsl.cbs` lists each buffer's handle, then a global for each member that is still used."""
    names = {}
    for node in module.named_metadata.get("hlsl.cbs", ()):
        handle = node.operands[0] if node.operands else None
        if isinstance(handle, GlobalVariable) and handle.value_type.parts:
            members = [item.name if isinstance(item, Value) else "" for item in node.operands[1:]]
            names[handle.value_type.parts[0]] = members
    return names


def _is_wrapper(type: Type) -> bool:
    """LLVM declares a buffer as `%CBuffer.Name = type { { members } }`."""
    name = type.name if isinstance(type, StructType) else ""
    inner = type.parts[0] if len(type.parts) == 1 else None
    return name.partition(".")[0] == "CBuffer" and isinstance(inner, StructType) and not inner.name


def _array_shape(type: Type) -> tuple[Type, tuple[int, ...]]:
    """The element and the dimensions, also of an array that clang has padded."""
    dimensions = []
    while True:
        if isinstance(type, ArrayType):
            dimensions.append(type.count)
            type = type.element
        elif padded := _padded_array(type):
            dimensions.append(padded.count + 1)
            type = type.parts[1]
        else:
            return type, tuple(dimensions)


def _padded_array(type: Type) -> ArrayType | None:
    """From clang 22 on, `T[n]` is `<{ [n-1 x <{ T, padding }>], T }>`."""
    if not isinstance(type, StructType) or type.name or len(type.fields) != 2:
        return None
    leading, last = type.fields
    if not isinstance(leading, ArrayType) or len(leading.element.parts) != 2:
        return None
    element, padding = leading.element.parts
    return leading if element is last and is_padding(padding) else None


def _packed_offset(member: Member, end: int) -> int:
    starts_row = member.dimensions or not member.scalar_size
    return packed_offset(end, member.size, ROW_BYTES if starts_row else member.scalar_size)


def struct_name(type: Type) -> str:
    """As HLSL spells it."""
    inner = type.types[0] if isinstance(type, TargetType) and type.types else type
    name = inner.name if isinstance(inner, StructType) else ""
    for prefix in ("hostlayout.", "dx.alignment.legacy.", "struct.", "class."):
        name = name.removeprefix(prefix)
    return name.removesuffix(".unpadded") or "struct"
