"""Points, lines, triangles and patches on their way from one stage to the next."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dxpass.dxil.enums import Semantic
from dxpass.execute.engine.lanes import Array
from dxpass.execute.stages.base import PRIMITIVE, system_key
from dxpass.execute.stages.registers import Values

PRIMITIVE_ID = system_key(Semantic.PrimitiveID)
_CULLED = system_key(Semantic.CullPrimitive)


class Primitives(NamedTuple):
    """`corners` has a row of indices into `vertices` for each, in the order of drawing.

    `own` has their per-primitive values. The first corner provides what is not interpolated.
    """

    vertices: Values
    corners: Array
    own: Values

    def select(self, chosen: Array | slice) -> Primitives:
        own = {key: value[chosen] for key, value in self.own.items()}
        return Primitives(self.vertices, self.corners[chosen], own)

    def as_inputs(self) -> Values:
        """For a shader that sees all vertices of a primitive at once."""
        return {key: value[self.corners] for key, value in self.vertices.items()} | self.own


def numbered(ids: Array) -> Values:
    return {PRIMITIVE_ID: ids.astype(np.uint32).reshape(-1, 1)}


def expand(counts: Array, limit: int) -> Iterator[tuple[Array, Array]]:
    """Each owner has `counts` items. Gives every item's owner and index, `limit` at a time."""
    ends = counts.cumsum(dtype=np.int64)
    starts, total = ends - counts, int(ends[-1]) if len(ends) else 0
    for first in range(0, total, limit):
        items = np.arange(first, min(first + limit, total))
        owners = np.searchsorted(ends, items, side="right")
        yield owners, items - starts[owners]


def from_strips(emitted: Values, keys: list[str], size: int, ids: Array) -> Primitives:
    """What a geometry shader emitted to its first stream, in primitives of `size` vertices."""
    starts, counts = emitted["strip_start"], emitted["vertex_count"]
    is_emitted = np.arange(starts.shape[-1]) < counts[..., None]
    vertices = {key: emitted[key][is_emitted] for key in keys}
    numbers = np.arange(np.count_nonzero(is_emitted))
    in_strip = numbers - np.maximum.accumulate(np.where(starts[is_emitted], numbers, 0))
    lasts = numbers[in_strip >= size - 1]
    corners = lasts[:, None] + np.arange(1 - size, 1)
    if size == 3:
        # Every other triangle of a strip is turned round, so that all of them face the same way.
        is_odd = in_strip[lasts] % 2 == 1
        corners[is_odd] = corners[is_odd][:, [0, 2, 1]]
    return Primitives(vertices, corners, numbered(ids[np.nonzero(is_emitted)[0][lasts]]))


def from_meshes(meshes: Values, keys: list[str], room: int) -> Primitives:
    """`room` is the vertices that a group may make. A primitive with a bad index is dropped."""
    indices = meshes["indices"]
    is_drawn = np.arange(indices.shape[1]) < meshes["primitive_count"][:, None]
    is_drawn &= (indices < meshes["vertex_count"][:, None, None]).all(axis=2)
    if PRIMITIVE + _CULLED in meshes:
        is_drawn &= meshes[PRIMITIVE + _CULLED][..., 0] == 0
    groups, places = np.nonzero(is_drawn)
    own = {
        key.removeprefix(PRIMITIVE): value[is_drawn]
        for key, value in meshes.items()
        if key.startswith(PRIMITIVE)
    }
    vertices = {key: meshes[key].reshape(-1, meshes[key].shape[-1]) for key in keys}
    return Primitives(vertices, indices[is_drawn] + groups[:, None] * room, numbered(places) | own)
