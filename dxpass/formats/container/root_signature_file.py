"""Files that hold a root signature: compiled, or in HLSL's root signature language."""

from __future__ import annotations

from dxpass.dxil.binary import Part
from dxpass.dxil.model.root_signature.description import RootSignature
from dxpass.dxil.model.root_signature.parser import parse_root_signature
from dxpass.dxil.model.root_signature.serialized import VERSIONS, unpack_root_signature
from dxpass.dxil.model.target import Version
from dxpass.formats.container.envelope import unpack_container
from dxpass.formats.container.state import state_of_parts
from dxpass.formats.files import decode_text
from dxpass.ir.diagnostics import error_in_file
from dxpass.ir.module import Module


def is_serialized_root_signature(data: bytes) -> bool:
    """Whether these bytes start as an RTS0 part does, with a version number."""
    return len(data) >= 4 and int.from_bytes(data[:4], "little") in VERSIONS


def read_root_signature(data: bytes, origin: str, version: Version | None = None) -> RootSignature:
    """From a container, with or without a shader, from the bare RTS0 part, or from text.

    `version` applies to text alone.
    """
    if is_serialized_root_signature(data):
        return unpack_root_signature(Part("the root signature", data, origin))
    if data.startswith(b"DXBC"):
        for part in unpack_container(data, origin)[1]:
            if part.name == "RTS0":
                return unpack_root_signature(part)
        raise error_in_file(origin, "the container has no root signature (no RTS0 part)")
    text = decode_text(data, origin)
    if not text.strip():
        raise error_in_file(origin, "the file is empty; an empty root signature is RootFlags(0)")
    return parse_root_signature(text, version=version, name=origin)


def root_signature_module(data: bytes, origin: str) -> Module:
    """A module without code, which stands for a file that holds only a root signature."""
    signature = read_root_signature(data, origin)
    module = Module(typed_pointers=True, origin=origin)
    module.container = state_of_parts([Part("RTS0", bytes(signature), origin)])
    return module
