"""The memory of generated buffers.

A byte gets its value when it is first loaded, so it has the type that the code loads it as, even
with no reflection. Each run keeps its own writes apart, with who made them.
"""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from dxpass.behavior.demands import Demand, merged
from dxpass.behavior.numbers import Style, draw
from dxpass.behavior.trial import Run
from dxpass.execute.engine.lanes import Array, DType, padded
from dxpass.execute.engine.memory import ASSOCIATIVE, Combine, Memory

# What a byte that nothing has loaded holds. As a float or an integer, it is an unlikely result.
BLANK = 0xCD
# A written byte's `form` is an index into this, and its `part` is its place in that number.
FORMS = tuple(map(np.dtype, ("u1", "u2", "u4", "u8", "f2", "f4", "f8")))
_NOBODY = -1
# How a byte was last written. Each atomic operation whose order does not matter has a later code.
_UNWRITTEN, _STORED, _EXCHANGED = range(3)
_COMMUTING = {
    combine: code for code, (name, combine) in enumerate(ASSOCIATIVE.items(), 3) if name != "xchg"
}


class _Bytes:
    """Arrays with an item for each byte, as far as the highest that was touched."""

    _FILLS: ClassVar[dict[str, tuple[Any, int]]]

    def __init__(self) -> None:
        self.length = 0
        for name, (dtype, _) in self._FILLS.items():
            setattr(self, name, np.zeros(0, dtype))

    def reach(self, end: int) -> None:
        if end > self.length:
            more = max(end, 2 * self.length, 256) - self.length
            for name, (dtype, fill) in self._FILLS.items():
                setattr(self, name, np.append(getattr(self, name), np.full(more, fill, dtype)))
            self.length += more


class Contents(_Bytes):
    """What a resource holds before any run."""

    _FILLS: ClassVar = {"data": (np.uint8, BLANK), "known": (bool, False)}
    data: Array
    known: Array

    def __init__(self, size: int, random: Generator, style: Style) -> None:
        super().__init__()
        self.size, self._random, self._style = size, random, style

    def preset(self, offset: int, data: Array) -> Contents:
        self.reach(end := offset + data.nbytes)
        self.data[offset:end], self.known[offset:end] = data.view(np.uint8), True
        return self

    def reveal(self, places: Array, dtype: DType, demand: Demand) -> None:
        """Give values to the bytes that lack one. `places` has a row for each number."""
        if len(new := places[~self.known[places].all(axis=1), 0]):
            places = np.unique(new)[:, None] + np.arange(dtype.itemsize)
            values = draw(self._random, self._style, demand, dtype, len(places))
            is_new = ~self.known[places]
            self.data[places[is_new]] = values.view(np.uint8).reshape(places.shape)[is_new]
            self.known[places] = True


class Writes(_Bytes):
    """What one run did to each byte of a resource.

    `shared` marks those that several threads touched, and `contested` those whose final value
    depends on which of them came last.
    """

    _FILLS: ClassVar = {
        **dict.fromkeys(["data", "form", "part", "how"], (np.uint8, 0)),
        **dict.fromkeys(["writer", "toucher"], (np.int32, _NOBODY)),
        **dict.fromkeys(["shared", "contested"], (bool, False)),
    }
    data: Array
    form: Array
    part: Array
    how: Array
    writer: Array
    toucher: Array
    shared: Array
    contested: Array

    @property
    def written(self) -> Array:
        return np.asarray(self.how != _UNWRITTEN)

    def may_differ_by_order(self, other: Writes, places: Array) -> Array:
        """Whether another order of threads explains other values in these bytes."""
        is_other = (self.writer[places] != other.writer[places]) | (self.how[places] > _STORED)
        return np.asarray(self.contested[places] & other.written[places] & is_other)

    def touch(self, places: Array, threads: Array) -> None:
        before = self.toucher[places]
        self.toucher[places] = threads
        is_shared = (before != _NOBODY) & (before != threads) | (self.toucher[places] != threads)
        self.shared[places[is_shared]] = True

    def write(self, places: Array, threads: Array, values: Array, how: int) -> None:
        before, earlier = self.writer[places], self.how[places]
        self.data[places] = np.ascontiguousarray(values).view(np.uint8).reshape(places.shape)
        self.writer[places], self.how[places] = threads, how
        kind = "f" if values.dtype.kind == "f" else "u"
        self.form[places] = FORMS.index(np.dtype(f"{kind}{values.itemsize}"))
        self.part[places] = np.arange(values.itemsize)
        if how > _EXCHANGED:
            is_contested = (earlier != _UNWRITTEN) & (earlier != how) & self.shared[places]
        else:
            is_contested = (before != _NOBODY) & (before != threads)
            is_contested |= self.writer[places] != threads
        self.contested[places[is_contested]] = True


