"""Seeded numbers. Each trial has a style, and together the styles cover the usual cases."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dxpass.behavior.demands import Demand
from dxpass.execute.engine.lanes import Array, DType
from dxpass.execute.stages.structs import Struct

# The most that a loop's bound may be, even if the code compares it with a larger constant.
_LONGEST_LOOP = 40
_FLOAT_EDGES = np.array([0, -0.0, 1, -1, 0.5, 2, 255, np.inf, -np.inf, np.nan, 1000.5, -2.5])
Family = Callable[[Generator, int], Array]


def _wide(random: Generator, count: int) -> Array:
    """Of every length and either sign."""
    bits = random.integers(-(1 << 63), 1 << 63, count)
    return np.asarray(bits >> random.choice([0, 0, 32, 34, 40, 48, 52, 56], count))


def _broad(random: Generator, count: int) -> Array:
    return np.asarray(random.choice([-1, 1, 1], count) * 2 ** random.uniform(-5, 9, count))


def _edges(random: Generator, count: int) -> Array:
    return np.where(
        random.random(count) < 0.3, random.choice(_FLOAT_EDGES, count), random.normal(0, 2, count)
    )


INTEGERS: dict[str, Family] = {
    "small": lambda random, count: random.integers(0, 32, count),
    "tiny": lambda random, count: random.integers(1, 5, count),
    "binary": lambda random, count: random.integers(0, 2, count),
    "signed": lambda random, count: random.integers(-100, 100, count),
    "wide": _wide,
}
FLOATS: dict[str, Family] = {
    "unit": lambda random, count: random.uniform(0.02, 1, count),
    "signed": lambda random, count: random.uniform(-2, 2, count),
    "whole": lambda random, count: random.integers(-4, 7, count) / 2,
    "broad": _broad,
    "edges": _edges,
}


class Style(NamedTuple):
    """`bias` is how often a value is near a constant that the code compares it with.

    A wild style lets indices out of range. In a solo one, a single thread runs, so nothing races.
    """

    integers: str
    floats: str
    bias: float
    is_wild: bool = False
    is_solo: bool = False


STYLES = (
    Style("small", "unit", 0.25),
    Style("wide", "signed", 0.1),
    Style("tiny", "signed", 0.0, is_solo=True),
    Style("binary", "whole", 0.5),
    Style("signed", "broad", 0.4, is_wild=True),
    Style("wide", "unit", 0.4, is_solo=True),
    Style("tiny", "unit", 0.0),
    Style("small", "signed", 0.8),
    Style("wide", "edges", 0.3, is_wild=True),
    Style("small", "broad", 0.5, is_solo=True),
    Style("signed", "whole", 0.6),
    Style("binary", "signed", 0.0),
)


def generator(*parts: object) -> Generator:
    """The same for the same parts, in every process."""
    return np.random.default_rng([zlib.crc32(repr(part).encode()) for part in parts])


def draw(random: Generator, style: Style, demand: Demand, dtype: DType, count: int) -> Array:
    if dtype.kind == "b":
        return np.asarray(random.random(count) < 0.5)
    if demand.as_float and dtype.kind != "f" and dtype.itemsize > 1:
        return draw(random, style, demand, np.dtype(f"f{dtype.itemsize}"), count).view(dtype)
    is_float = dtype.kind == "f"
    values = (FLOATS[style.floats] if is_float else INTEGERS[style.integers])(random, count)
    is_limited = demand.limit and (demand.ends_loop or not style.is_wild)
    with np.errstate(all="ignore"):
        if is_limited:
            values = _within(values, demand)
        if demand.constants and style.bias:
            near = _near(random, demand.constants, count, is_float=is_float)
            is_near = random.random(count) < style.bias
            if is_limited:
                is_near &= (near >= 0) & (near < (demand.ends_loop * _LONGEST_LOOP or demand.limit))
            values = np.where(is_near, near, values)
        return np.asarray(values.astype(dtype))


def draw_rows(random: Generator, style: Style, demand: Demand, struct: Struct, count: int) -> Array:
    values = {}
    for member in struct.members:
        numbers = draw(random, style, demand, member.dtype, count * math.prod(member.shape))
        values[member.key] = numbers.reshape(count, *member.shape)
    return struct.packed(values, count)


def _within(values: Array, demand: Demand) -> Array:
    if values.dtype.kind != "f":
        # An aligned offset gets two places, even where its limit would leave it one.
        places = demand.limit if demand.step == 1 else max(2, demand.limit // demand.step)
        return np.asarray(values % places * demand.step)
    return np.asarray(np.nan_to_num(np.abs(values), posinf=1) % demand.limit)


def _near(random: Generator, constants: tuple[float, ...], count: int, *, is_float: bool) -> Array:
    picks, nudges = random.integers(0, len(constants), count), random.integers(-2, 3, count)
    nudges = np.sign(nudges) * (np.abs(nudges) > 1)
    if is_float:
        chosen = np.array(constants, np.float64)[picks]
        return np.asarray(
            chosen + nudges * random.random(count) * np.maximum(np.abs(chosen), 1) / 2
        )
    whole = [(int(each) + (1 << 63)) % (1 << 64) - (1 << 63) for each in np.nan_to_num(constants)]
    return np.asarray(np.array(whole, np.int64)[picks] + nudges)
