"""Writes a container."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.binary import Layout
from dxpass.dxil.model.container_state import container_of, is_as_read, is_root_signature_only
from dxpass.dxil.model.reflection import has_reflection, ships_reflection
from dxpass.dxil.model.stripping import has_debug_info, strip_debug_info, strip_reflection
from dxpass.dxil.model.subobjects import SUBOBJECTS
from dxpass.dxil.model.target import NEWEST_RELEASED_MODEL, target_of
from dxpass.formats.bitcode.writer import write_bitcode
from dxpass.formats.container.digest import md5_digest
from dxpass.formats.container.envelope import pack_container, pack_program
from dxpass.formats.container.parts.derived_parts import DERIVED_PARTS, derived_parts
from dxpass.formats.container.parts.versions import format_version
from dxpass.ir.fingerprint import fingerprint
from dxpass.ir.module import Module

SHADER_HASH = Layout("the shader's hash", "includes_source digest:16s")
# These follow from the module and its state. Any other part is carried along as it is.
BUILT_PARTS = (*DERIVED_PARTS, "RTS0", "ILDB", "STAT", "HASH", "DXIL")
_ORDER = "SFI0 ISG1 OSG1 PSG1 VERS RDAT PSV0 RTS0 ILDB STAT ILDN HASH DXIL"
_ROOT_SIGNATURE = "dx.rootSignature"
# Text and bitcode may keep these in metadata. A container keeps them in RTS0 and RDAT.
_MOVED_TO_PARTS = (_ROOT_SIGNATURE, SUBOBJECTS)


class _Code(NamedTuple):
    """The module that Direct3D gets and its bitcode, and the bitcode with debug info, if any."""

    module: Module
    shipped: bytes
    debug: bytes | None


def write_container(module: Module) -> bytes:
    """The module is left as it is."""
    state = container_of(module)
    source = state.source
    if source and is_as_read(module) and source.fingerprint == fingerprint(module):
        return source.data
    if is_root_signature_only(module):
        return pack_container([(part.name, part.data) for part in state.parts])
    target = target_of(module)
    parts = _built_parts(module)
    # Validators refuse the compiler's version outside a library, and before 1.8.
    has_versions = target.is_library and format_version(module) >= (1, 8)
    dropped = BUILT_PARTS if has_versions else (*BUILT_PARTS, "VERS")
    listed = [*parts.items(), *[(p.name, p.data) for p in state.parts if p.name not in dropped]]
    if source and sorted(listed) == sorted((part.name, part.data) for part in source.parts):
        return source.data
    ranks = {name: rank for rank, name in enumerate(_ORDER.split())}
    listed.sort(key=lambda part: ranks.get(part[0], len(ranks)))
    return pack_container(listed, preview=target.model > NEWEST_RELEASED_MODEL)


def _built_parts(module: Module) -> dict[str, bytes]:
    state, target, code = container_of(module), target_of(module), _code_of(module)
    parts = derived_parts(code.module) | {"DXIL": pack_program(code.shipped, target)}
    if code.debug:
        parts["ILDB"] = pack_program(code.debug, target)
    if format_version(module) >= (1, 5):
        # After `dxc -Zss`, the hash is of the debug module.
        hashed = code.debug if state.hash_covers_source else None
        digest = md5_digest(hashed or code.shipped)
        parts["HASH"] = SHADER_HASH.pack(includes_source=hashed is not None, digest=digest)
    unchanged = _unchanged_parts(module, code, parts["DXIL"])
    parts |= {name: data for name, data in unchanged.items() if name in parts}
    if has_reflection(module):
        from dxpass.formats.container.parts.statistics import statistics_module

        parts["STAT"] = unchanged.get("STAT") or pack_program(
            write_bitcode(statistics_module(module)), target
        )
    if not target.is_library and (_ROOT_SIGNATURE in module.named_metadata or state.part("RTS0")):
        from dxpass.dxil.model.root_signature.storage import serialized_root_signature

        if (part := serialized_root_signature(module)) and part.data:
            parts["RTS0"] = part.data
    return parts


def _unchanged_parts(module: Module, code: _Code, program: bytes) -> dict[str, bytes]:
    """The parts that were read, if the code that ships is still the same.

    Encoding that code again would change its hash, by which tools find the shader's PDB.
    """
    state = container_of(module)
    source = state.source
    old = source.part("DXIL") if source else None
    # A program starts with its stage and shader model, so most edits need no comparison.
    if source is None or old is None or old.data[:4] != program[:4]:
        return {}
    from dxpass.formats.container.reader import module_in_parts

    original = _code_of(module_in_parts(source.parts))
    if original.shipped != code.shipped:
        return {}
    stale = state.stale
    if original.debug != code.debug:
        # A debug module holds names that may have been edited. Without one they are in STAT.
        stale |= {"ILDB", "STAT"} if code.debug else {"ILDB"}
    if SUBOBJECTS in module.named_metadata:
        stale |= {"RDAT"}
    return {part.name: part.data for part in state.parts if part.name not in stale}


def _code_of(module: Module) -> _Code:
    bitcode = write_bitcode(_without_moved_metadata(module))
    if not has_debug_info(module):
        return _Code(module, bitcode, None)
    from dxpass.formats.bitcode.reader import read_bitcode

    stripped = read_bitcode(bitcode, module.origin)
    strip_debug_info(stripped)
    if not ships_reflection(module):
        strip_reflection(stripped)
    shipped = write_bitcode(stripped)
    stripped.container = module.container
    stripped.set_metadata(SUBOBJECTS, module.named_metadata.get(SUBOBJECTS))
    return _Code(stripped, shipped, bitcode)


def _without_moved_metadata(module: Module) -> Module:
    """A view that shares the module's code."""
    if module.named_metadata.keys().isdisjoint(_MOVED_TO_PARTS):
        return module
    from copy import copy

    view = copy(module)
    view.named_metadata = {
        name: nodes for name, nodes in module.named_metadata.items() if name not in _MOVED_TO_PARTS
    }
    return view
