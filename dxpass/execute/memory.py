"""Bytes that many threads read and write at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dxpass.execute.lanes import Array, signed, unsigned

Combine = Callable[..., Array]


def on_signed(function: Combine) -> Combine:
    """`function`, given integers as signed. Its result is unsigned again."""
    return lambda *values: unsigned(function(*map(signed, values)))


# The atomic operations for which (a . b) . c == a . (b . c), by their names in `atomicrmw`.
ASSOCIATIVE: dict[str, Combine] = {
    "add": np.add,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "min": on_signed(np.minimum),
    "max": on_signed(np.maximum),
    "umin": np.minimum,
    "umax": np.maximum,
    "xchg": lambda old, new: new,
}


def compare_exchange(old: Array, expected: Array, new: Array) -> Array:
    return np.where(unsigned(old) == unsigned(expected), new, old)


class Memory:
    """Offsets are `int64` bytes, of any shape. An access happens only where `valid` is true.

    It is the caller that decides what is in bounds, with the help of `holds`.
    """

    def __init__(self, data: Array) -> None:
        self.data = data

    def holds(self, offsets: Array, size: int) -> Array:
        return (offsets >= 0) & (offsets <= len(self.data) - size)

    def load(self, offsets: Array, dtype: Any, valid: Array) -> Array:
        """Zero where an access is not valid."""
        items = self._items(dtype)
        if valid.all():
            return np.asarray(items[offsets])
        offsets, valid = np.broadcast_arrays(offsets, valid)
        loaded = np.zeros(offsets.shape, dtype)
        loaded[valid] = items[offsets[valid]]
        return loaded

    def store(self, offsets: Array, values: Array, valid: Array) -> None:
        """Of several threads that write one place, the last wins."""
        everywhere = valid.all()
        offsets, values, valid = np.broadcast_arrays(offsets, values, valid)
        if not everywhere:
            offsets, values = offsets[valid], values[valid]
        self._items(values.dtype)[offsets] = values

    def update(self, offsets: Array, valid: Array, combine: Combine, *operands: Array) -> Array:
        """Set each item to `combine(item, *operands)`, one thread after another.

        The items have the type of the first operand. The result is what each thread found.
        """
        offsets, valid, *spread = np.broadcast_arrays(offsets, valid, *operands)
        found = np.zeros(offsets.shape, spread[0].dtype)
        if not valid.any():
            return found
        order = np.argsort(offsets[valid], kind="stable")
        places = offsets[valid][order]
        turns = np.arange(len(places)) - np.searchsorted(places, places)
        apply = _update_by_scan if combine in ASSOCIATIVE.values() else _update_in_turns
        ordered = [operand[valid][order] for operand in spread]
        olds = np.empty(len(order), found.dtype)
        olds[order] = apply(self._items(found.dtype), places, turns, combine, ordered)
        found[valid] = olds
        return found

    def _items(self, dtype: Any) -> Array:
        """Overlapping items, one at each byte, so that an offset is an index."""
        count = max(0, len(self.data) - np.dtype(dtype).itemsize + 1)
        return np.ndarray((count,), dtype, self.data.data, strides=(1,))


def _update_in_turns(
    items: Array, places: Array, turns: Array, combine: Combine, operands: list[Array]
) -> Array:
    olds = np.empty(len(places), items.dtype)
    for now in np.split(np.argsort(turns, kind="stable"), np.cumsum(np.bincount(turns))[:-1]):
        olds[now] = old = items[places[now]]
        items[places[now]] = combine(old, *[operand[now] for operand in operands])
    return olds


def _update_by_scan(
    items: Array, places: Array, turns: Array, combine: Combine, operands: list[Array]
) -> Array:
    totals, reach, last_turn = operands[0], 1, turns.max()
    while reach <= last_turn:
        totals = np.where(turns >= reach, combine(np.roll(totals, reach), totals), totals)
        reach *= 2
    initial = items[places]
    items[places] = after = combine(initial, totals)
    return np.where(turns == 0, initial, np.roll(after, 1))
