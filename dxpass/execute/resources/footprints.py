"""Which texels a sampler reads, and with what weights (Direct3D 11.3, section 7.18)."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from dxpass.dxil.operations.families import CUBES
from dxpass.execute.engine.lanes import Array, uniform
from dxpass.execute.resources import cubes
from dxpass.execute.resources.texels import CUBE_FACES, Image
from dxpass.execute.resources.views import Sampler

# The derivatives of the coordinates along the screen's x, and along its y.
Slopes = Sequence[Sequence[Array]]

_ZERO, _ONE = uniform(0, np.int64), uniform(1, np.float64)
_TRUE, _FALSE = uniform(True, bool), uniform(False, bool)
# No offset brings a coordinate back into a texture from this far away.
_FAR = 64
_PERIODS = {"Repeat": 1, "Mirror": 2}


def _wrapped(cell: Array, size: Array) -> Array:
    # NumPy's integer remainder takes several times as long.
    return np.asarray(cell - np.floor(cell / size).astype(np.int64) * size)


def _clamped(cell: Array, size: Array) -> Array:
    return np.asarray(np.minimum(np.maximum(cell, 0), size - 1))


def _mirrored(cell: Array, size: Array) -> Array:
    cell = _wrapped(cell, 2 * size)
    return np.asarray(np.minimum(cell, 2 * size - 1 - cell))


_ADDRESSING: dict[str, Callable[[Array, Array], Array]] = {
    "Clamp": _clamped,
    "Repeat": _wrapped,
    "Mirror": _mirrored,
    "MirrorOnce": lambda cell, size: np.minimum(np.maximum(cell, ~cell), size - 1),
    "Border": _clamped,
}


class Tap(NamedTuple):
    """One texel for each thread. `cells` are its coordinates, and always lie in the texture.

    Where `is_inside` is false, the border colour stands in for it. `is_missing` marks the fourth
    texel at a cube's corner, where only three meet.
    """

    weight: Array
    level: Array
    cells: Sequence[Array]
    is_inside: Array = _TRUE
    is_missing: Array = _FALSE


class Extent(NamedTuple):
    """How large a lookup is: its level of detail, and the line that an anisotropic one walks."""

    level: Array
    probes: Array = _ONE
    line: Sequence[Array] = ()


class Footprint:
    """A lookup at `coordinates`, which are an operation's four. `offsets` are in texels."""

    def __init__(
        self, image: Image, sampler: Sampler, coordinates: Sequence[Array], offsets: Sequence[Array]
    ) -> None:
        self._image, self._sampler, self._offsets = image, sampler, offsets
        self._is_cube = image.kind in CUBES
        self.coordinates = coordinates[: 3 if self._is_cube else image.axes]
        self._position: Sequence[Array] = self.coordinates
        layers = image.sizes[0, image.axes] if image.axes < 3 else 1
        if self._is_cube:
            self._face = cubes.face_of(self.coordinates)
            self._position = cubes.project(self.coordinates, self._face)
            layers //= CUBE_FACES
        self._layer = _ZERO
        if image.is_array:
            layer = np.rint(coordinates[len(self.coordinates)])
            self._layer = np.fmin(np.fmax(layer, 0), layers - 1).astype(np.int64)

    @property
    def depends_on_level(self) -> bool:
        sampler = self._sampler
        is_one_filter = sampler.min_filter == sampler.mag_filter and sampler.max_anisotropy == 1
        return len(self._image.sizes) > 1 or not is_one_filter

    def extent(self, slopes: Slopes) -> Extent:
        """Before any bias or clamp."""
        if self._is_cube:
            slopes = [cubes.project_slope(self.coordinates, slope, self._face) for slope in slopes]
        sizes = self._image.sizes[0]
        across, down = [[step * size for step, size in zip(slope, sizes)] for slope in slopes]
        squares = [reduce(np.add, map(np.square, steps)) for steps in (across, down)]
        major = np.fmax(*squares)
        if self._sampler.max_anisotropy == 1 or self._is_cube or self._image.axes != 2:
            return Extent(np.log2(major) / 2)
        area = np.abs(across[0] * down[1] - across[1] * down[0])
        ratio = np.fmin(major / area, self._sampler.max_anisotropy)
        minor = np.sqrt(major) / ratio
        probes = np.ceil(np.fmax(ratio * np.minimum(minor, 1), 1))
        line = [np.where(squares[0] > squares[1], *steps) for steps in zip(*slopes)]
        return Extent(np.log2(minor), probes, line)

    def taps(self, extent: Extent) -> Iterator[Tap]:
        """`extent` has the level after the sampler's clamps. Each thread's weights add up to 1."""
        sampler, level = self._sampler, _collapsed(extent.level)
        is_linear = uniform(sampler.mag_filter == "Linear", bool)
        if sampler.min_filter != sampler.mag_filter:
            is_linear = is_linear ^ (level > 0)
        mip_levels = self._mip_levels(level)
        for share, position in self._probes(extent):
            for weight, mip_level in mip_levels:
                yield from self._in_level(position, mip_level, is_linear, share * weight)

    def corners(self) -> list[Tap]:
        """The four texels of a gather: anticlockwise from the lower left."""
        taps = list(self._in_level(self._position, _ZERO, _TRUE, _ONE))
        return [taps[index] for index in (1, 3, 2, 0)]

    def _mip_levels(self, level: Array) -> list[tuple[Array, Array]]:
        last = len(self._image.sizes) - 1
        level = _collapsed(level.clip(0, last))
        if self._sampler.mip_filter == "Nearest":
            return [(_ONE, _collapsed((level + np.float64(0.5)).astype(np.int64)))]
        fine = _collapsed(level.astype(np.int64))
        share = level - fine
        return [(1 - share, fine), (share, np.minimum(fine + 1, last))][: 2 if share.any() else 1]

    def _probes(self, extent: Extent) -> Iterator[tuple[Array, Sequence[Array]]]:
        """An anisotropic filter averages lookups that are evenly spaced along a line."""
        probes = extent.probes
        if (most := int(probes.max())) == 1:
            yield _ONE, self._position
            return
        for index in range(most):
            along = ((index + 0.5) / probes - 0.5).astype(np.float32)
            steps = [np.where(along != 0, along * step, 0) for step in extent.line]
            yield (index < probes) / probes, [*map(np.add, self._position, steps)]

    def _in_level(
        self, position: Sequence[Array], level: Array, is_linear: Array, weight: Array
    ) -> Iterator[Tap]:
        """The last axis varies fastest."""
        sizes = [self._image.sizes[:, axis].take(level) for axis in range(len(position))]
        axes = [self._on_axis(axis, at, sizes[axis], is_linear) for axis, at in enumerate(position)]
        taps = (
            Tap(
                reduce(np.multiply, weights if weight is _ONE else (weight, *weights)),
                level,
                (*cells, self._layer),
                reduce(np.logical_and, inside),
            )
            for weights, cells, inside in itertools.starmap(zip, itertools.product(*axes))
        )
        return self._across_edges(list(taps), sizes[0]) if self._is_cube else taps

    def _on_axis(
        self, axis: int, at: Array, size: Array, is_linear: Array
    ) -> list[tuple[Array, Array, Array]]:
        """The weight and cell of one texel or two, and whether each is inside the border."""
        mode = "Clamp" if self._is_cube else self._sampler.addresses[axis]
        if period := _PERIODS.get(mode):
            at = at - np.trunc(at / period) * period
        at = at.clip(0, 1) if self._is_cube else at.clip(-_FAR, _FAR)
        at[np.isnan(at)] = 0
        scaled = at * size.astype(np.float32) - is_linear * np.float32(0.5)
        whole = np.floor(scaled)
        first = whole.astype(np.int64)
        if self._is_cube:
            first = np.minimum(first, size - 1)
        elif self._offsets and self._offsets[axis].any():
            first = first + self._offsets[axis]
        choices = [(_ONE, first)]
        if is_linear.any():
            share = (scaled - whole).astype(np.float64)
            share = share if is_linear.all() else share * is_linear
            choices = [(1 - share, first), (share, first + 1)]
        found = []
        for weight, cell in choices:
            addressed = cell if self._is_cube else _ADDRESSING[mode](cell, size)
            found.append((weight, addressed, addressed == cell if mode == "Border" else _TRUE))
        return found

    def _across_edges(self, taps: list[Tap], size: Array) -> Iterator[Tap]:
        """At a cube's corner, the three texels that exist share the weight of the fourth."""
        past = [[(cell < 0) | (cell >= size) for cell in tap.cells[:2]] for tap in taps]
        missing = [x & y for x, y in past]
        spare = sum(tap.weight * is_missing for tap, is_missing in zip(taps, missing)) / 3
        for tap, is_missing in zip(taps, missing):
            x, y, face = cubes.fold(tap.cells[0], tap.cells[1], self._face, size)
            cells = x, y, self._layer * CUBE_FACES + face
            weight = np.where(is_missing, 0, tap.weight + spare)
            yield Tap(weight, tap.level, cells, is_missing=is_missing)


def _collapsed(values: Array) -> Array:
    """As one value if all threads agree, which makes the arithmetic on it free."""
    return values[:1] if (values == values[0]).all() else values
