"""Whether a shader's root signature binds its resources."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dxpass.dxil.enums import ResourceClass, ResourceKind, Stage
from dxpass.dxil.resources import UNBOUNDED, Resource
from dxpass.formats.container.root_signature import (
    CONSTANTS,
    PARAMETER_CLASSES,
    TABLE,
    RootSignature,
    embedded_root_signature,
    unpack_root_signature,
)
from dxpass.ir.module import Module
from dxpass.validate.rule import Faults, on_module
from dxpass.validate.shader import Shader

_RULE = "Container.RootSignatureIncompatible"
_VISIBLE_TO_ALL = 0
# Each stage's number as a visibility, and the flag that denies it access.
_STAGES = {
    **{Stage.vertex: (1, 0x2), Stage.hull: (2, 0x4), Stage.domain: (3, 0x8)},
    **{Stage.geometry: (4, 0x10), Stage.pixel: (5, 0x20)},
    **{Stage.amplification: (6, 0x100), Stage.mesh: (7, 0x200)},
}
_ADDRESSABLE = (
    *(ResourceKind.RawBuffer, ResourceKind.StructuredBuffer, ResourceKind.CBuffer),
    ResourceKind.RTAccelerationStructure,
)


class _Range(NamedTuple):
    visibility: int
    resource_class: int
    space: int
    first: int
    size: int = 1
    is_root_descriptor: bool = False

    def covers(self, resource: Resource) -> bool:
        last = resource.lower_bound if resource.size == UNBOUNDED else resource.upper_bound
        same_space = (self.resource_class, self.space) == (resource.resource_class, resource.space)
        return same_space and self.first <= resource.lower_bound and last < self.first + self.size


@on_module
def root_signature_binds_every_resource(module: Module, shader: Shader) -> Faults:
    part = None if shader.target.is_library else embedded_root_signature(module)
    if part is None or not part.data:
        return
    signature, stage = unpack_root_signature(part), shader.target.stage
    visibility, denial = _STAGES.get(stage, (_VISIBLE_TO_ALL, 0))
    ranges = [x for x in _ranges(signature) if x.visibility in (_VISIBLE_TO_ALL, visibility)]
    if signature.flags & denial and shader.resources:
        yield _RULE, f"the root signature denies {stage.name} shaders access; clear that flag"
    for resource in shader.resources:
        bound = next((each for each in ranges if each.covers(resource)), None)
        needs_table = resource.kind not in _ADDRESSABLE or resource.has_counter
        if bound is None:
            yield _RULE, f"the root signature does not bind all of {resource.label}; add it"
        elif bound.is_root_descriptor and needs_table:
            yield _RULE, f"{resource.label} cannot be a root descriptor; put it in a table"


def _ranges(signature: RootSignature) -> Iterator[_Range]:
    for parameter in signature.parameters:
        kind, visibility = parameter["kind"], parameter["visibility"]
        if kind == TABLE:
            for row in parameter["ranges"]:
                yield _Range(visibility, row["class"], row["space"], row["register"], row["count"])
        else:
            place = PARAMETER_CLASSES[kind], parameter["space"], parameter["register"]
            yield _Range(visibility, *place, is_root_descriptor=kind != CONSTANTS)
    for row in signature.samplers:
        yield _Range(row["visibility"], ResourceClass.Sampler, row["space"], row["register"])
