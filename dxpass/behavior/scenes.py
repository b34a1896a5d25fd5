"""A scene around the origin, in which rays of any direction may hit or miss."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from dxpass.execute.resources.acceleration import (
    IDENTITY,
    AccelerationStructure,
    Geometry,
    Instance,
)

_INSTANCES, _PRIMITIVES = 4, 3


def new_scene(random: Generator) -> AccelerationStructure:
    """It has triangles and boxes, both opaque and not."""
    return AccelerationStructure(
        Instance(
            [_geometry(random, is_boxes=number % 2 == 1, opaque=each) for each in (False, True)],
            transform=IDENTITY + random.uniform(-0.2, 0.2, (3, 4)),
            id=int(random.integers(16)),
            mask=0xFF if number < 2 else int(random.integers(1, 0x100)),
            contribution=int(random.integers(4)),
        )
        for number in range(_INSTANCES)
    )


def _geometry(random: Generator, *, is_boxes: bool, opaque: bool) -> Geometry:
    centres = random.uniform(-3, 3, (_PRIMITIVES, 1, 3))
    if is_boxes:
        reach = random.uniform(0.5, 2, centres.shape)
        return Geometry(np.concatenate([centres - reach, centres + reach], axis=1), opaque=opaque)
    return Geometry(centres + random.uniform(-5, 5, (_PRIMITIVES, 3, 3)), opaque=opaque)
