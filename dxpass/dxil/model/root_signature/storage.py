"""Where a shader keeps its root signatures.

A shader's own is in a container's RTS0 part, in `!dx.rootSignature` in text and bitcode, or in
`!dx.rootsignatures` in clang's IR. A library has one in the properties of each entry point that
states one, and others among its subobjects.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from dxpass.dxil.binary import Part
from dxpass.dxil.clang.root_signatures import (
    clang_root_signatures,
    drop_clang_root_signatures,
    has_clang_root_signatures,
)
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.container_state import container_of, set_part
from dxpass.dxil.model.entry_points import EntryPoint, entry_points, set_property
from dxpass.dxil.model.properties import Tag, property_node
from dxpass.dxil.model.records import ROOT_SIGNATURE, Record
from dxpass.dxil.model.root_signature.description import RootSignature
from dxpass.dxil.model.root_signature.serialized import pack_root_signature, unpack_root_signature
from dxpass.dxil.model.subobjects import (
    SubobjectKind,
    bytes_node,
    record_bytes,
    set_subobjects,
    subobjects_of,
)
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.families import RAY_STAGES
from dxpass.ir.diagnostics import error_at, suggestion
from dxpass.ir.module import Function, Module

# Older validators do not know the entry property.
_FIRST_LIBRARY_VALIDATOR = (1, 7)


class StoredSignature(NamedTuple):
    """One of a module's root signatures.

    `entry` names the library's entry point that owns it, and `subobject` is its position among
    the subobjects. The shader's own has neither. `stage` is what runs with it.
    """

    signature: RootSignature
    label: str
    stage: Stage
    entry: str | None = None
    subobject: int | None = None
    is_local: bool = False


def root_signature_of(module: Module, entry: str | None = None) -> RootSignature | None:
    """The shader's root signature, wherever it is kept. In a library, name the entry point."""
    if entry is not None:
        entry_index(module, entry)
    if has_clang_root_signatures(module):
        stated = clang_root_signatures(module)
        for each in entry_points(module):
            is_wanted = each.name == entry or not target_of(module).is_library
            if is_wanted and each.function and each.function in stated:
                return stated[each.function][0]
    if entry is not None and target_of(module).is_library:
        return _entry_signature(module, entry_points(module)[entry_index(module, entry)])
    part = serialized_root_signature(module)
    return unpack_root_signature(part) if part and part.data else None


def set_root_signature(
    module: Module, signature: RootSignature | None, entry: str | None = None
) -> None:
    """Replace the shader's root signature, or with None remove it. In a library, name the entry.

    It is not checked against the shader's resources here: `validate` does that.
    """
    data = None if signature is None else pack_root_signature(signature)
    index = None if entry is None else entry_index(module, entry)
    if target_of(module).is_library and index is not None:
        _set_entry_signature(module, index, data)
    elif target_of(module).is_library and data is not None:
        raise error_at(module, "a library has a root signature for each entry point; name one")
    else:
        set_serialized_root_signature(module, data)


def serialized_root_signature(module: Module) -> Part | None:
    """The bytes of the shader's own signature, which may be malformed. clang's IR has none."""
    if record := Record.named(module, ROOT_SIGNATURE, 1):
        return Part(f"!{ROOT_SIGNATURE}", record_bytes(record), module.origin)
    return container_of(module).part("RTS0")


def set_serialized_root_signature(module: Module, data: bytes | None) -> None:
    """It goes where the old one was, or else into RTS0 if the module came with other parts."""
    drop_clang_root_signatures(module)
    in_metadata = ROOT_SIGNATURE in module.named_metadata or not container_of(module).parts
    set_part(module, "RTS0", None if in_metadata else data)
    if in_metadata:
        module.set_metadata(ROOT_SIGNATURE, None if data is None else [bytes_node(data)])


