"""Reads a container."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import ContainerState, Source, container_of, is_as_read
from dxpass.dxil.model.target import ANY_MODEL, target_of
from dxpass.formats.container.digest import BYPASS_DIGEST, PREVIEW_DIGEST, container_digest
from dxpass.formats.container.envelope import SEAL, program_bitcode, read_program, unpack_container
from dxpass.formats.container.identity import is_private_pdb
from dxpass.formats.container.state import state_of_parts
from dxpass.formats.files import PdbFile
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, error_in_file
from dxpass.ir.fingerprint import fingerprint
from dxpass.ir.module import Module

if TYPE_CHECKING:
    from dxpass.formats.pdb.contents import Pdb

_DIGEST_OFFSET = 4


def read_container(
    data: bytes, origin: str, warn: Callable[[Diagnostic], object], pdb_file: PdbFile | None = None
) -> Module:
    """The container's module, with the other parts as its state."""
    claimed, parts = unpack_container(data, origin)
    if private := next(filter(is_private_pdb, parts), None):
        pdb_file = pdb_file if pdb_file and pdb_file.data else PdbFile("in PRIV", private.data)
    pdb = None
    if pdb_file:
        from dxpass.formats.pdb.reader import matching_pdb

        pdb = matching_pdb(parts, pdb_file, origin, warn)
    read = partial(_module_in_parts, parts, origin, pdb)
    module = read()
    # A `lib_6_x` is only for linking, so DXC never signs one.
    if (fault := _hash_fault(claimed)) and target_of(module).model != ANY_MODEL:
        warn(Diagnostic("warning", fault, Location(origin, offset=_DIGEST_OFFSET)))
    is_debug = any(part.name == "ILDB" for part in [*parts, *(pdb.parts if pdb else ())])
    _mark_as_read(module, data, read, is_debug)
    return module


def _module_in_parts(parts: Sequence[Part], origin: str, pdb: "Pdb | None") -> Module:
    """The debug module if there is one, else the one that Direct3D runs.

    A compiled root signature gives a module without code.
    """
    state = state_of_parts(parts)
    state = state._replace(has_reflection=state.part("STAT") is not None)
    if pdb:
        from dxpass.formats.pdb.reader import module_with_pdb

        return module_with_pdb(state, pdb)
    if program := state.part("DXIL"):
        program_bitcode(program)
        module = read_program(state.part("ILDB") or program)
    elif [part.name for part in state.parts if part.name != "PRIV"] == ["RTS0"]:
        module = Module(typed_pointers=True, origin=origin)
    else:
        raise _no_program(state, origin)
    module.container = state
    return module


def shipped_module(module: Module) -> Module:
    """What Direct3D runs. An unchanged container with debug info was read as its debug module."""
    state = container_of(module)
    program, source = state.part("DXIL"), state.source
    if not (program and source and source.has_debug_module and is_as_read(module)):
        return module
    shipped = read_program(program)
    shipped.container = state
    _mark_as_read(shipped, source.data, source.read, False)
    return shipped


def _mark_as_read(module: Module, data: bytes, read: Callable[[], Module], is_debug: bool) -> None:
    state, version, metadata = container_of(module), module.version, dict(module.named_metadata)
    source = Source(
        data, state.parts, version, metadata, version, fingerprint(module), is_debug, read
    )
    module.container = state._replace(source=source, code_digest=cache(lambda: _digest(read())))


def _digest(module: Module) -> bytes:
    from dxpass.formats.container.code import shipped_digest

    return shipped_digest(module)


def _no_program(container: ContainerState, origin: str) -> DxpassError:
    if old := container.part("SHEX") or container.part("SHDR"):
        return old.error(
            0,
            f"part {old.name} holds DXBC code of shader model 5 or older, not DXIL; "
            "compile the shader with dxc for shader model 6",
        )
    names = ", ".join([part.name for part in container.parts[:16]]) or "none"
    return error_in_file(origin, f"the container has no DXIL part (its parts: {names})", 0)


def _hash_fault(data: bytes) -> str:
    digest = Part("the container", data).read(SEAL)["digest"]
    if digest in (PREVIEW_DIGEST, BYPASS_DIGEST):
        return ""
    if not any(digest):
        return "the container's hash is zero: it was never signed, and Direct3D will refuse it"
    if digest != container_digest(data[SEAL.size :]):
        return "the container's hash is wrong: the file was damaged or edited after it was signed"
    return ""
