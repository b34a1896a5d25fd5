"""Chooses among text, bitcode, containers and PDBs. Each codec is imported when it is needed."""

import os
from collections.abc import Callable

from dxpass.dxil.model.container_state import container_of, is_root_signature_only
from dxpass.formats.files import PDB_MAGIC, PdbFile, check_size, decode_text, read_file
from dxpass.ir.diagnostics import Diagnostic, DxpassError, error_at, error_in_file
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import to_bytes

FILETYPES = ("asm", "bc", "obj")
EXTENSIONS = {
    **{".ll": "asm", ".bc": "bc"},
    **dict.fromkeys([".dxil", ".dxo", ".cso", ".bin"], "obj"),
}
USUAL_EXTENSIONS = {"asm": ".ll", "bc": ".bc", "obj": ".dxil"}
_BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


def filetype_of(path: str) -> str:
    return EXTENSIONS.get(os.path.splitext(path)[1].lower(), "asm")


def filetype_in(data: bytes) -> str:
    """The format that the content shows."""
    if data.startswith(b"DXBC"):
        return "obj"
    return "bc" if data.startswith(_BITCODE_MAGICS) else "asm"


def pdb_for(path: str, data: bytes, place: str, *, nearby: bool = False) -> PdbFile | None:
    """The PDB of the shader that was read from `path`: the file `place`, or one in that folder.

    With `nearby` and no `place`, it is looked for beside the shader, and may well be missing.
    """
    if place and not os.path.isdir(place):
        return PdbFile(place, read_file(place), is_required=True)
    if filetype_in(data) != "obj" or not (place or (nearby and b"ILDN" in data)):
        return None
    from dxpass.formats.pdb.files import find_pdb

    found = find_pdb(data, place or os.path.dirname(path))
    return found if place or (found and found.data is not None) else None


def decode(
    data: bytes,
    origin: str,
    warn: Callable[[Diagnostic], object],
    pdb: PdbFile | None = None,
    *,
    needs_code: bool = True,
) -> Module:
    """A verified module. The content says what format it is in. A slim PDB's has no code."""
    check_size(len(data), origin)
    filetype = filetype_in(data)
    if filetype == "obj":
        from dxpass.formats.container.reader import read_container

        return read_container(data, origin, warn, pdb)
    if pdb:
        raise error_in_file(origin, f"the PDB {pdb.path} can only be read with its container")
    if filetype == "bc":
        return _decode_bitcode(data, origin)
    if data.startswith(PDB_MAGIC):
        from dxpass.formats.pdb.reader import read_pdb

        return read_pdb(data, origin, needs_code=needs_code)
    if data[1:4] == bytes(3):
        from dxpass.formats.container import root_signature_file

        if root_signature_file.is_serialized_root_signature(data):
            return root_signature_file.root_signature_module(data, origin)
    return _decode_text(data, origin, warn)


def _decode_bitcode(data: bytes, origin: str) -> Module:
    from dxpass.formats.bitcode.notes_block import notes_in
    from dxpass.formats.bitcode.reader import read_bitcode

    module = read_bitcode(data, origin)
    if notes := notes_in(data, origin):
        from dxpass.formats.listing.notes_reader import read_notes

        module.container = read_notes(notes.split("\n"), origin)
    return module


def _decode_text(data: bytes, origin: str, warn: Callable[[Diagnostic], object]) -> Module:
    from dxpass.formats.text.module_parser import parse_module

    text = decode_text(data, origin)
    if not text or text.isspace():
        raise error_in_file(origin, "the input is empty")
    try:
        module = parse_module(text, origin)
    except DxpassError as error:
        if "\x1b[" in (place := error.diagnostics[0].location).excerpt:
            message = "the text has a terminal's colour codes in it; save it without colour"
            raise DxpassError([Diagnostic("error", message, place)]) from None
        from dxpass.dxil.model.root_signature.parser import starts_like_root_signature
        from dxpass.formats.container.root_signature_file import root_signature_module

        if not starts_like_root_signature(text):
            raise
        return root_signature_module(data, origin)
    if module.typed_pointers or not module.functions:
        from dxpass.formats.listing.reader import state_in_comments

        module.container = state_in_comments(module.source_lines, origin, warn)
        module.typed_pointers |= is_root_signature_only(module)
    return module


def encode(
    module: Module, filetype: str, warn: Callable[[Diagnostic], object] = lambda warning: None
) -> bytes:
    if filetype == "asm":
        # Text gets the tables only when a pass has changed what its own tables said.
        state = container_of(module)
        if not (state.source or state.stale or is_root_signature_only(module)):
            return to_bytes(str(module))
        from dxpass.formats.listing.heading import listing_text

        return to_bytes(listing_text(module))
    _require_dxil(module)
    if filetype == "bc":
        from dxpass.formats.bitcode.notes_block import with_notes
        from dxpass.formats.bitcode.writer import write_bitcode

        return with_notes(write_bitcode(module), container_of(module).describe(module))
    from dxpass.formats.container.writer import write_container

    return write_container(module, warn)


def encode_with_pdb(
    module: Module, filetype: str, place: str, warn: Callable[[Diagnostic], object]
) -> tuple[bytes, PdbFile | None]:
    """The output, and a PDB that matches it if there is a `place`, a file or folder, for one."""
    if not place:
        return encode(module, filetype, warn), None
    if filetype != "obj":
        raise error_at(module, "a PDB goes with a container, not with text or bitcode")
    _require_dxil(module)
    from dxpass.formats.container.writer import write_container_and_pdb
    from dxpass.formats.pdb.files import stated_name

    return write_container_and_pdb(module, stated_name(place), warn)


def _require_dxil(module: Module) -> None:
    if not module.typed_pointers:
        raise error_at(
            module, "modern IR can only be written as text; run -passes=legalize,shader-flags first"
        )
