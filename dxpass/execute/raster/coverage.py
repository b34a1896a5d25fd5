"""Finds the pixels that points, lines and triangles cover, by Direct3D's rules.

Corners are snapped to 1/256 of a pixel, and y grows downwards. A pixel has one sample, at its
centre.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array
from dxpass.execute.raster.clipping import Shapes
from dxpass.execute.raster.primitives import expand

SUBPIXELS = 256
CENTRE = SUBPIXELS // 2
# The pixels of a quad, in the order of its lanes.
QUAD_X, QUAD_Y = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
_ROWS_AT_A_TIME = 1 << 15


class Quads(NamedTuple):
    """2x2 pixels of one shape each, in the order of drawing. `x` and `y` are the top left's."""

    shape: Array
    x: Array
    y: Array
    covered: Array

    def select(self, chosen: Array) -> Quads:
        return Quads(*[column[chosen] for column in self])


class Setup:
    """Shapes on the screen. `x` and `y` have a column for each corner.

    `edges` has three numbers a, b, c for each corner. At a place in subpixels, `a*x + b*y + c` is
    the corner's weight, up to a factor that all corners share. `area` is positive for a triangle
    that is clockwise.
    """

    def __init__(self, shapes: Shapes, width: int, height: int) -> None:
        self.shapes, self.width, self.height = shapes, width, height
        x, y, _, w = shapes.positions.transpose(2, 0, 1)
        self.x = np.rint((x / w + 1) * (width * CENTRE)).astype(np.int64)
        self.y = np.rint((1 - y / w) * (height * CENTRE)).astype(np.int64)
        self.corners = self.x.shape[1]
        self.area = np.zeros(len(x), np.int64)
        if self.corners == 3:
            self.edges = self._triangle_edges()
        elif self.corners == 2:
            self.edges = self._line_edges()
        else:
            self.edges = np.tile([0, 0, 1], (len(x), 1, 1))

    def quads(self, is_drawn: Array, limit: int) -> Iterator[Quads]:
        """At most `limit` at a time, from the shapes where `is_drawn`."""
        if self.corners == 3:
            return self._triangle_quads(is_drawn & (self.area != 0), limit)
        pixels = self._line_pixels if self.corners == 2 else self._point_pixels
        return (self._grouped(*found) for found in pixels(is_drawn, limit))

    def _triangle_edges(self) -> Array:
        """A corner's weight is the area between a place and the opposite edge."""
        x0, y0, x1, y1 = (np.roll(axis, -step, 1) for step in (1, 2) for axis in (self.x, self.y))
        edges = np.stack([y0 - y1, x1 - x0, x0 * y1 - x1 * y0], axis=2)
        self.area = edges[:, :, 2].sum(axis=1)
        return np.asarray(edges * np.sign(self.area)[:, None, None])

    def _triangle_quads(self, is_drawn: Array, limit: int) -> Iterator[Quads]:
        top = np.maximum(self.y.min(axis=1) // SUBPIXELS, 0) // 2
        bottom = np.minimum(self.y.max(axis=1) // SUBPIXELS, self.height - 1) // 2
        heights = np.where(is_drawn, np.maximum(bottom + 1 - top, 0), 0)
        for shape, step in expand(heights, _ROWS_AT_A_TIME):
            y = 2 * (top[shape] + step)
            starts, ends = self._spans(shape, y[:, None] + [0, 1])
            is_empty = starts >= ends
            left = np.where(is_empty, self.width, starts).min(axis=1) // 2
            right = (np.where(is_empty, 0, ends).max(axis=1) + 1) // 2
            for row, across in expand(np.maximum(right - left, 0), limit):
                x = 2 * (left[row] + across)
                covered = [
                    (x + dx >= starts[row, dy]) & (x + dx < ends[row, dy])
                    for dx, dy in zip(QUAD_X, QUAD_Y)
                ]
                yield Quads(shape[row], x, y[row], np.stack(covered, axis=1))

    def _spans(self, shape: Array, y: Array) -> tuple[Array, Array]:
        """The first covered pixel of each row, and the one after the last.

        A centre that lies on an edge is covered only if that is a top or a left edge.
        """
        starts, ends = np.zeros_like(y), np.where(y < self.height, self.width, 0)
        for a, b, c in self.edges[shape].transpose(1, 2, 0)[..., None]:
            is_top_left = (a > 0) | ((a == 0) & (b > 0))
            at_first_pixel = a * CENTRE + b * (y * SUBPIXELS + CENTRE) + c - ~is_top_left
            steps = at_first_pixel // np.maximum(abs(a) * SUBPIXELS, 1)
            starts = np.where(a > 0, np.maximum(starts, -steps), starts)
            ends = np.where(a < 0, np.minimum(ends, steps + 1), ends)
            ends = np.where((a == 0) & (at_first_pixel < 0), 0, ends)
        return starts, ends

    def _line_axes(self) -> tuple[Array, Array, Array]:
        """Whether each line is steeper than a diagonal, and its major and minor coordinates."""
        is_steep = abs(np.diff(self.y)) > abs(np.diff(self.x))
        return (
            is_steep[:, 0],
            np.where(is_steep, self.y, self.x),
            np.where(is_steep, self.x, self.y),
        )

    def _line_edges(self) -> Array:
        """Attributes vary along the major axis only."""
        is_steep, major, _ = self._line_axes()
        slope = np.sign(np.diff(major)) * [-1, 1]
        a, b = slope * ~is_steep[:, None], slope * is_steep[:, None]
        return np.stack([a, b, -slope * major[:, ::-1]], axis=2)

    def _line_pixels(self, is_drawn: Array, limit: int) -> Iterator[tuple[Array, Array, Array]]:
        """A line covers the pixels whose inscribed diamond it leaves."""
        is_steep, major, minor = self._line_axes()
        run, rise = np.diff(major)[:, 0], np.diff(minor)[:, 0]
        is_forward = (run > 0)[:, None]
        # The first pixel along the line whose diamond is not yet behind each end.
        cell, within = np.divmod(major, SUBPIXELS)
        is_past = np.where(is_forward, within >= CENTRE, within <= CENTRE)
        next_cell = cell + np.where(is_forward, 1, -1) * is_past
        in_diamond, own_cell = self._diamonds(is_steep)
        bounds = np.where(in_diamond, own_cell, next_cell) + ~is_forward
        first = np.maximum(bounds.min(axis=1), 0)
        end = np.minimum(bounds.max(axis=1), np.where(is_steep, self.height, self.width))
        for shape, step in expand(
            np.where(is_drawn & (run != 0), np.maximum(end - first, 0), 0), limit
        ):
            along = first[shape] + step
            distance = along * SUBPIXELS + CENTRE - major[shape, 0]
            crossing = minor[shape, 0] * run[shape] + distance * rise[shape]
            # On the border of two pixels it is the upper or the left one's.
            beside = -(-crossing // (run[shape] * SUBPIXELS)) - 1
            steep = is_steep[shape]
            yield shape, np.where(steep, beside, along), np.where(steep, along, beside)

    def _diamonds(self, is_steep: Array) -> tuple[Array, Array]:
        """Whether each end of a line is in a diamond, and that diamond's place on the major axis.

        A diamond has its two lower edges and its bottom corner. For a steep line it also has its
        right corner.
        """
        column, row = (self.x - 1) // SUBPIXELS, (self.y - 1) // SUBPIXELS
        dx, dy = self.x - column * SUBPIXELS - CENTRE, self.y - row * SUBPIXELS - CENTRE
        reach, steep = abs(dx) + abs(dy), is_steep[:, None]
        is_on_own_edge = (reach == CENTRE) & ((dy > 0) | (steep & (dx == CENTRE)))
        return (reach < CENTRE) | is_on_own_edge, np.where(steep, row, column)

    def _point_pixels(self, is_drawn: Array, limit: int) -> Iterator[tuple[Array, Array, Array]]:
        """A point is a square of one pixel, which has its top and left edges."""
        for shape, _ in expand(is_drawn.astype(np.int64), limit):
            yield shape, (self.x[shape, 0] - 1) // SUBPIXELS, (self.y[shape, 0] - 1) // SUBPIXELS

    def _grouped(self, shape: Array, x: Array, y: Array) -> Quads:
        is_visible = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        shape, x, y = shape[is_visible], x[is_visible], y[is_visible]
        keys = (shape * self.height + y // 2) * self.width + x // 2
        _, firsts, quad = np.unique(keys, return_index=True, return_inverse=True)
        covered = np.zeros((len(firsts), len(QUAD_X)), bool)
        covered[quad, y % 2 * 2 + x % 2] = True
        return Quads(shape[firsts], x[firsts] & ~1, y[firsts] & ~1, covered)
