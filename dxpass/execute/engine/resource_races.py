"""Finds accesses to buffers and textures that nothing orders, which lockstep would hide.

Each cell of a UAV has marks for its last write and for two of its readers. A mark holds a thread's
number in its upper half, and below that a time and a `_Kind`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntFlag
from functools import reduce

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
    """The marks of one resource, in cells of one size. Pages that nothing touches cost nothing."""

    def __init__(self, cells: int) -> None:
        self.writes, self.reads, self.other_reads = (np.zeros(cells, np.int64) for _ in range(3))
        self.has_writes = self.has_reads = self.has_other_reads = False


class ResourceRaces:
    """Watches the UAVs of one shader."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._shadows: dict[tuple[int, int, int], _Shadow] = {}

    def shadow(self, data: Array, size: int) -> _Shadow:
        """Two views of one buffer share their marks."""
        key = data.ctypes.data, len(data), size
        if key not in self._shadows:
            self._shadows[key] = _Shadow(len(data) // size + 1)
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


class _Access:
    """One instruction's. `_cells` and `_marks` have an item for each place that is valid."""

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
        self._threads, self._bound, self._size, self._by = threads, bound, size, by
        self._shadow = races.shadow(bound.view.memory.data, size)
        numbers = timeline.numbers(threads) if by is None else timeline.numbers(threads)[by]
        marks = numbers << _THREAD_SHIFT
        marks |= len(timeline.sites) << _TIME_SHIFT
        timeline.sites.append(threads.inst)
        self._shape = (len(marks), *offsets.shape[1:])
        self._valid = None if valid.all() else np.broadcast_to(valid, self._shape)
        self._cells = self._pick(offsets // size)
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
        spread = items if items.shape == self._shape else np.broadcast_to(items, self._shape)
        return spread.reshape(-1) if self._valid is None else spread[self._valid]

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
        (view, resource), cell = self._bound, int(self._cells[at])
        if resource.kind is ResourceKind.StructuredBuffer and resource.stride:
            element, byte = divmod(cell * self._size, resource.stride)
            return f"byte {byte} of element {element}" if byte else f"element {element}"
        if view.extent is None:
            return f"element {cell}" if resource.kind.is_typed else f"byte {cell * self._size}"
        width, height, depth = view.extent
        texel = cell // view.samples
        axes = texel % width, texel // width % height, texel // (width * height)
        count = 3 if depth > 1 else 1 if resource.kind is ResourceKind.Texture1D else 2
        return f"texel ({', '.join(map(str, axes[:count]))})"
