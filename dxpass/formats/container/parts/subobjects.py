"""A library's subobjects. Text and bitcode have them in `!dx.subobjects`, a container in RDAT."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dxpass.dxil.model.entry_points import with_field
from dxpass.dxil.model.records import Record
from dxpass.formats.container.binary import Part, pack_words
from dxpass.formats.container.contents import container_of, edit_container
from dxpass.formats.container.parts.runtime_tables import SUBOBJECTS, TableReader, TableWriter
from dxpass.formats.container.root_signature import record_bytes
from dxpass.ir.constants import const_bytes
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module

_METADATA = "dx.subobjects"
_STATE_OBJECT_CONFIG, _PIPELINE_CONFIG_1 = 0, 12
_ALLOWS_ADDITIONS = 4
# Each kind's name, and its values in RDAT's order: their type, and their field in the metadata.
_KINDS: dict[int, tuple[str, tuple[tuple[type, int], ...]]] = {
    _STATE_OBJECT_CONFIG: ("StateObjectConfig", ((int, 2),)),
    1: ("GlobalRootSignature", ((bytes, 2),)),
    2: ("LocalRootSignature", ((bytes, 2),)),
    8: ("SubobjectToExportsAssociation", ((str, 2), (list, 3))),
    9: ("RaytracingShaderConfig", ((int, 2), (int, 3))),
    10: ("RaytracingPipelineConfig", ((int, 2),)),
    11: ("HitGroup", ((int, 2), (str, 4), (str, 5), (str, 3))),
    _PIPELINE_CONFIG_1: ("RaytracingPipelineConfig1", ((int, 2), (int, 3))),
}


class Subobject(NamedTuple):
    name: str
    kind: int
    values: tuple[Any, ...]

    @property
    def kind_name(self) -> str:
        return _KINDS[self.kind][0]

    @property
    def root_signature(self) -> bytes | None:
        return self.values[0] if isinstance(self.values[0], bytes) else None

    @property
    def needs_tier_1_1(self) -> bool:
        if self.kind == _STATE_OBJECT_CONFIG:
            return bool(self.values[0] & _ALLOWS_ADDITIONS)
        return self.kind == _PIPELINE_CONFIG_1


def subobjects_of(module: Module) -> list[Subobject]:
    if nodes := module.named_metadata.get(_METADATA):
        return [_from_record(Record(module, node, "a subobject")) for node in nodes]
    container = container_of(module)
    if container.subobjects is None:
        part = container.part("RDAT")
        container.subobjects = list(_from_part(part)) if part else []
    return container.subobjects


def set_subobject_root_signatures(module: Module, changed: dict[int, bytes]) -> None:
    """`changed` is by position in `subobjects_of`."""
    if nodes := list(module.named_metadata.get(_METADATA, ())):
        for index, data in changed.items():
            # The next field is the source text, which would no longer be true.
            nodes[index] = MDNode([*with_field(nodes[index], 2, _blob(data)).operands[:3], ""])
        module.set_metadata(_METADATA, nodes)
    else:
        edit_container(module).subobjects = [
            old._replace(values=(changed[index],)) if index in changed else old
            for index, old in enumerate(subobjects_of(module))
        ]


def add_subobject(tables: TableWriter, subobject: Subobject) -> None:
    name = tables.string(subobject.name)
    words: list[int] = []
    for value in subobject.values:
        if isinstance(value, bytes):
            words += [tables.blob(value), len(value)]
        elif isinstance(value, list):
            words.append(tables.array(map(tables.string, value)))
        else:
            words.append(tables.string(value) if isinstance(value, str) else value)
    tables.record(SUBOBJECTS, kind=subobject.kind, name=name, body=pack_words(words))


def _blob(data: bytes) -> MDNode:
    return MDNode([const_bytes(data)])


def _from_record(record: Record) -> Subobject:
    kind = record.number(1)
    if kind not in _KINDS:
        raise record.malformed(f"{kind} is no kind of subobject")
    readers: dict[type, Callable[[int], object]] = {
        int: record.number,
        str: record.text,
        bytes: lambda at: record_bytes(record.child(at)),
        list: lambda at: list(map(record.child(at).text, range(len(record.child(at))))),
    }
    return Subobject(record.text(0), kind, tuple(readers[form](at) for form, at in _KINDS[kind][1]))


def _from_part(part: Part) -> Iterator[Subobject]:
    tables = TableReader(part)
    for row in tables.records(SUBOBJECTS):
        if row["kind"] not in _KINDS:
            raise part.error(0, f"RDAT has a subobject of the unknown kind {row['kind']}")
        words = Part("a subobject", row["body"]).words(0, 4, "its values")
        values: list[object] = []
        for (form, _), word in zip(_KINDS[row["kind"]][1], words):
            if form is bytes:
                values.append(tables.blob(word, words[1]))
            elif form is list:
                values.append(list(map(tables.string, tables.array(word))))
            else:
                values.append(tables.string(word) if form is str else word)
        yield Subobject(tables.string(row["name"]), row["kind"], tuple(values))
