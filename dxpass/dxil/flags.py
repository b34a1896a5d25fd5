"""The shader flags: the bits of an entry point's mask, and of a container's feature part."""

from typing import NamedTuple


class FlagInfo(NamedTuple):
    """`key` is the flag's name in `dxpass-info`. `feature_bit` is its bit in SFI0, if any."""

    mask: int
    key: str
    feature_bit: int | None
    description: str


FLAGS: list[FlagInfo] = []


def _flag(bit: int, key: str, feature_bit: int | None, description: str) -> int:
    FLAGS.append(FlagInfo(1 << bit, key, feature_bit, description))
    return 1 << bit


class Flag:
    """The shader flags. Each is its bit in an entry point's mask."""

    DisableOptimizations = _flag(0, "no-optimization", None, "Disable shader optimizations")
    DisableMathRefactoring = _flag(1, "no-math-refactoring", None, "Disable math refactoring")
    Doubles = _flag(2, "doubles", 0, "Double-precision floating point")
    EarlyDepthStencil = _flag(3, "early-depth-stencil", None, "Force early depth-stencil test")
    RawAndStructuredBuffers = _flag(4, "raw-buffers", None, "Raw and structured buffers")
    LowPrecisionPresent = _flag(5, "low-precision", None, "Low-precision data types present")
    DoubleExtensions = _flag(6, "double-extensions", 5, "Double-precision extensions for 11.1")
    ShaderExtensions = _flag(7, "msad", 6, "Shader extensions for 11.1")
    AllResourcesBound = _flag(
        8, "all-resources-bound", None, "All resources bound for the duration of shader execution"
    )
    ViewportAndRTArrayIndex = _flag(
        9,
        "viewport-index",
        13,
        "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    )
    InnerCoverage = _flag(10, "inner-coverage", 10, "PS Inner Coverage")
    StencilRef = _flag(11, "stencil-ref", 9, "PS Output Stencil Ref")
    TiledResources = _flag(12, "tiled-resources", 8, "Tiled resources")
    TypedUAVLoadAdditionalFormats = _flag(
        13, "typed-uav-load", 11, "Typed UAV Load Additional Formats"
    )
    Level9ComparisonFiltering = _flag(
        14, "level9-comparison", 7, "Comparison filtering for feature level 9"
    )
    Max64UAVs = _flag(15, "64-uavs", 3, "64 UAV slots")
    UAVsAtEveryStage = _flag(16, "uavs-at-every-stage", 2, "UAVs at every shader stage")
    RawBuffersInShaderModel4 = _flag(17, "raw-buffers-sm4", 1, "Raw and Structured buffers")
    ROVs = _flag(18, "rovs", 12, "Raster Ordered UAVs")
    WaveOps = _flag(19, "wave-ops", 14, "Wave level operations")
    Int64Ops = _flag(20, "int64", 15, "64-Bit integer")
    ViewID = _flag(21, "view-id", 16, "View Instancing")
    Barycentrics = _flag(22, "barycentrics", 17, "Barycentrics")
    NativeLowPrecisionMode = _flag(
        23, "native-16bit-mode", None, "Enable native low-precision data types"
    )
    ShadingRate = _flag(24, "shading-rate", 19, "Shading Rate")
    Raytracing_1_1 = _flag(25, "raytracing-1.1", 20, "Raytracing tier 1.1 features")
    SamplerFeedback = _flag(26, "sampler-feedback", 21, "Sampler feedback")
    AtomicInt64OnTypedResource = _flag(
        27, "atomic64-typed", 22, "64-bit Atomics on Typed Resources"
    )
    AtomicInt64OnGroupShared = _flag(
        28, "atomic64-groupshared", 23, "64-bit Atomics on Group Shared"
    )
    DerivativesInMeshAndAmpShaders = _flag(
        29, "mesh-derivatives", 24, "Derivatives in mesh and amplification shaders"
    )
    ResourceHeapIndexing = _flag(30, "resource-heap", 25, "Resource descriptor heap indexing")
    SamplerHeapIndexing = _flag(31, "sampler-heap", 26, "Sampler descriptor heap indexing")
    AtomicInt64OnHeapResource = _flag(32, "atomic64-heap", 28, "64-bit Atomics on Heap Resources")
    ResMayNotAlias = _flag(33, "no-uav-aliasing", None, "Any UAV may not alias any other UAV")
    AdvancedTextureOps = _flag(34, "advanced-texture-ops", 29, "Advanced Texture Ops")
    WriteableMSAATextures = _flag(35, "writeable-msaa", 30, "Writeable MSAA Textures")
    Reserved = _flag(36, "reserved", 27, "<RESERVED>")
    SampleCmpGradientOrBias = _flag(
        37, "sample-cmp-gradient", 31, "SampleCmp with gradient or bias"
    )
    ExtendedCommandInfo = _flag(38, "extended-command-info", 32, "Extended command info")
    UsesDerivatives = _flag(39, "derivatives", 40, "Uses derivatives")
    RequiresGroup = _flag(40, "thread-group", 41, "Requires a thread group")


# These record compiler options, so they cannot be recomputed from the code.
OPTION_FLAGS = (
    Flag.DisableOptimizations
    | Flag.DisableMathRefactoring
    | Flag.EarlyDepthStencil
    | Flag.AllResourcesBound
    | Flag.NativeLowPrecisionMode
    | Flag.ResMayNotAlias
)
# These describe single functions and never reach a module's mask.
FUNCTION_ONLY_FLAGS = Flag.UsesDerivatives | Flag.RequiresGroup
_MINIMUM_PRECISION = FlagInfo(
    Flag.LowPrecisionPresent, "min-precision", 4, "Minimum-precision data types"
)
_NATIVE_LOW_PRECISION = FlagInfo(
    Flag.LowPrecisionPresent, "native-16bit", 18, "Native low-precision data types"
)
_LLVM_WORDING = {Flag.ExtendedCommandInfo: "Extended command information"}
FEATURE_KEYS = [
    info.key
    for info in (*FLAGS, _MINIMUM_PRECISION, _NATIVE_LOW_PRECISION)
    if info.feature_bit is not None and not info.mask & (FUNCTION_ONLY_FLAGS | Flag.Reserved)
]


def features_of(mask: int) -> list[FlagInfo]:
    """The device features that a mask asks for, in the order of their SFI0 bits."""
    precision = _NATIVE_LOW_PRECISION if mask & Flag.NativeLowPrecisionMode else _MINIMUM_PRECISION
    found = [
        info for info in (*FLAGS, precision) if mask & info.mask and info.feature_bit is not None
    ]
    return sorted(found, key=lambda info: info.feature_bit or 0)


def feature_mask(mask: int) -> int:
    """What SFI0 holds for a mask."""
    return sum(1 << (info.feature_bit or 0) for info in features_of(mask))


def describe_flags(mask: int) -> list[str]:
    """The lines in which LLVM describes a mask."""
    lines = [f"Shader Flags Value: 0x{mask:08x}", ""]
    if mask:
        others = [info for info in FLAGS if mask & info.mask and info.feature_bit is None]
        lines.append("Note: shader requires additional functionality:")
        lines += [
            f"      {_LLVM_WORDING.get(info.mask, info.description)}" for info in features_of(mask)
        ]
        lines.append("Note: extra DXIL module flags:")
        lines += [*[f"      {info.description}" for info in others], ""]
    return lines
