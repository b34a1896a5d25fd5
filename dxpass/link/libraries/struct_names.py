"""Names the libraries' structs for one module: the same struct once, different ones apart."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from dxpass.dxil.model.annotations import FieldAnnotation, annotation_lists, struct_annotations
from dxpass.dxil.model.library_records import annotations_of
from dxpass.ir.constants import int_value
from dxpass.ir.dominance import postorder
from dxpass.ir.metadata import MDNode, reachable_nodes
from dxpass.ir.module import Module
from dxpass.ir.text.numbering import named_structs
from dxpass.ir.types import PointerType, StructType, Type, member_count, rename_structs


class _Meaning(NamedTuple):
    """What HLSL knows about a struct beyond its type. None is unknown, and fits anything."""

    members: tuple[FieldAnnotation, ...] | None
    payload_access: Hashable


class StructNames:
    """Takes the libraries one by one: `begin`, then `match` for each shared symbol, then `end`."""

    def __init__(self) -> None:
        self._taken: dict[str, tuple[Type, _Meaning]] = {}
        self._names: dict[str, str] = {}
        self._meanings: dict[StructType, _Meaning] = {}
        self._compared: set[tuple[Type, Type]] = set()

    def begin(self, module: Module) -> None:
        annotated = struct_annotations(module, annotation_lists(module))
        payloads = annotations_of(module).payloads
        self._names, self._compared = {}, set()
        self._meanings = {
            type: _Meaning(
                tuple(map(_declared, annotated[type].fields)) if type in annotated else None,
                _numbers(payloads[type]) if type in payloads else None,
            )
            for type in postorder(list[Type](named_structs(module)), lambda type: type.parts)
            if isinstance(type, StructType) and type.name
        }

    def match(self, own: Type, settled: Type) -> str:
        """Make the library's type the same as an earlier library's, or say how they differ."""
        pending, found = [(own, settled)], {}
        while pending:
            ours, theirs = pair = pending.pop()
            if pair in self._compared:
                continue
            if _outline(ours) != _outline(theirs):
                self._compared.clear()
                return f"it has {_described(ours)} here, and {_described(theirs)} there"
            if isinstance(ours, StructType) and isinstance(theirs, StructType) and ours.name:
                if fault := _conflict(self._meanings[ours], self._taken[theirs.name][1]):
                    self._compared.clear()
                    return f"in {ours.text}, {fault}"
                found[ours.name] = theirs.name
            self._compared.add(pair)
            pending += zip(ours.parts, theirs.parts)
        self._names = found | self._names
        return ""

    def end(self) -> dict[str, str]:
        """The new name of each of the library's structs that needs one."""
        done: dict[Type, Type] = {}
        own = {type.name for type in self._meanings}
        for type, meaning in self._meanings.items():
            name, suffix = self._names.get(type.name, type.name), 0
            while True:
                self._names[type.name] = name
                done.pop(type, None)
                renamed = rename_structs(type, self._names, done)
                holder, known = self._taken.setdefault(name, (renamed, meaning))
                if holder is renamed and not _conflict(meaning, known):
                    break
                while (name := f"{type.name}.{(suffix := suffix + 1)}") in own:
                    pass
            members = meaning.members if known.members is None else known.members
            self._taken[name] = holder, _Meaning(members, known[1] or meaning[1])
        return {old: new for old, new in self._names.items() if old != new}


def _declared(field: FieldAnnotation) -> FieldAnnotation:
    bit_fields = tuple(map(_declared, field.bit_fields))
    return field._replace(is_used=False, record=None, bit_fields=bit_fields)


def _numbers(root: MDNode) -> Hashable:
    members = [node for node in root.operands if isinstance(node, MDNode)]
    return tuple(int_value(x) for m in members for n in reachable_nodes([m]) for x in n.operands)


def _outline(type: Type) -> object:
    """All that tells types apart, but for their parts and the names of a program's structs."""
    if isinstance(type, StructType):
        kind = type.name if type.name.startswith("dx.types.") else bool(type.name)
        return kind, len(type.fields), type.packed, type.opaque
    if isinstance(type, PointerType):
        return PointerType, type.addrspace
    return (type.__class__, len(type.parts), member_count(type)) if type.parts else type


def _described(type: Type) -> str:
    return f"{type} = {type.body}" if isinstance(type, StructType) and type.name else type.text


def _conflict(ours: _Meaning, theirs: _Meaning) -> str:
    for position, (here, there) in enumerate(zip(ours.members or (), theirs.members or ())):
        if here != there:
            return f"member {position} is {_member(here)} here, and {_member(there)} there"
    if None not in (ours[1], theirs[1]) and ours.payload_access != theirs.payload_access:
        return "the payload's access qualifiers differ"
    return ""


def _member(field: FieldAnnotation) -> str:
    facts = [field.component.name.lower()] if field.component else []
    if field.matrix:
        order = "column" if field.matrix.column_major else "row"
        facts.append(f"{order}-major {field.matrix.rows}x{field.matrix.columns}")
    facts += [f"{each.name}:{each.bit_width}" for each in field.bit_fields]
    facts += [] if field.offset is None else [f"at byte {field.offset}"]
    return f"'{field.name}' ({', '.join(facts)})"
