"""What a shader's PDB holds: the hash of its shader, and a container of debug parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dxpass.dxil.binary import Layout, Part, pack_words
from dxpass.formats.container.envelope import pack_container, unpack_container
from dxpass.formats.pdb.msf import pack_streams, read_streams
from dxpass.ir.diagnostics import error_in_file

_IDENTITY_STREAM, _CONTAINER_STREAM = 1, 5
_IDENTITY = Layout("the PDB's identity", "version signature age digest:16s")
_VERSION = 20000404
# An empty table of stream names, which must have room for one.
_NO_NAMED_STREAMS = pack_words([0, 0, 1, 0, 0, 0, 0])


class Pdb(NamedTuple):
    """`digest` is the hash of the shader. A full PDB has an ILDB part, and a slim one STAT."""

    digest: bytes
    parts: tuple[Part, ...]

    def part(self, name: str) -> Part | None:
        return next((part for part in self.parts if part.name == name), None)


def unpack_pdb(data: bytes, origin: str) -> Pdb:
    identity, container = read_streams(data, origin, [_IDENTITY_STREAM, _CONTAINER_STREAM])
    if not container.startswith(b"DXBC") or len(identity) < _IDENTITY.size:
        raise error_in_file(origin, "this PDB is not a shader's: it holds no DXIL container")
    # The stream is scattered over the file, so offsets in messages count from its own start.
    parts = unpack_container(container, f"{origin}(container)")[1]
    return Pdb(_IDENTITY.unpack(identity[: _IDENTITY.size])["digest"], tuple(parts))


def pack_pdb(digest: bytes, parts: Sequence[tuple[str, bytes]]) -> bytes:
    streams = [b""] * (_CONTAINER_STREAM + 1)
    identity = _IDENTITY.pack(version=_VERSION, age=1, digest=digest)
    streams[_IDENTITY_STREAM] = identity + _NO_NAMED_STREAMS
    streams[_CONTAINER_STREAM] = pack_container(parts)
    return pack_streams(streams)
