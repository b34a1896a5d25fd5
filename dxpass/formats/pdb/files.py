"""Where PDBs are on disk: finding a shader's own, and storing a new one."""

from __future__ import annotations

import os
import re

from dxpass.formats.container.envelope import unpack_container
from dxpass.formats.container.identity import hashed_name, pdb_name_in, shader_digest
from dxpass.formats.files import PdbFile, make_folder, read_file, write_file
from dxpass.ir.diagnostics import DxpassError, error_in_file


def find_pdb(container: bytes, folder: str) -> PdbFile | None:
    """The PDB that the shader names, or else the one named after its hash.

    If the shader names one and neither is there, the result has no data.
    """
    try:
        parts = {part.name: part for part in unpack_container(container, "")[1]}
        named = pdb_name_in(parts["ILDN"]) if "ILDN" in parts else ""
        # The name is the shader's own text, so it must not lead out of the folder.
        names = [re.split(r"[/\\:]", named)[-1]] if named else []
        names += [hashed_name(shader_digest(parts))] if "DXIL" in parts else []
    except DxpassError:
        # The container's reader says what is wrong with it.
        return None
    if "ILDB" in parts:
        return None
    for path in [os.path.join(folder, name) for name in names]:
        if os.path.isfile(path):
            return PdbFile(path, read_file(path))
    return PdbFile(os.path.join(folder, names[0]), None) if named else None


def stated_name(place: str) -> str:
    """The name of the file at `place`. It is empty for a folder, where the hash is the name."""
    return "" if os.path.isdir(place) else os.path.basename(place)


def store_pdb(place: str, pdb: PdbFile, container_path: str) -> None:
    """Write it to the file `place`, or under its own name into that folder.

    This comes before the container is written, which then never names a PDB that is missing.
    """
    assert pdb.data is not None
    if not stated_name(place):
        make_folder(place)
        place = os.path.join(place, pdb.path)
    if os.path.realpath(place) == os.path.realpath(container_path):
        raise error_in_file(place, "the PDB and the container need different files")
    write_file(place, pdb.data)
