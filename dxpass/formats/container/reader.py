"""Reads a container."""

from collections.abc import Callable, Iterable

from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import ContainerState, Source, container_of, is_as_read
from dxpass.formats.container.digest import BYPASS_DIGEST, PREVIEW_DIGEST, container_digest
from dxpass.formats.container.envelope import SEAL, program_bitcode, read_program, unpack_container
from dxpass.formats.container.state import state_of_parts
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, error_in_file
from dxpass.ir.fingerprint import fingerprint
from dxpass.ir.module import Module

_DIGEST_OFFSET = 4


def read_container(data: bytes, origin: str, warn: Callable[[Diagnostic], object]) -> Module:
    """The container's module, with the other parts as its state."""
    claimed, parts = unpack_container(data, origin)
    module = module_in_parts(parts, origin)
    if fault := _hash_fault(claimed):
        warn(Diagnostic("warning", fault, Location(origin, offset=_DIGEST_OFFSET)))
    _mark_as_read(module, data)
    return module


def module_in_parts(parts: Iterable[Part], origin: str = "") -> Module:
    """The debug module if there is one, else the one that Direct3D runs.

    A compiled root signature gives a module without code.
    """
    state = state_of_parts(parts)
    if program := state.part("DXIL"):
        program_bitcode(program)
        module = read_program(state.part("ILDB") or program)
    elif [part.name for part in state.parts if part.name != "PRIV"] == ["RTS0"]:
        module = Module(typed_pointers=True, origin=origin)
    else:
        raise _no_program(state, origin)
    module.container = state._replace(has_reflection=state.part("STAT") is not None)
    return module


def shipped_module(module: Module) -> Module:
    """What Direct3D runs. An unchanged container with debug info was read as its debug module."""
    state = container_of(module)
    program = state.part("DXIL")
    if not (program and state.source and state.part("ILDB") and is_as_read(module)):
        return module
    shipped = read_program(program)
    shipped.container = state
    _mark_as_read(shipped, state.source.data)
    return shipped


def _mark_as_read(module: Module, data: bytes) -> None:
    state = container_of(module)
    source = Source(data, state.parts, module.version, fingerprint(module))
    module.container = state._replace(source=source)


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
