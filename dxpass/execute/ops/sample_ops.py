"""Sampling, gathering and sampler feedback. `footprints.py` chooses the texels."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, reduce

import numpy as np

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.operations.families import CUBES
from dxpass.execute.engine.denormals import flushed
from dxpass.execute.engine.lanes import Array, DType, Lanes, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.ops.buffer_ops import result_dtype
from dxpass.execute.ops.wave_ops import derivative
from dxpass.execute.resources.footprints import Extent, Footprint, Tap
from dxpass.execute.resources.formats import decode, encode, is_normalized, resized_float
from dxpass.execute.resources.texels import CUBE_FACES, Image, texel_offset, with_missing_components
from dxpass.execute.resources.views import COMPARISONS, Bound, Sampler

_FLOAT = np.dtype(np.float32)
_ZERO = uniform(0, np.float32)
_REDUCTIONS = {"Minimum": np.fmin, "Maximum": np.fmax}
_GATHERS = (Op.TextureGather, Op.TextureGatherCmp, Op.TextureGatherRaw)
_GATHER_OFFSET_BITS = 6
_MIN_MIP_FEEDBACK = 0
_REGION_USED = uniform(0xFF, np.uint8)


class _Lookup:
    """One operation on a texture and a sampler. `given` are the operands after those two.

    `mapped` turns false in the threads that read a texel with no memory behind it.
    """

    def __init__(
        self, threads: Threads, op: OpInfo, bound: Bound, sampler: Sampler, given: tuple[Array, ...]
    ) -> None:
        self.threads, self.sampler = threads, sampler
        self.image = image = Image(threads, bound)
        self.mapped = uniform(True, bool)
        _check_texture(threads, image, op)
        names = [parameter.name.lower() for parameter in op.parameters[-len(given) :]]
        self.operands = dict(zip(names, given))
        offsets = [value for name, value in self.operands.items() if name.startswith("offset")]
        bits = _GATHER_OFFSET_BITS if op in _GATHERS else 4
        coordinates = [value.astype(_FLOAT, copy=False) for value in given[:4]]
        self.footprint = Footprint(
            image, sampler, coordinates, [texel_offset(offset, bits) for offset in offsets]
        )
        self._is_implicit = "gradient" in op.traits

    def extent(self) -> Extent:
        """With the biases, before any clamp."""
        operands, coordinates = self.operands, self.footprint.coordinates
        if self._is_implicit:
            extent = self.footprint.extent(
                [[derivative(self.threads, at, axis) for at in coordinates] for axis in (0, 1)]
            )
        elif "ddx0" in operands:
            axes = range(len(coordinates))
            extent = self.footprint.extent(
                [[operands[f"{name}{axis}"] for axis in axes] for name in ("ddx", "ddy")]
            )
        else:
            extent = Extent(operands.get("lod", _ZERO))
        return extent._replace(level=extent.level + self.sampler.lod_bias + operands.get("bias", 0))

    def clamped(self, level: Array) -> Array:
        """The lower bounds win over the upper one, and a NaN loses to any bound."""
        lowest = np.fmax(self.sampler.min_lod, self.operands.get("clamp", -np.inf))
        return np.asarray(np.fmax(np.fmin(level, self.sampler.max_lod), lowest))

    def taps(self) -> Iterable[Tap]:
        if not self.footprint.depends_on_level:
            return self.footprint.taps(Extent(_ZERO))
        extent = self.extent()
        return self.footprint.taps(extent._replace(level=self.clamped(extent.level)))

    def stored(self, tap: Tap, format: DType, channels: range, is_read: Array | bool) -> Array:
        """A row for each channel. Texels with no memory behind them are 0."""
        image, view = self.image, self.image.view
        index = image.index(tap.cells, tap.level)
        table = view.memory.data[: image.starts[-1] * image.texel_bytes].view(format)
        texels = table.reshape(image.starts[-1], -1).take(index, axis=0).T
        texels = texels[channels.start : channels.stop]
        if view.mapped_bytes is not None:
            is_mapped = view.is_mapped(index * image.texel_bytes)
            self.mapped = self.mapped & (is_mapped | ~(tap.is_inside & is_read))
            texels[:, ~is_mapped] = 0
        return np.asarray(texels)

    def texels(self, tap: Tap, dtype: DType, channels: range, is_read: Array | bool) -> Array:
        """A row for each channel, with the border colour and the comparison applied."""
        format = self.image.format(dtype)
        texels = decode(self.stored(tap, format, channels, is_read), dtype)
        if not tap.is_inside.all():
            border = _border(self.sampler, format, dtype)[channels, None]
            texels = np.where(tap.is_inside, texels, border)
        return self.outcome(texels)

    def outcome(self, texels: Array) -> Array:
        """The texels themselves, or 1 where they pass the operation's comparison and else 0."""
        if "comparevalue" not in self.operands:
            return texels
        return COMPARISONS[self.sampler.comparison](self._reference, flushed(texels)).astype(_FLOAT)

    @cached_property
    def _reference(self) -> Array:
        """The value to compare, in the range and precision of the format."""
        stored = encode(self.operands["comparevalue"], self.image.format(_FLOAT))
        return flushed(decode(stored, _FLOAT))

    def channels(self, dtype: DType) -> range:
        """Those that the format has."""
        return range(min(4, self.image.texel_bytes // self.image.format(dtype).itemsize))

    def result(self, components: Iterable[Array]) -> Lanes:
        return (*components, self.mapped.astype(np.uint32))


def _check_texture(threads: Threads, image: Image, op: OpInfo) -> None:
    kind, view, (width, height, layers) = image.kind, image.view, image.sizes[0]
    if not kind.is_texture or kind.is_multisampled or (op in _GATHERS and image.axes != 2):
        raise threads.error(f"this operation does not take a {kind.name}")
    needed = image.starts[-1] * image.texel_bytes
    if not 0 < needed <= view.size:
        raise threads.error(f"'{view.name}' has {view.size} bytes, but its sizes take {needed}")
    if kind in CUBES and (width != height or layers % CUBE_FACES):
        raise threads.error(f"'{view.name}' is a cube, so it needs square faces in sets of six")


def _border(sampler: Sampler, format: DType, dtype: DType) -> Array:
    """Within the format's range."""
    border = np.array(sampler.border, np.float64)
    if dtype.kind != "f":
        return border.astype(np.int64).astype(dtype)
    if is_normalized(format):
        border = border.clip(-1 if format.kind == "i" else 0, 1)
    return border.astype(dtype)


def _sample(lookup: _Lookup) -> Lanes:
    dtype, compares = result_dtype(lookup.threads), "comparevalue" in lookup.operands
    read_as, sampler = _FLOAT if dtype.kind == "f" else dtype, lookup.sampler
    channels = range(1) if compares else lookup.channels(read_as)
    # A texel of no weight has no say, even if it is infinite.
    terms = (
        (tap.weight, lookup.texels(tap, read_as, channels, tap.weight > 0)) for tap in lookup.taps()
    )
    if sampler == sampler.without_filtering():
        ((_, texels),) = terms
    elif sampler.reduction == "Average":
        texels = _weighted_sum(terms, np.zeros((len(channels), lookup.threads.count)))
    else:
        candidates = (np.where(weight > 0, texels, np.nan) for weight, texels in terms)
        texels = reduce(_REDUCTIONS[sampler.reduction], candidates)
    found = list(resized_float(texels, dtype) if dtype.kind == "f" else texels)
    return lookup.result(found * 4 if compares else with_missing_components(found))


def _weighted_sum(terms: Iterable[tuple[Array, Array]], total: Array) -> Array:
    """In double precision, so that a blend of equal texels is exactly their value."""
    for weight, texels in terms:
        if not weight.all() and not np.isfinite(texels).all():
            texels = np.where(weight > 0, texels, 0)
        for row, channel in zip(total, texels):
            row += channel * weight
    return total.astype(_FLOAT)


def _gather(lookup: _Lookup) -> Lanes:
    dtype, compares = result_dtype(lookup.threads), "comparevalue" in lookup.operands
    read_as = _FLOAT if dtype.kind == "f" or compares else dtype
    channel = lookup.threads.choice(lookup.operands["channel"], range(4), "channel")
    taps, has_channel = lookup.footprint.corners(), channel in lookup.channels(read_as)
    channels = range(channel, channel + 1) if has_channel else range(1)
    found = [lookup.texels(tap, read_as, channels, ~tap.is_missing)[0] for tap in taps]
    if not has_channel:
        default = with_missing_components([uniform(0, read_as)])[channel]
        found = [lookup.outcome(default)] * 4
    elif read_as.kind == "f" and any(tap.is_missing.any() for tap in taps):
        real = [np.where(tap.is_missing, np.float64(0), texel) for tap, texel in zip(taps, found)]
        mean = (sum(real, np.zeros(1)) / 3).astype(_FLOAT)
        found = [np.where(tap.is_missing, mean, texel) for tap, texel in zip(taps, found)]
    if dtype.kind == "f":
        return lookup.result(resized_float(texel, dtype) for texel in found)
    return lookup.result(texel.astype(dtype) for texel in found)


def _gather_raw(lookup: _Lookup) -> Lanes:
    view, dtype = lookup.image.view, result_dtype(lookup.threads)
    if lookup.image.texel_bytes != dtype.itemsize:
        raise lookup.threads.error(f"'{view.name}' does not have {dtype.itemsize}-byte texels")
    border = _border(lookup.sampler, dtype, dtype)[0]
    found = [
        np.where(tap.is_inside, lookup.stored(tap, dtype, range(1), is_read=True)[0], border)
        for tap in lookup.footprint.corners()
    ]
    return lookup.result(found)


def _calculate_lod(lookup: _Lookup) -> Array:
    level = lookup.extent().level
    clamped = lookup.clamped(level).clip(0, len(lookup.image.sizes) - 1)
    return np.where(lookup.operands["clamped"], clamped, level).astype(_FLOAT)


def _write_feedback(lookup: _Lookup, bound: Bound) -> None:
    """A feedback map is held in its decoded form: a byte for each region of the texture."""
    threads, paired = lookup.threads, lookup.image
    feedback, memory = Image(threads, bound), bound.view.memory
    if not feedback.kind.is_feedback or feedback.texel_bytes != 1 or not bound.view.size:
        raise threads.error(
            f"'{bound.view.name}' must be a feedback map, of a byte for each region"
        )
    if paired.kind not in (ResourceKind.Texture2D, ResourceKind.Texture2DArray):
        raise threads.error(f"a {paired.kind.name} cannot give sampler feedback")
    # A region's width and height are the least powers of two with which the map covers the texture.
    shifts = np.ceil(np.log2(paired.sizes[0, :2] / feedback.sizes[0, :2])).clip(0).astype(np.int64)
    for tap in lookup.taps():
        is_read = threads.mask & tap.is_inside & (tap.weight > 0)
        *cells, layer = tap.cells
        if bound.resource.feedback_type == _MIN_MIP_FEEDBACK:
            regions = [cell << tap.level >> shift for cell, shift in zip(cells, shifts)]
            offsets, inside = feedback.place([*regions, layer], uniform(0, np.int64))
            memory.update(offsets, is_read & inside, np.minimum, tap.level.astype(np.uint8))
        else:
            regions = [cell >> shift for cell, shift in zip(cells, shifts)]
            offsets, inside = feedback.place([*regions, layer], tap.level)
            memory.store(offsets, _REGION_USED, is_read & inside)


def _handler(op: OpInfo, act: Callable[[_Lookup], Lanes]) -> Handler:
    def run(threads: Threads, bound: Bound, sampler: Sampler, *operands: Array) -> Lanes:
        if act is _sample and result_dtype(threads).kind != "f":
            # Integers cannot be blended.
            sampler = sampler.without_filtering()
        return act(_Lookup(threads, op, bound, sampler, operands))

    return run


def _feedback_handler(op: OpInfo) -> Handler:
    return lambda threads, feedback, bound, sampler, *operands: _write_feedback(
        _Lookup(threads, op, bound, sampler, operands), feedback
    )


_ACTIONS: dict[OpInfo, Callable[[_Lookup], Lanes]] = {
    **dict.fromkeys([Op.Sample, Op.SampleBias, Op.SampleLevel, Op.SampleGrad], _sample),
    **dict.fromkeys([Op.SampleCmp, Op.SampleCmpBias, Op.SampleCmpLevel, Op.SampleCmpGrad], _sample),
    Op.SampleCmpLevelZero: _sample,
    Op.TextureGather: _gather,
    Op.TextureGatherCmp: _gather,
    Op.TextureGatherRaw: _gather_raw,
    Op.CalculateLOD: _calculate_lod,
}
_FEEDBACK = (
    *(Op.WriteSamplerFeedback, Op.WriteSamplerFeedbackBias),
    *(Op.WriteSamplerFeedbackLevel, Op.WriteSamplerFeedbackGrad),
)
HANDLERS = {
    **{op: _handler(op, act) for op, act in _ACTIONS.items()},
    **{op: _feedback_handler(op) for op in _FEEDBACK},
}