def all_root_signatures(module: Module) -> list[StoredSignature]:
    """The shader's own signature, or a library's: its entry points' and then its subobjects."""
    target = target_of(module)
    found = []
    if own := root_signature_of(module):
        found.append(StoredSignature(own, "the root signature", target.stage))
    for entry in entry_points(module) if target.is_library else ():
        if has_clang_root_signatures(module):
            signature = root_signature_of(module, entry.name)
        else:
            signature = _entry_signature(module, entry)
        if signature:
            label = f"the root signature of '{entry.name}'"
            found.append(StoredSignature(signature, label, entry.stage, entry=entry.name))
    for index, subobject in enumerate(subobjects_of(module)):
        if data := subobject.root_signature:
            label = f"the {subobject.kind.name} '{subobject.name}'"
            signature = unpack_root_signature(Part(label, data, module.origin))
            is_local = subobject.kind is SubobjectKind.LocalRootSignature
            found.append(StoredSignature(signature, label, Stage.library, None, index, is_local))
    return found


def edit_root_signatures(module: Module, edit: Callable[[StoredSignature], RootSignature]) -> None:
    """Replace each of the module's signatures. If `edit` raises an error, none is replaced."""
    edited = [(stored, edit(stored)) for stored in all_root_signatures(module)]
    changed = [(stored, new) for stored, new in edited if new != stored.signature]
    subobjects = list(subobjects_of(module))
    for stored, signature in changed:
        if (index := stored.subobject) is not None:
            subobjects[index] = subobjects[index]._replace(values=(bytes(signature),))
        elif stored.entry is not None:
            set_root_signature(module, signature, stored.entry)
        else:
            set_serialized_root_signature(module, bytes(signature))
    set_subobjects(module, subobjects)


def remove_root_signatures(module: Module) -> None:
    """Remove the shader's own and those of a library's entry points, however malformed."""
    set_serialized_root_signature(module, None)
    for index, entry in enumerate(entry_points(module)):
        if Tag.RootSignature in entry.properties.tags():
            set_property(module, index, Tag.RootSignature, None)


def has_room_on_entries(module: Module) -> bool:
    """Whether a library's validator lets its entry points have root signatures."""
    return not (1, 0) <= target_of(module).validator < _FIRST_LIBRARY_VALIDATOR


def move_clang_signatures_to_entries(module: Module) -> None:
    """Store a library's signatures in its entry records, as soon as clang's IR has got those."""
    if not (target_of(module).is_library and has_room_on_entries(module)):
        return
    stated = clang_root_signatures(module)
    for index, record in enumerate(module.named_metadata.get("dx.entryPoints", ())):
        if isinstance(function := record.operands[0], Function) and function in stated:
            set_property(module, index, Tag.RootSignature, bytes_node(bytes(stated[function][0])))


def entry_index(module: Module, name: str) -> int:
    """The position in `entry_points` of the one with this name."""
    names = [entry.name if entry.function else None for entry in entry_points(module)]
    if name not in names:
        advice = suggestion(name, filter(None, names))
        raise error_at(module, f"the shader has no entry point '{name}'{advice}")
    return names.index(name)


def _entry_signature(module: Module, entry: EntryPoint) -> RootSignature | None:
    record = property_node(entry.properties, Tag.RootSignature)
    data = record_bytes(record) if record else b""
    label = f"the root signature of '{entry.name}'"
    return unpack_root_signature(Part(label, data, module.origin)) if data else None


def _set_entry_signature(module: Module, index: int, data: bytes | None) -> None:
    entry = entry_points(module)[index]
    if not module.typed_pointers:
        raise error_at(module, "run legalize before setting a root signature in a library")
    if data is not None and entry.stage in RAY_STAGES:
        raise error_at(
            entry.function,
            f"'{entry.name}' is a ray-tracing shader, whose root signatures are subobjects",
        )
    if data is not None and not has_room_on_entries(module):
        raise error_at(module, "a root signature on a library's entry point needs validator 1.7")
    set_property(module, index, Tag.RootSignature, None if data is None else bytes_node(data))
