"""The records that a linker takes from its libraries, and those that it writes for its result."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from dxpass.dxil.model.annotations import (
    OF_FUNCTIONS,
    OF_STRUCTS,
    FieldTag,
    annotation_lists,
    set_annotation_lists,
)
from dxpass.dxil.model.entry_points import (
    EntryPoint,
    entry_points,
    store_flags,
    stored_flags,
)
from dxpass.dxil.model.properties import Tag
from dxpass.dxil.model.records import ENTRY_POINTS, RESOURCE_TABLE, Record, tagged_list
from dxpass.dxil.model.reflection import type_annotations
from dxpass.ir.constants import TRUE, const_int, undef
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.module import Function, Module
from dxpass.ir.types import I64, Type
from dxpass.ir.values import Value

_PAYLOADS = "dx.dxrPayloadAnnotations"
# Only an entry point in a library states these.
_LIBRARY_TAGS = (Tag.ShaderFlags, Tag.ShaderKind, Tag.AutoBindingSpace, Tag.RootSignature)
# The result's copy of each is the libraries' nodes, one after another.
_CONCATENATED = ("llvm.dbg.cu", "llvm.module.flags", "llvm.ident", "dx.source.")


class Annotations(NamedTuple):
    """The annotation of each struct and function, and the access qualifiers of ray payloads."""

    structs: dict[Type, MDNode]
    functions: dict[Function, MDNode]
    payloads: dict[Type, MDNode]


def annotations_of(module: Module, *, with_reflection: bool = False) -> Annotations:
    """The module's own, and on request the fuller ones that its container keeps beside it."""
    found = Annotations({}, {}, {})
    reflected = type_annotations(module) if with_reflection else ()
    for node in (*annotation_lists(module), *reflected):
        for subject, annotation in _pairs(module, node):
            if not isinstance(subject, Function):
                found.structs[subject.type] = annotation
            elif (own := module.functions.get(subject.name)) and own.type is subject.type:
                found.functions[own] = annotation
    for node in module.named_metadata.get(_PAYLOADS, ()):
        found.payloads.update({subject.type: each for subject, each in _pairs(module, node)})
    return found


def set_annotations(module: Module, annotations: Annotations) -> None:
    structs = {undef(type): node for type, node in annotations.structs.items()}
    payloads = {undef(type): node for type, node in annotations.payloads.items()}
    lists = _listed(OF_STRUCTS, structs.items())
    set_annotation_lists(module, lists + _listed(OF_FUNCTIONS, annotations.functions.items()))
    module.set_metadata(_PAYLOADS, _listed(OF_STRUCTS, payloads.items()) or None)


def _pairs(module: Module, node: MDNode) -> Iterable[tuple[Value, MDNode]]:
    listed = Record(module, node, "a list of type annotations")
    for at in range(1, len(listed), 2):
        subject = listed.field(at)
        if not isinstance(subject, Value):
            raise listed.malformed(f"field {at} must be a function or a struct constant")
        yield subject, listed.child(at + 1, "an annotation").node


def _listed(tag: int, pairs: Iterable[tuple[Value, MDNode]]) -> list[MDNode]:
    items = [item for pair in pairs for item in pair]
    return [md_tuple(tag, *items)] if items else []


def with_used_members(module: Module, annotation: MDNode, used: Mapping[int, bool]) -> MDNode:
    """A struct's annotation, with the members at these positions marked as read or as not."""
    struct = Record(module, annotation, "an annotation")
    fields = list(annotation.operands)
    for position, is_used in used.items():
        field = struct.child(position + 1)
        tags: dict[int, MDOperand] = {tag: field.field(at) for tag, at in field.tags().items()}
        tags[FieldTag.Used] = TRUE if is_used else None
        fields[position + 1] = tagged_list(tags) or MDNode()
    return MDNode(fields)


def with_members(annotation: MDNode, count: int, kept: Collection[int]) -> MDNode:
    """The annotation of a struct of `count` members, less those whose position is not kept."""
    size, *members = annotation.operands
    return MDNode([size, *[x for at, x in enumerate(members) if at in kept or at >= count]])


def concatenated_metadata(module: Module) -> dict[str, tuple[MDNode, ...]]:
    """Debug info, source text, module flags and the producer's name."""
    return {k: nodes for k, nodes in module.named_metadata.items() if k.startswith(_CONCATENATED)}


def entry_record(entry: EntryPoint, function: Function | None = None) -> MDNode:
    """The record as it is, or for the same shader under another function's name."""
    if function is None:
        return entry.record.node
    return MDNode([function, function.name, *entry.record.node.operands[2:]])


def set_library_entries(module: Module, records: Iterable[MDNode]) -> None:
    """Replace a library's entry points. The first record, for the library itself, is made here."""
    flags = stored_flags(module)
    own = md_tuple(None, "", None, _resource_table(module), None)
    module.set_metadata(ENTRY_POINTS, [own, *records])
    store_flags(module, flags)


def make_sole_entry(module: Module, function: Function) -> None:
    """Rewrite a library's records to those of a shader. Its root signature is left out."""
    entry = next(each for each in entry_points(module) if each.function is function)
    flags, old = stored_flags(module) | entry.flags, entry.properties
    stated: dict[int, MDOperand] = {Tag.ShaderFlags: const_int(I64, flags) if flags else None}
    stated |= {tag: old.field(at) for tag, at in old.tags().items() if tag not in _LIBRARY_TAGS}
    record = [*entry.record.node.operands[:3], _resource_table(module), tagged_list(stated)]
    module.set_metadata(ENTRY_POINTS, [MDNode(record)])
    module.set_metadata(_PAYLOADS, None)


def _resource_table(module: Module) -> MDNode | None:
    return next(iter(module.named_metadata.get(RESOURCE_TABLE, ())), None)
