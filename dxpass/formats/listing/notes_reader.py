"""Reads back the container notes that `notes_writer` puts after a module's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from dxpass.dxil.binary import Part
from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.model.container_state import ContainerState, Reflection
from dxpass.dxil.model.registers import parse_register
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.model.subobjects import SUBOBJECT_FIELDS, Subobject, SubobjectKind
from dxpass.formats.container.identity import SHADER_HASH
from dxpass.formats.container.state import state_of_parts
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, suggestion
from dxpass.ir.text.spelling import to_bytes, unescape

START, END = "dxpass-container", "end-container"
FORMAT_VERSION = 1
_START_LINE = re.compile(rf"\s*;\s*{START}\s+(\d{{1,9}})(?!\S)")
_BYTES_LINE = re.compile(r'"((?:[^"\\]|\\[0-9A-Fa-f]{2}|\\\\)*)"')
_SIGNATURE_VERSIONS = {"1.0": (1, 0), "1.1": (1, 1), "1.2": (1, 2)}
# The types of each note's values. A subobject's last value depends on its kind.
_FORMS: dict[str, tuple[type, ...]] = {
    "root-signature": (str,),
    "subobject": (str, str, object),
    "resource": (str, int, str),
    "annotations": (),
    "instruction-counts": (),
    "reflection-part": (bool,),
    "hash-covers-source": (),
    "ships-reflection": (),
    "shader-hash": (str, str),
    "separate-debug-info": (),
    "part": (str,),
    "pdb-part": (str,),
}
_REPEATABLE = ("subobject", "resource", "part", "pdb-part")


class _Note(NamedTuple):
    """`body` has the indented lines, each with a space in place of its `;`."""

    keyword: str
    values: list[Any]
    location: Location
    body: list[str]

    def error(self, message: str) -> DxpassError:
        return _error(self.location, message)

    def body_text(self) -> str:
        """The body at its own line numbers, so that a parser's errors point into the file."""
        return "\n" * self.location.line + "\n".join(self.body)


def read_notes(lines: list[str], origin: str) -> ContainerState | None:
    """The state that the notes in these lines describe; None if there are no notes."""
    starts = [at for at, line in enumerate(lines) if START in line and _START_LINE.match(line)]
    if not starts:
        return None
    if starts[1:]:
        raise _error(_location(lines, starts[1], origin), "they come twice; keep one set")
    notes: dict[str, list[_Note]] = {keyword: [] for keyword in _FORMS}
    for note in _notes(lines, starts[0], origin):
        if notes[note.keyword] and note.keyword not in _REPEATABLE:
            raise note.error(f"'{note.keyword}' comes twice; keep one")
        notes[note.keyword].append(note)
    parts = [Part("RTS0", _signature(n, n.values[0]), origin) for n in notes["root-signature"]]
    covers_source, code_digest = bool(notes["hash-covers-source"]), b""
    for note in notes["shader-hash"]:
        digest, code_digest = _digests(note)
        hashed = SHADER_HASH.pack(includes_source=covers_source, digest=digest)
        parts.append(Part("HASH", hashed, origin))
    state = state_of_parts([*parts, *map(_part, notes["part"])])
    if subobjects := tuple(map(_subobject, notes["subobject"])):
        state = state._replace(subobjects=lambda: subobjects)
    if not state.part("STAT"):
        state = state._replace(reflection=_lazy_reflection(notes))
    ships_reflection = bool(notes["ships-reflection"])
    return state._replace(
        has_reflection=next((note.values[0] for note in notes["reflection-part"]), None),
        hash_covers_source=covers_source,
        pdb_parts=tuple(map(_part, notes["pdb-part"])),
        debug_is_separate=bool(notes["separate-debug-info"]),
        code_digest=lambda: code_digest,
        ships_reflection=lambda: ships_reflection,
    )


def _location(lines: list[str], at: int, origin: str) -> Location:
    return Location(origin, at + 1, 1, None, lines[at].rstrip())


def _error(location: Location, message: str) -> DxpassError:
    return DxpassError([Diagnostic("error", f"in the container notes, {message}", location)])


def _notes(lines: list[str], start: int, origin: str) -> Iterator[_Note]:
    first = _location(lines, start, origin)
    version = int(lines[start].partition(START)[2].split()[0])
    if version != FORMAT_VERSION:
        raise _error(first, f"the format is {version}; this dxpass reads {FORMAT_VERSION}")
    note = None
    for at in range(start + 1, len(lines)):
        margin, mark, text = lines[at].rstrip().partition(";")
        if margin.strip():
            break
        if not text or text.startswith(("  ", "\t", " \t")):
            if note:
                note.body.append(f"{margin}{' ' if mark else ''}{text}")
            continue
        if note:
            yield note
        if text.strip() == END:
            return
        note = _note(text, _location(lines, at, origin))
    raise _error(first, f"the line '; {END}' is missing: the text is cut short")


