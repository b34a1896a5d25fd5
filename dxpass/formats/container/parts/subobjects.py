"""The subobjects in a library's RDAT part."""

from __future__ import annotations

from dxpass.dxil.binary import Part, pack_words
from dxpass.dxil.model.subobjects import SUBOBJECT_FIELDS, Subobject, SubobjectKind, SubobjectValue
from dxpass.formats.container.parts.runtime_tables import SUBOBJECTS, TableReader, TableWriter


def add_subobject(tables: TableWriter, subobject: Subobject) -> None:
    name = tables.string(subobject.name)
    words: list[int] = []
    for value in subobject.values:
        if isinstance(value, bytes):
            words += [tables.blob(value), len(value)]
        elif isinstance(value, tuple):
            words.append(tables.array(map(tables.string, value)))
        else:
            words.append(tables.string(value) if isinstance(value, str) else value)
    tables.record(SUBOBJECTS, kind=subobject.kind, name=name, body=pack_words(words))


def read_subobjects(part: Part) -> tuple[Subobject, ...]:
    tables = TableReader(part)
    found = []
    for row in tables.records(SUBOBJECTS):
        if row["kind"] not in SUBOBJECT_FIELDS:
            raise part.error(0, f"RDAT has a subobject of the unknown kind {row['kind']}")
        kind = SubobjectKind(row["kind"])
        words = Part("a subobject", row["body"]).words(0, 4, "its values")
        values: list[SubobjectValue] = []
        for field, word in zip(SUBOBJECT_FIELDS[kind], words):
            if field.type is bytes:
                values.append(tables.blob(word, words[1]))
            elif field.type is tuple:
                values.append(tuple(map(tables.string, tables.array(word))))
            else:
                values.append(tables.string(word) if field.type is str else word)
        found.append(Subobject(tables.string(row["name"]), kind, tuple(values)))
    return tuple(found)
