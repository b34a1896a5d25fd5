"""Converts between the formats of typed resources and the types that shaders compute in."""

from __future__ import annotations

import numpy as np

from dxpass.execute.engine.lanes import Array, DType, signed, unsigned

_FLOAT = np.dtype(np.float32)
# What a read gives for the components that a format lacks.
MISSING_COMPONENTS = (0, 0, 0, 1)


def half_toward_zero(values: Array) -> Array:
    """Direct3D narrows floats toward zero, so a finite value never becomes infinite."""
    nearest = values.astype(np.float16)
    return np.asarray((unsigned(nearest) - (np.abs(nearest) > np.abs(values))).view(np.float16))


def resized_float(values: Array, dtype: DType) -> Array:
    is_narrowed = dtype.itemsize == 2 < values.itemsize
    return half_toward_zero(values) if is_narrowed else values.astype(dtype, copy=False)


def is_normalized(format: DType, dtype: DType = _FLOAT) -> bool:
    """Whether a shader that uses `dtype` takes the format as UNORM or SNORM."""
    return dtype.kind == "f" and format.kind != "f" and format.itemsize not in (dtype.itemsize, 4)


def decode(texels: Array, dtype: DType) -> Array:
    """A format's values as a shader's. Outside UNORM and SNORM, ints and floats share bits."""
    format = texels.dtype
    if format.itemsize == dtype.itemsize:
        return texels.view(dtype)
    if is_normalized(format, dtype):
        fractions = texels / _FLOAT.type(np.iinfo(format).max)
        return resized_float(np.maximum(fractions, -1) if format.kind == "i" else fractions, dtype)
    if dtype.kind == "f":
        return resized_float(texels.view(f"f{format.itemsize}"), dtype)
    return (unsigned(texels) if format.kind == "f" else texels).astype(dtype)


def encode(values: Array, format: DType) -> Array:
    """A shader's values as a format's, clamped to its range."""
    if format.itemsize == values.itemsize:
        return values.view(format)
    if is_normalized(format, values.dtype):
        lowest = -1 if format.kind == "i" else 0
        fractions = np.nan_to_num(values.astype(np.float64)).clip(lowest, 1)
        # Halves round away from zero.
        scaled = fractions * np.iinfo(format).max + np.copysign(0.5, fractions)
        return np.asarray(scaled.astype(format))
    if values.dtype.kind == "f":
        return resized_float(values, np.dtype(f"f{format.itemsize}")).view(format)
    if format.kind == "f":
        return values.astype(f"u{format.itemsize}").view(format)
    values = signed(values) if format.kind == "i" else values
    if format.itemsize < values.itemsize:
        values = values.clip(np.iinfo(format).min, np.iinfo(format).max)
    return values.astype(format)
