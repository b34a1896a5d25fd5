"""How values are held: one NumPy array for all threads, with the thread as its first axis.

- That axis has length 1 when every thread has the same value.
- A vector has a second axis. A struct or array is a tuple of its members.
- Integers are unsigned, `i1` is `bool`, a handle is a `uint32` and a pointer an `int64`.
- Arrays are never changed once made, so values may share them.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dxpass.ir.types import FloatType, IntType, PointerType, StructType, Type

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Lanes: TypeAlias = "Array | tuple[Lanes, ...]"
WIDEST_INTEGER = 64


def is_object(type: Type) -> bool:
    """Whether this is a handle, a matrix or another of DXIL's opaque objects."""
    return (
        isinstance(type, StructType)
        and type.name.startswith("dx.types.")
        and [field.__class__ for field in type.fields] == [PointerType]
    )


def dtype_of(type: Type) -> DType:
    """Of a scalar, or of a vector's elements."""
    scalar = type.scalar
    if isinstance(scalar, FloatType):
        return np.dtype(f"f{scalar.bits // 8}")
    if isinstance(scalar, IntType):
        size = 1 << ((scalar.bits - 1) // 8).bit_length()
        return np.dtype(bool if scalar.bits == 1 else f"u{size}")
    return np.dtype(np.int64 if isinstance(scalar, PointerType) else np.uint32)


def uniform(value: Any, dtype: Any = np.uint32) -> Array:
    return np.array([value], dtype)


def signed(value: Array) -> Array:
    return value.view(f"i{value.itemsize}")


def unsigned(value: Array) -> Array:
    """The bits of any number."""
    return value.view(f"u{value.itemsize}")


def padded(value: Array, dimensions: int) -> Array:
    """With axes added at the end, so that one item for each thread broadcasts against vectors."""
    return value.reshape(value.shape + (1,) * (dimensions - value.ndim))


def choose(mask: Array, chosen: Lanes, other: Lanes) -> Lanes:
    """`chosen` in the threads or lanes of `mask`, and `other` elsewhere."""
    if chosen is other:
        return chosen
    if isinstance(chosen, tuple) or isinstance(other, tuple):
        return tuple([choose(mask, *pair) for pair in zip(chosen, other)])
    if chosen.ndim != other.ndim:
        # An undefined matrix has no shape of its own, so any value will do for it.
        return chosen if chosen.ndim > other.ndim else other
    return np.where(padded(mask, chosen.ndim), chosen, other)


def columns(value: Array) -> tuple[Array, ...]:
    return tuple(value.T)


def stacked(*values: Array) -> Array:
    """Scalars as the lanes of a vector."""
    return np.stack(np.broadcast_arrays(*values), axis=-1)


def saturating_cast(value: Array, dtype: Any) -> Array:
    """Floats as integers, as Direct3D converts them: toward zero, clamped, and NaN as 0."""
    limits = np.iinfo(dtype)
    wide = value.astype(np.float64)
    above = wide >= float(limits.max)
    inside = np.where(above | np.isnan(wide), 0, np.maximum(wide, limits.min)).astype(dtype)
    return np.where(above, np.array(limits.max, dtype), inside)
