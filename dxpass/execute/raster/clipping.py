"""Clips primitives to the depth range and to a guard band around the viewport."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array

# Pixels from the viewport's centre. It keeps the rasterizer's products exact in a double.
_GUARD_BAND = 16384


class Shapes(NamedTuple):
    """What is left of some primitives, in order. A triangle may have become several.

    `points` has, for each corner, its x, y, z and w, and then its weight for each corner of the
    primitive that it came from. Attributes follow from those weights, so they are never clipped.
    """

    primitive: Array
    points: Array

    @property
    def positions(self) -> Array:
        return self.points[:, :, :4]

    @property
    def weights(self) -> Array:
        return self.points[:, :, 4:]

    def select(self, chosen: Array) -> Shapes:
        return Shapes(self.primitive[chosen], self.points[chosen])


def clip(positions: Array, width: int, height: int) -> Shapes:
    """`positions` is (primitives, corners, 4), in clip space."""
    count, corners, _ = positions.shape
    weights = np.broadcast_to(np.eye(corners), (count, corners, corners))
    shapes = Shapes(np.arange(count), np.concatenate([positions, weights], axis=2))
    shapes = shapes.select(np.asarray(np.isfinite(positions).all(axis=(1, 2))))
    across, down = 2 * _GUARD_BAND / width, 2 * _GUARD_BAND / height
    for plane in (
        *([0, 0, 1, 0], [0, 0, -1, 1]),
        *([1, 0, 0, across], [-1, 0, 0, across], [0, 1, 0, down], [0, -1, 0, down]),
    ):
        shapes = _clip_to(shapes, (shapes.positions * plane).sum(axis=2))
    return shapes.select(shapes.positions[:, :, 3].min(axis=1) > 0)


def _clip_to(shapes: Shapes, distances: Array) -> Shapes:
    """Keep where the distance from a plane is not negative."""
    inside = distances >= 0
    if inside.all():
        return shapes
    corners, kept = inside.shape[1], inside.sum(axis=1)
    pieces = [shapes.select(kept == corners)]
    sources = [np.flatnonzero(kept == corners)]
    for number in range(1, corners):
        chosen = np.flatnonzero(kept == number)
        # Rotate the corners so that the one that is alone on its side comes first.
        lone = (inside[chosen] if number == 1 else ~inside[chosen]).argmax(axis=1)
        order = chosen[:, None], (lone[:, None] + np.arange(corners)) % corners
        marked = np.concatenate([shapes.points[order], distances[order][:, :, None]], axis=2)
        for piece in _pieces(number, *marked.transpose(1, 0, 2)):
            pieces.append(Shapes(shapes.primitive[chosen], np.stack(piece, axis=1)[:, :, :-1]))
            sources.append(chosen)
    joined = Shapes(*map(np.concatenate, zip(*pieces)))
    return joined.select(np.argsort(np.concatenate(sources), kind="stable"))


def _pieces(inside: int, lone: Array, *others: Array) -> list[list[Array]]:
    """Each corner has its distance from the plane in a last column."""
    if inside == 1:
        return [[lone, *[_crossing(lone, other) for other in others]]]
    second, third = others
    start, end = _crossing(second, lone), _crossing(third, lone)
    return [[start, second, third], [start, third, end]]


def _crossing(inside: Array, outside: Array) -> Array:
    """Always measured from the inside, so that triangles that share an edge get the same point."""
    fraction = inside[:, -1:] / (inside[:, -1:] - outside[:, -1:])
    return np.asarray(inside + fraction * (outside - inside))
