"""Keeps what reflection says about the result's buffers true."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.annotations import FieldAnnotation, annotation_lists, struct_annotations
from dxpass.dxil.model.library_records import (
    Annotations,
    annotations_of,
    set_annotations,
    with_members,
    with_used_members,
)
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import declared_type, read_resources
from dxpass.dxil.model.target_types import add_target_type, drop_target_types, target_types
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.types import HANDLE
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.constants import ConstantExpr, const_expr, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.text.numbering import named_structs
from dxpass.ir.types import (
    FLOAT,
    HALF,
    I32,
    ArrayType,
    StructType,
    Type,
    array_type,
    member_count,
    scalar_bits,
    shaped_like,
    struct_type,
    vector_type,
)

_CONSTANT_KINDS = (ResourceKind.CBuffer, ResourceKind.TBuffer)


def use_host_layouts(module: Module) -> None:
    """Give a `lib_6_x`'s buffers the types that DXC gives them for any real shader model.

    In those, matrices are arrays of their stored rows, and minimum-precision numbers are 32-bit.
    """
    annotations = annotations_of(module)
    structs = struct_annotations(module, annotation_lists(module))

    def stored(type: Type, field: FieldAnnotation) -> Type:
        if isinstance(type, ArrayType):
            return array_type(stored(type.element, field), type.count)
        if field.matrix and isinstance(type, StructType):
            rows, columns, is_column_major = field.matrix
            rows, columns = (columns, rows) if is_column_major else (rows, columns)
            row = stored(vector_type(type.parts[0].parts[0].scalar, columns), field)
            return array_type(row, rows) if rows > 1 else row
        if isinstance(type, StructType):
            return made[type] if type in made else made.setdefault(type, stored_struct(type))
        is_narrow = 0 < scalar_bits(type) < 32
        return shaped_like(type, FLOAT if type.scalar is HALF else I32) if is_narrow else type

    def stored_struct(type: StructType) -> Type:
        fields = structs[type].fields if type in structs else ()
        members = {
            at: stored(member, field)
            for at, (member, field) in enumerate(zip(type.fields, fields))
            if member is not HANDLE
        }
        if not fields or tuple(members.values()) == type.fields:
            return type
        new = struct_type(members.values(), f"hostlayout.{type.name}")
        annotations.structs[new] = with_members(annotations.structs[type], len(fields), members)
        return new

    made: dict[Type, Type] = {}
    table = []
    for resource in read_resources(module):
        symbol = resource.symbol
        has_layout = resource.kind in (*_CONSTANT_KINDS, ResourceKind.StructuredBuffer)
        if has_layout and isinstance(symbol, ConstantExpr):
            type = module.pointer_to(stored(symbol.type.parts[0], FieldAnnotation()))
            resource = resource._replace(symbol=const_expr("bitcast", type, symbol.operands))
        table.append(resource)
    write_resources(module, table)
    set_annotations(module, annotations)


def mark_used_members(module: Module, once_used: Collection[tuple[Type, int]]) -> None:
    """Of the members that a library read, mark those that the result may still read."""
    handles = Context(module).get(resource_map, module)
    annotations = annotations_of(module)
    structs = struct_annotations(module, annotation_lists(module))
    loads: dict[Type, list[Instruction]] = {}
    for resource in handles.resources:
        if resource.kind in _CONSTANT_KINDS and (type := declared_type(resource.symbol)):
            loads.setdefault(type, []).extend(handles.uses(resource))
    for type, uses in loads.items():
        # A buffer of one member is used if it exists, and is never marked.
        if type not in structs or len(structs[type].fields) < 2:
            continue
        read = {offset for use in uses for offset in _bytes_read(use)}
        starts = [field.offset or 0 for field in structs[type].fields]
        # A byte belongs to the last member that starts at or before it.
        ordered = sorted(starts)
        places = {bisect_right(ordered, offset) for offset in read if offset is not None}
        touched = {ordered[place - 1] for place in places if place}
        used = {}
        for at, start in enumerate(starts):
            is_indexed = None in read and not scalar_bits(type.parts[at])
            is_read = is_indexed or start in touched
            used[at] = (type, at) in once_used and (is_read or -1 in read)
        annotations.structs[type] = with_used_members(module, annotations.structs[type], used)
    set_annotations(module, annotations)


def _bytes_read(load: Instruction) -> list[int | None]:
    """The offsets that it reads. None is a row that varies, and -1 anything at all."""
    is_by_row = op_of(load) in (Op.CBufferLoadLegacy, Op.BufferLoad)
    if not is_by_row or any(user.opcode != "extractvalue" for user in load.users):
        return [-1]
    row = int_value(load.operands[2])
    width = ROW_BYTES // (member_count(load.type) & ~1)
    return [None if row is None else row * ROW_BYTES + x.indices[0] * width for x in load.users]


def drop_unused_types(module: Module) -> None:
    """Remove the annotations of the structs that nothing else names."""
    annotations, matrices = annotations_of(module), target_types(module)
    set_annotations(module, Annotations({}, annotations.functions, {}))
    drop_target_types(module)
    used = set[Type](named_structs(module))
    structs, payloads = (
        {type: node for type, node in each.items() if type in used}
        for each in (annotations.structs, annotations.payloads)
    )
    set_annotations(module, Annotations(structs, annotations.functions, payloads))
    for type in filter(used.__contains__, matrices):
        add_target_type(module, type, matrices[type])
