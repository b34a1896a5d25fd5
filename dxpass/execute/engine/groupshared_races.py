"""Finds groupshared accesses that lack a barrier between them, which lockstep would hide."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array, padded
from dxpass.execute.engine.threads import Threads
from dxpass.execute.engine.warning_log import Hazard

_READ, _WRITTEN, _UPDATED = "read", "wrote", "atomically changed"
_READS, _WRITES, _UPDATES = "reads", "writes", "atomically changes"
_NOBODY = -1


class _Touches(NamedTuple):
    """Pairs of a cell and a thread that touches it."""

    cells: Array
    threads: Array

    def where(self, condition: Array) -> _Touches:
        return _Touches(self.cells[condition], self.threads[condition])


class _Marks:
    """For each cell, up to two of the threads that touched it: enough to find *another* thread.

    A fence turns a thread's mark into its wave's, which is the wave's first thread plus `count`.
    """

    def __init__(self, threads: Threads, cells: int) -> None:
        self._by_group = np.full((2, threads.group_count, cells), _NOBODY, np.int32)
        self._first, self._second = self._by_group.reshape(2, -1)
        self._count = threads.count
        # By mark, with _NOBODY last.
        self._wave = np.append(np.tile(threads.first_in_wave + threads.count, 2), _NOBODY)
        self._is_fenced = self._has_pairs = False
        self.is_empty = True

    def add(self, touches: _Touches) -> None:
        cells, threads = touches
        if self.is_empty:
            self._first[cells] = threads
        else:
            first = self._first[cells]
            self._first[cells] = np.where(self._is_other(first, threads), first, threads)
        self.is_empty = False
        first = self._first[cells]
        if (later := first != threads).any():
            # A thread of another wave makes the better witness.
            later &= (self._second[cells] == _NOBODY) | (self._wave[first] != self._wave[threads])
            self._second[cells[later]] = threads[later]
            self._has_pairs = True

    def rivals(self, touches: _Touches) -> Array:
        """For each touch, another thread that it is not ordered against; else _NOBODY."""
        found = np.full(1, _NOBODY)
        for marks in (self._first, self._second)[: 1 + self._has_pairs]:
            others = marks[touches.cells]
            found = np.where(self._is_other(others, touches.threads), others, found)
        return np.where(found >= self._count, found - self._count, found)

    def alone(self, touches: _Touches) -> _Touches:
        """The touches of cells that at most one thread has marked."""
        return touches.where(self._second[touches.cells] == _NOBODY) if self._has_pairs else touches

    def fence(self, running: Array) -> None:
        if not self.is_empty:
            marks, is_running = self._by_group, np.append(np.tile(running, 2), False)
            marks[:] = np.where(is_running[marks], self._wave[marks], marks)
            self._second[self._second == self._first] = _NOBODY
            self._is_fenced = True

    def forget(self, groups: Array) -> None:
        if self.is_empty:
            return
        self._by_group[: 1 + self._has_pairs, groups] = _NOBODY
        if groups.all():
            self.is_empty, self._is_fenced, self._has_pairs = True, False, False

    def _is_other(self, marks: Array, threads: Array) -> Array:
        other = (marks != _NOBODY) & (marks != threads)
        return np.asarray(other & (marks != self._wave[threads]) if self._is_fenced else other)


class RaceDetector:
    """Watches one variable. Threads that all store the same value do not race."""

    def __init__(self, threads: Threads, name: str, size: int, unit: int) -> None:
        self._threads, self._name, self._size, self._unit = threads, name, size, unit
        self._numbers = np.arange(threads.count, dtype=np.int32)
        self._marks = {kind: _Marks(threads, size // unit) for kind in (_READ, _WRITTEN, _UPDATED)}

    def forget(self, groups: Array) -> None:
        for marks in self._marks.values():
            marks.forget(groups)

    def fence(self) -> None:
        for marks in self._marks.values():
            marks.fence(self._threads.mask)

    def read(self, offsets: Array, size: int, valid: Array) -> None:
        touches = self._touches(offsets, size, valid)
        # If there are several writers they agreed on the value, and this may be one of them.
        self._check(_WRITTEN, self._marks[_WRITTEN].alone(touches), _READS)
        self._check(_UPDATED, touches, _READS)
        self._marks[_READ].add(touches)

    def update(self, offsets: Array, size: int, valid: Array) -> None:
        touches = self._touches(offsets, size, valid)
        self._check(_WRITTEN, touches, _UPDATES)
        self._check(_READ, touches, _UPDATES)
        self._marks[_UPDATED].add(touches)

    def write(self, offsets: Array, size: int, valid: Array, changes: Array, lost: Array) -> None:
        """`changes` is where the value is new, and `lost` where another thread's store won."""
        if not (self._marks[_WRITTEN].is_empty and self._marks[_READ].is_empty):
            changed = self._touches(offsets, size, valid & changes)
            self._check(_WRITTEN, changed, _WRITES)
            self._check(_READ, changed, _WRITES)
        touches = self._touches(offsets, size, valid)
        self._check(_UPDATED, touches, _WRITES)
        self._marks[_WRITTEN].add(touches)
        if (beaten := valid & lost).any():
            self._check(_WRITTEN, self._touches(offsets, size, beaten), _WRITES)

    def _touches(self, offsets: Array, size: int, valid: Array) -> _Touches:
        numbers = padded(self._numbers, offsets.ndim)
        cells, numbers, valid = np.broadcast_arrays(offsets // self._unit, numbers, valid)
        touches = _Touches(cells.reshape(-1), numbers.reshape(-1))
        cells, numbers = touches if valid.all() else touches.where(valid.reshape(-1))
        if (span := size // self._unit) > 1:
            cells, numbers = np.add.outer(cells, np.arange(span)).ravel(), numbers.repeat(span)
        return _Touches(cells, numbers)

    def _check(self, earlier: str, touches: _Touches, verb: str) -> None:
        marks, threads = self._marks[earlier], touches.threads
        if marks.is_empty or not (racing := (others := marks.rivals(touches)) != _NOBODY).any():
            return
        fatal = racing & ~self._may_be_meant(earlier, verb, threads, others)
        at = (fatal if fatal.any() else racing).argmax()
        message = (
            f"groupshared race: it {verb} byte {touches.cells[at] * self._unit % self._size} of "
            f"{self._name}, which {self._threads.name(others[at])} {earlier}, "
            "with no barrier between them"
        )
        if fatal[at]:
            raise self._threads.error(message, threads[at], Hazard.groupshared_race.value)
        self._threads.warn(Hazard.groupshared_race, message, threads[at])

    def _may_be_meant(self, earlier: str, verb: str, threads: Array, others: Array) -> Array:
        """Working shaders poll an atomic counter, and overwrite what their own wave has read."""
        if (earlier, verb) == (_READ, _WRITES):
            waves = self._threads.first_in_wave
            return np.asarray(waves[threads] == waves[others])
        return np.array((earlier, verb) in ((_UPDATED, _READS), (_READ, _UPDATES)))
