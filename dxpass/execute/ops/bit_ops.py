"""DXIL's operations on bits and packed bytes."""

from __future__ import annotations

import numpy as np

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, Lanes, columns, dtype_of, signed, stacked, unsigned
from dxpass.execute.engine.threads import Handler, Threads, lanewise

_NO_BIT = np.uint32(0xFFFFFFFF)
# By pack mode: truncate, clamp as unsigned, clamp as signed.
_PACK_RANGES = (None, (0, 255), (-128, 127))


def _count(value: Array) -> Array:
    return np.asarray(np.bitwise_count(value).astype(np.uint32))


def _reverse(value: Array) -> Array:
    for shift, pattern in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        mask = np.iinfo(value.dtype).max // 0xFF * pattern
        value = (value & mask) << shift | value >> shift & mask
    return value.byteswap()


def _first_low(value: Array) -> Array:
    return np.where(value == 0, _NO_BIT, _count(~value & value - 1))


def _first_high(value: Array) -> Array:
    """Counted from the top bit."""
    return _first_low(_reverse(value))


def _extract(width: Array, offset: Array, value: Array) -> Array:
    """A field, extended by the sign of `value`'s type."""
    width, offset = (width & 31).astype(value.dtype), (offset & 31).astype(value.dtype)
    field = value << (32 - width - offset) >> (32 - width)
    return unsigned(np.where(width == 0, 0, np.where(width + offset < 32, field, value >> offset)))


def _insert(width: Array, offset: Array, value: Array, into: Array) -> Array:
    mask = (1 << (width & 31)) - 1 << (offset & 31)
    return np.asarray(value << (offset & 31) & mask | into & ~mask)


def _bytes(packed: Array, dtype: str) -> Array:
    return np.ascontiguousarray(packed).view(dtype).reshape(-1, 4).astype(np.int64)


def _masked_differences(reference: Array, source: Array, total: Array) -> Array:
    wanted = _bytes(reference, "u1")
    differences = np.abs(wanted - _bytes(source, "u1")) * (wanted != 0)
    return np.asarray(np.minimum(total + differences.sum(axis=1), _NO_BIT).astype(np.uint32))


def _packed_dot(dtype: str) -> Handler:
    return lambda total, a, b: (total + (_bytes(a, dtype) * _bytes(b, dtype)).sum(axis=1)).astype(
        np.uint32
    )


def _unpack(threads: Threads, mode: Array, packed: Array) -> Lanes:
    fields = _bytes(packed, threads.choice(mode, ("u1", "i1"), "unpack mode"))
    return columns(fields.astype(dtype_of(threads.inst.type.parts[0])))


def _pack(threads: Threads, mode: Array, *values: Array) -> Array:
    fields, limits = signed(stacked(*values)), threads.choice(mode, _PACK_RANGES, "pack mode")
    fields = fields.clip(*limits) if limits else fields
    return fields.astype(np.uint8).view(np.uint32)[:, 0]


_FUNCTIONS: dict[OpInfo, Handler] = {
    Op.Bfrev: _reverse,
    Op.Countbits: _count,
    Op.FirstbitLo: _first_low,
    Op.FirstbitHi: _first_high,
    Op.FirstbitSHi: lambda value: _first_high(np.where(signed(value) < 0, ~value, value)),
    Op.Ubfe: _extract,
    Op.Ibfe: lambda width, offset, value: _extract(width, offset, signed(value)),
    Op.Bfi: _insert,
    Op.Msad: _masked_differences,
    Op.Dot4AddI8Packed: _packed_dot("i1"),
    Op.Dot4AddU8Packed: _packed_dot("u1"),
}
HANDLERS: dict[OpInfo, Handler] = {
    **{op: lanewise(function) for op, function in _FUNCTIONS.items()},
    Op.Unpack4x8: _unpack,
    Op.Pack4x8: _pack,
}
