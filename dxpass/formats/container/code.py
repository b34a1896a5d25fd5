"""The code that a container ships, and whether it is still the code that was read."""

from copy import copy
from typing import NamedTuple

from dxpass.dxil.model.container_state import container_of, is_code_as_read
from dxpass.dxil.model.records import ROOT_SIGNATURE
from dxpass.dxil.model.reflection import ships_reflection
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.stripping import has_debug_info, strip_debug_info, strip_reflection
from dxpass.dxil.model.subobjects import SUBOBJECTS
from dxpass.dxil.model.target import target_of
from dxpass.formats.bitcode.writer import write_bitcode
from dxpass.formats.container.digest import md5_digest
from dxpass.formats.container.identity import shader_digest
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module

# Text and bitcode may keep these in metadata. A container keeps them in RTS0 and RDAT.
MOVED_TO_PARTS = (ROOT_SIGNATURE, SUBOBJECTS)


class Code(NamedTuple):
    """The module that Direct3D gets and its bitcode, and the bitcode with debug info, if any."""

    module: Module
    shipped: bytes
    debug: bytes | None


def code_of(module: Module) -> Code:
    kept = {k: nodes for k, nodes in module.named_metadata.items() if k not in MOVED_TO_PARTS}
    view = _with_metadata(module, kept)
    bitcode = write_bitcode(view)
    if not has_debug_info(module):
        return Code(module, bitcode, None)
    stripped = view.clone()
    stripped.container = None
    strip_debug_info(stripped)
    if not ships_reflection(module):
        strip_reflection(stripped)
    shipped = write_bitcode(stripped)
    stripped.container = module.container
    stripped.set_metadata(SUBOBJECTS, module.named_metadata.get(SUBOBJECTS))
    return Code(stripped, shipped, bitcode)


def shipped_digest(module: Module) -> bytes:
    """Of dxpass's own encoding, so it is the same for the same code from any file."""
    return md5_digest(code_of(module).shipped)


def current_hash(module: Module) -> bytes | None:
    """The digest in the HASH part. Edited code has none until it is written."""
    state = container_of(module)
    part = state.part("HASH")
    if part is None:
        return None
    holds = not module.definitions() or is_code_as_read(module)
    if holds or state.code_digest() == shipped_digest(module):
        return shader_digest({"HASH": part})
    return None


def outdated_parts(module: Module, code: Code) -> frozenset[str] | None:
    """Which of the parts that were read no longer hold; None if the shipped code has changed."""
    state = container_of(module)
    source = state.source
    if source is None:
        return frozenset() if state.code_digest() == md5_digest(code.shipped) else None
    # Reading the original again is slow, and most edits show in the target or the bindings.
    if _outline(_with_metadata(module, source.metadata)) != _outline(module):
        return None
    original = code_of(source.read())
    if original.shipped != code.shipped:
        return None
    if original.debug and not code.debug and not source.has_debug_module:
        # The debug info that has gone was in the DXIL part itself.
        return None
    stale = state.stale
    if original.debug != code.debug:
        # A debug module holds names that may have been edited. Without one they are in STAT.
        stale |= {"ILDB", "STAT"} if code.debug else {"ILDB"}
    return stale | {"RDAT"} if SUBOBJECTS in module.named_metadata else stale


def _outline(module: Module) -> object:
    return target_of(module), [resource.register for resource in read_resources(module)]


def _with_metadata(module: Module, named: dict[str, tuple[MDNode, ...]]) -> Module:
    """A view that shares the module's code."""
    view = copy(module)
    view.named_metadata = named
    return view
