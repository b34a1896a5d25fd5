"""What each semantic means in each signature of each stage."""

from __future__ import annotations

from enum import Enum

from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.model.records import OpenEnum

# The positions of the three signatures in `Signatures`.
INPUTS, OUTPUTS, PATCH_CONSTANTS = range(3)
SIGNATURE_NAMES = ("input", "output", "patch-constant or primitive")


class Role(Enum):
    """What a semantic means in one signature of one stage.

    The pipeline ignores a `user` value. It interprets a `system` value, a `clip` or cull distance,
    a tessellation `factor` and a render `target`, and it makes a `generated` value itself. An
    `unpacked` value is in the signature but takes no register. An `intrinsic` one is not in the
    signature at all, because an operation reads it.
    """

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


class Interpolation(OpenEnum):
    """How the rasterizer works out a pixel shader's input from the vertices of its primitive."""

    undefined = 0
    constant = 1
    linear = 2
    linear_centroid = 3
    noperspective = 4
    noperspective_centroid = 5
    linear_sample = 6
    noperspective_sample = 7

    @property
    def is_interpolated(self) -> bool:
        """Whether the value varies over the primitive."""
        return Interpolation.linear <= self <= Interpolation.noperspective_sample

    @property
    def is_noperspective(self) -> bool:
        """Whether it is linear on the screen, with no division by w."""
        return self.name.startswith("noperspective")

    @property
    def is_centroid(self) -> bool:
        """Whether it is taken at a covered point of the pixel."""
        return self.name.endswith("centroid")

    @property
    def is_per_sample(self) -> bool:
        """Whether it is taken at each sample, which makes the shader run for each."""
        return self.name.endswith("sample")


def has_signature(stage: Stage, signature: int) -> bool:
    return (stage, signature) in _ROLES


def role_of(stage: Stage, signature: int, semantic: Semantic) -> Role:
    return _ROLES.get((stage, signature), {}).get(semantic, Role.forbidden)
