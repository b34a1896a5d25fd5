"""Divides a patch's domain into points, lines or triangles, as Direct3D 11 specifies.

Locations are computed with 16 bits of fraction. A triangle or quad is a regular inside, and a
frame that stitches the inside to each edge.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dxpass.dxil.model.stage_state import Domain, HullState, Partitioning, TessellatorOutput
from dxpass.execute.engine.lanes import Array

# The number of edge factors and of inside factors.
FACTOR_COUNTS = {Domain.isoline: (2, 0), Domain.tri: (3, 1), Domain.quad: (4, 2)}
_ONE = 1 << 16
_HALF = _ONE // 2
_RANGES = {Partitioning.fractional_odd: (1, 63), Partitioning.fractional_even: (2, 64)}
_INTEGER_RANGE = 1, 64


class Pattern(NamedTuple):
    """`locations` is (points, 3). `corners` has a row of point numbers for each primitive."""

    locations: Array
    corners: Array


def fixed_factors(edges: Array, insides: Array, state: HullState) -> Array:
    """Each patch's factors, clamped, rounded and in fixed point. A culled patch's are all 0."""
    least, most = _RANGES.get(state.partitioning, _INTEGER_RANGE)
    factors = np.concatenate([edges, insides], axis=1).astype(np.float64)
    raw = np.fmin(
        np.fmax(factors, 1), state.max_factor if state.max_factor >= 1 else _INTEGER_RANGE[1]
    )
    clamped = raw.clip(least, most)
    if state.partitioning not in _RANGES:
        clamped = np.ceil(clamped)
    if state.domain == Domain.isoline:
        # The number of lines is a whole number in every partitioning.
        clamped[:, 0] = np.ceil(raw[:, 0].clip(*_INTEGER_RANGE))
    fixed = np.rint(clamped * _ONE).astype(np.int64)
    return np.where((edges > 0).all(axis=1, keepdims=True), fixed, 0)


def least_points(factors: Array, domain: Domain) -> int:
    """How many points these patches make at the least, without making them."""
    segments, count = factors // _ONE, FACTOR_COUNTS[domain][0]
    if domain == Domain.isoline:
        return int((segments[:, 0] * (segments[:, 1] + 1)).sum())
    inside = np.maximum(segments[:, count:] - 1, 0)
    regular = inside.prod(axis=1) if domain == Domain.quad else 3 * inside**2 // 4
    return int(segments[:, :count].sum() + regular.sum())


@lru_cache(maxsize=256)
def tessellate(
    factors: tuple[int, ...], domain: Domain, partitioning: Partitioning, output: TessellatorOutput
) -> Pattern:
    """`factors` is a row of `fixed_factors`, for a patch that is not culled."""
    if domain == Domain.isoline:
        points, corners = _isolines(*factors, partitioning=partitioning)
    else:
        points, corners = _surface(factors, domain, partitioning)
    if output == TessellatorOutput.point:
        corners = np.arange(len(points))[:, None]
    elif output == TessellatorOutput.triangle_ccw:
        corners = corners[:, [0, 2, 1]]
    third = _ONE - points.sum(axis=1) if domain == Domain.tri else np.zeros(len(points))
    return Pattern((np.column_stack([points, third]) / _ONE).astype(np.float32), corners)


def _ruler(segment: int) -> float:
    """Where the segment that half an edge gains n-th lies among the others, from 0 to 1.

    Like the ticks of a ruler, they come at 1/2, then 1/4 and 3/4, then at the eighths.
    """
    epoch = 1 << max(segment.bit_length() - 1, 0)
    return (2 * (segment - epoch) + 1) / (2 * epoch) if segment else 0


def _divide(factor: int, partitioning: Partitioning) -> Array:
    """The places of an edge's points, from 0 to 1, which are symmetric about its middle.

    A fractional factor blends two even spacings. In the coarser, the newest segment has no length.
    """
    if partitioning in _RANGES:
        parity = int(partitioning == Partitioning.fractional_odd)
    else:
        parity = factor // _ONE % 2
    pairs, fraction = divmod((factor + 1) // 2 - parity * _HALF, _ONE)
    coarse = 2 * pairs + parity
    fine = coarse + 2 if fraction else coarse
    steps = np.arange((fine + 1) // 2)
    newest = sum(_ruler(segment) < _ruler(pairs) for segment in range(pairs))
    before = (steps - (steps > newest)) * round(_ONE / coarse)
    after = steps * round(_ONE / fine)
    half = (before * (_ONE - fraction) + after * fraction + _HALF) >> 16 if fraction else after
    return np.concatenate([half, np.full(1 - parity, _HALF), _ONE - half[::-1]])


def _isolines(density: int, detail: int, *, partitioning: Partitioning) -> tuple[Array, Array]:
    along, across = _divide(detail, partitioning), _divide(density, Partitioning.integer)[:-1]
    numbers = np.arange(len(across) * len(along)).reshape(len(across), -1)
    points = np.stack(np.meshgrid(along, across), axis=2).reshape(-1, 2)
    return points, np.stack([numbers[:, :-1], numbers[:, 1:]], axis=2).reshape(-1, 2)


class _Mesh:
    """Triangles that are clockwise when u points right and v down."""

    def __init__(self) -> None:
        self.points: list[Array] = []
        self.triangles: list[Array] = []
        self._count = 0

    def add(self, u: Array, v: Array) -> Array:
        """The numbers of new points, in the shape of their coordinates."""
        points = np.stack(np.broadcast_arrays(u, v), axis=-1)
        self.points.append(points.reshape(-1, 2))
        self._count += len(self.points[-1])
        return np.arange(self._count - len(self.points[-1]), self._count).reshape(points.shape[:-1])

    def ring(self, sides: Sequence[tuple[Array, Array]]) -> list[Array]:
        """The numbers of each side's points. A side ends where the next one starts."""
        numbers = [self.add(*[axis[:-1] for axis in np.broadcast_arrays(*side)]) for side in sides]
        return [
            np.append(side, after[0]) for side, after in zip(numbers, numbers[1:] + numbers[:1])
        ]

    def stitch(self, outer: list[Array], inner: list[Array], *, is_frame: bool) -> None:
        """Fill the space between two rings with one row of triangles."""
        for outside, inside in zip(outer, inner):
            is_outer = _stitch_order(len(outside) - 1, len(inside) + 1, is_frame)
            on_outer, on_inner = is_outer.cumsum(), (~is_outer).cumsum()
            new = np.where(is_outer, outside[on_outer], inside[on_inner])
            before = inside[on_inner - ~is_outer], outside[on_outer - is_outer]
            self.triangles.append(np.column_stack([*before, new]))


