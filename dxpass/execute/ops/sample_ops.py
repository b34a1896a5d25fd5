"""Sampling and gathering. Filter weights are exact, where hardware keeps 8 bits or more."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.operations.families import CUBES
from dxpass.execute.engine.lanes import Array, DType, Lanes, columns, signed, stacked, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.ops.buffer_ops import result_dtype
from dxpass.execute.ops.wave_ops import derivative
from dxpass.execute.resources import cubes
from dxpass.execute.resources.texels import CUBE_FACES, Image, Place, status
from dxpass.execute.resources.views import COMPARISONS, Bound, Sampler

_ADDRESSING: dict[str, Callable[[Array, Array], Array]] = {
    "Clamp": lambda at, size: at.clip(0, size - 1),
    "Repeat": np.mod,
    "Mirror": lambda at, size: np.minimum(at % (2 * size), ~at % (2 * size)),
    "MirrorOnce": lambda at, size: np.minimum(np.maximum(at, ~at), size - 1),
    "Border": lambda at, size: at,
}
_REDUCTIONS: dict[str, tuple[np.ufunc, float]] = {
    "Average": (np.add, -0.0),
    "Minimum": (np.minimum, np.inf),
    "Maximum": (np.maximum, -np.inf),
}
_GATHER_CORNERS = ((0, 1), (1, 1), (1, 0), (0, 0))
_FAR = 1 << 40
_ZERO = uniform(0, np.int64)


class _Lookup:
    """One operation on a texture and a sampler. `operands` are by their names in the table."""

    def __init__(
        self, threads: Threads, bound: Bound, sampler: Sampler, operands: dict[str, Array]
    ) -> None:
        self.threads, self.sampler, self.operands = threads, sampler, operands
        self.image = image = Image(threads, bound)
        self.mapped = uniform(1)
        self._is_cube = image.kind in CUBES
        used = 3 if self._is_cube else image.axes
        self._given = self._vector("coord", used)
        layers = image.sizes[0, image.axes] if image.axes < 3 else 1
        if self._is_cube:
            self._face = cubes.face_of(self._given)
            layers = max(1, layers // CUBE_FACES)
        layer = operands.get(f"coord{used}", _ZERO)
        self._layer = _whole(np.rint(layer)).clip(0, layers - 1)
        self._position = self._flattened(self._given)

    def level_of_detail(self) -> Array:
        """With the biases, before any clamp."""
        operands, count = self.operands, self._given.shape[1]
        level = operands.get("LOD", operands.get("lod"))
        if level is None:
            slopes = [
                self._vector(name, count)
                if f"{name}0" in operands
                else derivative(self.threads, self._given, axis)
                for axis, name in enumerate(("ddx", "ddy"))
            ]
            level = np.log2(np.maximum(*map(self._texels_crossed, slopes)))
        return np.asarray(level + self.sampler.lod_bias + operands.get("bias", 0))

    def clamped(self, level: Array) -> Array:
        lowest = np.fmax(self.sampler.min_lod, self.operands.get("clamp", -np.inf))
        return np.asarray(np.fmax(np.fmin(level, self.sampler.max_lod), lowest))

    def filtered(self, level_of_detail: Array, dtype: DType) -> Array:
        sampler, level = self.sampler, self.clamped(level_of_detail)
        linear = np.where(level > 0, sampler.min_filter == "Linear", sampler.mag_filter == "Linear")
        level = level.clip(0, len(self.image.sizes) - 1)
        if dtype.kind != "f":
            nearest = _whole(np.ceil(level - 0.5))
            cells = [_whole(at) for at in self.scaled(nearest)]
            return self.texel(cells, nearest, dtype)
        if sampler.mip_filter == "Nearest":
            return self._in_level(_whole(np.ceil(level - 0.5)), linear).astype(dtype)
        fine, coarse = (self._in_level(_whole(at), linear) for at in (level, np.ceil(level)))
        return self._blend([(1 - level % 1, fine), (level % 1, coarse)]).astype(dtype)

    def scaled(self, level: Array) -> list[Array]:
        """The position in texels of a mip level."""
        return [
            at * self.image.sizes[level, axis] + signed(self.operands.get(f"offset{axis}", _ZERO))
            for axis, at in enumerate(self._position)
        ]

    def place(self, cells: list[Array], level: Array) -> Place:
        sizes = self.image.sizes[level].T
        if self._is_cube:
            x, y, face = cubes.fold(cells[0], cells[1], self._face, sizes[0])
            coordinates = [x, y, self._layer * CUBE_FACES + face]
        else:
            axes = zip(self.sampler.addresses, cells, sizes)
            coordinates = [*[_ADDRESSING[mode](at, size) for mode, at, size in axes], self._layer]
        place = self.image.place(coordinates, level)
        self.mapped = self.mapped & status(self.image.view, place)
        return place

    def texel(self, cells: list[Array], level: Array, dtype: DType) -> Array:
        """With a value to compare, every component is the outcome for the first."""
        reference = self.operands.get("compareValue")
        place, stored = self.place(cells, level), dtype if reference is None else reference.dtype
        border = np.array(self.sampler.border, stored)
        texel = np.where(place.inside[:, None], self.image.read(place, stored), border)
        if reference is None:
            return texel
        outcome = COMPARISONS[self.sampler.comparison](reference, texel[:, 0])
        return stacked(*[outcome] * 4).astype(dtype)

    def _in_level(self, level: Array, linear: Array) -> Array:
        positions = [at - 0.5 * linear for at in self.scaled(level)]
        shares = [np.where(linear & np.isfinite(at), at % 1, 0) for at in positions]
        terms = []
        for corner in itertools.product((0, 1) if linear.any() else (0,), repeat=len(positions)):
            weights = [share if step else 1 - share for share, step in zip(shares, corner)]
            cells = [_whole(at) + step for at, step in zip(positions, corner)]
            texel = self.texel(cells, level, np.dtype(np.float32))
            terms.append((stacked(*weights).prod(axis=1), texel))
        return self._blend(terms)

    def _blend(self, terms: list[tuple[Array, Array]]) -> Array:
        """Pairs of a weight and a texel. One of no weight has no say, even if it is infinite."""
        combine, identity = _REDUCTIONS[self.sampler.reduction]
        total = np.full((1, 4), identity)
        for weight, texel in terms:
            term = weight[:, None] * texel if combine is np.add else texel
            total = np.where(weight[:, None] > 0, combine(total, term), total)
        return total

    def _vector(self, prefix: str, count: int) -> Array:
        return stacked(*[self.operands[f"{prefix}{n}"] for n in range(count)]).astype(np.float64)

    def _flattened(self, coordinates: Array) -> list[Array]:
        return cubes.project(coordinates, self._face) if self._is_cube else [*columns(coordinates)]

    def _texels_crossed(self, slope: Array) -> Array:
        if self._is_cube:
            slope = stacked(*self._flattened(self._given + slope)) - stacked(*self._position)
        return np.asarray(np.linalg.norm(slope * self.image.sizes[0, : self.image.axes], axis=1))


def _whole(values: Array) -> Array:
    return np.asarray(
        np.floor(np.nan_to_num(values.astype(np.float64))).clip(-_FAR, _FAR), np.int64
    )


def _sample(lookup: _Lookup, level: Array | None = None) -> Lanes:
    level = lookup.level_of_detail() if level is None else level
    return (*columns(lookup.filtered(level, result_dtype(lookup.threads))), lookup.mapped)


def _corners(lookup: _Lookup) -> list[list[Array]]:
    if lookup.image.axes != 2:
        raise lookup.threads.error(f"a {lookup.image.kind.name} cannot be gathered from")
    x, y = [_whole(at - 0.5) for at in lookup.scaled(_ZERO)]
    return [[x + right, y + down] for right, down in _GATHER_CORNERS]


def _gather(lookup: _Lookup) -> Lanes:
    threads = lookup.threads
    channel = threads.choice(lookup.operands["channel"], range(4), "channel")
    texels = [lookup.texel(cells, _ZERO, result_dtype(threads)) for cells in _corners(lookup)]
    return (*[texel[:, channel] for texel in texels], lookup.mapped)


def _gather_raw(lookup: _Lookup) -> Lanes:
    view, dtype = lookup.image.view, result_dtype(lookup.threads)
    if lookup.image.texel_bytes != dtype.itemsize:
        raise lookup.threads.error(f"'{view.name}' does not have {dtype.itemsize}-byte texels")
    places = [lookup.place(cells, _ZERO) for cells in _corners(lookup)]
    texels = [view.memory.load(at, dtype, inside & view.is_mapped(at)) for at, inside in places]
    return (*texels, lookup.mapped)


def _calculate_lod(lookup: _Lookup) -> Array:
    level = lookup.level_of_detail()
    clamped = lookup.clamped(level).clip(0, len(lookup.image.sizes) - 1)
    return np.where(lookup.operands["clamped"], clamped, level).astype(np.float32)


def _handler(op: OpInfo, act: Callable[[_Lookup], Lanes]) -> Handler:
    names = [parameter.name for parameter in op.parameters[2:]]
    return lambda threads, bound, sampler, *operands: act(
        _Lookup(threads, bound, sampler, dict(zip(names, operands)))
    )


_ACTIONS: dict[OpInfo, Callable[[_Lookup], Lanes]] = {
    **dict.fromkeys([Op.Sample, Op.SampleBias, Op.SampleLevel, Op.SampleGrad], _sample),
    **dict.fromkeys([Op.SampleCmp, Op.SampleCmpBias, Op.SampleCmpLevel, Op.SampleCmpGrad], _sample),
    Op.SampleCmpLevelZero: partial(_sample, level=uniform(0, np.float64)),
    Op.TextureGather: _gather,
    Op.TextureGatherCmp: _gather,
    Op.TextureGatherRaw: _gather_raw,
    Op.CalculateLOD: _calculate_lod,
}
HANDLERS = {op: _handler(op, act) for op, act in _ACTIONS.items()}
