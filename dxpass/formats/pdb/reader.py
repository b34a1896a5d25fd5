"""Reads a PDB, on its own or together with the shader that it belongs to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import ContainerState, container_of
from dxpass.dxil.model.reflection import reflection_of
from dxpass.formats.container.code import MOVED_TO_PARTS, code_of, shipped_digest
from dxpass.formats.container.digest import md5_digest
from dxpass.formats.container.envelope import program_bitcode, read_program
from dxpass.formats.container.identity import shader_digest
from dxpass.formats.container.state import state_of_parts
from dxpass.formats.files import PdbFile
from dxpass.formats.pdb.contents import Pdb, unpack_pdb
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, error_in_file
from dxpass.ir.module import Module

# The PDB's copies of the parts that tie a shader to it.
_IDENTITY_PARTS = ("ILDN", "HASH")


def read_pdb(data: bytes, origin: str, *, needs_code: bool = True) -> Module:
    """The debug module. A slim PDB has no code, so it can give only its reflection's module."""
    pdb = unpack_pdb(data, origin)
    program = pdb.part("ILDB") or pdb.part("STAT")
    if program is None:
        raise error_in_file(origin, "this PDB holds neither code (ILDB) nor reflection (STAT)")
    if program.name == "STAT" and needs_code:
        raise error_in_file(
            origin,
            "this is a slim PDB (dxc -Zs), which holds source and reflection but no code; give "
            "the shader as the input and this file with --pdb",
        )
    module = _module_in(program, pdb)
    module.origin = origin
    if program.name == "ILDB":
        # As the shader's own container had them.
        counted = reflection_of(module)._replace(has_instruction_counts=True)
        module.container = container_of(module)._replace(
            reflection=lambda: counted,
            code_digest=cache(lambda: shipped_digest(_module_in(program, pdb))),
        )
    return module


def _module_in(program: Part, pdb: Pdb) -> Module:
    module = read_program(program)
    state = state_of_parts(part for part in pdb.parts if part.name in _IDENTITY_PARTS)
    module.container = _with_pdb(state, pdb)._replace(has_reflection=True)
    return module


def module_with_pdb(state: ContainerState, pdb: Pdb) -> Module:
    """A container's module, with the debug info, reflection and source of its PDB."""
    program, debug = state.part("DXIL"), state.part("ILDB") or pdb.part("ILDB")
    assert program is not None
    module = read_program(debug or program)
    module.origin = program.origin
    if debug:
        # The container's are the ones that count: they change without changing the hash.
        for name in MOVED_TO_PARTS:
            module.set_metadata(name, None)
    elif (statistics := pdb.part("STAT")) and not state.part("STAT"):
        state = state._replace(reflection=state_of_parts([statistics]).reflection)
    module.container = _with_pdb(state, pdb)
    return module


def _with_pdb(state: ContainerState, pdb: Pdb) -> ContainerState:
    rebuilt = (*_IDENTITY_PARTS, "ILDB", "STAT")
    return state._replace(
        pdb_parts=tuple(part for part in pdb.parts if part.name not in rebuilt),
        debug_is_separate=state.part("ILDB") is None,
    )


def matching_pdb(
    parts: Sequence[Part], file: PdbFile, origin: str, warn: Callable[[Diagnostic], object]
) -> Pdb | None:
    """The PDB, if it is that of the shader with these parts.

    One that the user named must be. Any other gets a warning, and the shader is read without it.
    """
    try:
        pdb = None if file.data is None else unpack_pdb(file.data, file.path)
        fault = _mismatch(parts, pdb) if pdb else "there is no such file"
    except DxpassError as error:
        if file.is_required:
            raise
        fault = error.diagnostics[0].message
    if not fault:
        return pdb
    if file.is_required:
        raise error_in_file(origin, f"the PDB {file.path} is not this shader's: {fault}")
    warn(Diagnostic("warning", f"the PDB {file.path} is not used: {fault}", Location(origin)))
    return None


def _mismatch(parts: Sequence[Part], pdb: Pdb) -> str:
    """Why the PDB is not that of the shader with these parts; empty if it is."""
    by_name = {part.name: part for part in parts}
    if "DXIL" not in by_name:
        return "the input holds no shader"
    if md5_digest(program_bitcode(by_name["DXIL"]).data) == pdb.digest:
        return ""
    digest, debug = shader_digest(by_name), pdb.part("ILDB")
    if digest != pdb.digest and ("HASH" in by_name or debug is None):
        return f"it is for the hash {pdb.digest.hex()}, and the shader has {digest.hex()}"
    if debug is None:
        return ""
    # The PDB's code is about to stand in for the shader's, and this hash does not vouch for it.
    state = state_of_parts(part for part in parts if part.name != "ILDB")
    shipped = code_of(read_program(by_name["DXIL"])).shipped
    is_same = shipped == code_of(module_with_pdb(state, pdb)).shipped
    return "" if is_same else "its code differs from the shader's"
