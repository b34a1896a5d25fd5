"""The record of a ray and what it hit, and the operations that read its fields.

System values, a ray query's candidate and committed hits, and hit objects are all such records.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum, IntFlag

import numpy as np

from dxpass.execute.engine.lanes import Array, stacked, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.resources.acceleration import IDENTITY

MAX_ATTRIBUTE_BYTES = 32
FRONT_FACE, BACK_FACE = 0xFE, 0xFF
# No geometry here is clustered.
NO_CLUSTER = uniform(0xFFFFFFFF)


class RayFlag(IntFlag):
    ForceOpaque = 0x1
    ForceNonOpaque = 0x2
    AcceptFirstHitAndEndSearch = 0x4
    SkipClosestHitShader = 0x8
    CullBackFacingTriangles = 0x10
    CullFrontFacingTriangles = 0x20
    CullOpaque = 0x40
    CullNonOpaque = 0x80
    SkipTriangles = 0x100
    SkipProceduralPrimitives = 0x200
    ForceOpacityMicromap2State = 0x400


class Status(IntEnum):
    """The first three are a ray query's `CommittedStatus`."""

    nothing = 0
    triangle = 1
    procedural = 2
    miss = 3


_DEFINED_FLAGS = int(sum(RayFlag))
# Fields that shaders can read have the names of HLSL's functions. All take whole 32-bit words.
HIT = np.dtype(
    [
        ("WorldRayOrigin", "f4", 3),
        ("WorldRayDirection", "f4", 3),
        ("RayTMin", "f4"),
        ("RayTCurrent", "f4"),
        ("RayFlags", "u4"),
        ("ObjectRayOrigin", "f4", 3),
        ("ObjectRayDirection", "f4", 3),
        ("ObjectToWorld", "f4", (3, 4)),
        ("WorldToObject", "f4", (3, 4)),
        ("InstanceIndex", "u4"),
        ("InstanceID", "u4"),
        ("InstanceContributionToHitGroupIndex", "u4"),
        ("GeometryIndex", "u4"),
        ("PrimitiveIndex", "u4"),
        ("HitKind", "u4"),
        ("TriangleObjectPosition", "f4", 9),
        ("ShaderTableIndex", "u4"),
        ("has_table_index", "u4"),
        ("status", "u4"),
        ("is_opaque", "u4"),
        ("attribute_size", "u4"),
        ("attributes", "u1", MAX_ATTRIBUTE_BYTES),
    ]
)
FIELDS = tuple(name for name in HIT.names or () if name[0].isupper())


def no_hits(count: int) -> Array:
    """Records of nothing: zeros, and identity matrices."""
    blank = np.zeros(1, HIT)
    blank["ObjectToWorld"] = blank["WorldToObject"] = IDENTITY
    return blank.repeat(count)


def new_rays(count: int, flags: Array, ray: tuple[Array, ...]) -> Array:
    """`ray` is an operation's eight operands: the origin, TMin, the direction and TMax."""
    rays = no_hits(count)
    rays["WorldRayOrigin"] = rays["ObjectRayOrigin"] = stacked(*ray[:3])
    rays["WorldRayDirection"] = rays["ObjectRayDirection"] = stacked(*ray[4:7])
    rays["RayTMin"], rays["RayTCurrent"] = ray[3], ray[7]
    rays["RayFlags"] = flags & _DEFINED_FLAGS
    return rays


def as_words(hits: Array) -> Array:
    """A row of words for each record. NumPy copies these far faster than it does records."""
    return hits.view(np.uint32).reshape(len(hits), HIT.itemsize // 4)


def from_words(words: Array) -> Array:
    return np.ascontiguousarray(words).view(HIT)[:, 0]


def is_hit(hits: Array) -> Array:
    return np.isin(hits["status"], (Status.triangle, Status.procedural))


def has_flag(flags: Array, flag: RayFlag) -> Array:
    return np.asarray(flags & flag.value != 0)


def set_attributes(threads: Threads, hits: Array, lanes: Array, rows: Array) -> None:
    """`rows` has the bytes of each of `lanes`."""
    size = rows.shape[1]
    if size > MAX_ATTRIBUTE_BYTES:
        raise threads.error(f"attributes take at most {MAX_ATTRIBUTE_BYTES} bytes, not {size}")
    hits["attributes"][lanes] = np.pad(rows, [(0, 0), (0, MAX_ATTRIBUTE_BYTES - size)])
    hits["attribute_size"][lanes] = size


def element(threads: Threads, values: Array, indices: tuple[Array, ...]) -> Array:
    """A copy of each thread's value, or of the component or row and column that it selects."""
    for index in indices:
        size = values.shape[1]
        threads.forbid(index >= size, f"it asks for a component past the last of {size}")
        if len(index) == 1:
            values = values[:, index[0]]
        else:
            values = threads.spread(values)[np.arange(threads.count), index % size]
    return values.copy()


def field_reader(field: str) -> Callable[..., Array]:
    """A function of the threads, their records and an operation's remaining operands."""
    return lambda threads, hits, *indices: element(threads, hits[field], indices)


# The fields that every kind of record lets shaders read, by how the operations' names end.
READERS: dict[str, Handler] = {
    **{field: field_reader(field) for field in FIELDS},
    "ObjectToWorld3x4": field_reader("ObjectToWorld"),
    "WorldToObject3x4": field_reader("WorldToObject"),
    "ClusterID": lambda threads, hits: NO_CLUSTER,
}
