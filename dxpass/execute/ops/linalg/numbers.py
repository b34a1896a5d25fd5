"""Matrix elements as arrays: their bits, their values, and conversions between formats."""

from __future__ import annotations

from functools import cache

import numpy as np

from dxpass.dxil.linalg.components import Component, component_of, is_packed
from dxpass.execute.engine.lanes import Array, DType, saturating_cast, unsigned
from dxpass.ir.types import Type


def bits_dtype(component: Component) -> DType:
    return np.dtype(f"u{component.size}")


def value_dtype(component: Component) -> DType:
    """Narrow floats are held as the `float32` of the same value."""
    if component.is_float:
        return np.dtype(f"f{max(4, component.size)}")
    return np.dtype(f"{'i' if component.signed else 'u'}{component.size}")


def _is_narrow_float(component: Component) -> bool:
    return component.is_float and component.bits < 32


@cache
def _magnitudes(component: Component) -> Array:
    """By code, up to the one for overflow, as though that were a number too."""
    exponent, fraction = np.divmod(
        np.arange(component.overflow_code + 1), 1 << component.fraction_bits
    )
    significand = fraction + (exponent > 0) * (1 << component.fraction_bits)
    scale = np.maximum(exponent, 1) - component.bias - component.fraction_bits
    return np.asarray(np.ldexp(significand.astype(np.float64), scale))


@cache
def _values(component: Component) -> Array:
    table = np.full(component.nan_code + 1, np.nan, np.float32)
    numbers = _magnitudes(component)[: -1 if component.has_infinity else None]
    table[component.overflow_code] = np.inf
    table[: len(numbers)] = numbers
    return np.concatenate([table, -table])


def decode(bits: Array, component: Component) -> Array:
    if _is_narrow_float(component):
        return np.asarray(_values(component)[bits])
    return bits.view(value_dtype(component))


def encode(values: Array, component: Component) -> Array:
    """Floats round to the nearest code, and in a tie to the even one."""
    if not _is_narrow_float(component):
        return unsigned(values)
    table, size = _magnitudes(component), np.abs(values).astype(np.float64)
    midpoints = (table[:-1] + table[1:]) / 2
    down, up = (np.searchsorted(midpoints, size, side) for side in ("left", "right"))
    code = np.where(np.isnan(values), component.nan_code, np.where(down % 2, up, down))
    return np.asarray(code + np.signbit(values) * (component.nan_code + 1), bits_dtype(component))


def convert(values: Array, to: Component) -> Array:
    """By LinAlg's rules: to nearest even, saturating, and NaN to the integer 0."""
    dtype = value_dtype(to)
    from_float = values.dtype.kind == "f"
    if _is_narrow_float(to):
        single = values.astype(dtype) if from_float else _round_to_odd(values)
        return decode(encode(single, to), to)
    if to.is_float:
        return values.astype(dtype)
    if from_float:
        return saturating_cast(np.rint(values), dtype)
    own, (least, greatest) = np.iinfo(values.dtype), to.limits
    return np.asarray(np.clip(values, max(least, own.min), min(greatest, own.max)), dtype)


def _round_to_odd(integers: Array) -> Array:
    """As doubles that round to a narrow float just as the integers themselves do."""
    if integers.itemsize == 8:
        spare = integers.dtype.type(0x7FF)
        odd = (integers | (integers & spare) + spare) & ~spare
        integers = np.where(np.abs(integers.astype(np.float64)) >= 2.0**53, odd, integers)
    return integers.astype(np.float64)


def from_lanes(lanes: Array, component: Component) -> Array:
    """The elements whose bits a scalar or vector holds."""
    return decode(np.ascontiguousarray(lanes).view(bits_dtype(component)), component)


def elements_of(lanes: Array, type: Type, component: Component, count: int) -> Array:
    """A vector's elements. Lanes of another type than `component` are converted to it."""
    if is_packed(type, component, count):
        return from_lanes(lanes, component)[:, :count]
    return convert(from_lanes(lanes, component_of(type, component.signed)), component)


def to_lanes(values: Array, component: Component, dtype: DType) -> Array:
    return np.ascontiguousarray(encode(values, component)).view(dtype)


def add_bits(component: Component, old: Array, addend: Array) -> Array:
    return encode(decode(old, component) + decode(addend, component), component)
