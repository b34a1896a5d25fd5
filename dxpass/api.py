"""Loading and saving modules, for programs that embed dxpass."""

from __future__ import annotations

import os
from collections.abc import Callable

from dxpass.formats.codec import FILETYPES, decode, encode, filetype_of
from dxpass.formats.files import read_file, write_file
from dxpass.ir.diagnostics import Diagnostic
from dxpass.ir.module import Module
from dxpass.ir.text import spelling


def load(
    source: object, *, name: str = "", on_warning: Callable[[Diagnostic], object] | None = None
) -> Module:
    """Read text, bitcode or a container from a path, from bytes, or from an llvmlite module.

    `name` stands for the source in diagnostics. Warnings, such as a wrong hash, go to `on_warning`.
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
    return decode(data, name or "<input>", on_warning or (lambda warning: None))


def parse(text: str, *, name: str = "<text>") -> Module:
    """Read modern IR or DXIL from a string."""
    return load(spelling.to_bytes(text), name=name)


def to_bytes(module: Module, filetype: str = "obj") -> bytes:
    """The module as a container (`obj`), bitcode (`bc`) or text (`asm`)."""
    if filetype not in FILETYPES:
        raise ValueError(f"filetype must be one of {FILETYPES}, not {filetype!r}")
    return encode(module, filetype)


def save(module: Module, path: str | os.PathLike[str], *, filetype: str | None = None) -> None:
    """Write the module, in the format of the path's extension unless `filetype` says otherwise."""
    write_file(os.fspath(path), to_bytes(module, filetype or filetype_of(os.fspath(path))))
