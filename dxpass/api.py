"""Loading and saving modules, for programs that embed dxpass."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from typing import Any

from dxpass.formats.codec import FILETYPES, decode, encode_with_pdb, filetype_of, pdb_for
from dxpass.formats.files import PdbFile, read_file, write_file
from dxpass.ir.diagnostics import Diagnostic, DxpassWarning, raise_warnings
from dxpass.ir.inventory import forget_inventories
from dxpass.ir.module import Module
from dxpass.ir.text import spelling
from dxpass.pipeline.output_checks import check_output


def load(
    source: object,
    *,
    name: str = "",
    pdb: str | os.PathLike[str] | bytes | None = None,
    on_warning: Callable[[Diagnostic], object] | None = None,
) -> Module:
    """Read text, bitcode, a container or a PDB from a path, from bytes, or from an llvmlite module.

    `name` stands for the source in diagnostics. `pdb` is a container's PDB: its bytes, its path or
    its folder. Warnings, such as a wrong hash, go to `on_warning`.
    """
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        data, name = read_file(path), name or path
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif type(source).__module__.startswith("llvmlite."):
        data = spelling.to_bytes(str(source))
    else:
        raise TypeError(
            f"expected a path, bytes or an llvmlite module, not {type(source).__name__}"
        )
    if isinstance(pdb, bytes):
        pdb_file: PdbFile | None = PdbFile("<pdb>", pdb, is_required=True)
    else:
        pdb_file = pdb_for(name, data, os.fspath(pdb or ""))
    return decode(data, name or "<input>", on_warning or (lambda warning: None), pdb_file)


def parse(text: str, *, name: str = "<text>") -> Module:
    """Read modern IR or DXIL from a string. An empty one gives an empty module to build on."""
    if not text.strip():
        text = "; empty"
    return load(spelling.to_bytes(text), name=name)


def reflect(module: Module) -> dict[str, Any]:
    """All that `dxpass-info --json` says of a shader, as dicts and lists.

    clang's IR is described as it is after `legalize`. The module is left as it is.
    """
    from dxpass.info.summary import summary

    return summary(module if module.typed_pointers else module.clone(), lambda warning: None)


def to_bytes(
    module: Module,
    filetype: str = "obj",
    *,
    validate: bool = True,
    warnings_as_errors: bool = False,
    on_warning: Callable[[Diagnostic], object] | None = None,
) -> bytes:
    """The module as a container (`obj`), bitcode (`bc`) or text (`asm`).

    After `legalize`, invalid DXIL raises DxpassError. Any other new container that is invalid gives
    warnings, which go to `on_warning`, or else to Python's `warnings` as DxpassWarning.
    `validate=False` skips both checks.
    """
    return _checked_bytes(module, filetype, "", validate, warnings_as_errors, on_warning)[0]


def save(
    module: Module,
    path: str | os.PathLike[str],
    *,
    filetype: str | None = None,
    pdb: str | os.PathLike[str] | None = None,
    validate: bool = True,
    warnings_as_errors: bool = False,
    on_warning: Callable[[Diagnostic], object] | None = None,
) -> None:
    """Write the module, in the format of the path's extension unless `filetype` says otherwise.

    It is checked as in `to_bytes`. The file is replaced whole or not at all. With `pdb`, a file or
    a folder, a container's debug info goes into a PDB there.
    """
    filetype = filetype or filetype_of(os.fspath(path))
    place = os.fspath(pdb or "")
    data, written = _checked_bytes(
        module, filetype, place, validate, warnings_as_errors, on_warning
    )
    if written:
        from dxpass.formats.pdb.files import store_pdb

        store_pdb(place, written, os.fspath(path))
    write_file(os.fspath(path), data)


def _checked_bytes(
    module: Module,
    filetype: str,
    pdb: str,
    validate: bool,
    warnings_as_errors: bool,
    on_warning: Callable[[Diagnostic], object] | None,
) -> tuple[bytes, PdbFile | None]:
    if filetype not in FILETYPES:
        raise ValueError(f"filetype must be one of {FILETYPES}, not {filetype!r}")
    forget_inventories(module)
    found = check_output(module, filetype) if validate else []
    if warnings_as_errors:
        raise_warnings(found)
    encoded = encode_with_pdb(module, filetype, pdb, found.append)
    if warnings_as_errors:
        raise_warnings(found)
    for warning in found:
        if on_warning:
            on_warning(warning)
        else:
            warnings.warn(DxpassWarning(warning), stacklevel=3)
    return encoded
