"""Finds accesses to buffers and textures that nothing orders, which lockstep would hide.

Each cell of a UAV has marks for its last write and for two of its readers. A mark holds a thread's
number in its upper half, and below that a time and a `_Kind`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from enum import IntFlag
from functools import reduce
from itertools import pairwise

import numpy as np

from dxpass.dxil.enums import ResourceKind
from dxpass.execute.engine.lanes import Array, padded, unsigned
from dxpass.execute.engine.ordering import Gap, Timeline
from dxpass.execute.engine.threads import Threads
from dxpass.execute.engine.warning_log import Hazard
from dxpass.execute.resources.views import Bound

_THREAD_SHIFT, _TIME_SHIFT = 32, 2
_CAUSES = {
    Gap.any_order: "and nothing orders the two",
    Gap.barrier: "with no barrier between them",
    Gap.fence: "and the barrier between them has no fence for UAVs; "
    "use DeviceMemoryBarrierWithGroupSync",
    Gap.coherence: "and only a globallycoherent UAV hands data on to another group",
}


class _Kind(IntFlag):
    """Readers do not mind a `benign` write.

    A store is benign if its value was there already, or if several threads agree on it. An atomic
    such as InterlockedMax is too, since shaders read first to see whether they need it.
    """

    benign = 1
    atomic = 2


class _Shadow:
    """The marks of one resource. Pages that nothing touches cost nothing.

    A cell has `unit` bytes. It starts as large as the first access, and is split as others need.
    """

    def __init__(self, size: int, unit: int) -> None:
        self.unit = unit
        self.writes, self.reads, self.other_reads = np.zeros((3, size // unit + 1), np.int64)
        self.has_writes = self.has_reads = self.has_other_reads = False

    def cells(self, offsets: Array, size: int) -> Array:
        """Those of each access in turn."""
        cells = offsets // self.unit
        if size % self.unit or (cells * self.unit != offsets).any():
            self._split(self.unit // int(np.gcd.reduce(offsets, initial=math.gcd(size, self.unit))))
            cells = offsets // self.unit
        span = size // self.unit
        return cells if span == 1 else np.add.outer(cells, np.arange(span)).reshape(-1)

    def _split(self, parts: int) -> None:
        old = self.writes, self.reads, self.other_reads
        new = np.zeros((len(old), len(self.writes), parts), np.int64)
        for marks, finer in zip(old, new):
            used = np.flatnonzero(marks)
            finer[used] = marks[used, None]
        self.writes, self.reads, self.other_reads = new.reshape(len(old), -1)
        self.unit //= parts


class ResourceRaces:
    """Watches the UAVs of one shader."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._shadows: dict[tuple[int, int], _Shadow] = {}

    def shadow(self, data: Array, size: int) -> _Shadow:
        """Two views of one buffer share their marks."""
        key = data.ctypes.data, len(data)
        if key not in self._shadows:
            self._shadows[key] = _Shadow(len(data), size)
        return self._shadows[key]


def note_read(
    threads: Threads, bound: Bound, offsets: Array, size: int, valid: Array, by: Array | None = None
) -> None:
    """Each offset starts `size` bytes. `by` has the lane that speaks for each, if not itself."""
    if not (races := _watcher(threads, bound)):
        return
    running = threads.real
    if len(offsets) == len(valid) == 1:
        # Where all threads read one place, the first and the last stand for them.
        ends = np.array([running.argmax(), threads.count - 1 - running[::-1].argmax()])
        by, valid = ends if by is None else by[ends], valid & running.any()
    else:
        valid = padded(running, valid.ndim) & valid
    _Access(races, threads, bound, offsets, size, valid, by).read()


def watched_store(
    threads: Threads,
    bound: Bound,
    parts: Sequence[tuple[Array, Array]],
    size: int,
    valid: Array,
    by: Array | None = None,
) -> None:
    """Store values at their offsets. Several `parts` are the channels of one texel."""
    memory, races = bound.view.memory, _watcher(threads, bound)

    def differs() -> Array:
        found = [unsigned(memory.load(at, new.dtype, valid)) != unsigned(new) for at, new in parts]
        return np.asarray(reduce(np.logical_or, found))

    changes = differs() if races else valid
    for offsets, values in parts:
        memory.store(offsets, values, valid)
    if races:
        _Access(races, threads, bound, parts[0][0], size, valid, by).write(changes, differs)


