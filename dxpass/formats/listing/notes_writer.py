"""Writes the container notes: comments after a module's text with all that the text lacks.

They are comments because DXC's tools refuse metadata that they do not know. Each note is a keyword
and JSON values on one line, then any indented lines. `docs/containers.md` has the format.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

from dxpass.dxil.binary import Part
from dxpass.dxil.model.annotations import annotation_lists
from dxpass.dxil.model.container_state import container_of
from dxpass.dxil.model.reflection import (
    has_reflection,
    implies_reflection,
    named_resources,
    reflection_of,
    ships_reflection,
)
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.stripping import has_debug_info
from dxpass.dxil.model.target import version_text
from dxpass.formats.container.identity import is_private_pdb, shader_digest
from dxpass.formats.container.writer import BUILT_PARTS
from dxpass.formats.listing.notes_reader import END, FORMAT_VERSION, START
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.module import Module
from dxpass.ir.text.printer import module_text
from dxpass.ir.text.spelling import quote_bytes

_BYTES_PER_LINE = 32
_EXPLANATION = "(what the container holds besides the module; dxpass reads this back)"


def container_notes(module: Module) -> str:
    """Empty if the module's text already says everything."""
    state = container_of(module)
    sections: dict[str, Callable[[Module], Iterator[str]]] = {
        "RTS0": _root_signature,
        "RDAT": _subobjects,
        "STAT": _reflection,
        "HASH": _link_to_pdb,
        "DXIL": _debug_options,
    }
    lines: list[str] = []
    for name, section in sections.items():
        try:
            lines += list(section(module))
        except DxpassError:
            # The text is how a user finds what is wrong, so a damaged part is carried as bytes.
            if name not in ("HASH", "DXIL") and (damaged := state.part(name)):
                lines += _part(damaged)
    for part in state.parts:
        if part.name not in BUILT_PARTS:
            lines += _part(part)
    for part in state.pdb_parts:
        lines += _part(part, "pdb-part")
    if not lines:
        return ""
    lines = [f"{START} {FORMAT_VERSION} {_EXPLANATION}", *lines, END]
    return "\n" + "".join([f"; {line}\n" for line in lines])


def _note(keyword: str, *values: object, body: str = "") -> Iterator[str]:
    yield f"{keyword} {json.dumps(values)[1:-1]}".rstrip()
    yield from (f"  {line}" for line in body.split("\n") if line)


def _part(part: Part, keyword: str = "part") -> Iterator[str]:
    return _note(keyword, part.name, body=_byte_lines(part.data))


def _byte_lines(data: bytes) -> str:
    starts = range(0, len(data), _BYTES_PER_LINE)
    return "\n".join([quote_bytes(data[at : at + _BYTES_PER_LINE]) for at in starts])


def _root_signature(module: Module) -> Iterator[str]:
    if part := container_of(module).part("RTS0"):
        form, body = _signature_form(part.data)
        yield from _note("root-signature", form, body=body)


def _signature_form(data: bytes) -> tuple[str, str]:
    """Its version and its text, or "bytes" if that text would not give the same bytes back."""
    from dxpass.dxil.model.root_signature.parser import parse_root_signature
    from dxpass.dxil.model.root_signature.serialized import unpack_root_signature

    try:
        signature = unpack_root_signature(Part("RTS0", data))
        text = str(signature)
        is_exact = bytes(parse_root_signature(text, version=signature.version)) == data
    except DxpassError:
        is_exact = False
    return (version_text(signature.version), text) if is_exact else ("bytes", _byte_lines(data))


def _subobjects(module: Module) -> Iterator[str]:
    for subobject in container_of(module).subobjects():
        head = "subobject", subobject.kind.name, subobject.name
        if subobject.root_signature is None:
            yield from _note(*head, subobject.fields)
        else:
            form, body = _signature_form(subobject.root_signature)
            yield from _note(*head, form, body=body)


def _reflection(module: Module) -> Iterator[str]:
    reflection = reflection_of(module)
    for stored, named in zip(read_resources(module), named_resources(module)):
        if named.name != stored.name:
            yield from _note("resource", named.name, named.id, named.register)
    if reflection.annotations:
        from dxpass.formats.container.parts.statistics import annotations_module

        text = module_text(annotations_module(module, reflection.annotations))
        if text != module_text(annotations_module(module, annotation_lists(module))):
            yield from _note("annotations", body=text)
    if reflection.has_instruction_counts:
        yield from _note("instruction-counts")
    if has_reflection(module) != implies_reflection(module):
        yield from _note("reflection-part", has_reflection(module))


def _link_to_pdb(module: Module) -> Iterator[str]:
    """The hash that the PDB is for, and a digest that tells whether the code is still the same."""
    state = container_of(module)
    has_pdb = state.part("ILDN") or state.debug_is_separate or any(map(is_private_pdb, state.parts))
    if state.hash_covers_source and (has_pdb or has_debug_info(module)):
        yield from _note("hash-covers-source")
    if has_pdb and (code_digest := state.code_digest()):
        parts = {part.name: part for part in state.parts}
        digest = shader_digest(parts) if parts.keys() & {"HASH", "DXIL"} else code_digest
        yield from _note("shader-hash", digest.hex(), code_digest.hex())


def _debug_options(module: Module) -> Iterator[str]:
    if has_debug_info(module):
        if container_of(module).debug_is_separate:
            yield from _note("separate-debug-info")
        if ships_reflection(module):
            yield from _note("ships-reflection")
