"""The operations on hit objects that run no shader. A hit object is a hit record's words."""

from __future__ import annotations

import numpy as np

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.operations.table import OPS_BY_CODE
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.ops.ray_query_ops import Query, on_query
from dxpass.execute.rays.hits import (
    MAX_ATTRIBUTE_BYTES,
    READERS,
    Status,
    as_words,
    from_words,
    is_hit,
    new_rays,
    no_hits,
    set_attributes,
)
from dxpass.execute.stages.rays.invocations import pass_back, passed_bytes, passed_size

_MISS_INDEX_MASK, _HIT_INDEX_MASK = (1 << 16) - 1, (1 << 28) - 1
_CONTRIBUTION_MASK = (1 << 4) - 1


def records(threads: Threads, hit_object: Array) -> Array:
    """A copy, with a record for each lane. An undefined hit object holds nothing."""
    if hit_object.ndim == 1:
        return no_hits(threads.count)
    return from_words(threads.spread(hit_object).copy())


def hit_group_index(hits: Array, contribution: Array, multiplier: Array) -> Array:
    """The other arguments are those of `TraceRay`."""
    by_geometry = (multiplier & _CONTRIBUTION_MASK) * hits["GeometryIndex"]
    by_instance = hits["InstanceContributionToHitGroupIndex"]
    return np.asarray((contribution & _CONTRIBUTION_MASK) + by_geometry + by_instance)


def set_table_index(hits: Array, index: Array) -> None:
    """Records of nothing ignore it."""
    kept = np.where(is_hit(hits), _HIT_INDEX_MASK, _MISS_INDEX_MASK)
    hits["has_table_index"] = has_table = hits["status"] != Status.nothing
    hits["ShaderTableIndex"] = np.where(has_table, index & kept, 0)


def finish_search(hits: Array, contribution: Array, multiplier: Array, miss_index: Array) -> None:
    """Turn the committed hits of a `TraceRay` into hit objects, with a miss where there is none."""
    index = np.where(is_hit(hits), hit_group_index(hits, contribution, multiplier), miss_index)
    hits["status"][~is_hit(hits)] = Status.miss
    set_table_index(hits, index)


def _make_miss(threads: Threads, flags: Array, index: Array, *ray: Array) -> Array:
    hits = new_rays(threads.count, flags, ray)
    hits["status"] = Status.miss
    set_table_index(hits, index)
    return as_words(hits)


def _from_query(threads: Threads, query: Query, *custom: Array) -> Array:
    """`custom` is a hit kind and attributes, which count for procedural hits."""
    hits = from_words(np.where(is_hit(query.committed)[:, None], as_words(query.committed), _NOP))
    if custom:
        lanes = np.flatnonzero(hits["status"] == Status.procedural)
        hits["HitKind"][lanes] = threads.spread(custom[0])[lanes]
        set_attributes(threads, hits, lanes, passed_bytes(threads, custom[1])[lanes])
    return as_words(hits)


def _with_table_index(threads: Threads, hit_object: Array, index: Array) -> Array:
    hits = records(threads, hit_object)
    set_table_index(hits, index)
    return as_words(hits)


def _attributes(threads: Threads, hit_object: Array, pointer: Array) -> None:
    if (size := passed_size(threads)) > MAX_ATTRIBUTE_BYTES:
        raise threads.error(f"attributes take at most {MAX_ATTRIBUTE_BYTES} bytes, not {size}")
    pass_back(threads, pointer, records(threads, hit_object)["attributes"][:, :size])


def _reader(read: Handler) -> Handler:
    return lambda threads, hit_object, *indices: read(
        threads, from_words(hit_object if hit_object.ndim > 1 else _NOP), *indices
    )


_NOP = as_words(no_hits(1))
_READERS: dict[str, Handler] = {
    **READERS,
    "IsHit": lambda threads, hits: is_hit(hits),
    "IsMiss": lambda threads, hits: hits["status"] == Status.miss,
    "IsNop": lambda threads, hits: hits["status"] == Status.nothing,
}
HANDLERS: dict[OpInfo, Handler] = {
    **{
        op: _reader(_READERS[field])
        for op in OPS_BY_CODE.values()
        if (field := op.name.partition("HitObject_")[2]) in _READERS
    },
    Op.HitObject_MakeNop: lambda threads: _NOP,
    Op.HitObject_MakeMiss: _make_miss,
    Op.HitObject_FromRayQuery: on_query(_from_query),
    Op.HitObject_FromRayQueryWithAttrs: on_query(_from_query),
    Op.HitObject_SetShaderTableIndex: _with_table_index,
    Op.HitObject_Attributes: _attributes,
    # Threads may stay in any order.
    Op.MaybeReorderThread: lambda threads, hit_object, hint, bits: None,
}