def note_atomic(
    threads: Threads, bound: Bound, offsets: Array, size: int, valid: Array, *, adds: bool
) -> None:
    if races := _watcher(threads, bound):
        _Access(races, threads, bound, offsets, size, valid, None).update(adds)


def _watcher(threads: Threads, bound: Bound) -> ResourceRaces | None:
    is_watched = bound.resource.is_uav and not bound.resource.rasterizer_ordered
    return threads.launch.races if is_watched else None


def _is_other(marks: Array, own: Array) -> Array:
    return np.asarray(((marks ^ own) >= 1 << _THREAD_SHIFT) & (marks != 0))


def _is_one_run(offsets: Array, size: int, valid: Array) -> bool:
    """Whether each thread's few components lie side by side, and are all valid or none is."""
    if offsets.ndim != 2 or offsets.shape[1:] != valid.shape[1:] or not 1 < offsets.shape[1] <= 4:
        return False
    steps, flags = pairwise(offsets.T), pairwise(valid.T)
    return all((b - a == size).all() for a, b in steps) and all((a == b).all() for a, b in flags)


class _Access:
    """One instruction's. `_cells` and `_marks` have an item for each cell that it touches."""

    def __init__(
        self,
        races: ResourceRaces,
        threads: Threads,
        bound: Bound,
        offsets: Array,
        size: int,
        valid: Array,
        by: Array | None,
    ) -> None:
        self._timeline = timeline = races.timeline
        self._threads, self._bound, self._by = threads, bound, by
        whole = size * offsets.shape[1] if _is_one_run(offsets, size, valid) else size
        self._shadow = races.shadow(bound.view.memory.data, whole)
        self._is_joined = size < whole == self._shadow.unit
        if self._is_joined:
            offsets, valid, size = offsets[:, 0], valid[:, 0], whole
        numbers = timeline.numbers(threads) if by is None else timeline.numbers(threads)[by]
        marks = numbers << _THREAD_SHIFT
        marks |= len(timeline.sites) << _TIME_SHIFT
        timeline.sites.append(threads.inst)
        self._shape = (len(marks), *offsets.shape[1:])
        self._valid = None if valid.all() else np.broadcast_to(valid, self._shape)
        self._span = 1
        self._cells = self._shadow.cells(self._pick(offsets), size)
        self._span = size // self._shadow.unit
        self._marks = self._pick(padded(marks, offsets.ndim))

    def read(self) -> None:
        shadow, cells, marks = self._shadow, self._cells, self._marks
        if shadow.has_writes:
            written = shadow.writes[cells]
            self._check(written, "reads", lambda: written & _Kind.benign.value == 0)
        if shadow.has_reads:
            self._keep_reader(shadow.reads[cells], marks)
        shadow.reads[cells] = marks
        shadow.has_reads = True
        if self._may_collide():
            self._keep_reader(marks, shadow.reads[cells])

    def write(self, changes: Array, lost: Callable[[], Array]) -> None:
        """`changes` is where the value was new, and `lost` where another thread's store won."""
        shadow, cells, changes = self._shadow, self._cells, self._pick(changes)
        if shadow.has_writes:
            self._check(shadow.writes[cells], "writes", lambda: changes)
        for readers in (shadow.reads, shadow.other_reads)[
            : shadow.has_reads + shadow.has_other_reads
        ]:
            self._check(readers[cells], "writes", lambda: changes, were_reads=True)
        shadow.writes[cells] = self._marks | ~changes
        shadow.has_writes = True
        if not self._may_collide():
            return
        winners = shadow.writes[cells]
        if (is_shared := _is_other(winners, self._marks)).any():
            self._check(winners, "writes", lambda: self._pick(lost()))
            shadow.writes[cells[is_shared]] |= _Kind.benign.value

    def update(self, adds: bool) -> None:
        """An atomic whose result is used may be how threads take turns, so it leaves no mark."""
        shadow, is_signal = self._shadow, bool(self._threads.inst.users)
        if is_signal:
            self._timeline.signal()
        if shadow.has_writes:
            written = shadow.writes[self._cells]
            self._check(written, "atomically changes", lambda: written & _Kind.atomic.value == 0)
        if not is_signal:
            kind = _Kind.atomic if adds else _Kind.atomic | _Kind.benign
            shadow.writes[self._cells] = self._marks | kind.value
            shadow.has_writes = True

    def _pick(self, items: Array) -> Array:
        """An item for each cell, from one for each offset."""
        if self._is_joined and items.ndim > 1:
            items = reduce(np.logical_or, items.T)
        spread = items if items.shape == self._shape else np.broadcast_to(items, self._shape)
        picked = spread.reshape(-1) if self._valid is None else spread[self._valid]
        return picked if self._span == 1 else picked.repeat(self._span)

    def _may_collide(self) -> bool:
        return bool((self._cells[1:] <= self._cells[:-1]).any())

    def _keep_reader(self, losers: Array, winners: Array) -> None:
        """A reader's mark that gives way to another thread's takes the second place."""
        if (is_other := _is_other(losers, winners)).any():
            # Backwards, so that the first thread stays, which is the furthest from the last.
            self._shadow.other_reads[self._cells[is_other][::-1]] = losers[is_other][::-1]
            self._shadow.has_other_reads = True

    def _check(
        self, marks: Array, verb: str, matters: Callable[[], Array], *, were_reads: bool = False
    ) -> None:
        threads, timeline, log = self._threads, self._timeline, self._threads.launch.warnings
        if log.has(threads.inst, Hazard.resource_race) or not marks.any():
            return
        if not (is_other := _is_other(marks, self._marks)).any():
            return
        places = np.flatnonzero(is_other & matters())
        speakers = np.arange(threads.count) if self._by is None else self._by
        lanes, marks = self._pick(padded(speakers, len(self._shape)))[places], marks[places]
        others, times = marks >> _THREAD_SHIFT, (marks & (1 << _THREAD_SHIFT) - 1) >> _TIME_SHIFT
        were_atomic = marks & _Kind.atomic.value != 0
        may_be_cached = ~were_atomic & (
            not were_reads and not self._bound.resource.globally_coherent
        )
        gaps = timeline.gaps(
            threads, lanes, others, times, were_reads=were_reads, needs_coherence=may_be_cached
        )
        for at in np.flatnonzero(gaps)[:1]:
            did = "read" if were_reads else "atomically changed" if were_atomic[at] else "wrote"
            message = (
                f"race on '{self._bound.view.name}': it {verb} {self._place(places[at])}, which "
                f"{timeline.name(threads, others[at])} {did}, {_CAUSES[gaps[at]]}"
            )
            site = timeline.sites[times[at]]
            note = log.at("note", site, f"the other thread {did} it here")._replace(notes=())
            related = [] if site is threads.inst else [note]
            threads.warn(Hazard.resource_race, message, lanes[at], *related)

    def _place(self, at: int) -> str:
        (view, resource), start = self._bound, int(self._cells[at]) * self._shadow.unit
        cell = start // (view.dtype.itemsize * view.channels)
        if resource.kind is ResourceKind.StructuredBuffer and resource.stride:
            element, byte = divmod(start, resource.stride)
            return f"byte {byte} of element {element}" if byte else f"element {element}"
        if view.extent is None:
            return f"element {cell}" if resource.kind.is_typed else f"byte {start}"
        width, height, depth = view.extent
        texel = cell // view.samples
        axes = texel % width, texel // width % height, texel // (width * height)
        count = 3 if depth > 1 else 1 if resource.kind is ResourceKind.Texture1D else 2
        return f"texel ({', '.join(map(str, axes[:count]))})"
