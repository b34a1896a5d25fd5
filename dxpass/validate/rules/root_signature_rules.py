"""Whether a shader's root signature is sound, and binds its resources."""

from __future__ import annotations

from dxpass.dxil.model.root_signature.serialized import unpack_root_signature
from dxpass.dxil.model.root_signature.storage import serialized_root_signature
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.module import Module
from dxpass.validate.root_faults import coverage_faults, own_faults
from dxpass.validate.rule import Faults, on_module
from dxpass.validate.shader import Shader

_RULE = "Container.RootSignatureIncompatible"


@on_module
def root_signature_fits_the_shader(module: Module, shader: Shader) -> Faults:
    part = None if shader.target.is_library else serialized_root_signature(module)
    if part is None or not part.data:
        return
    try:
        signature = unpack_root_signature(part)
    except DxpassError as malformed:
        yield _RULE, f"{malformed.diagnostics[0].message}; serialize the root signature again"
        return
    uncovered = coverage_faults(signature, shader.target.stage, shader.resources)
    for fault in list(own_faults(signature)) or uncovered:
        yield _RULE, fault
