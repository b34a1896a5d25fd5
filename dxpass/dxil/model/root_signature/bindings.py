"""The registers that a root signature binds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dxpass.dxil.clang.bindings import find_overlaps
from dxpass.dxil.enums import ResourceClass, ResourceKind, Stage
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.model.root_signature.description import (
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootFlag,
    RootSignature,
    StaticSampler,
    Visibility,
)

FIRST_RESERVED_SPACE = 0xFFFFFFF0
_VISIBILITIES = {Stage[each.name.lower()]: each for each in Visibility if each}
DENYING_FLAGS = {
    stage: RootFlag[f"DENY_{each.name}_SHADER_ROOT_ACCESS"] for stage, each in _VISIBILITIES.items()
}
# What a root descriptor, which is only an address, can stand for.
_ADDRESSABLE = (
    *(ResourceKind.RawBuffer, ResourceKind.StructuredBuffer, ResourceKind.CBuffer),
    ResourceKind.RTAccelerationStructure,
)
RootElement = RootConstants | RootDescriptor | DescriptorRange | StaticSampler


class RootBinding(NamedTuple):
    """`registers` is the range that `element` binds, as a resource whose name says where it is."""

    registers: Resource
    visibility: int
    element: RootElement

    def is_visible_to(self, stage: Stage) -> bool:
        """A library may hold entry points of any stage, so it sees everything."""
        seen = (Visibility.ALL, _VISIBILITIES.get(stage))
        return stage is Stage.library or self.visibility in seen

    def covers(self, resource: Resource) -> bool:
        """Of an unbounded array, only the first register has to be bound."""
        own = self.registers
        last = resource.lower_bound if resource.size == UNBOUNDED else resource.upper_bound
        return (
            (own.resource_class, own.space) == (resource.resource_class, resource.space)
            and own.lower_bound <= resource.lower_bound
            and last <= own.upper_bound
        )

    def __str__(self) -> str:
        own = self.registers
        more = f" and the {own.size - 1} after it" if own.size > 1 else ""
        return f"{own.name} ({own.register}{' onwards' if own.size == UNBOUNDED else more})"


def is_addressable(resource: Resource) -> bool:
    """Whether a root descriptor can bind it. Anything else needs a table."""
    return resource.kind in _ADDRESSABLE and not resource.has_counter


def registers_of(element: RootElement, name: str = "") -> Resource:
    if isinstance(element, RootConstants):
        resource_class = ResourceClass.CBV
    elif isinstance(element, StaticSampler):
        resource_class = ResourceClass.Sampler
    else:
        resource_class = element.resource_class
    return Resource(
        resource_class,
        ResourceKind.Invalid,
        name=name,
        space=element.space,
        lower_bound=element.register,
        size=element.size if isinstance(element, DescriptorRange) else 1,
    )


def root_bindings(signature: RootSignature) -> Iterator[RootBinding]:
    for index, parameter in enumerate(signature.parameters):
        name = f"root parameter {index}"
        for element in parameter.ranges if isinstance(parameter, DescriptorTable) else [parameter]:
            yield RootBinding(registers_of(element, name), parameter.visibility, element)
    for index, sampler in enumerate(signature.samplers):
        name = f"static sampler {index}"
        yield RootBinding(registers_of(sampler, name), sampler.visibility, sampler)


def first_clash(signature: RootSignature) -> tuple[RootBinding, RootBinding] | None:
    """Two bindings that give one stage the same register."""
    bindings = list(root_bindings(signature))
    for visibility in Visibility:
        wanted = (Visibility.ALL, visibility)
        seen = {id(b.registers): b for b in bindings if b.visibility in wanted}
        for first, second in find_overlaps([binding.registers for binding in seen.values()]):
            return seen[id(first)], seen[id(second)]
    return None
