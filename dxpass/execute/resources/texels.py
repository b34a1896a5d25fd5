"""Finds, reads and writes the elements of typed buffers and textures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dxpass.dxil.enums import ResourceKind
from dxpass.execute.engine.lanes import Array, DType, signed, uniform
from dxpass.execute.engine.resource_races import note_read, watched_store
from dxpass.execute.engine.threads import Threads
from dxpass.execute.resources.formats import MISSING_COMPONENTS, decode, encode
from dxpass.execute.resources.views import Bound, View

CUBE_FACES = 6
# The axes that shrink with each mip level, and whether an array index follows them.
SHAPES = {
    ResourceKind.TypedBuffer: (1, False),
    ResourceKind.Texture1D: (1, False),
    ResourceKind.Texture1DArray: (1, True),
    ResourceKind.Texture2D: (2, False),
    ResourceKind.Texture2DArray: (2, True),
    ResourceKind.Texture2DMS: (2, False),
    ResourceKind.Texture2DMSArray: (2, True),
    ResourceKind.Texture3D: (3, False),
    ResourceKind.TextureCube: (2, True),
    ResourceKind.TextureCubeArray: (2, True),
    ResourceKind.FeedbackTexture2D: (2, False),
    ResourceKind.FeedbackTexture2DArray: (2, True),
}


class Place(NamedTuple):
    """Each thread's texel, by its first byte."""

    offsets: Array
    inside: Array


class Image:
    """A view as texels. `sizes` has a row for each mip level and a column for each coordinate.

    `starts` has the index of each level's first texel, and then the number of texels.
    """

    def __init__(self, threads: Threads, bound: Bound) -> None:
        view, self.kind = bound.view, bound.resource.kind
        if self.kind not in SHAPES:
            raise threads.error(f"this operation does not take a {self.kind.name}")
        if view.dtype.kind not in "iuf":
            raise threads.error(f"'{view.name}' holds records, but a {self.kind.name} has a format")
        self.view, self._threads, self._bound = view, threads, bound
        self.axes, self.is_array = SHAPES[self.kind]
        self.texel_bytes = view.dtype.itemsize * view.channels
        extent = view.extent or (view.size // self.texel_bytes, 1, 1)
        self.sizes = level_sizes(extent, view.mip_levels, self.axes)
        self._coordinates = self.axes + self.is_array
        self.starts = np.cumsum([0, *self.sizes.prod(axis=1)])

    def place(self, coordinates: list[Array], level: Array, sample: Array | None = None) -> Place:
        """Coordinates are signed. Those past the kind's own are ignored."""
        inside = (level >= 0) & (level < len(self.sizes))
        level = np.where(inside, level, 0)
        for axis in range(self._coordinates):
            at = coordinates[axis]
            inside = inside & (at >= 0) & (at < self.sizes[:, axis].take(level))
        index = self.index(coordinates, level)
        if sample is not None:
            inside = inside & (sample < self.view.samples)
            index = index * self.view.samples + sample
        offsets = index * self.texel_bytes
        return Place(offsets, inside & self.view.memory.holds(offsets, self.texel_bytes))

    def index(self, coordinates: Sequence[Array], level: Array) -> Array:
        """A texel's number among all levels. Nothing is checked."""
        index = coordinates[self._coordinates - 1]
        for axis in reversed(range(self._coordinates - 1)):
            index = index * self.sizes[:, axis].take(level) + coordinates[axis]
        return np.asarray(index + self.starts.take(level))

    def read(self, place: Place, dtype: DType) -> list[Array]:
        """Four components. Where there is no texel, those that the format has are 0."""
        stored, offsets, valid = self._components(place, dtype)
        found = [decode(self.view.memory.load(at, stored, valid), dtype) for at in offsets]
        note_read(self._threads, self._bound, place.offsets, self.texel_bytes, valid)
        return with_missing_components(found)

    def write(self, place: Place, values: Sequence[Array], writers: Array) -> None:
        stored, offsets, valid = self._components(place, values[0].dtype)
        parts = [(at, encode(value, stored)) for at, value in zip(offsets, values)]
        watched_store(self._threads, self._bound, parts, self.texel_bytes, valid & writers)

    def format(self, dtype: DType) -> DType:
        """The type of a stored component, for a shader that reads or writes `dtype`."""
        stored = self.view.dtype
        if stored.itemsize < 8 or dtype.itemsize == 8:
            return stored
        if dtype.kind == "f":
            raise self._threads.error(
                f"'{self.view.name}' holds {stored}, but no format of floats has 64 bits; "
                "give it the shader's type, such as float32"
            )
        # Shaders reach a 64-bit element as two words.
        return np.dtype(np.uint32)

    def _components(self, place: Place, dtype: DType) -> tuple[DType, list[Array], Array]:
        stored = self.format(dtype)
        steps = range(0, self.texel_bytes, stored.itemsize)[:4]
        valid = place.inside & self.view.is_mapped(place.offsets)
        return stored, [place.offsets + step for step in steps], valid


def with_missing_components(found: list[Array]) -> list[Array]:
    return found + [uniform(value, found[0].dtype) for value in MISSING_COMPONENTS[len(found) :]]


def texel_offset(operand: Array, bits: int = 4) -> Array:
    """Only the low bits of an offset count, as a signed number."""
    return np.asarray(signed(operand << 32 - bits) >> 32 - bits)


def level_sizes(extent: tuple[int, ...], levels: int, axes: int) -> Array:
    shifts = np.arange(levels)[:, None] * (np.arange(3) < axes)
    return np.asarray(np.maximum(np.array(extent) >> shifts, min(1, *extent)))


def status(view: View, place: Place) -> Array:
    """What `checkAccessFullyMapped` takes. An access that is out of bounds counts as mapped."""
    return (view.is_mapped(place.offsets) | ~place.inside).astype(np.uint32)
