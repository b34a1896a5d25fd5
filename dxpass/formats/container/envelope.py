"""The container's header and table of parts, and the header of a part that holds bitcode."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from dxpass.dxil.binary import Layout, Part, pack_words, padded
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.target import Target, Version
from dxpass.formats.container.digest import PREVIEW_DIGEST, container_digest
from dxpass.ir.module import Module

SEAL = Layout("the container's header", "magic:4s digest:16s")
PROGRAM = Layout("a program's header", "version words")
_DIRECTORY = Layout("the container's header", "major:H minor:H size part_count")
_PART = Layout("a part's header", "name:4s size")
_BITCODE = Layout("a program's header", "magic:4s dxil_version offset size")
_TABLE_OFFSET = SEAL.size + _DIRECTORY.size
# Parts may not overlap, but without a limit a file could still list millions of empty ones.
_MAX_PARTS = 4096


def unpack_container(data: bytes, origin: str) -> tuple[bytes, list[Part]]:
    """The bytes that the header claims, and the parts in them."""
    file = Part("the file", data, origin)
    directory = file.read(_DIRECTORY, SEAL.size)
    if directory["major"] != 1:
        raise file.error(SEAL.size, f"the container has version {directory['major']}, not 1")
    whole = file.slice(0, directory["size"], "the container")
    count = directory["part_count"]
    if count > _MAX_PARTS:
        raise file.error(_TABLE_OFFSET - 4, f"{count} parts are over the limit of {_MAX_PARTS}")
    parts = []
    end = _TABLE_OFFSET + 4 * count
    for offset in whole.words(_TABLE_OFFSET, count, f"the table of {count} parts"):
        header = whole.read(_PART, offset)
        name = header["name"].decode("latin-1")
        if offset < end:
            raise whole.error(offset, f"a part starts inside the data before it, at byte {offset}")
        body = whole.slice(offset + _PART.size, header["size"], f"part {name}")
        parts.append(Part(name, body.data, origin, body.offset))
        end = body.offset + len(body.data)
    return whole.data, parts


def pack_container(parts: Sequence[tuple[str, bytes]], *, preview: bool = False) -> bytes:
    chunks = [
        _PART.pack(name=name.encode("latin-1"), size=len(data)) + data for name, data in parts
    ]
    *offsets, size = accumulate(map(len, chunks), initial=_TABLE_OFFSET + 4 * len(parts))
    directory = _DIRECTORY.pack(major=1, size=size, part_count=len(parts))
    body = b"".join([directory, pack_words(offsets), *chunks])
    digest = PREVIEW_DIGEST if preview else container_digest(body)
    return SEAL.pack(magic=b"DXBC", digest=digest) + body


def encode_version(stage: Stage, model: Version) -> int:
    return stage << 16 | model[0] << 4 | model[1]


def pack_program(bitcode: bytes, target: Target) -> bytes:
    major, minor = target.dxil_version
    body = _BITCODE.pack(
        magic=b"DXIL", dxil_version=major << 8 | minor, offset=_BITCODE.size, size=len(bitcode)
    ) + padded(bitcode)
    version = encode_version(target.stage, target.model)
    return PROGRAM.pack(version=version, words=(PROGRAM.size + len(body)) // 4) + body


def program_bitcode(part: Part) -> Part:
    """The bitcode in a DXIL, ILDB or STAT part."""
    header = part.read(_BITCODE, PROGRAM.size)
    if header["magic"] != b"DXIL":
        raise part.error(PROGRAM.size, f"part {part.name} has no DXIL program header")
    return part.slice(PROGRAM.size + header["offset"], header["size"], "the bitcode")


def read_program(part: Part) -> Module:
    """The module in a DXIL, ILDB or STAT part."""
    from dxpass.formats.bitcode.reader import read_bitcode

    bitcode = program_bitcode(part)
    return read_bitcode(bitcode.data, part.origin, bitcode.offset)
