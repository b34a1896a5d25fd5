"""Walks rays through an acceleration structure, from near to far.

Direct3D allows any order. Here all that a ray may hit is found first and sorted by distance, so the
search is over as soon as the next primitive lies behind the committed hit.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Threads
from dxpass.execute.rays.hits import (
    BACK_FACE,
    FRONT_FACE,
    RayFlag,
    Status,
    as_words,
    has_flag,
    no_hits,
)
from dxpass.execute.rays.intersection import cross_boxes, cross_triangles
from dxpass.execute.resources.acceleration import (
    AccelerationStructure,
    Geometry,
    Instance,
    inverted,
    transformed,
)

MAX_CANDIDATES = 1 << 24
# What a search adds to the step count, so that an endless loop around one is soon stopped.
SEARCH_STEPS = 200
_BARYCENTRIC_BYTES = 8
# A primitive that a ray may hit. `part` is an index into the search's list of `_Part`.
_CANDIDATE = np.dtype(
    [
        *[(name, "u4") for name in ("ray", "part", "primitive")],
        *[("t", "f4"), ("barycentrics", "f4", 2)],
        *[(name, bool) for name in ("is_triangle", "is_front", "is_opaque")],
    ]
)


class _Part(NamedTuple):
    """One geometry of one instance."""

    instance_index: int
    instance: Instance
    world_to_object: Array
    geometry_index: int
    geometry: Geometry


class _Search(NamedTuple):
    """The candidates are sorted by ray and then by distance."""

    parts: list[_Part]
    candidates: Array


class Traversal:
    """A ray for each of `count` lanes. Methods take the indices of the lanes that they act on.

    `committed` and `candidate` are hit records. Both hold the ray, even if they hold no hit.
    """

    def __init__(self, count: int) -> None:
        self.committed, self.candidate = no_hits(count), no_hits(count)
        self._searches: dict[int, _Search] = {}
        # Each lane's search, and the range of its candidates that it has not yet seen.
        self._search, self._next, self._end = np.zeros((3, count), np.int64)

    def reset(self, lanes: Array, rays: Array) -> None:
        """Give the lanes these records, and nothing to find."""
        as_words(self.committed)[lanes] = as_words(self.candidate)[lanes] = as_words(rays)
        self.abort(lanes)

    def start(
        self,
        threads: Threads,
        lanes: Array,
        structure: AccelerationStructure,
        rays: Array,
        masks: Array,
        added_flags: int = 0,
    ) -> None:
        """`rays` and `masks` have an entry for each of `lanes`. Shaders never see `added_flags`."""
        self.reset(lanes, rays)
        search = _find_candidates(threads, structure, rays, masks, rays["RayFlags"] | added_flags)
        unfinished = np.unique(self._search[self._next < self._end]).tolist()
        key = max(unfinished, default=0) + 1
        self._searches = {**{old: self._searches[old] for old in unfinished}, key: search}
        bounds = np.searchsorted(search.candidates["ray"], np.arange(len(lanes) + 1))
        self._search[lanes], self._next[lanes], self._end[lanes] = key, bounds[:-1], bounds[1:]

    def proceed(self, lanes: Array) -> Array:
        """Move on, committing opaque triangles. Gives the lanes that have a candidate to decide."""
        self.candidate["status"][lanes] = Status.nothing
        lanes = lanes[self._next[lanes] < self._end[lanes]]
        for key, places in grouped(self._search[lanes]):
            self._take_next(lanes[places], self._searches[key])
        status = self.candidate["status"][lanes]
        is_settled = (status == Status.triangle) & (self.candidate["is_opaque"][lanes] != 0)
        self.commit(lanes[is_settled])
        self.candidate["status"][lanes[is_settled]] = Status.nothing
        is_open = (status != Status.nothing) & ~is_settled
        self.abort(lanes[~is_open])
        return np.asarray(lanes[is_open])

    def commit(self, lanes: Array) -> None:
        as_words(self.committed)[lanes] = as_words(self.candidate)[lanes]
        flags = self.committed["RayFlags"][lanes]
        self.abort(lanes[has_flag(flags, RayFlag.AcceptFirstHitAndEndSearch)])

    def abort(self, lanes: Array) -> None:
        self._end[lanes] = 0

    def is_aborted(self, lanes: Array) -> Array:
        return np.asarray(self._end[lanes] == 0)

    def _take_next(self, lanes: Array, search: _Search) -> None:
        found, reach = (
            search.candidates.take(self._next[lanes]),
            self.committed["RayTCurrent"][lanes],
        )
        self._next[lanes] += 1
        is_near = _is_within(found["t"], reach, found["is_triangle"])
        lanes, found = lanes[is_near], found.compress(is_near)
        for index, places in grouped(found["part"]):
            hits = self.candidate.take(lanes[places])
            _describe(hits, search.parts[index], found.take(places))
            as_words(self.candidate)[lanes[places]] = as_words(hits)


def grouped(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct key, with the places that hold it."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]))


def _is_within(t: Array, reach: Array, is_triangle: Array | bool) -> Array:
    """The ends of a ray count for procedural primitives, but not for triangles."""
    return np.where(is_triangle, t < reach, t <= reach)


def _in_object_space(rays: Array, world_to_object: Array) -> tuple[Array, Array]:
    return (
        transformed(world_to_object, rays["WorldRayOrigin"], as_points=True),
        transformed(world_to_object, rays["WorldRayDirection"], as_points=False),
    )


def _describe(hits: Array, part: _Part, found: Array) -> None:
    """Fill in records that hold only their rays so far."""
    instance = part.instance
    hits["ObjectRayOrigin"], hits["ObjectRayDirection"] = _in_object_space(
        hits, part.world_to_object
    )
    hits["ObjectToWorld"], hits["WorldToObject"] = instance.transform, part.world_to_object
    hits["InstanceIndex"], hits["InstanceID"] = part.instance_index, instance.id
    hits["InstanceContributionToHitGroupIndex"] = instance.contribution
    hits["GeometryIndex"], hits["PrimitiveIndex"] = part.geometry_index, found["primitive"]
    hits["RayTCurrent"], hits["is_opaque"] = found["t"], found["is_opaque"]
    hits["attributes"] = 0
    if part.geometry.is_procedural:
        hits["status"] = Status.procedural
        hits["HitKind"] = hits["attribute_size"] = hits["TriangleObjectPosition"] = 0
        return
    hits["status"], hits["attribute_size"] = Status.triangle, _BARYCENTRIC_BYTES
    hits["HitKind"] = np.where(found["is_front"], FRONT_FACE, BACK_FACE)
    hits["attributes"][:, :_BARYCENTRIC_BYTES] = found["barycentrics"].copy().view(np.uint8)
    hits["TriangleObjectPosition"] = part.geometry.primitives[found["primitive"]].reshape(-1, 9)


def _find_candidates(
    threads: Threads, structure: AccelerationStructure, rays: Array, masks: Array, flags: Array
) -> _Search:
    threads.steps += SEARCH_STEPS
    # Nothing behind a ray's nearest opaque triangle can matter, so `reach` shrinks as they are met.
    t_min, reach = rays["RayTMin"].copy(), rays["RayTCurrent"].copy()
    is_sound = (t_min <= reach) & np.isfinite(rays["WorldRayOrigin"]).all(axis=1)
    is_sound &= np.isfinite(rays["WorldRayDirection"]).all(axis=1)
    parts: list[_Part] = []
    pieces, total = [np.zeros(0, _CANDIDATE)], 0
    for instance_index, instance in enumerate(structure.instances):
        is_included = is_sound & (masks & instance.mask != 0)
        if not is_included.any() or (world_to_object := inverted(instance.transform)) is None:
            continue
        in_object = _in_object_space(rays, world_to_object)
        for index, geometry in enumerate(instance.geometries):
            parts.append(_Part(instance_index, instance, world_to_object, index, geometry))
            for found in _cross(parts[-1], is_included, flags, in_object, t_min, reach):
                found["part"] = len(parts) - 1
                pieces.append(found)
                if (total := total + len(found)) > MAX_CANDIDATES:
                    raise threads.error(
                        f"{len(rays)} rays together pass through more than {MAX_CANDIDATES} "
                        "primitives, which is the limit"
                    )
    found = np.concatenate(pieces)
    found = found.compress(found["t"] <= reach[found["ray"]])
    return _Search(parts, found.take(np.lexsort([found["is_triangle"], found["t"], found["ray"]])))


def _cross(
    part: _Part,
    is_included: Array,
    flags: Array,
    in_object: tuple[Array, Array],
    t_min: Array,
    reach: Array,
) -> Iterator[Array]:
    """The candidates in one geometry that no flag culls."""
    instance, geometry = part.instance, part.geometry
    is_triangle, is_opaque = not geometry.is_procedural, _opacity(part, flags)
    culling = np.where(is_opaque, RayFlag.CullOpaque, RayFlag.CullNonOpaque)
    culling |= RayFlag.SkipTriangles if is_triangle else RayFlag.SkipProceduralPrimitives
    tested = np.flatnonzero(is_included & (flags & culling == 0))
    if not len(tested):
        return
    origins, directions = (vector[tested] for vector in in_object)
    for crossed in (
        cross_triangles(geometry.primitives, origins, directions)
        if is_triangle
        else cross_boxes(geometry.primitives, origins, directions, t_min[tested])
    ):
        ray, t = tested[crossed.ray], crossed.t
        is_front = crossed.is_clockwise ^ ("TriangleFrontCounterclockwise" in instance.flags)
        kept = _is_within(t_min[ray], t, is_triangle) & _is_within(t, reach[ray], is_triangle)
        if is_triangle and "TriangleCullDisable" not in instance.flags:
            sides = RayFlag.CullFrontFacingTriangles, RayFlag.CullBackFacingTriangles
            kept &= flags[ray] & np.where(is_front, *sides) == 0
        if is_triangle:
            blocks = kept & is_opaque[ray]
            np.minimum.at(reach, ray[blocks], t[blocks])
        found = np.zeros(len(ray), _CANDIDATE)
        found["ray"], found["primitive"], found["t"] = ray, crossed.primitive, t
        found["barycentrics"], found["is_front"] = crossed.barycentrics, is_front
        found["is_triangle"], found["is_opaque"] = is_triangle, is_opaque[ray]
        yield found.compress(kept & (t <= reach[ray]))


def _opacity(part: _Part, flags: Array) -> Array:
    """A ray's flags override the instance's, and those the geometry's."""
    own = part.instance.flags
    is_opaque = "ForceOpaque" in own or (part.geometry.opaque and "ForceNonOpaque" not in own)
    is_kept = is_opaque & ~has_flag(flags, RayFlag.ForceNonOpaque)
    return np.asarray(has_flag(flags, RayFlag.ForceOpaque) | is_kept)
