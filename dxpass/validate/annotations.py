"""The form that the validator demands of `!dx.typeAnnotations`."""

from __future__ import annotations

from dxpass.dxil.model.annotations import (
    OF_FUNCTIONS,
    OF_STRUCTS,
    FieldAnnotation,
    FieldTag,
    annotation_lists,
    field_annotation,
    struct_annotations,
)
from dxpass.dxil.model.records import Record
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Function, Module

_KNOWN_TAGS = frozenset(FieldTag)


def check_annotations(module: Module) -> None:
    """Raises DxpassError at the first malformed record."""
    for node in annotation_lists(module):
        listed = Record(module, node, "a list of type annotations")
        if len(listed) % 2 == 0:
            raise listed.malformed("its types and annotations do not pair up")
        for index in range(1, len(listed), 2):
            if listed.number(0) != OF_STRUCTS:
                _check_function(listed.child(index + 1, "an annotation"), listed.field(index))
    for annotation in struct_annotations(module, annotation_lists(module)).values():
        for field in annotation.fields:
            _check_tags(field)


def untagged_lists(module: Module) -> list[MDNode]:
    """The lists that do not start with their kind and one annotation."""
    lists = [Record(module, n, "a list of type annotations") for n in annotation_lists(module)]
    return [x.node for x in lists if len(x) < 3 or x.number(0) not in (OF_STRUCTS, OF_FUNCTIONS)]


def _check_function(record: Record, function: MDOperand) -> None:
    if not isinstance(function, Function) or len(record) != len(function.args) + 1:
        raise record.malformed("it must describe a function's result and each of its parameters")
    for parameter in record.children("a parameter's annotation", 3):
        parameter.number(0)
        _check_tags(field_annotation(parameter, 1))
        if parameter.field(2) is None:
            raise parameter.malformed("field 2 must be a node")
        parameter.child(2).numbers()


def _check_tags(field: FieldAnnotation) -> None:
    if field.record and (unknown := [t for t in field.record.tags() if t not in _KNOWN_TAGS]):
        raise field.record.malformed(f"tag {unknown[0]} means nothing here; remove it")
