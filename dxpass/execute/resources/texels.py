"""Finds, reads and writes the elements of typed buffers and textures."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dxpass.dxil.enums import ResourceKind
from dxpass.execute.engine.lanes import Array, DType, signed, stacked, uniform
from dxpass.execute.engine.threads import Threads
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
}


class Place(NamedTuple):
    """Each thread's texel, by its first byte."""

    offsets: Array
    inside: Array


class Image:
    """A view as texels. `sizes` has a row for each mip level and a column for each coordinate."""

    def __init__(self, threads: Threads, bound: Bound) -> None:
        view, self.kind = bound.view, bound.resource.kind
        if self.kind not in SHAPES:
            raise threads.error(f"this operation does not take a {self.kind.name}")
        self.view = view
        self.axes, is_array = SHAPES[self.kind]
        self.texel_bytes = view.dtype.itemsize * view.channels
        extent = view.extent or (view.size // self.texel_bytes, 1, 1)
        self.sizes = level_sizes(extent, view.mip_levels, self.axes)
        self._coordinates = self.axes + is_array
        level_bytes = self.sizes.prod(axis=1) * self.texel_bytes * view.samples
        self._starts = level_bytes.cumsum() - level_bytes

    def place(self, coordinates: list[Array], level: Array, sample: Array | None = None) -> Place:
        """Coordinates are signed. Those past the kind's own are ignored."""
        inside = (level >= 0) & (level < len(self.sizes))
        level = np.where(inside, level, 0)
        index = uniform(0, np.int64)
        for axis in reversed(range(self._coordinates)):
            size, at = self.sizes[level, axis], coordinates[axis]
            inside = inside & (at >= 0) & (at < size)
            index = index * size + at
        if sample is not None:
            inside = inside & (sample < self.view.samples)
            index = index * self.view.samples + sample
        offsets = self._starts[level] + index * self.texel_bytes
        return Place(offsets, inside & self.view.memory.holds(offsets, self.texel_bytes))

    def read(self, place: Place, dtype: DType) -> Array:
        """Four components for each thread. Those that the format lacks are 0, 0, 0, 1."""
        stored, offsets, valid = self._components(place, dtype)
        found = _convert(self.view.memory.load(offsets, stored, valid), dtype)
        texels = np.tile(np.array([0, 0, 0, 1], dtype), (len(found), 1))
        texels[:, : found.shape[1]] = found
        return texels

    def write(self, threads: Threads, place: Place, values: tuple[Array, ...]) -> None:
        stored, offsets, valid = self._components(place, values[0].dtype)
        texels = _convert(stacked(*values[: offsets.shape[1]]), stored, clamp=True)
        self.view.memory.store(offsets, texels, threads.active(valid))

    def _components(self, place: Place, dtype: DType) -> tuple[DType, Array, Array]:
        stored = self.view.dtype
        if stored.itemsize == 8 and dtype.itemsize < 8:
            # Shaders reach a 64-bit element as two words.
            stored = np.dtype(np.uint32)
        steps = np.arange(min(4, self.texel_bytes // stored.itemsize)) * stored.itemsize
        valid = place.inside & self.view.is_mapped(place.offsets)
        return stored, place.offsets[:, None] + steps, valid[:, None]


def level_sizes(extent: tuple[int, ...], levels: int, axes: int) -> Array:
    shifts = np.arange(levels)[:, None] * (np.arange(3) < axes)
    return np.asarray(np.maximum(np.array(extent) >> shifts, min(1, *extent)))


def status(view: View, place: Place) -> Array:
    """What `checkAccessFullyMapped` takes. An access that is out of bounds counts as mapped."""
    return (view.is_mapped(place.offsets) | ~place.inside).astype(np.uint32)


def _convert(values: Array, dtype: DType, *, clamp: bool = False) -> Array:
    """Between a format and a shader's type. `clamp` says that the format is the target.

    Floats in an integer format are its bits if the sizes agree, and else UNORM or SNORM.
    """
    source = values.dtype
    if source.kind == dtype.kind == "f":
        return values.astype(dtype, copy=False)
    if source.itemsize == dtype.itemsize:
        return values.view(dtype)
    if source.kind == "f":
        if not clamp:
            return values.view(f"u{source.itemsize}").astype(dtype)
        scale, lowest = np.iinfo(dtype).max, -(dtype.kind == "i")
        fraction = np.nan_to_num(values.astype(np.float64)).clip(lowest, 1)
        return np.asarray(np.rint(fraction * scale), dtype)
    if dtype.kind == "f":
        if clamp:
            return values.astype(f"u{dtype.itemsize}").view(dtype)
        return np.asarray(np.maximum(values / np.iinfo(source).max, -1).astype(dtype))
    if clamp:
        values = signed(values) if dtype.kind == "i" else values
        if dtype.itemsize < source.itemsize:
            values = values.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)