def current(contents: Contents, writes: Writes | None, places: Array) -> Array:
    """The bytes that a run has left, or has so far."""
    end = int(places.max(initial=0)) + 1
    contents.reach(end)
    if writes is None:
        return np.asarray(contents.data[places])
    writes.reach(end)
    return np.where(writes.how[places], writes.data[places], contents.data[places])


class GeneratedMemory(Memory):
    """`writes` is None for a resource that cannot be written. `racy` is as in `Choices.races`."""

    def __init__(
        self, contents: Contents, writes: Writes | None, run: Run, racy: Array | None
    ) -> None:
        # Only the length of `data` means anything.
        super().__init__(np.broadcast_to(np.uint8(0), contents.size))
        self._contents, self._writes, self._run, self._racy = contents, writes, run, racy

    def load(self, offsets: Array, dtype: Any, valid: Array) -> Array:
        dtype, threads = np.dtype(dtype), self._run.threads
        if len(offsets) > 1 or self._writes is not None:
            valid = threads.active(valid)
        offsets, valid = np.broadcast_arrays(offsets, valid)
        wanted = self._demands(offsets)
        if len(wanted) > 1:
            valid = valid & [demand is not None for demand in wanted]
        places = self._places(offsets, valid, dtype)
        if not self._contents.known[places].all():
            columns = np.nonzero(valid)[-1] if len(wanted) > 1 else np.zeros(len(places), int)
            for column, demand in enumerate(wanted):
                if demand is not None:
                    self._contents.reveal(places[columns == column], dtype, demand)
        if self._writes is not None:
            self._touch(places, valid)
        return self._spread(
            current(self._contents, self._writes, places).view(dtype), places, valid
        )

    def store(self, offsets: Array, values: Array, valid: Array) -> None:
        assert self._writes is not None
        offsets, values, valid = np.broadcast_arrays(offsets, values, valid)
        places = self._places(offsets, valid, values.dtype)
        self._writes.write(places, self._touch(places, valid), values[valid], _STORED)

    def update(self, offsets: Array, valid: Array, combine: Combine, *operands: Array) -> Array:
        assert self._writes is not None
        offsets, valid, *spread = np.broadcast_arrays(offsets, valid, *operands)
        dtype = spread[0].dtype
        places = self._places(offsets, valid, dtype)
        self._contents.reveal(places, dtype, merged(filter(None, self._demands(offsets))))
        threads = self._touch(places, valid)
        starts, inverse = np.unique(places[:, 0], return_inverse=True)
        distinct = starts[:, None] + np.arange(dtype.itemsize)
        copy = Memory(current(self._contents, self._writes, distinct).reshape(-1))
        found = copy.update(
            inverse * dtype.itemsize, np.ones(1, bool), combine, *[x[valid] for x in spread]
        )
        results = copy.data.view(dtype)[inverse]
        self._writes.write(places, threads, results, _COMMUTING.get(combine, _EXCHANGED))
        return self._spread(found, places, valid)

    def _demands(self, offsets: Array) -> list[Demand | None]:
        demands, inst = self._run.demands, self._run.threads.inst
        return demands.of_memory(inst, offsets.shape[1]) if offsets.ndim > 1 else [demands.of(inst)]

    def _places(self, offsets: Array, valid: Array, dtype: DType) -> Array:
        """A row of bytes for each access that happens."""
        places = offsets[valid][:, None] + np.arange(dtype.itemsize)
        self._contents.reach(end := int(places.max(initial=0)) + 1)
        if self._writes is not None:
            self._writes.reach(end)
        return np.asarray(places)

    def _touch(self, places: Array, valid: Array) -> Array:
        assert self._writes is not None
        threads = np.broadcast_to(padded(self._run.numbers, valid.ndim), valid.shape)[valid][
            :, None
        ]
        self._writes.touch(places, threads)
        self._run.note_access(places[:, 0], threads, self._writes.how[places[:, 0]])
        return np.asarray(threads)

    def _spread(self, found: Array, places: Array, valid: Array) -> Array:
        """What was found, in the shape of the access."""
        values = np.zeros(valid.shape, found.dtype)
        values[valid] = found.reshape(-1)
        if self._racy is None:
            return values
        is_racy = np.zeros(valid.shape, bool)
        is_racy[valid] = np.append(self._racy, False).take(places, mode="clip").any(axis=1)
        return np.asarray(self._run.undefined_where(is_racy, values))
