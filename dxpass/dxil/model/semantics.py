"""What each semantic means in each signature of each stage."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from dxpass.dxil.enums import ComponentType, Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.ir.metadata import MDNode

INPUTS, OUTPUTS, PATCH_CONSTANTS = range(3)
SIGNATURE_NAMES = ("input", "output", "patch-constant or primitive")


class Role(Enum):
    """`generated` values come from the hardware. `intrinsic` ones are read by an operation."""

    user = "user"
    system = "system"
    generated = "generated"
    clip = "clip"
    factor = "factor"
    target = "target"
    unpacked = "unpacked"
    intrinsic = "intrinsic"
    forbidden = "forbidden"

    @property
    def is_allowed(self) -> bool:
        return self not in (Role.intrinsic, Role.forbidden)

    @property
    def takes_a_register(self) -> bool:
        return self.is_allowed and self is not Role.unpacked


def _roles(**names: str) -> dict[Semantic, Role]:
    return {Semantic[name]: Role[role] for role in names for name in names[role].split()}


_INDICES = "RenderTargetArrayIndex ViewportArrayIndex"
_DISTANCES = "ClipDistance CullDistance"
_PLAIN = _roles(user=f"Arbitrary Position {_INDICES} {_DISTANCES}")
_VERTEX = _roles(
    user="Arbitrary InstanceID", system=f"Position ShadingRate {_INDICES}", clip=_DISTANCES
)
_RASTERIZED = _VERTEX | _roles(generated="PrimitiveID IsFrontFace")
_PATCH = _PLAIN | _roles(factor="TessFactor InsideTessFactor")
_THREAD = _roles(intrinsic="DispatchThreadID GroupID GroupIndex GroupThreadID")
_ROLES: dict[tuple[Stage, int], dict[Semantic, Role]] = {
    (Stage.vertex, INPUTS): _PLAIN
    | _roles(
        system="VertexID InstanceID", intrinsic="ViewID StartVertexLocation StartInstanceLocation"
    ),
    (Stage.vertex, OUTPUTS): _VERTEX,
    (Stage.hull, INPUTS): _VERTEX,
    (Stage.hull, OUTPUTS): _VERTEX,
    (Stage.hull, PATCH_CONSTANTS): _PATCH,
    (Stage.domain, INPUTS): _VERTEX,
    (Stage.domain, OUTPUTS): _VERTEX,
    (Stage.domain, PATCH_CONSTANTS): _PATCH | _roles(intrinsic="DomainLocation PrimitiveID ViewID"),
    (Stage.geometry, INPUTS): _VERTEX | _roles(unpacked="PrimitiveID"),
    (Stage.geometry, OUTPUTS): _RASTERIZED,
    (Stage.pixel, INPUTS): _RASTERIZED
    | _roles(
        unpacked="SampleIndex Barycentrics", intrinsic="Coverage InnerCoverage ViewID CullPrimitive"
    ),
    (Stage.pixel, OUTPUTS): _roles(
        target="Target", unpacked="Coverage Depth DepthLessEqual DepthGreaterEqual StencilRef"
    ),
    (Stage.compute, INPUTS): _THREAD,
    (Stage.amplification, INPUTS): _THREAD,
    (Stage.mesh, INPUTS): _THREAD | _roles(intrinsic="ViewID"),
    (Stage.mesh, OUTPUTS): _roles(user="Arbitrary", system="Position", clip=_DISTANCES),
    (Stage.mesh, PATCH_CONSTANTS): _roles(
        user="Arbitrary", system=f"PrimitiveID ShadingRate {_INDICES}", unpacked="CullPrimitive"
    ),
}


class Interpolation:
    UNDEFINED, CONSTANT = 0, 1
    LINEAR = range(2, 8)
    NO_PERSPECTIVE = (4, 5, 7)
    PER_SAMPLE = (6, 7)
    INSIDE_THE_PIXEL = (5, 7)


class Element(NamedTuple):
    """An element as its signature takes it: SV_Position is a plain name in a vertex's input."""

    stated: SignatureElement
    role: Role
    semantic: Semantic

    @property
    def node(self) -> MDNode:
        return self.stated.node

    @property
    def is_system_value(self) -> bool:
        return self.semantic not in (Semantic.Arbitrary, Semantic.Invalid)

    @property
    def name(self) -> str:
        return f"SV_{self.semantic.name}" if self.is_system_value else self.stated.name

    @property
    def indices(self) -> tuple[int, ...]:
        return self.stated.semantic_indices or (0,) * (self.semantic is not Semantic.Arbitrary)

    @property
    def is_allocated(self) -> bool:
        return self.stated.start_row != -1 and self.stated.start_column != -1


def has_signature(entry: EntryPoint, signature: int) -> bool:
    return (entry.stage, signature) in _ROLES


def element_of(entry: EntryPoint, signature: int, stated: SignatureElement) -> Element:
    role = _ROLES.get((entry.stage, signature), {}).get(stated.semantic, Role.forbidden)
    if stated.component in (ComponentType.PackedS8x32, ComponentType.PackedU8x32):
        stated = stated._replace(component=ComponentType.U32)
    taken_as = {Role.forbidden: Semantic.Invalid, Role.user: Semantic.Arbitrary}
    return Element(stated, role, taken_as.get(role, stated.semantic))


def elements_of(entry: EntryPoint, signature: int) -> list[Element]:
    return [element_of(entry, signature, stated) for stated in entry.signatures[signature]]


def scalar_count(elements: Iterable[SignatureElement]) -> int:
    return sum(element.rows * element.columns for element in elements)


def row_count(elements: Iterable[SignatureElement]) -> int:
    return max([element.start_row + element.rows for element in elements], default=0)
