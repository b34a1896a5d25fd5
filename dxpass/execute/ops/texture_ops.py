"""Texture loads and stores, and the sizes of resources."""

from __future__ import annotations

import numpy as np

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, Lanes, columns, signed, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.ops.buffer_ops import require_writable, result_dtype
from dxpass.execute.resources.texels import CUBE_FACES, Image, Place, status, texel_offset
from dxpass.execute.resources.views import Bound

# Direct3D's standard patterns: x and y of each sample, in sixteenths of a texel from its centre.
_SAMPLE_PATTERNS = {
    2: (4, 4, -4, -4),
    4: (-2, -6, 6, -2, -6, 2, 2, 6),
    8: (1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7),
    16: (
        *(1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5),
        *(-2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8),
    ),
}


def _place(image: Image, coordinates: list[Array], level_or_sample: Array) -> Place:
    chosen = level_or_sample.astype(np.int64)
    if image.kind.is_multisampled:
        return image.place(coordinates, uniform(0, np.int64), chosen)
    return image.place(coordinates, chosen)


def _load(threads: Threads, bound: Bound, level_or_sample: Array, *operands: Array) -> Lanes:
    image = Image(threads, bound)
    coordinates = [*map(signed, operands[:3])]
    for axis in range(image.axes):
        coordinates[axis] = coordinates[axis] + texel_offset(operands[3 + axis])
    place = _place(image, coordinates, level_or_sample)
    return (*image.read(place, result_dtype(threads)), status(bound.view, place))


def _store(threads: Threads, bound: Bound, *operands: Array) -> None:
    require_writable(threads, bound)
    image, sample = Image(threads, bound), operands[8] if len(operands) > 8 else uniform(0)
    image.write(_place(image, [*map(signed, operands[:3])], sample), operands[3:7], threads.mask)


def _dimensions(threads: Threads, bound: Bound, level: Array) -> Lanes:
    """A mip level that does not exist has sizes of 0."""
    view, resource = bound
    if resource.kind.is_raw_or_structured:
        return uniform(view.size // (resource.stride or 1)), uniform(0), uniform(0), uniform(0)
    image = Image(threads, bound)
    exists = level < view.mip_levels
    sizes = image.sizes[np.where(exists, level, 0)] * exists[:, None]
    if resource.kind is ResourceKind.TextureCubeArray:
        sizes = sizes // [1, 1, CUBE_FACES]
    count = view.samples if resource.kind.is_multisampled else view.mip_levels
    return (*columns(sizes.astype(np.uint32)), uniform(count))


def sample_position(count: int, sample: Array) -> tuple[Array, ...]:
    """From the centre of a texel of `count` samples. It is 0 for one that does not exist."""
    pattern = np.array([*_SAMPLE_PATTERNS.get(count, ()), 0, 0], np.float32)
    return columns(pattern.reshape(-1, 2)[np.minimum(sample, len(pattern) // 2 - 1)] / 16)


HANDLERS: dict[OpInfo, Handler] = {
    Op.TextureLoad: _load,
    Op.TextureStore: _store,
    Op.TextureStoreSample: _store,
    Op.GetDimensions: _dimensions,
    Op.Texture2DMSGetSamplePosition: lambda threads, bound, sample: sample_position(
        bound.view.samples, sample
    ),
}
