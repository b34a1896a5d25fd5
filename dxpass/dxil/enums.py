"""DXIL's enumerations, with the numbers that metadata and containers store."""

from enum import IntEnum


class Stage(IntEnum):
    """The names are those of a triple's last part."""

    pixel = 0
    vertex = 1
    geometry = 2
    hull = 3
    domain = 4
    compute = 5
    library = 6
    raygeneration = 7
    intersection = 8
    anyhit = 9
    closesthit = 10
    miss = 11
    callable = 12
    mesh = 13
    amplification = 14
    node = 15
    invalid = 16


# Every other stage exists only inside a library.
PROFILE_PREFIXES = {
    Stage.pixel: "ps",
    Stage.vertex: "vs",
    Stage.geometry: "gs",
    Stage.hull: "hs",
    Stage.domain: "ds",
    Stage.compute: "cs",
    Stage.library: "lib",
    Stage.mesh: "ms",
    Stage.amplification: "as",
}


class ResourceClass(IntEnum):
    """The kind of register that a resource takes: `t`, `u`, `b` or `s`."""

    SRV = 0
    UAV = 1
    CBV = 2
    Sampler = 3

    @property
    def letter(self) -> str:
        """As in `register(t0)`."""
        return "tubs"[self]


class ResourceKind(IntEnum):
    """A resource's shape, such as a 2D texture or a structured buffer."""

    Invalid = 0
    Texture1D = 1
    Texture2D = 2
    Texture2DMS = 3
    Texture3D = 4
    TextureCube = 5
    Texture1DArray = 6
    Texture2DArray = 7
    Texture2DMSArray = 8
    TextureCubeArray = 9
    TypedBuffer = 10
    RawBuffer = 11
    StructuredBuffer = 12
    CBuffer = 13
    Sampler = 14
    TBuffer = 15
    RTAccelerationStructure = 16
    FeedbackTexture2D = 17
    FeedbackTexture2DArray = 18

    @property
    def is_texture(self) -> bool:
        return ResourceKind.Texture1D <= self <= ResourceKind.TextureCubeArray

    @property
    def is_typed(self) -> bool:
        return self.is_texture or self is ResourceKind.TypedBuffer

    @property
    def is_multisampled(self) -> bool:
        return self in (ResourceKind.Texture2DMS, ResourceKind.Texture2DMSArray)

    @property
    def is_raw_or_structured(self) -> bool:
        return self in (ResourceKind.RawBuffer, ResourceKind.StructuredBuffer)

    @property
    def is_feedback(self) -> bool:
        return self >= ResourceKind.FeedbackTexture2D


class ComponentType(IntEnum):
    """The type of one scalar in a signature or a typed resource."""

    Invalid = 0
    I1 = 1
    I16 = 2
    U16 = 3
    I32 = 4
    U32 = 5
    I64 = 6
    U64 = 7
    F16 = 8
    F32 = 9
    F64 = 10
    SNormF16 = 11
    UNormF16 = 12
    SNormF32 = 13
    UNormF32 = 14
    SNormF64 = 15
    UNormF64 = 16
    PackedS8x32 = 17
    PackedU8x32 = 18
    I8 = 19
    U8 = 20
    F8_E4M3FN = 21
    F8_E5M2 = 22
    BFloat16 = 23


class Semantic(IntEnum):
    """The system values, by their names after `SV_`. Any other semantic is `Arbitrary`."""

    Arbitrary = 0
    VertexID = 1
    InstanceID = 2
    Position = 3
    RenderTargetArrayIndex = 4
    ViewportArrayIndex = 5
    ClipDistance = 6
    CullDistance = 7
    OutputControlPointID = 8
    DomainLocation = 9
    PrimitiveID = 10
    GSInstanceID = 11
    SampleIndex = 12
    IsFrontFace = 13
    Coverage = 14
    InnerCoverage = 15
    Target = 16
    Depth = 17
    DepthLessEqual = 18
    DepthGreaterEqual = 19
    StencilRef = 20
    DispatchThreadID = 21
    GroupID = 22
    GroupIndex = 23
    GroupThreadID = 24
    TessFactor = 25
    InsideTessFactor = 26
    ViewID = 27
    Barycentrics = 28
    ShadingRate = 29
    CullPrimitive = 30
    StartVertexLocation = 31
    StartInstanceLocation = 32
    Invalid = 33


# The operations of `atomicBinOp` in the order of their numbers, by their names in `atomicrmw`.
ATOMIC_BINOPS = ("add", "and", "or", "xor", "min", "max", "umin", "umax", "xchg")
CBUFFER_ADDRSPACE = 2
GROUPSHARED_ADDRSPACE = 3
MAX_NATIVE_LANES = 1024
# The `sampler_kind` of a SamplerComparisonState.
COMPARISON_SAMPLER = 1
