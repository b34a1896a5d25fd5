"""Reads a container."""

from collections.abc import Callable

from dxpass.formats.container.binary import Part
from dxpass.formats.container.contents import Container, read_program
from dxpass.formats.container.digest import BYPASS_DIGEST, PREVIEW_DIGEST, container_digest
from dxpass.formats.container.envelope import SEAL, program_bitcode, unpack_container
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, error_in_file
from dxpass.ir.module import Module

_DIGEST_OFFSET = 4


def read_container(data: bytes, origin: str, warn: Callable[[Diagnostic], object]) -> Module:
    """The debug module if there is one, else the one that Direct3D runs."""
    claimed, parts = unpack_container(data, origin)
    container = Container(data, parts)
    program = container.part("DXIL")
    if program is None:
        raise _no_program(container, origin)
    program_bitcode(program)
    module = read_program(container.part("ILDB") or program)
    if fault := _hash_fault(claimed):
        warn(Diagnostic("warning", fault, Location(origin, offset=_DIGEST_OFFSET)))
    module.container, container.version = container, module.version
    return module


def _no_program(container: Container, origin: str) -> DxpassError:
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
