"""HASH and ILDN: the hash and the file name by which tools find a shader's PDB."""

from __future__ import annotations

from collections.abc import Mapping

from dxpass.dxil.binary import Layout, Part, padded
from dxpass.formats.container.digest import md5_digest
from dxpass.formats.container.envelope import program_bitcode
from dxpass.formats.files import PDB_MAGIC
from dxpass.ir.text.spelling import from_bytes, to_bytes

SHADER_HASH = Layout("the shader's hash", "includes_source digest:16s")
_NAME = Layout("the header of the PDB's name", "flags:H length:H")


def shader_digest(parts: Mapping[str, Part]) -> bytes:
    """Before validator 1.5 there is no HASH part, and the hash follows from the code."""
    if "HASH" in parts:
        return bytes(parts["HASH"].read(SHADER_HASH)["digest"])
    return md5_digest(program_bitcode(parts["DXIL"]).data)


def hashed_name(digest: bytes) -> str:
    """What DXC calls a PDB that it is given only a folder for."""
    return f"{digest.hex()}.pdb"


def pdb_name_in(part: Part) -> str:
    """The name in an ILDN part. Tools read up to the NUL, whatever length the header states."""
    return from_bytes(part.data[_NAME.size :].partition(b"\0")[0])


def pdb_name_part(name: str) -> bytes:
    spelled = to_bytes(name)
    return padded(_NAME.pack(length=len(spelled)) + spelled + b"\0")


def is_private_pdb(part: Part) -> bool:
    """Whether it is the PDB that `dxc -Qpdb_in_private` puts into the container."""
    return part.name == "PRIV" and part.data.startswith(PDB_MAGIC)
