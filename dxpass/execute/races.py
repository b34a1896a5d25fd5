"""Finds groupshared accesses that lack a barrier between them, which lockstep would hide."""

from __future__ import annotations

import numpy as np

from dxpass.execute.lanes import Array, padded
from dxpass.execute.threads import Threads

_READ, _WRITTEN, _UPDATED = "read", "wrote", "atomically changed"


class _Marks:
    """For each cell, up to two of the threads that touched it: enough to find *another* thread."""

    def __init__(self, groups: int, cells: int) -> None:
        self._by_group = np.full((2, groups, cells), -1, np.int32)
        self._first, self._second = self._by_group.reshape(2, -1)
        self.is_empty = True

    def add(self, cells: Array, threads: Array) -> None:
        self.is_empty = False
        fresh = self._first[cells] < 0
        self._first[cells[fresh]] = threads[fresh]
        later = self._first[cells] != threads
        self._second[cells[later]] = threads[later]

    def other_than(self, cells: Array, threads: Array) -> Array:
        """A thread that marked the cell and is not the one that asks; else -1."""
        first = self._first[cells]
        return np.where(first == threads, self._second[cells], first)

    def has_several(self, cells: Array) -> Array:
        return np.asarray(self._second[cells] >= 0)

    def forget(self, groups: Array) -> None:
        if not self.is_empty:
            self._by_group[:, groups] = -1
            self.is_empty = bool(groups.all())


class RaceDetector:
    """Watches one variable. Threads that all store the same value do not race."""

    def __init__(self, threads: Threads, name: str, size: int, unit: int) -> None:
        self._threads, self._name, self._size, self._unit = threads, name, size, unit
        self._marks = {
            kind: _Marks(threads.group_count, size // unit) for kind in (_READ, _WRITTEN, _UPDATED)
        }

    def forget(self, groups: Array) -> None:
        for marks in self._marks.values():
            marks.forget(groups)

    def read(self, offsets: Array, size: int, valid: Array) -> None:
        cells, threads = self._cells(offsets, size, valid)
        self._check_against_stores(cells, threads, "reads")
        self._check(_UPDATED, cells, threads, "reads")
        self._marks[_READ].add(cells, threads)

    def update(self, offsets: Array, size: int, valid: Array) -> None:
        cells, threads = self._cells(offsets, size, valid)
        self._check(_WRITTEN, cells, threads, "atomically changes")
        self._check(_READ, cells, threads, "atomically changes")
        self._marks[_UPDATED].add(cells, threads)

    def write(self, offsets: Array, size: int, valid: Array, changes: Array, lost: Array) -> None:
        """`changes` is where the value is new; `lost` where another thread's store beat this one."""
        changed = self._cells(offsets, size, valid & changes)
        self._check(_WRITTEN, *changed, "writes")
        self._check(_READ, *changed, "writes")
        cells, threads = self._cells(offsets, size, valid)
        self._check(_UPDATED, cells, threads, "writes")
        self._marks[_WRITTEN].add(cells, threads)
        self._check(_WRITTEN, *self._cells(offsets, size, valid & lost), "writes")

    def _check_against_stores(self, cells: Array, threads: Array, verb: str) -> None:
        # Several writers agreed on the value, and this thread may be one of them.
        if not self._marks[_WRITTEN].is_empty:
            sole = ~self._marks[_WRITTEN].has_several(cells)
            self._check(_WRITTEN, cells[sole], threads[sole], verb)

    def _cells(self, offsets: Array, size: int, valid: Array) -> tuple[Array, Array]:
        numbers = padded(np.arange(self._threads.count), offsets.ndim)
        offsets, numbers, valid = np.broadcast_arrays(offsets, numbers, valid)
        span = np.arange(max(1, size // self._unit))
        cells = (offsets[valid] // self._unit)[:, None] + span
        return cells.reshape(-1), np.repeat(numbers[valid], len(span))

    def _check(self, earlier: str, cells: Array, threads: Array, verb: str) -> None:
        marks = self._marks[earlier]
        if (
            marks.is_empty
            or not (racing := (others := marks.other_than(cells, threads)) >= 0).any()
        ):
            return
        at = racing.argmax()
        raise self._threads.error(
            f"groupshared race: it {verb} byte {cells[at] * self._unit % self._size} of "
            f"{self._name}, which {self._threads.name(others[at])} {earlier}, "
            "with no barrier between them",
            threads[at],
        )
