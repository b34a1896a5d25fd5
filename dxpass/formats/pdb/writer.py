"""Writes the PDB for a shader's container."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy

from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import container_of
from dxpass.dxil.model.records import ROOT_SIGNATURE
from dxpass.dxil.model.stripping import has_debug_info
from dxpass.dxil.model.subobjects import SUBOBJECTS, bytes_node, subobject_records
from dxpass.dxil.model.target import target_of
from dxpass.formats.bitcode.writer import write_bitcode
from dxpass.formats.container.envelope import pack_program
from dxpass.formats.container.identity import shader_digest
from dxpass.formats.container.parts.statistics import statistics_module
from dxpass.formats.pdb.contents import pack_pdb
from dxpass.ir.module import Module


def write_pdb(module: Module, parts: Mapping[str, bytes]) -> bytes:
    """`parts` are those of the module's container. Without debug info, the PDB is a slim one."""
    listed = [(name, parts[name]) for name in ("ILDN", "HASH") if name in parts]
    listed += [(part.name, part.data) for part in container_of(module).pdb_parts]
    if has_debug_info(module):
        name, program = "ILDB", _whole_module(module, parts.get("RTS0"))
    else:
        name, program = "STAT", statistics_module(module)
    listed.append((name, pack_program(write_bitcode(program), target_of(module))))
    return pack_pdb(shader_digest({name: Part(name, data) for name, data in parts.items()}), listed)


def _whole_module(module: Module, root_signature: bytes | None) -> Module:
    """A view with the root signature and the subobjects in metadata, as DXC's PDBs have them."""
    view = copy(module)
    view.named_metadata = dict(module.named_metadata)
    if root_signature:
        view.named_metadata[ROOT_SIGNATURE] = (bytes_node(root_signature),)
    if records := subobject_records(module):
        view.named_metadata[SUBOBJECTS] = records
    return view
