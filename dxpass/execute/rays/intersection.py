"""Tests every ray against every triangle or box, in double precision."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array

# Pairs of a ray and a primitive that are tested at once: few enough to stay in the cache.
_PAIRS = 1 << 15


class Crossings(NamedTuple):
    """Where rays meet primitives, by the indices of both. For a box, `t` is where the ray enters.

    `is_clockwise` is as seen from the ray's origin, in left-handed coordinates.
    """

    ray: Array
    primitive: Array
    t: Array
    barycentrics: Array
    is_clockwise: Array


def _pieces(primitives: Array, ray_count: int) -> Iterator[tuple[int, Array]]:
    """Each with its first index. The axes are corner, coordinate, primitive and one for rays."""
    step = max(1, _PAIRS // ray_count)
    for first in range(0, len(primitives), step):
        piece = primitives[first : first + step].astype(np.float64)
        yield first, piece.transpose(1, 2, 0)[..., None]


def cross_triangles(triangles: Array, origins: Array, directions: Array) -> Iterator[Crossings]:
    """Anywhere on each ray's line.

    Space is sheared so that the ray runs along an axis, which leaves a test in two dimensions. Two
    triangles compute exactly opposite values for an edge that they share, so no ray slips between.
    """
    longest = np.abs(directions).argmax(axis=1)
    for z in np.unique(longest):
        rays, axes = np.flatnonzero(longest == z), [(z + 1) % 3, (z + 2) % 3, z]
        origin, direction = (v[rays].T[axes].astype(np.float64) for v in (origins, directions))
        shear = direction[:2] / direction[2]
        for first, piece in _pieces(triangles[:, :, axes], len(rays)):
            depths = piece[:, 2] - origin[2]
            xs, ys = (piece[:, axis] - origin[axis] - shear[axis] * depths for axis in (0, 1))
            primitive, ray, weights = _around_origin(xs, ys)
            area = weights.sum(axis=0)
            t = (weights * depths[:, primitive, ray]).sum(axis=0) / area / direction[2, ray]
            yield Crossings(
                rays[ray],
                primitive + first,
                t.astype(np.float32),
                np.abs(weights[1:] / area).T.astype(np.float32),
                area * direction[2, ray] < 0,
            )


def _around_origin(xs: Array, ys: Array) -> tuple[Array, Array, Array]:
    """The flat triangles that contain (0, 0), and the unscaled weight of each corner there."""
    starts, ends = [1, 2, 0], [2, 0, 1]
    a, b, c = [xs[start] * ys[end] - ys[start] * xs[end] for start, end in zip(starts, ends)]
    is_within = ((a >= 0) & (b >= 0) & (c >= 0)) ^ ((a <= 0) & (b <= 0) & (c <= 0))
    primitive, ray = np.nonzero(is_within)
    weights = np.array([weight[primitive, ray] for weight in (a, b, c)])
    if weights.all():
        return primitive, ray, weights
    # A ray through an edge hits the triangle on one side only, as in a rasterizer's top-left rule.
    xs, ys, turn = xs[:, primitive, ray], ys[:, primitive, ray], np.sign(weights.sum(axis=0))
    across, down = (xs[ends] - xs[starts]) * turn, (ys[ends] - ys[starts]) * turn
    owns_edge = (down < 0) | ((down == 0) & (across > 0))
    kept = ((weights != 0) | owns_edge).all(axis=0)
    return primitive[kept], ray[kept], weights[:, kept]


def cross_boxes(
    boxes: Array, origins: Array, directions: Array, t_min: Array
) -> Iterator[Crossings]:
    """From `t_min` on. A ray that starts inside a box enters it at `t_min`."""
    origin, direction = (
        vector.T[:, None, :].astype(np.float64) for vector in (origins, directions)
    )
    for first, (low, high) in _pieces(boxes, len(origins)):
        # A ray that runs along a face gives NaN for that axis, which then sets no bound.
        to_low, to_high = (low - origin) / direction, (high - origin) / direction
        entry = np.fmax(np.fmax.reduce(np.minimum(to_low, to_high)), t_min)
        leave = np.fmin(np.fmin.reduce(np.maximum(to_low, to_high)), np.inf)
        is_crossed = (entry <= leave) & (entry < np.inf) & (low <= high).all(axis=0)
        primitive, ray = np.nonzero(is_crossed)
        t, unused = entry[primitive, ray].astype(np.float32), np.zeros((len(ray), 2), np.float32)
        yield Crossings(ray, primitive + first, t, unused, np.zeros(len(ray), bool))