@lru_cache(maxsize=4096)
def _stitch_order(outer: int, inner: int, is_frame: bool) -> Array:
    """For each triangle along a side, whether its base is on the outer ring.

    `inner` counts the segments at both ends too, which the neighbouring sides take up. In the
    frame, segments pair up by their place in the ruler order. The inner one goes first, which
    points each diagonal at the nearest corner.
    """
    place = _ruler if is_frame else float
    bases = [(place(segment), True) for segment in range(outer // 2)]
    bases += [(place(segment), False) for segment in range(1, inner // 2)]
    half = [is_outer for _, is_outer in sorted(bases)]
    middle = [is_outer for is_outer, count in ((False, inner), (True, outer)) if count % 2]
    return np.array(half + middle + half[::-1])


def _surface(
    factors: tuple[int, ...], domain: Domain, partitioning: Partitioning
) -> tuple[Array, Array]:
    mesh, count = _Mesh(), FACTOR_COUNTS[domain][0]
    edges = [_divide(factor, partitioning) for factor in factors[:count]]
    zero, one = np.zeros(1, np.int64), np.full(1, _ONE)
    sides = [(zero, edges[0][::-1]), (edges[1], zero)]
    if domain == Domain.tri:
        sides.append((edges[2][::-1], edges[2]))
    else:
        sides += [(one, edges[2]), (edges[3][::-1], one)]
    frame = mesh.ring(sides)
    if max(factors) == _ONE:
        return np.concatenate(mesh.points), np.array([[0, 1, 2], [0, 2, 3]][: count - 2])
    # A frame needs an inside, so an inside factor of 1 counts as a little more.
    least = _ONE + 1 if partitioning == Partitioning.fractional_odd else 2 * _ONE
    insides = [_divide(max(factor, least), partitioning) for factor in factors[count:]]
    (_fill_triangle if domain == Domain.tri else _fill_quad)(mesh, frame, insides)
    return np.concatenate(mesh.points), np.concatenate(mesh.triangles)


def _fill_quad(mesh: _Mesh, frame: list[Array], insides: list[Array]) -> None:
    u, v = (places[1:-1] for places in insides)
    grid = mesh.add(u[None, :], v[:, None])
    mesh.stitch(frame, [grid[::-1, 0], grid[0], grid[:, -1], grid[-1, ::-1]], is_frame=True)
    # A cell's diagonal points at the nearest corner of the patch. The middle column and row
    # follow a spiral.
    across, down = (np.sign(2 * np.arange(len(axis) - 1) + 2 - len(axis)) for axis in (u, v))
    falls = np.where(across == 0, down[:, None] != 0, across * down[:, None] > 0)[:, :, None]
    cells = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)
    halves = np.where(falls, cells[:, :, [0, 1, 2, 0, 2, 3]], cells[:, :, [0, 1, 3, 1, 2, 3]])
    mesh.triangles.append(halves.reshape(-1, 3))


def _fill_triangle(mesh: _Mesh, frame: list[Array], insides: list[Array]) -> None:
    """The inside is rings of ever smaller triangles, around a point or a last triangle."""
    (places,) = insides
    segments, outer = len(places) - 1, frame
    for depth in range(1, segments // 2 + 1):
        inset = (places[depth : depth + 1] * math.floor(2 * _ONE / 3) + _HALF) >> 16
        along = places[depth : segments + 1 - depth] - (inset + 1) // 2
        if len(along) > 1:
            last = along[::-1], _ONE - along[::-1] - inset
            inner = mesh.ring([(inset, along[::-1]), (along, inset), last])
        else:
            centre = np.full(1, _ONE // 3)
            inner = [mesh.add(centre, centre)] * 3
        mesh.stitch(outer, inner, is_frame=depth == 1)
        outer = inner
    if segments % 2:
        mesh.triangles.append(np.array([[side[0] for side in outer]]))
