"""Works out a pixel shader's inputs, each column when the shader first reads it."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from dxpass.dxil.enums import Semantic
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.sizes import QUAD
from dxpass.execute.engine.lanes import Array, uniform
from dxpass.execute.raster.coverage import CENTRE, QUAD_X, QUAD_Y, SUBPIXELS, Quads, Setup
from dxpass.execute.raster.primitives import Primitives
from dxpass.execute.stages.base import TRUE, system_key
from dxpass.execute.stages.pixel import Offset
from dxpass.execute.stages.registers import as_type, element_dtype

POSITION = system_key(Semantic.Position)


class Fragments:
    """The pixels of some quads, as lanes. Helper lanes extend a primitive's plane past its edge.

    It works in double precision and rounds once, so a value that a float can hold comes out exact.
    """

    def __init__(self, primitives: Primitives, setup: Setup, is_front: Array, quads: Quads) -> None:
        self.quads = quads
        self._primitives = primitives
        shapes, of_quad = np.unique(quads.shape, return_inverse=True)
        self._shapes, self._is_front = setup.shapes.select(shapes), is_front[shapes]
        self._corners = primitives.corners[self._shapes.primitive]
        self._edges = setup.edges[shapes].astype(np.float64)
        self._w = self._shapes.positions[:, :, 3]
        # Each lane's shape. A large triangle has the batch to itself, and then one will do.
        self._of_lane = np.repeat(of_quad, QUAD) if len(shapes) > 1 else of_quad[:1]
        self.x = np.repeat(quads.x, QUAD) + np.tile(QUAD_X, len(of_quad))
        self.y = np.repeat(quads.y, QUAD) + np.tile(QUAD_Y, len(of_quad))

    @cached_property
    def depth(self) -> Array:
        return self._on_screen(self._shapes.positions[:, :, 2] / self._w, None).astype(np.float32)

    def columns(self, key: str) -> int:
        return int(self._primitives.vertices[key].shape[1])

    def interpolated(
        self, key: str, column: int, offset: Offset | None = None, *, perspective: bool = True
    ) -> Array:
        at_corners = self._primitives.vertices[key][self._corners, column]
        return self._interpolate(at_corners, offset, perspective)

    def value(
        self, element: SignatureElement, key: str, column: int, offset: Offset | None
    ) -> Array:
        mode, semantic = element.interpolation, element.system_value
        vertices, dtype = self._primitives.vertices, element_dtype(element)
        if semantic is Semantic.Position:
            return self._position(column, offset).astype(dtype)
        if semantic is Semantic.Barycentrics:
            is_corner = np.arange(self._corners.shape[1]) == column
            return self._interpolate(is_corner, offset, not mode.is_noperspective).astype(dtype)
        if mode.is_interpolated and key in vertices and column < self.columns(key):
            found = self.interpolated(key, column, offset, perspective=not mode.is_noperspective)
            return found.astype(dtype)
        if semantic is Semantic.IsFrontFace and key not in vertices:
            return np.where(self._is_front, TRUE, 0).astype(dtype)[self._of_lane]
        return self.at_vertex(element, key, column, 0)

    def at_vertex(self, element: SignatureElement, key: str, column: int, vertex: int) -> Array:
        """A system value that no stage wrote is 0."""
        vertices, corners, own = self._primitives
        source = vertices.get(key, own.get(key))
        if source is None or column >= source.shape[1] or vertex >= corners.shape[1]:
            return uniform(0, element_dtype(element))
        rows = self._corners[:, vertex] if key in vertices else self._shapes.primitive
        return as_type(source[rows, column][self._of_lane], element_dtype(element))

    def _position(self, column: int, offset: Offset | None) -> Array:
        if column < 2:
            return np.asarray((self.x, self.y)[column] + (0.5 + offset[column] if offset else 0.5))
        if column == 2:
            return self._on_screen(self._shapes.positions[:, :, 2] / self._w, offset)
        return 1 / self._on_screen(1 / self._w, offset)

    def _interpolate(self, at_corners: Array, offset: Offset | None, perspective: bool) -> Array:
        """`at_corners` has the values at the corners of each shape's unclipped primitive."""
        if not perspective:
            at_corners = at_corners * self._primitives.vertices[POSITION][self._corners, 3].astype(
                np.float64
            )
        over_w = (self._shapes.weights * at_corners[..., None, :]).sum(axis=2) / self._w
        if not perspective:
            return self._on_screen(over_w, offset)
        if offset is None:
            return np.asarray(self._sum(self._centre_weights, over_w) / self._centre_reciprocal_w)
        weights = self._weights(offset)
        return np.asarray(self._sum(weights, over_w) / self._sum(weights, 1 / self._w))

    def _on_screen(self, at_corners: Array, offset: Offset | None) -> Array:
        """Linear on the screen. The weights of a shape's corners add up to the same everywhere."""
        weights = self._centre_weights if offset is None else self._weights(offset)
        totals = self._edges[:, :, 2].sum(axis=1)
        return np.asarray(self._sum(weights, at_corners) / totals[self._of_lane])

    def _sum(self, weights: list[Array], at_corners: Array) -> Array:
        total: Array = weights[0] * at_corners[:, 0][self._of_lane]
        for corner in range(1, len(weights)):
            total += weights[corner] * at_corners[:, corner][self._of_lane]
        return total

    def _weights(self, offset: Offset | None) -> list[Array]:
        x, y = self.x * float(SUBPIXELS) + CENTRE, self.y * float(SUBPIXELS) + CENTRE
        if offset is not None:
            x, y = x + offset[0] * SUBPIXELS, y + offset[1] * SUBPIXELS
        lane = self._of_lane
        return [a[lane] * x + b[lane] * y + c[lane] for a, b, c in self._edges.transpose(1, 2, 0)]

    @cached_property
    def _centre_weights(self) -> list[Array]:
        return self._weights(None)

    @cached_property
    def _centre_reciprocal_w(self) -> Array:
        return self._sum(self._centre_weights, 1 / self._w)
