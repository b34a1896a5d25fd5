"""Whether a shader's root signature is sound, and binds its resources."""

from __future__ import annotations

from dxpass.dxil.enums import ResourceClass, ResourceKind, Stage
from dxpass.dxil.resources import UNBOUNDED
from dxpass.formats.container.root_bindings import (
    FIRST_RESERVED_SPACE,
    VISIBILITIES,
    first_clash,
    root_bindings,
)
from dxpass.formats.container.root_signature import (
    ROOT_SRV,
    ROOT_UAV,
    RootSignature,
    embedded_root_signature,
    unpack_root_signature,
)
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.module import Module
from dxpass.validate.rule import Faults, on_module
from dxpass.validate.shader import Shader

_RULE = "Container.RootSignatureIncompatible"
_DENYING_FLAGS = {
    **{Stage.vertex: 0x2, Stage.hull: 0x4, Stage.domain: 0x8, Stage.geometry: 0x10},
    **{Stage.pixel: 0x20, Stage.amplification: 0x100, Stage.mesh: 0x200},
}
# What a root descriptor, which is only an address, can stand for.
_ADDRESSABLE = (
    ResourceKind.RawBuffer,
    ResourceKind.StructuredBuffer,
    ResourceKind.RTAccelerationStructure,
)


@on_module
def root_signature_fits_the_shader(module: Module, shader: Shader) -> Faults:
    part = None if shader.target.is_library else embedded_root_signature(module)
    if part is None or not part.data:
        return
    try:
        signature = unpack_root_signature(part)
    except DxpassError as malformed:
        yield _RULE, f"{malformed.diagnostics[0].message}; serialize the root signature again"
        return
    yield from list(_own_faults(signature)) or _coverage_faults(signature, shader)


def _own_faults(signature: RootSignature) -> Faults:
    for index, parameter in enumerate(signature.parameters):
        classes = {row["class"] for row in parameter.get("ranges", ())}
        if not classes <= set(ResourceClass):
            yield _RULE, f"give each range of root parameter {index} a type from 0 to 3"
            return
        if ResourceClass.Sampler in classes and len(classes) > 1:
            yield _RULE, f"move the samplers of root parameter {index} to a table of their own"
    for binding in root_bindings(signature):
        registers = binding.registers
        if binding.visibility >= len(VISIBILITIES):
            yield _RULE, f"give {binding} a visibility below {len(VISIBILITIES)}"
        if not registers.size or registers.upper_bound > UNBOUNDED:
            yield _RULE, f"give {binding} a count of registers that exist"
        if registers.space >= FIRST_RESERVED_SPACE:
            yield _RULE, f"move {binding} out of the spaces that the system reserves"
    if clash := first_clash(signature):
        yield _RULE, f"{clash[0]} and {clash[1]} bind the same register; move one"


def _coverage_faults(signature: RootSignature, shader: Shader) -> Faults:
    stage = shader.target.stage
    bindings = [binding for binding in root_bindings(signature) if binding.is_visible_to(stage)]
    if signature.flags & _DENYING_FLAGS.get(stage, 0) and shader.resources:
        yield _RULE, f"the root signature denies {stage.name} shaders access; clear that flag"
    for resource in shader.resources:
        # Of an unbounded array, only the first register has to be bound.
        needed = resource._replace(size=1) if resource.size == UNBOUNDED else resource
        bound = next((binding for binding in bindings if binding.covers(needed)), None)
        needs_table = resource.kind not in _ADDRESSABLE or resource.has_counter
        if bound is None:
            yield _RULE, f"the root signature does not bind all of {resource.label}; add it"
        elif needs_table and bound.element.get("kind") in (ROOT_SRV, ROOT_UAV):
            yield _RULE, f"{resource.label} cannot be a root descriptor; put it in a table"
