"""The struct layouts in `!dx.typeAnnotations`."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.enums import ComponentType
from dxpass.dxil.model.annotations import (
    ANNOTATIONS,
    COMPONENT_TAG,
    MATRIX_TAG,
    NAME_TAG,
    OF_STRUCTS,
    OFFSET_TAG,
)
from dxpass.dxil.model.records import Record, enum_member
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Function, Module
from dxpass.ir.types import VOID, StructType, Type
from dxpass.ir.values import Value

_KNOWN_TAGS = range(2, 14)
_COLUMN_MAJOR = 2


class Member(NamedTuple):
    """`matrix` is the registers that a matrix takes and the numbers in each, or else empty."""

    name: str
    type: Type
    offset: int
    component: ComponentType
    matrix: tuple[int, ...]
    node: MDNode


class StructAnnotation(NamedTuple):
    size: int
    members: list[Member]


def struct_annotations(module: Module) -> dict[Type, StructAnnotation]:
    found: dict[Type, StructAnnotation] = {}
    for node in module.named_metadata.get(ANNOTATIONS, ()):
        listed = Record(module, node, "a list of type annotations")
        if len(listed) % 2 == 0:
            raise listed.malformed("its types and annotations do not pair up")
        for index in range(1, len(listed), 2):
            subject, record = listed.field(index), listed.child(index + 1, "an annotation")
            if listed.number(0) != OF_STRUCTS:
                _check_function(record, subject)
            elif isinstance(subject, Value) and isinstance(subject.type, StructType):
                found[subject.type] = _read(record, subject.type)
            else:
                raise listed.malformed(f"field {index} must be a struct constant")
    return found


def _check_function(record: Record, function: MDOperand) -> None:
    if not isinstance(function, Function) or len(record) != len(function.args) + 1:
        raise record.malformed("it must describe a function's result and each of its parameters")
    for parameter in record.children("a parameter's annotation", 3):
        parameter.number(0)
        _member(_required_child(parameter, 1), VOID)
        _required_child(parameter, 2).numbers()


def _required_child(record: Record, index: int) -> Record:
    if record.field(index) is None:
        raise record.malformed(f"field {index} must be a node")
    return record.child(index)


def _read(record: Record, struct: StructType) -> StructAnnotation:
    # An empty struct has one member in the IR and none in its annotation.
    types = struct.fields if len(record) > 1 else ()
    members = [_member(_required_child(record, at), type) for at, type in enumerate(types, 1)]
    return StructAnnotation(record.number(0), members)


def _member(record: Record, type: Type) -> Member:
    tags = record.tags()
    if unknown := [tag for tag in tags if tag not in _KNOWN_TAGS]:
        raise record.malformed(f"tag {unknown[0]} means nothing here; remove it")
    matrix: tuple[int, ...] = ()
    if MATRIX_TAG in tags:
        shape = record.child(tags[MATRIX_TAG], size=3)
        rows, columns = shape.number(0), shape.number(1)
        matrix = (columns, rows) if shape.number(2) == _COLUMN_MAJOR else (rows, columns)
    return Member(
        record.text(tags[NAME_TAG]) if NAME_TAG in tags else "",
        type,
        record.tagged_number(OFFSET_TAG),
        enum_member(ComponentType, record.tagged_number(COMPONENT_TAG), ComponentType.Invalid),
        matrix,
        record.node,
    )
