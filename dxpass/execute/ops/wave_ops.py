"""Operations across a wave or a quad. Reading a lane that is not running gives 0."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import (
    Array,
    Lanes,
    columns,
    padded,
    signed,
    stacked,
    uniform,
    unsigned,
)
from dxpass.execute.engine.threads import Handler, Threads

_ARITHMETIC = (np.add, np.multiply, np.fmin, np.fmax)
_BITWISE = (np.bitwise_and, np.bitwise_or, np.bitwise_xor)
_MULTI_PREFIX = (np.add, *_BITWISE, np.multiply)
_BALLOT_BITS = 128
_ACROSS_X, _ACROSS_Y, _DIAGONAL = 1, 2, 3


def _identity(function: np.ufunc, dtype: np.dtype[Any]) -> Array:
    if function.identity is not None:
        return np.array([function.identity]).astype(dtype)
    if dtype.kind == "f":
        return uniform(np.nan, dtype)
    if dtype.kind == "b":
        return uniform(function is np.fmin, dtype)
    return uniform(np.iinfo(dtype).max if function is np.fmin else np.iinfo(dtype).min, dtype)


def _running_totals(threads: Threads, function: np.ufunc, value: Array) -> Array:
    """By wave: the active lanes combined in lane order, up to and with each lane."""
    terms = np.where(padded(threads.mask, value.ndim), value, _identity(function, value.dtype))
    return np.asarray(function.accumulate(threads.by_wave(terms), axis=1, dtype=value.dtype))


def _reduce(threads: Threads, function: np.ufunc, value: Array) -> Array:
    totals = _running_totals(threads, function, value)[:, -1]
    return np.repeat(totals, threads.launch.wave_size, axis=0)


def _prefix(threads: Threads, function: np.ufunc, value: Array) -> Array:
    totals = np.roll(_running_totals(threads, function, value), 1, axis=1)
    totals[:, 0] = _identity(function, value.dtype)
    return totals.reshape(threads.count, *value.shape[1:])


def _active_op(threads: Threads, value: Array, code: Array, is_unsigned: Array) -> Array:
    function = threads.choice(code, _ARITHMETIC, "wave operation")
    if value.dtype.kind == "u" and not is_unsigned[0]:
        return unsigned(_reduce(threads, function, signed(value)))
    return _reduce(threads, function, value)


def _read(threads: Threads, value: Array, sources: Array) -> Array:
    """What other threads hold."""
    found = threads.spread(value)[sources]
    return np.where(padded(threads.mask[sources], found.ndim), found, np.zeros(1, found.dtype))


def _read_lane(threads: Threads, value: Array, lane: Array) -> Array:
    within = lane.astype(np.int64) % threads.launch.wave_size
    return _read(threads, value, threads.first_in_wave + within)


def _first_lane(threads: Threads) -> Array:
    return np.repeat(threads.by_wave(threads.mask).argmax(axis=1), threads.launch.wave_size)


def _read_first(threads: Threads, value: Array) -> Array:
    return _read_lane(threads, value, _first_lane(threads))


def _all_equal(threads: Threads, value: Array) -> Array:
    return _reduce(threads, np.bitwise_and, value == _read_first(threads, value))


def _lane_mask(lanes: Array) -> tuple[Array, ...]:
    """A flag for each lane of a wave, as four words."""
    bits = np.pad(lanes, [(0, 0), (0, _BALLOT_BITS - lanes.shape[1])])
    return columns(np.packbits(bits, axis=1, bitorder="little").view(np.uint32))


def _ballot(threads: Threads, condition: Array) -> Lanes:
    words = _lane_mask(threads.by_wave(threads.active(condition)))
    return tuple(np.repeat(word, threads.launch.wave_size) for word in words)


def _match(threads: Threads, value: Array) -> Lanes:
    size, bits = threads.launch.wave_size, threads.by_wave(unsigned(value))
    running = threads.by_wave(threads.mask)
    matches = [
        (bits == bits[:, [lane]]).reshape(len(bits), size, -1).all(axis=2) & running[:, [lane]]
        for lane in range(size)
    ]
    return _lane_mask(np.stack(matches, axis=2).reshape(threads.count, size))


def _multi_prefix(
    threads: Threads, function: np.ufunc, value: Array, words: tuple[Array, ...]
) -> Array:
    members = np.unpackbits(stacked(*words).view(np.uint8), axis=1, bitorder="little").view(bool)
    start = threads.first_in_wave
    values, total = threads.spread(value), _identity(function, value.dtype)
    for lane in range(threads.launch.wave_size):
        counts = members[:, lane] & threads.mask[start + lane] & (lane < threads.lane_in_wave)
        total = np.where(padded(counts, value.ndim), function(total, values[start + lane]), total)
    return total


def _quad_threads(threads: Threads, keep: int, flip: Array | int) -> Array:
    """The thread of the same quad at `(own place & keep) ^ flip`."""
    lanes = np.arange(threads.count)
    return np.asarray(lanes & ~_DIAGONAL | (lanes & keep ^ flip) & _DIAGONAL)


def derivative(threads: Threads, value: Array, axis: int, *, fine: bool = False) -> Array:
    """Along x for axis 0 and y for axis 1. A coarse one is the same in the whole quad."""
    across = (_ACROSS_X, _ACROSS_Y)[axis]
    keep, values = _DIAGONAL - across if fine else 0, threads.spread(value)
    return np.asarray(
        values[_quad_threads(threads, keep, across)] - values[_quad_threads(threads, keep, 0)]
    )


def _quad_op(threads: Threads, value: Array, code: Array) -> Array:
    across = threads.choice(code, (_ACROSS_X, _ACROSS_Y, _DIAGONAL), "quad operation")
    return _read(threads, value, _quad_threads(threads, _DIAGONAL, across))


def _quad_vote(threads: Threads, condition: Array, code: Array) -> Array:
    wants_all = threads.choice(code, (False, True), "quad vote")
    dissent = threads.active(condition != wants_all)
    found = [dissent[_quad_threads(threads, 0, place)] for place in range(4)]
    return np.asarray(np.any(found, axis=0) != wants_all)


HANDLERS: dict[OpInfo, Handler] = {
    Op.WaveGetLaneCount: lambda threads: uniform(threads.launch.wave_size),
    Op.WaveGetLaneIndex: lambda threads: threads.lane_in_wave.astype(np.uint32),
    Op.WaveIsFirstLane: lambda threads: threads.lane_in_wave == _first_lane(threads),
    Op.WaveAnyTrue: lambda threads, condition: _reduce(threads, np.bitwise_or, condition),
    Op.WaveAllTrue: lambda threads, condition: _reduce(threads, np.bitwise_and, condition),
    Op.WaveActiveAllEqual: _all_equal,
    Op.WaveActiveBallot: _ballot,
    Op.WaveReadLaneAt: _read_lane,
    Op.WaveReadLaneFirst: _read_first,
    Op.WaveActiveOp: _active_op,
    Op.WaveActiveBit: lambda threads, value, code: _reduce(
        threads, threads.choice(code, _BITWISE, "wave operation"), value
    ),
    Op.WavePrefixOp: lambda threads, value, code, _: _prefix(
        threads, threads.choice(code, _ARITHMETIC[:2], "wave operation"), value
    ),
    Op.WaveAllBitCount: lambda threads, bit: _reduce(threads, np.add, bit.astype(np.uint32)),
    Op.WavePrefixBitCount: lambda threads, bit: _prefix(threads, np.add, bit.astype(np.uint32)),
    Op.WaveMatch: _match,
    Op.WaveMultiPrefixOp: lambda threads, value, *rest: _multi_prefix(
        threads, threads.choice(rest[4], _MULTI_PREFIX, "wave operation"), value, rest[:4]
    ),
    Op.WaveMultiPrefixBitCount: lambda threads, bit, *words: _multi_prefix(
        threads, np.add, bit.astype(np.uint32), words
    ),
    Op.QuadReadLaneAt: lambda threads, value, place: _read(
        threads, value, _quad_threads(threads, 0, place)
    ),
    Op.QuadOp: _quad_op,
    Op.QuadVote: _quad_vote,
    Op.DerivCoarseX: lambda threads, value: derivative(threads, value, 0),
    Op.DerivCoarseY: lambda threads, value: derivative(threads, value, 1),
    Op.DerivFineX: lambda threads, value: derivative(threads, value, 0, fine=True),
    Op.DerivFineY: lambda threads, value: derivative(threads, value, 1, fine=True),
}
