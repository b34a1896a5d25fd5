"""Writes a container, and keeps its name for a PDB true."""

from __future__ import annotations

from collections.abc import Callable

from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import (
    container_of,
    is_as_read,
    is_code_as_read,
    is_root_signature_only,
)
from dxpass.dxil.model.records import ROOT_SIGNATURE
from dxpass.dxil.model.reflection import has_reflection
from dxpass.dxil.model.stripping import has_debug_info
from dxpass.dxil.model.target import NEWEST_RELEASED_MODEL, target_of
from dxpass.formats.bitcode.writer import write_bitcode
from dxpass.formats.container.code import code_of, outdated_parts
from dxpass.formats.container.digest import md5_digest
from dxpass.formats.container.envelope import pack_container, pack_program
from dxpass.formats.container.identity import (
    SHADER_HASH,
    hashed_name,
    is_private_pdb,
    pdb_name_in,
    pdb_name_part,
    shader_digest,
)
from dxpass.formats.container.parts.derived_parts import DERIVED_PARTS, derived_parts
from dxpass.formats.container.parts.versions import format_version
from dxpass.formats.files import PdbFile
from dxpass.ir.diagnostics import Diagnostic, Location
from dxpass.ir.module import Module

Warn = Callable[[Diagnostic], object]
# These follow from the module and its state. Any other part is carried along as it is.
BUILT_PARTS = (*DERIVED_PARTS, "RTS0", "ILDB", "STAT", "HASH", "DXIL")
_ORDER = "SFI0 ISG1 OSG1 PSG1 VERS RDAT PSV0 RTS0 ILDB STAT ILDN HASH DXIL"
_ADVICE = "--write-pdb writes one that matches, and strip<debug> drops it without this warning"


def write_container(module: Module, warn: Warn = lambda warning: None) -> bytes:
    """The module is left as it is."""
    state = container_of(module)
    if state.source and is_as_read(module) and is_code_as_read(module):
        return state.source.data
    if is_root_signature_only(module):
        return pack_container([(part.name, part.data) for part in state.parts])
    parts, is_same_code = _built_parts(module)
    if not is_same_code:
        _leave_old_pdb(module, parts, warn)
    return _packed(module, parts)


def write_container_and_pdb(module: Module, name: str, warn: Warn) -> tuple[bytes, PdbFile | None]:
    """The debug info goes into the PDB alone. Without `name`, the PDB is named after the hash."""
    from dxpass.formats.pdb.writer import write_pdb

    if not _can_write_pdb(module):
        if not is_root_signature_only(module):
            message = "no PDB is written, since the shader has no debug info; give it with --pdb"
            warn(Diagnostic("warning", message, Location(module.origin)))
        return write_container(module, warn), None
    parts, is_same_code = _built_parts(module)
    parts.pop("ILDB", None)
    name = name or _hashed_name(parts)
    # The first validator refuses the part with the name.
    if format_version(module) >= (1, 1):
        parts["ILDN"] = pdb_name_part(name)
    pdb = write_pdb(module, parts)
    if any(map(is_private_pdb, container_of(module).parts)):
        parts["PRIV"] = pdb
    if not (is_same_code or has_debug_info(module)):
        message = "a slim PDB holds only source, and compiling that gives the code before this edit"
        warn(Diagnostic("remark", message, Location(module.origin)))
    return _packed(module, parts), PdbFile(name, pdb)


def _can_write_pdb(module: Module) -> bool:
    return has_debug_info(module) or bool(container_of(module).pdb_parts)


def _hashed_name(parts: dict[str, bytes]) -> str:
    return hashed_name(shader_digest({name: Part(name, data) for name, data in parts.items()}))


def _leave_old_pdb(module: Module, parts: dict[str, bytes], warn: Warn) -> None:
    """New code takes a new name if its debug info is in the container, and otherwise has none.

    An empty part stands for one that is to go.
    """
    state = container_of(module)
    old_name, has_private = state.part("ILDN"), any(map(is_private_pdb, state.parts))
    rewrites_private = has_private and _can_write_pdb(module)
    lost = []
    if old_name and ("ILDB" in parts or rewrites_private):
        parts["ILDN"] = pdb_name_part(_hashed_name(parts))
    elif old_name:
        parts["ILDN"] = b""
        lost.append(f"the name of its PDB, '{pdb_name_in(old_name)}'")
    if rewrites_private:
        from dxpass.formats.pdb.writer import write_pdb

        parts["PRIV"] = write_pdb(module, parts)
    elif has_private:
        parts["PRIV"] = b""
        lost.append("the PDB in its private data")
    if lost:
        message = f"the code has changed, so the shader loses {' and '.join(lost)}"
        warn(Diagnostic("warning", message, Location(module.origin), notes=(_ADVICE,)))


def _packed(module: Module, parts: dict[str, bytes]) -> bytes:
    state, target = container_of(module), target_of(module)
    # Validators refuse the compiler's version outside a library, and before 1.8.
    has_versions = target.is_library and format_version(module) >= (1, 8)
    dropped = {*BUILT_PARTS, *parts, *([] if has_versions else ["VERS"])}
    listed = [(name, data) for name, data in parts.items() if data]
    listed += [(part.name, part.data) for part in state.parts if part.name not in dropped]
    source = state.source
    if source and sorted(listed) == sorted((part.name, part.data) for part in source.parts):
        return source.data
    ranks = {name: rank for rank, name in enumerate(_ORDER.split())}
    # Private data may have any length, so it comes last.
    listed.sort(key=lambda part: ranks.get(part[0], len(ranks) + (part[0] == "PRIV")))
    return pack_container(listed, preview=target.model > NEWEST_RELEASED_MODEL)


def _built_parts(module: Module) -> tuple[dict[str, bytes], bool]:
    """The parts that follow from the module, and whether its shipped code is what was read.

    If it is, the parts keep their bytes. Encoding the code again would change its hash, by which
    tools find the shader's PDB.
    """
    state, target = container_of(module), target_of(module)
    if is_code_as_read(module) and "RDAT" not in state.stale:
        stale: frozenset[str] | None = state.stale
        parts = {part.name: part.data for part in state.parts if part.name in BUILT_PARTS}
    else:
        parts, stale = _encoded_parts(module)
    old = {} if stale is None else {p.name: p.data for p in state.parts if p.name not in stale}
    parts |= {name: data for name, data in old.items() if name in parts}
    if has_reflection(module):
        parts["STAT"] = old.get("STAT") or _statistics(module)
    if not target.is_library and (ROOT_SIGNATURE in module.named_metadata or state.part("RTS0")):
        from dxpass.dxil.model.root_signature.storage import serialized_root_signature

        if part := serialized_root_signature(module):
            parts["RTS0"] = part.data
    return parts, stale is not None


def _encoded_parts(module: Module) -> tuple[dict[str, bytes], frozenset[str] | None]:
    state, target, code = container_of(module), target_of(module), code_of(module)
    parts = derived_parts(code.module) | {"DXIL": pack_program(code.shipped, target)}
    if code.debug and not state.debug_is_separate:
        parts["ILDB"] = pack_program(code.debug, target)
    if format_version(module) >= (1, 5):
        # After `dxc -Zss`, the hash is of the debug module.
        hashed = code.debug if state.hash_covers_source else None
        digest = md5_digest(hashed or code.shipped)
        parts["HASH"] = SHADER_HASH.pack(includes_source=hashed is not None, digest=digest)
    return parts, outdated_parts(module, code)


def _statistics(module: Module) -> bytes:
    from dxpass.formats.container.parts.statistics import statistics_module

    return pack_program(write_bitcode(statistics_module(module)), target_of(module))
