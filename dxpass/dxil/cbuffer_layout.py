"""The members of a constant buffer: their names, offsets and types."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dxpass.dxil.clang.handle_types import cbuffer_size, is_padding
from dxpass.dxil.enums import ComponentType
from dxpass.dxil.model.annotations import (
    COMPONENT_TAG,
    MATRIX_TAG,
    NAME_TAG,
    OFFSET_TAG,
    struct_annotations,
)
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.records import Record, enum_member
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.layout import align_up
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import ArrayType, FloatType, StructType, TargetType, Type, scalar_bits
from dxpass.ir.values import Value

_ROW_MAJOR = 1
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

    @property
    def stride(self) -> int:
        """The distance between an array's elements."""
        return align_up(self.element_size, ROW_BYTES)

    @property
    def size(self) -> int:
        """Up to the end of the last scalar."""
        count = math.prod(self.dimensions)
        return (count - 1) * self.stride + self.element_size if count else 0

    @property
    def declaration(self) -> str:
        """As in `float3 Axes[2]`."""
        return f"{self.type_name} {self.name}".rstrip() + "".join(f"[{n}]" for n in self.dimensions)

    def scalar_offsets(self) -> Iterator[int]:
        """Where each scalar of one element is, row by row, counting from `offset`."""
        line = self.rows if self.column_major else self.columns
        steps = (self.scalar_size, align_up(line * self.scalar_size, ROW_BYTES))
        down, across = steps if self.column_major else steps[::-1]
        return (row * down + at * across for row in range(self.rows) for at in range(self.columns))


class LayoutReader:
    """`annotations` is `!dx.typeAnnotations`. Structs that it lacks are packed by HLSL's rules."""

    def __init__(self, module: Module, annotations: Iterable[MDNode]) -> None:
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
            self._members[type] = tuple(self._lay_out(type))
        return self._members[type]

    def _lay_out(self, type: Type) -> Iterator[Member]:
        names = iter(self._clang_names.get(type, ()))
        stated: tuple[int, ...] = ()
        if isinstance(type, TargetType) and type.types:
            stated = type.ints[1:]
            type = type.types[0]
        elif _is_wrapper(type):
            type = type.parts[0]
        record = self._annotations.get(type)
        end = 0
        for index, field in enumerate(type.fields if isinstance(type, StructType) else ()):
            if record is None and is_padding(field):
                end += cbuffer_size(field)
                continue
            notes = record.child(index + 1, "a member's annotation") if record else None
            member = self._member(field, notes)
            if notes and OFFSET_TAG in notes.tags():
                offset = notes.tagged_number(OFFSET_TAG)
            else:
                offset = stated[index] if index < len(stated) else _packed_offset(member, end)
            end = offset + member.size
            yield member._replace(offset=offset, name=next(names, member.name))

    def _member(self, type: Type, notes: Record | None) -> Member:
        tags = notes.tags() if notes else {}
        name = notes.text(tags[NAME_TAG]) if notes and NAME_TAG in tags else ""
        type, dimensions = _array_shape(type)
        if notes and MATRIX_TAG in tags:
            rows, columns, order = notes.child(tags[MATRIX_TAG], size=3).numbers()
            if isinstance(type, StructType):
                type = _array_shape(type.fields[0] if type.fields else type)[0]
            else:
                dimensions = dimensions[:-1]
            lines, line = (rows, columns) if order == _ROW_MAJOR else (columns, rows)
            scalar = self._scalar(type.scalar, notes)
            prefix = "row_major " if order == _ROW_MAJOR else ""
            line_size = line * scalar.scalar_size
            return scalar._replace(
                name=name,
                type_name=f"{prefix}{scalar.type_name}{rows}x{columns}",
                element_size=(lines - 1) * align_up(line_size, ROW_BYTES) + line_size,
                dimensions=dimensions,
                rows=rows,
                columns=columns,
                column_major=order != _ROW_MAJOR,
            )
        if isinstance(type, StructType | TargetType):
            members = self.members(type)
            size = max([member.offset + member.size for member in members], default=0)
            return Member(name, 0, _struct_name(type), size, dimensions, members=members)
        scalar, count = self._scalar(type.scalar, notes), type.lanes or 1
        return scalar._replace(
            name=name,
            type_name=f"{scalar.type_name}{type.lanes or ''}",
            element_size=count * scalar.scalar_size,
            dimensions=dimensions,
            columns=count,
        )

    def _scalar(self, type: Type, notes: Record | None) -> Member:
        bits = scalar_bits(type)
        plain = f"{'F' if isinstance(type, FloatType) else 'I'}{bits}"
        component = ComponentType.__members__.get(plain, ComponentType.Invalid)
        if notes and COMPONENT_TAG in notes.tags():
            component = enum_member(ComponentType, notes.tagged_number(COMPONENT_TAG), component)
        names = _HLSL_NAMES if self._native_16bit else _HLSL_NAMES | _MINIMUM_PRECISION_NAMES
        size = bits // 8 if bits == 64 or (bits == 16 and self._native_16bit) else 4
        type_name = names.get(component.name, type.text)
        return Member("", 0, type_name, size, component=component, scalar_size=size)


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
    """Arrays and structs start a row. Nothing else crosses one unless it must."""
    offset = align_up(end, member.scalar_size or ROW_BYTES)
    starts_row = member.dimensions or offset % ROW_BYTES + member.size > ROW_BYTES
    return align_up(offset, ROW_BYTES) if starts_row else offset


def _struct_name(type: Type) -> str:
    inner = type.types[0] if isinstance(type, TargetType) and type.types else type
    name = inner.name if isinstance(inner, StructType) else ""
    for prefix in ("hostlayout.", "dx.alignment.legacy.", "struct.", "class."):
        name = name.removeprefix(prefix)
    return name.removesuffix(".unpadded") or "struct"
