"""Bytes that many threads read and write at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dxpass.execute.engine.lanes import Array, signed, unsigned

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
        if valid.all():
            items, indices = self._items(dtype, offsets)
            return np.asarray(items[indices])
        offsets, valid = np.broadcast_arrays(offsets, valid)
        items, indices = self._items(dtype, offsets[valid])
        loaded = np.zeros(offsets.shape, dtype)
        loaded[valid] = items[indices]
        return loaded

    def store(self, offsets: Array, values: Array, valid: Array) -> None:
        """Of several threads that write one place, the last wins."""
        everywhere = valid.all()
        offsets, values, valid = np.broadcast_arrays(offsets, values, valid)
        if not everywhere:
            offsets, values = offsets[valid], values[valid]
        items, indices = self._items(values.dtype, offsets)
        items[indices.reshape(-1)] = values.reshape(-1)

    def update(self, offsets: Array, valid: Array, combine: Combine, *operands: Array) -> Array:
        """Set each item to `combine(item, *operands)`, one thread after another.

        The items have the type of the first operand. The result is what each thread found.
        """
        offsets, valid, *spread = np.broadcast_arrays(offsets, valid, *operands)
        found = np.zeros(offsets.shape, spread[0].dtype)
        if not valid.any():
            return found
        items, places = self._items(found.dtype, offsets[valid])
        order = np.argsort(places, kind="stable")
        apply = _update_by_scan if combine in ASSOCIATIVE.values() else _update_by_guessing
        olds = np.empty(len(order), found.dtype)
        olds[order] = apply(items, places[order], combine, [each[valid][order] for each in spread])
        found[valid] = olds
        return found

    def _items(self, dtype: Any, offsets: Array) -> tuple[Array, Array]:
        """The bytes as items, and the offsets as indices. Unaligned items overlap, and are slow."""
        size = np.dtype(dtype).itemsize
        step = 1 if np.bitwise_or.reduce(offsets, axis=None) & size - 1 else size
        count = max(0, (len(self.data) - size) // step + 1)
        items = np.ndarray((count,), dtype, self.data.data, strides=(step,))
        return items, offsets >> step.bit_length() - 1


def _turns(places: Array) -> Array:
    """How many threads come before each one at its place. The places are sorted."""
    return np.arange(len(places)) - np.searchsorted(places, places)


def _update_by_scan(items: Array, places: Array, combine: Combine, operands: list[Array]) -> Array:
    turns, totals, reach = _turns(places), operands[0], 1
    while reach <= turns.max():
        totals = np.where(turns >= reach, combine(np.roll(totals, reach), totals), totals)
        reach *= 2
    initial = items[places]
    items[places] = after = combine(initial, totals)
    return np.where(turns == 0, initial, np.roll(after, 1))


def _update_by_guessing(
    items: Array, places: Array, combine: Combine, operands: list[Array], guesses: int = 2
) -> Array:
    """Most contended compare-exchanges change nothing: settle all up to a place's first change."""
    olds: Array = items[places]
    news = combine(olds, *operands)
    changes = unsigned(news) != unsigned(olds)
    earlier = changes.cumsum() - changes
    late = earlier > earlier[np.searchsorted(places, places)]
    items[places[~late]] = news[~late]
    if late.any():
        rest = items, places[late], combine, [operand[late] for operand in operands]
        olds[late] = _update_by_guessing(*rest, guesses - 1) if guesses else _update_in_turns(*rest)
    return olds


def _update_in_turns(items: Array, places: Array, combine: Combine, operands: list[Array]) -> Array:
    turns, olds = _turns(places), np.empty(len(places), items.dtype)
    for now in np.split(np.argsort(turns, kind="stable"), np.cumsum(np.bincount(turns))[:-1]):
        olds[now] = old = items[places[now]]
        items[places[now]] = combine(old, *[operand[now] for operand in operands])
    return olds
