"""The registers that a root signature binds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dxpass.dxil.clang.bindings import find_overlaps
from dxpass.dxil.enums import ResourceClass, ResourceKind, Stage
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.formats.container.binary import Fields
from dxpass.formats.container.root_signature import PARAMETER_CLASSES, TABLE, RootSignature

ALL_STAGES = 0
VISIBILITIES = (
    *(None, Stage.vertex, Stage.hull, Stage.domain, Stage.geometry, Stage.pixel),
    *(Stage.amplification, Stage.mesh),
)
FIRST_RESERVED_SPACE = 0xFFFFFFF0


class RootBinding(NamedTuple):
    """`registers` is the range, as a resource whose name says what binds it.

    `element` is the signature's own dict for it.
    """

    registers: Resource
    visibility: int
    element: Fields

    def is_visible_to(self, stage: Stage) -> bool:
        return self.visibility == ALL_STAGES or (stage,) == VISIBILITIES[self.visibility :][:1]

    def covers(self, resource: Resource) -> bool:
        own = self.registers
        return (
            (own.resource_class, own.space) == (resource.resource_class, resource.space)
            and own.lower_bound <= resource.lower_bound
            and resource.upper_bound <= own.upper_bound
        )

    def __str__(self) -> str:
        own = self.registers
        more = f" and the {own.size - 1} after it" if own.size > 1 else ""
        return f"{own.name} ({own.register}{' onwards' if own.size == UNBOUNDED else more})"


def root_bindings(signature: RootSignature) -> Iterator[RootBinding]:
    def binding(name: str, kind: int, element: Fields, visibility: int) -> RootBinding:
        registers = Resource(
            ResourceClass(kind),
            ResourceKind.Invalid,
            name=name,
            space=element["space"],
            lower_bound=element["register"],
            size=element.get("count", 1),
        )
        return RootBinding(registers, visibility, element)

    for index, parameter in enumerate(signature.parameters):
        name, visibility = f"root parameter {index}", parameter["visibility"]
        if parameter["kind"] == TABLE:
            yield from (binding(name, row["class"], row, visibility) for row in parameter["ranges"])
        else:
            yield binding(name, PARAMETER_CLASSES[parameter["kind"]], parameter, visibility)
    for index, sampler in enumerate(signature.samplers):
        name = f"static sampler {index}"
        yield binding(name, ResourceClass.Sampler, sampler, sampler["visibility"])


def first_clash(signature: RootSignature) -> tuple[RootBinding, RootBinding] | None:
    """Two bindings that give one stage the same register."""
    bindings = list(root_bindings(signature))
    for visibility in range(len(VISIBILITIES)):
        seen = {id(b.registers): b for b in bindings if b.visibility in (ALL_STAGES, visibility)}
        for first, second in find_overlaps([binding.registers for binding in seen.values()]):
            return seen[id(first)], seen[id(second)]
    return None
