"""Decides whether one thread's access to a UAV is sure to come before another's.

A time is the number of accesses that came before. Threads are numbered from 1 across all batches.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from enum import IntEnum
from functools import cached_property

import numpy as np

from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Threads
from dxpass.ir.instructions import Instruction

# Naming a thread keeps its batch's arrays alive, so older ones go unnamed.
_NAMED_BATCHES = 4


class Gap(IntEnum):
    """What two accesses lack to be in order."""

    nothing = 0
    any_order = 1
    barrier = 2
    fence = 3
    coherence = 4


class _Batch:
    def __init__(self, threads: Threads, first: int) -> None:
        self.first, self._count = first, threads.count
        own = threads.roster.numbers
        self.numbers = np.arange(first, first + threads.count) if own is None else own() + 1

    @cached_property
    def times(self) -> Array:
        """Of each thread's last UAV fence, its last group sync, and its last fence before that."""
        return np.zeros((3, self._count), np.int64)


class Timeline:
    """`sites` has the instruction of each access so far.

    With `knows_waves`, the shader has wave operations. It may then rely on the lanes of a wave
    all reading before any of them goes on to write.
    """

    def __init__(self, *, knows_waves: bool) -> None:
        self.sites: list[Instruction] = []
        self._knows_waves = knows_waves
        self._names: deque[tuple[range, Callable[[int], str]]] = deque(maxlen=_NAMED_BATCHES)
        self._next_number = 1
        self._fenced_at = self._signalled_at = 0

    def numbers(self, threads: Threads) -> Array:
        return self._batch(threads).numbers

    def name(self, threads: Threads, number: int) -> str:
        for lane in np.flatnonzero(self.numbers(threads) == number)[:1]:
            return threads.name(lane)
        for span, name in self._names:
            if number in span:
                return name(number - span.start)
        return "another thread"

    def signal(self) -> None:
        """Some thread learns from an atomic operation what others have done."""
        self._signalled_at = len(self.sites)

    def barrier(self, threads: Threads, *, fences: bool, syncs: bool) -> None:
        if not (now := len(self.sites)):
            return
        fenced, synced, published = self._batch(threads).times
        if fences:
            self._fenced_at = now
            np.copyto(fenced, now, where=threads.mask)
        if syncs:
            np.copyto(synced, now, where=threads.mask)
            np.copyto(published, fenced, where=threads.mask)

    def gaps(
        self,
        threads: Threads,
        lanes: Array,
        others: Array,
        times: Array,
        *,
        were_reads: bool,
        needs_coherence: Array,
    ) -> Array:
        """For each of `lanes`, what orders it too little against what a thread did at a time."""
        batch, first_in_wave = self._batch(threads), threads.first_in_wave
        other = others - batch.first
        is_near = (other >= 0) & (other < threads.count) & (threads.roster.numbers is None)
        other = np.where(is_near, other, 0)
        in_group = is_near & (threads.group[other] == threads.group[lanes])
        in_wave = is_near & (first_in_wave[other] == first_in_wave[lanes])
        is_fenced, is_synced, is_published = (times < last[other] for last in batch.times)
        is_ordered = in_group & (is_synced if were_reads else is_published)
        is_ordered |= in_wave & (is_fenced | (were_reads and self._knows_waves))
        # A fence and an atomic may make a lock, or tell the last group that the others are done.
        may_be_handed_over = times < min(self._fenced_at, self._signalled_at)
        cases = (
            (is_ordered, Gap.nothing),
            (may_be_handed_over & needs_coherence & ~in_group, Gap.coherence),
            (may_be_handed_over, Gap.nothing),
            (in_group & is_synced, Gap.fence),
            (in_group & threads.launch.has_groups, Gap.barrier),
        )
        return np.select([case for case, _ in cases], [gap for _, gap in cases], Gap.any_order)

    def _batch(self, threads: Threads) -> _Batch:
        if not threads.has(_Batch):
            first = self._next_number
            threads.attach(_Batch(threads, first))
            if threads.roster.numbers is None:
                self._next_number += threads.count
                self._names.append((range(first, self._next_number), threads.name))
        return threads.state(_Batch)
