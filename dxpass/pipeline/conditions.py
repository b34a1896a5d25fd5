"""The conditions of `when<condition>(passes)`. They spare a module the passes it cannot need."""

from collections.abc import Callable

from dxpass.ir.module import Module

CONDITIONS: dict[str, Callable[[Module], bool]] = {
    "modern": lambda module: not module.typed_pointers,
    "dxil": lambda module: module.typed_pointers,
}
