"""What Microsoft's validator demands of a root signature, alone and together with a shader."""

from __future__ import annotations

import math
import struct
from collections.abc import Container, Iterator, Sequence

from dxpass.dxil.enums import ResourceClass, ResourceKind, Stage
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.formats.container.binary import Fields
from dxpass.formats.container.root_bindings import (
    FIRST_RESERVED_SPACE,
    VISIBILITIES,
    first_clash,
    root_bindings,
)
from dxpass.formats.container.root_signature import APPEND, ROOT_SRV, ROOT_UAV, RootSignature

FLOAT_FIELDS = ("lod_bias", "min_lod", "max_lod")
VOLATILE_DESCRIPTORS, VOLATILE_DATA = 0x1, 0x2
_STATIC_DATA, _BOUNDS_CHECKS = 0x8, 0x10000
_ROOT_FLAGS = 0x80000FFF
# At most one flag may say how long data stays as it is.
_DATA_FLAGS = (0, VOLATILE_DATA, 0x4, _STATIC_DATA)
_SAMPLER_RANGE_FLAGS = {
    *(0, VOLATILE_DESCRIPTORS, _BOUNDS_CHECKS, VOLATILE_DESCRIPTORS | _BOUNDS_CHECKS)
}
_RANGE_FLAGS = {
    data | descriptors
    for data in _DATA_FLAGS
    for descriptors in _SAMPLER_RANGE_FLAGS
    if data != _STATIC_DATA or not descriptors & VOLATILE_DESCRIPTORS
}
# A filter is a way to interpolate, and above it one of four ways to reduce the samples.
_INTERPOLATIONS = (0x0, 0x1, 0x4, 0x5, 0x10, 0x11, 0x14, 0x15, 0x55)
_REDUCTION_SHIFT, _COMPARING = 7, 1
_VALID: dict[str, Container[int]] = {
    "visibility": range(len(VISIBILITIES)),
    "space": range(FIRST_RESERVED_SPACE),
    "count": range(1, UNBOUNDED + 1),
    "filter": {way | how << _REDUCTION_SHIFT for way in _INTERPOLATIONS for how in range(4)},
    **dict.fromkeys(("address_u", "address_v", "address_w"), range(1, 6)),
    "max_anisotropy": range(17),
}
_COMPARISONS = range(1, 9)
_LEAST_LOD_BIAS, _MOST_LOD_BIAS = -16.0, 15.99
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


def own_faults(signature: RootSignature) -> Iterator[str]:
    """What is wrong with it whatever the shader."""
    if signature.flags & ~_ROOT_FLAGS:
        yield f"the root signature has the unknown flags {signature.flags & ~_ROOT_FLAGS:#x}"
    for index, parameter in enumerate(signature.parameters):
        faults = [*_field_faults(parameter, flags=_DATA_FLAGS), *_table_faults(parameter)]
        yield from (f"in root parameter {index}, {fault}" for fault in faults)
    for index, sampler in enumerate(signature.samplers):
        yield from (f"in static sampler {index}, {fault}" for fault in _sampler_faults(sampler))
    if clash := first_clash(signature):
        yield f"in the root signature, {clash[0]} and {clash[1]} bind the same register; move one"


def coverage_faults(
    signature: RootSignature, stage: Stage, resources: Sequence[Resource]
) -> Iterator[str]:
    """What keeps a shader from reaching its resources."""
    bindings = [binding for binding in root_bindings(signature) if binding.is_visible_to(stage)]
    if signature.flags & _DENYING_FLAGS.get(stage, 0) and resources:
        yield f"the root signature denies {stage.name} shaders access; clear that flag"
    for resource in resources:
        # Of an unbounded array, only the first register has to be bound.
        needed = resource._replace(size=1) if resource.size == UNBOUNDED else resource
        bound = next((binding for binding in bindings if binding.covers(needed)), None)
        needs_table = resource.kind not in _ADDRESSABLE or resource.has_counter
        if bound is None:
            yield (
                f"the root signature does not bind {resource.label} for the {stage.name} stage; "
                "add a parameter that covers all of its registers"
            )
        elif needs_table and bound.element.get("kind") in (ROOT_SRV, ROOT_UAV):
            yield f"{resource.label} cannot be a root descriptor; put it in a table"


def _field_faults(element: Fields, **particular: Container[int]) -> Iterator[str]:
    for name, valid in (_VALID | particular).items():
        if name in element and element[name] not in valid:
            yield f"{element[name]} is not valid for its {name}"


def _table_faults(parameter: Fields) -> Iterator[str]:
    ranges = parameter.get("ranges", ())
    if len({row["class"] == ResourceClass.Sampler for row in ranges}) > 1:
        yield "a descriptor table cannot mix samplers with other resources"
    end = 0
    for row in ranges:
        is_sampler = row["class"] == ResourceClass.Sampler
        yield from _field_faults(row, flags=_SAMPLER_RANGE_FLAGS if is_sampler else _RANGE_FLAGS)
        start = end if row["offset"] == APPEND else row["offset"]
        end = UNBOUNDED + 1 if row["count"] == UNBOUNDED else start + row["count"]
        if start > UNBOUNDED:
            yield "a range follows an unbounded range, so it needs an explicit offset"
        elif end > UNBOUNDED + 1:
            yield "a range reaches past the table's last descriptor"
        if row["count"] != UNBOUNDED and row["register"] + row["count"] > UNBOUNDED + 1:
            yield "a range reaches past the last register"


def _sampler_faults(sampler: Fields) -> Iterator[str]:
    yield from _field_faults(sampler)
    compares = sampler["filter"] >> _REDUCTION_SHIFT == _COMPARING
    if compares and sampler["comparison"] not in _COMPARISONS:
        yield f"{sampler['comparison']} is not valid for its comparison"
    bias, *limits = struct.unpack("<3f", struct.pack("<3I", *[sampler[f] for f in FLOAT_FIELDS]))
    if not _LEAST_LOD_BIAS <= bias <= _MOST_LOD_BIAS:
        yield f"its lod_bias is {bias:g}, not from {_LEAST_LOD_BIAS:g} to {_MOST_LOD_BIAS:g}"
    if any(map(math.isnan, limits)):
        yield "its min_lod and max_lod must be numbers"
