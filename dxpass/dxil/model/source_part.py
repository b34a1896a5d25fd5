"""SRCI: the part of a PDB with the HLSL files that its shader was compiled from."""

from __future__ import annotations

import zlib
from collections.abc import Iterator

from dxpass.dxil.binary import Layout, Part
from dxpass.ir.limits import MAX_FILE_BYTES
from dxpass.ir.text.spelling import from_bytes

_HEADER = Layout("the header of the sources", "size flags:H sections:H")
_SECTION = Layout("a section of the sources", "size flags:H kind:H")
_CONTENTS_SECTION, _NAMES_SECTION = 0, 1
_NAMES = Layout("the header of the file names", "flags count size:H")
_NAME = Layout("a file's name", "size flags length content_length")
_CONTENTS = Layout("the header of the files", "size flags:H is_compressed:H stored length count")
_CONTENT = Layout("a file's text", "size flags length")


def read_sources(part: Part) -> dict[str, str]:
    """The text of each file, by its name. The main file comes first."""
    sections = {
        record.read(_SECTION)["kind"]: record
        for record in _records(part, _HEADER.size, part.read(_HEADER)["sections"], _SECTION)
    }
    if not {_CONTENTS_SECTION, _NAMES_SECTION} <= sections.keys():
        return {}
    names = sections[_NAMES_SECTION]
    count = names.read(_NAMES, _SECTION.size)["count"]
    return dict(
        zip(
            _strings(names, _SECTION.size + _NAMES.size, count, _NAME),
            _strings(_uncompressed(sections[_CONTENTS_SECTION]), 0, count, _CONTENT),
        )
    )


def _records(part: Part, at: int, count: int, header: Layout) -> Iterator[Part]:
    """Each record starts with its size, which counts its header and its padding."""
    for _ in range(count):
        size = part.read(header, at)["size"]
        if size < header.size:
            raise part.error(at, f"{header.what} is smaller than its own header")
        yield part.slice(at, size, header.what)
        at += size


def _strings(part: Part, at: int, count: int, header: Layout) -> Iterator[str]:
    for record in _records(part, at, count, header):
        text = record.slice(header.size, record.read(header)["length"], header.what)
        yield from_bytes(text.data.removesuffix(b"\0"))


def _uncompressed(section: Part) -> Part:
    header = section.read(_CONTENTS, _SECTION.size)
    stored = section.slice(_SECTION.size + _CONTENTS.size, header["stored"], "the source text")
    if not header["is_compressed"]:
        return stored
    if header["length"] > MAX_FILE_BYTES:
        raise stored.error(0, f"the source text is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        text = zlib.decompressobj().decompress(stored.data, header["length"] + 1)
    except zlib.error as cause:
        raise stored.error(0, f"the source text is damaged: {cause}") from None
    return stored._replace(data=text)
