"""The words of HLSL's root signature language, for its parser and its printer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from dxpass.dxil.model.resources import UNBOUNDED
from dxpass.dxil.model.root_signature.description import (
    APPEND,
    DescriptorFlag,
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootFlag,
    StaticSampler,
    Visibility,
)
from dxpass.dxil.model.target import Version


class Argument(NamedTuple):
    """`keyword = value`, which sets `field`. `words` are the names that its values have."""

    keyword: str
    field: str
    form: Literal["integer", "float", "choice", "flags"] = "integer"
    words: Mapping[str, int] = {}
    since: Version = (1, 0)


def _numbered(prefix: str, names: str, first: int = 0) -> dict[str, int]:
    return {prefix + name: number for number, name in enumerate(names.split(), first)}


_INTERPOLATIONS = {
    "MIN_MAG_MIP_POINT": 0x0,
    "MIN_MAG_POINT_MIP_LINEAR": 0x1,
    "MIN_POINT_MAG_LINEAR_MIP_POINT": 0x4,
    "MIN_POINT_MAG_MIP_LINEAR": 0x5,
    "MIN_LINEAR_MAG_MIP_POINT": 0x10,
    "MIN_LINEAR_MAG_POINT_MIP_LINEAR": 0x11,
    "MIN_MAG_LINEAR_MIP_POINT": 0x14,
    "MIN_MAG_MIP_LINEAR": 0x15,
    "ANISOTROPIC": 0x55,
}
# A filter is a way to interpolate, and above it one of four ways to reduce the samples.
REDUCTION_SHIFT = 7
FILTERS = {
    f"FILTER_{reduction}{name}": way | how << REDUCTION_SHIFT
    for how, reduction in enumerate(("", "COMPARISON_", "MINIMUM_", "MAXIMUM_"))
    for name, way in _INTERPOLATIONS.items()
}
_ADDRESS_MODES = _numbered("TEXTURE_ADDRESS_", "WRAP MIRROR CLAMP BORDER MIRROR_ONCE", 1)
_COMPARISONS = _numbered(
    "COMPARISON_", "NONE NEVER LESS EQUAL LESS_EQUAL GREATER NOT_EQUAL GREATER_EQUAL ALWAYS"
)
_BORDERS = _numbered(
    "STATIC_BORDER_COLOR_",
    "TRANSPARENT_BLACK OPAQUE_BLACK OPAQUE_WHITE OPAQUE_BLACK_UINT OPAQUE_WHITE_UINT",
)
_RANGE_FLAGS = {name: int(flag) for name, flag in DescriptorFlag.__members__.items()}
_DATA_FLAGS = {name: flag for name, flag in _RANGE_FLAGS.items() if name.startswith("DATA_")}
_SAMPLER_FLAGS = {"UINT_BORDER_COLOR": 1, "NON_NORMALIZED_COORDINATES": 2}
_SPACE = Argument("space", "space")
_VISIBILITY = Argument(
    "visibility", "visibility", "choice", {f"SHADER_VISIBILITY_{v.name}": v for v in Visibility}
)

ROOT_FLAGS = Argument(
    "RootFlags", "flags", "flags", {name: int(flag) for name, flag in RootFlag.__members__.items()}
)
# What each element takes besides its register, in the order in which it is printed.
ARGUMENTS: dict[type, tuple[Argument, ...]] = {
    RootConstants: (Argument("num32BitConstants", "values"), _SPACE, _VISIBILITY),
    RootDescriptor: (_SPACE, _VISIBILITY, Argument("flags", "flags", "flags", _DATA_FLAGS, (1, 1))),
    DescriptorTable: (_VISIBILITY,),
    DescriptorRange: (
        Argument("numDescriptors", "size", words={"unbounded": UNBOUNDED}),
        _SPACE,
        Argument("offset", "offset", words={"DESCRIPTOR_RANGE_OFFSET_APPEND": APPEND}),
        Argument("flags", "flags", "flags", _RANGE_FLAGS, (1, 1)),
    ),
    StaticSampler: (
        Argument("filter", "filter", "choice", FILTERS),
        Argument("addressU", "address_u", "choice", _ADDRESS_MODES),
        Argument("addressV", "address_v", "choice", _ADDRESS_MODES),
        Argument("addressW", "address_w", "choice", _ADDRESS_MODES),
        Argument("mipLODBias", "lod_bias", "float"),
        Argument("maxAnisotropy", "max_anisotropy"),
        Argument("comparisonFunc", "comparison", "choice", _COMPARISONS),
        Argument("borderColor", "border", "choice", _BORDERS),
        Argument("minLOD", "min_lod", "float"),
        Argument("maxLOD", "max_lod", "float"),
        _SPACE,
        _VISIBILITY,
        Argument("flags", "flags", "flags", _SAMPLER_FLAGS, (1, 2)),
    ),
}
