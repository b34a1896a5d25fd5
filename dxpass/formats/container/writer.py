"""Writes a container."""

from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.target import NEWEST_RELEASED_MODEL, module_flag, target_of
from dxpass.formats.bitcode.writer import write_bitcode
from dxpass.formats.container.binary import Layout
from dxpass.formats.container.contents import Container, container_of, is_as_read
from dxpass.formats.container.digest import md5_digest
from dxpass.formats.container.envelope import pack_container, pack_program
from dxpass.formats.container.parts.derived_parts import DERIVED_PARTS, derived_parts
from dxpass.formats.container.parts.versions import format_version
from dxpass.ir.module import Module

SHADER_HASH = Layout("the shader's hash", "includes_source digest:16s")
_ORDER = "SFI0 ISG1 OSG1 PSG1 VERS RDAT PSV0 RTS0 ILDB STAT ILDN HASH DXIL"
_REBUILT = (*DERIVED_PARTS, "RTS0", "ILDB", "STAT", "HASH", "DXIL")
# Text and bitcode keep these in metadata. A container keeps them in RTS0 and RDAT.
_MOVED_TO_PARTS = ("dx.rootSignature", "dx.subobjects")


def write_container(module: Module) -> bytes:
    """The module is left as it is."""
    container = container_of(module)
    if is_as_read(module):
        return container.data
    target, version = target_of(module), format_version(module)
    full = shipped = write_bitcode(_without_moved_metadata(module))
    parts: dict[str, bytes] = {}
    if "llvm.dbg.cu" in module.named_metadata or module_flag(module, "Debug Info Version"):
        parts["ILDB"] = pack_program(full, target)
        stripped = _stripped_copy(module, full)
        shipped = write_bitcode(_without_moved_metadata(stripped))
        parts |= derived_parts(stripped)
    else:
        parts |= derived_parts(module)
    parts["DXIL"] = pack_program(shipped, target)
    if version >= (1, 5):
        parts["HASH"] = _shader_hash(container, full if "ILDB" in parts else None, shipped)
    if not target.is_library and (root_signature := _root_signature(module, container)):
        parts["RTS0"] = root_signature
    if _has_reflection(module, container):
        from dxpass.formats.container.parts.statistics import statistics_module

        parts["STAT"] = pack_program(write_bitcode(statistics_module(module)), target)
    # Validators refuse the compiler's version outside a library, and before 1.8.
    dropped = _REBUILT if target.is_library and version >= (1, 8) else (*_REBUILT, "VERS")
    kept = [(part.name, part.data) for part in container.parts if part.name not in dropped]
    ranks = {name: rank for rank, name in enumerate(_ORDER.split())}
    ordered = sorted([*parts.items(), *kept], key=lambda part: ranks.get(part[0], len(ranks)))
    return pack_container(ordered, preview=target.model > NEWEST_RELEASED_MODEL)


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


def _stripped_copy(module: Module, bitcode: bytes) -> Module:
    """What Direct3D gets of a module with debug info."""
    from dxpass.dxil.model.stripping import strip_debug_info, strip_reflection
    from dxpass.formats.bitcode.reader import read_bitcode
    from dxpass.formats.container.reflection import ships_reflection

    stripped = read_bitcode(bitcode, module.origin)
    strip_debug_info(stripped)
    if not ships_reflection(module):
        strip_reflection(stripped)
    stripped.container = module.container
    stripped.set_metadata("dx.subobjects", module.named_metadata.get("dx.subobjects"))
    return stripped


def _shader_hash(container: Container, debug: bytes | None, shipped: bytes) -> bytes:
    """Of the debug module if the old hash was, as after `dxc -Zss`."""
    old = container.part("HASH")
    source = debug if old and old.read(SHADER_HASH)["includes_source"] else None
    digest = md5_digest(source or shipped)
    return SHADER_HASH.pack(includes_source=source is not None, digest=digest)


def _root_signature(module: Module, container: Container) -> bytes:
    if "dx.rootSignature" not in module.named_metadata and not container.part("RTS0"):
        return b""
    from dxpass.formats.container.root_signature import embedded_root_signature

    part = embedded_root_signature(module)
    return part.data if part else b""


def _has_reflection(module: Module, container: Container) -> bool:
    """A container that was read without STAT gets none."""
    if container.data:
        return container.part("STAT") is not None
    if "dx.typeAnnotations" in module.named_metadata:
        return True
    resources = read_resources(module)
    if not resources or any(resource.name for resource in resources):
        return bool(resources)
    from dxpass.formats.container.reflection import reflection_of

    return bool(reflection_of(module).resources)