def _note(text: str, location: Location) -> _Note:
    import json

    keyword, *rest = text.split(None, 1)
    if keyword not in _FORMS:
        raise _error(location, f"'{keyword}' is unknown{suggestion(keyword[:80], _FORMS)}")
    try:
        values = json.loads(f"[{''.join(rest)}]")
        # JSON can spell surrogates that stand for no bytes.
        to_bytes(json.dumps(values, ensure_ascii=False))
    except (ValueError, RecursionError):
        raise _error(location, "the values must be JSON, with commas between") from None
    form = _FORMS[keyword]
    if len(values) != len(form) or not all(map(isinstance, values, form)):
        wanted = ", ".join(kind.__name__ for kind in form) or "no values"
        raise _error(location, f"'{keyword}' takes {wanted}")
    return _Note(keyword, values, location, [])


def _bytes(note: _Note) -> bytes:
    chunks = []
    for number, line in enumerate(note.body, note.location.line + 1):
        if found := _BYTES_LINE.fullmatch(line.strip()):
            chunks.append(to_bytes(unescape(found[1])))
        elif line.strip():
            location = note.location._replace(line=number, excerpt=line)
            raise _error(location, "bytes go between quotes, with escapes such as \\00")
    return b"".join(chunks)


def _digests(note: _Note) -> list[bytes]:
    if not all(re.fullmatch("[0-9A-Fa-f]{32}", value) for value in note.values):
        raise note.error("a hash has 32 hexadecimal digits")
    return [bytes.fromhex(value) for value in note.values]


def _part(note: _Note) -> Part:
    name = note.values[0]
    if len(name) != 4 or max(map(ord, name)) > 0xFF:
        raise note.error("a part's name has four characters")
    if name in ("DXIL", "ILDB"):
        raise note.error(f"part {name} is built from the module; remove this note")
    return Part(name, _bytes(note), note.location.file)


def _signature(note: _Note, form: object) -> bytes:
    from dxpass.dxil.model.root_signature.parser import parse_root_signature

    if form == "bytes":
        return _bytes(note)
    if not isinstance(form, str) or form not in _SIGNATURE_VERSIONS:
        raise note.error('a root signature\'s form is "1.0", "1.1", "1.2" or "bytes"')
    version, origin = _SIGNATURE_VERSIONS[form], note.location.file
    return bytes(parse_root_signature(note.body_text(), version=version, name=origin))


def _subobject(note: _Note) -> Subobject:
    kind_name, name, given = note.values
    kind = SubobjectKind.__members__.get(kind_name)
    if kind is None:
        advice = suggestion(kind_name[:80], SubobjectKind.__members__)
        raise note.error(f"'{kind_name}' is no kind of subobject{advice}")
    fields = SUBOBJECT_FIELDS[kind]
    if fields[0].type is bytes:
        return Subobject(name, kind, (_signature(note, given),))
    if not isinstance(given, dict) or given.keys() != {field.name for field in fields}:
        raise note.error(f"a {kind_name} has the fields {', '.join(f.name for f in fields)}")
    values: list[Any] = []
    for field in fields:
        value = given[field.name]
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        if type(value) is not field.type or (isinstance(value, int) and value >> 32):
            raise note.error(f"'{field.name}' has a value of the wrong type or size")
        values.append(value)
    return Subobject(name, kind, tuple(values))


def _resource(note: _Note) -> Resource:
    name, id, register = note.values
    # A library leaves some registers to the linker.
    unplaced = {f"{each.letter}?": (each, UNBOUNDED, UNBOUNDED) for each in ResourceClass}
    place = unplaced.get(register) or parse_register(register)
    if place is None:
        raise note.error(f"'{register}' is not a register such as t0 or u3:space1")
    return Resource(place[0], ResourceKind.Invalid, id, name, *place[1:])


def _lazy_reflection(notes: dict[str, list[_Note]]) -> Callable[[], Reflection]:
    resources = tuple(map(_resource, notes["resource"]))

    def decode() -> Reflection:
        reflection = Reflection()
        for note in notes["annotations"]:
            from dxpass.formats.container.parts.statistics import reflection_in
            from dxpass.formats.text.module_parser import parse_module

            reflection = reflection_in(parse_module(note.body_text(), note.location.file))
        has_counts = bool(notes["instruction-counts"])
        return reflection._replace(resources=resources, has_instruction_counts=has_counts)

    return cache(decode)
