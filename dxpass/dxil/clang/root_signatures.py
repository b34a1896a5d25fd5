"""The root signatures in clang's `!dx.rootsignatures`. Most modules have none to decode."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dxpass.dxil.model.records import Record
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Module

if TYPE_CHECKING:
    from dxpass.dxil.model.root_signature.description import RootSignature

_METADATA = "dx.rootsignatures"


def has_clang_root_signatures(module: Module) -> bool:
    return _METADATA in module.named_metadata


def drop_clang_root_signatures(module: Module) -> None:
    module.set_metadata(_METADATA, None)


def clang_root_signatures(module: Module) -> dict[Function, tuple[RootSignature, MDNode]]:
    """Each function's signature, with the node `!{function, elements, version}` that states it."""
    from dxpass.dxil.clang.root_elements import read_root_elements

    found: dict[Function, tuple[RootSignature, MDNode]] = {}
    for node in module.named_metadata.get(_METADATA, ()):
        record = Record(module, node, "a root signature", 3)
        function = record.field(0)
        if not isinstance(function, Function):
            raise record.malformed("field 0 must be the function that it belongs to")
        found.setdefault(function, (read_root_elements(record), node))
    return found
