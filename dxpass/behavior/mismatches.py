"""The numbers that two runs left differently, and whether further runs explain them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from dxpass.behavior.memory import FORMS, Writes, current
from dxpass.behavior.resources import Identity, Written
from dxpass.behavior.subject import Observation
from dxpass.dxil.enums import ResourceKind
from dxpass.execute.engine.lanes import Array, DType, unsigned
from dxpass.execute.stages.registers import as_type

# The two shaders may be this many times further apart than other rounding moves either.
MARGIN = 4


class Mismatches(ABC):
    """Some numbers of one output, which have one type. `places` are those still unexplained."""

    def __init__(self, places: Array, first: Observation, second: Observation) -> None:
        self.places, self.first, self.second = places, first, second
        self.expected, self.found = self.read(first), self.read(second)
        self._spread = np.zeros(len(places))
        self._keep(~_same(self.expected, self.found))

    @abstractmethod
    def read(self, seen: Observation) -> Array: ...

    @abstractmethod
    def describe(self) -> tuple[str, int | None, tuple[int, ...]]:
        """The first one's name, the thread that wrote it, and its index in a stage's output."""

    @abstractmethod
    def is_written(self, seen: Observation) -> bool:
        """Whether that run wrote the first one."""

    @abstractmethod
    def excuse_races(self) -> None:
        """Drop those that a different thread may have written last."""

    def excuse_undefined(self, varied: Observation) -> None:
        """Drop those that change with what is undefined in the first shader."""
        self._keep(_same(self.read(varied), self.expected))

    def excuse_rounding(self, varied: Observation, *, of_first: bool) -> None:
        usual, moved = self.expected if of_first else self.found, self.read(varied)
        self._spread = np.maximum(self._spread, _distance(usual, moved))
        is_near = _distance(self.expected, self.found) <= MARGIN * self._spread
        self._keep(~(is_near & ((self._spread > 0) | ~_same(usual, moved))))

    def _keep(self, kept: Array) -> None:
        self.places, self._spread = self.places[kept], self._spread[kept]
        self.expected, self.found = self.expected[kept], self.found[kept]


def _same(first: Array, second: Array) -> Array:
    """Bit for bit, except that all NaNs are alike."""
    return np.asarray((unsigned(first) == unsigned(second)) | (first != first) & (second != second))


def _distance(first: Array, second: Array) -> Array:
    """Integers may hold a float's bits, or the low half of them, so they are on a circle."""
    if first.dtype.kind != "f":
        first, second = unsigned(first), unsigned(second)
        return np.asarray(np.minimum(first - second, second - first), np.float64)
    with np.errstate(all="ignore"):
        apart = np.abs(first.astype(np.float64) - second)
    return np.where(_same(first, second), 0, np.where(np.isnan(apart), np.inf, apart))


class _InStage(Mismatches):
    def __init__(self, key: str, first: Observation, second: Observation) -> None:
        arrays = [seen.outputs[key] for seen in (first, second) if key in seen.outputs]
        self._key, self._dtype = key, arrays[0].dtype
        alike = [each.shape for each in arrays if each.ndim == arrays[0].ndim]
        self._shape = tuple(map(max, zip(*alike)))
        # What a shader lacks, it leaves as it was.
        self._blank = _filled(first.blank if _is_register(key) else 0, self._dtype)
        super().__init__(np.arange(int(np.prod(self._shape))), first, second)

    def read(self, seen: Observation) -> Array:
        values = seen.outputs.get(self._key)
        if values is None or values.shape != self._shape or values.dtype != self._dtype:
            given, values = values, np.full(self._shape, self._blank)
            if given is not None and given.ndim == values.ndim:
                values[tuple(map(slice, given.shape))] = as_type(given, self._dtype)
        return np.asarray(values.reshape(-1)[self.places])

    def describe(self) -> tuple[str, int | None, tuple[int, ...]]:
        index = tuple(map(int, np.unravel_index(self.places[0], self._shape)))
        inner = [at for at, size in zip(index[1:], self._shape[1:]) if size > 1]
        column = ""
        if _is_register(self._key) and self._shape[-1] > 1:
            column = "." + "xyzw"[inner.pop()]
        return self._key + "".join(f"[{at}]" for at in inner) + column, None, index

    def excuse_races(self) -> None:
        """Races on a group's outputs are left to the runs with undefined values."""

    def is_written(self, seen: Observation) -> bool:
        return not (_is_register(self._key) and _same(self.read(seen)[:1], self._blank)[0])


def _is_register(key: str) -> bool:
    """Semantics are in capitals."""
    return key.rpartition(".")[2].isupper()


def _filled(byte: int, dtype: DType) -> Array:
    return np.full(dtype.itemsize, byte, np.uint8).view(dtype)


class _InMemory(Mismatches):
    def __init__(
        self, key: Identity, dtype: DType, starts: Array, first: Observation, second: Observation
    ) -> None:
        self._key, self._dtype = key, dtype
        self._target: Written = first.written.get(key) or second.written[key]
        super().__init__(starts, first, second)

    def _bytes(self) -> Array:
        return np.asarray(self.places[:, None] + np.arange(self._dtype.itemsize))

    def _writes(self, seen: Observation) -> Writes:
        writes = _writes(seen, self._key)
        writes.reach(int(self.places.max(initial=0)) + self._dtype.itemsize)
        return writes

    def read(self, seen: Observation) -> Array:
        found = current(self._target.contents, self._writes(seen), self._bytes())
        return np.asarray(found.view(self._dtype)[:, 0])

    def excuse_races(self) -> None:
        first, second = self._writes(self.first), self._writes(self.second)
        self._keep(np.asarray(~first.may_differ_by_order(second, self._bytes()).any(axis=1)))

    def is_written(self, seen: Observation) -> bool:
        return bool(self._writes(seen).written[self._bytes()[0]].any())

    def describe(self) -> tuple[str, int | None, tuple[int, ...]]:
        seen = self.first if self.is_written(self.first) else self.second
        thread = int(self._writes(seen).writer[self._bytes()[0]].max())
        return f"{self._place(int(self.places[0]))}{self._key}", thread, ()

    def _place(self, offset: int) -> str:
        view, resource = self._target[:2]
        if self._key.shape == "counter":
            return ""
        if resource.kind is ResourceKind.StructuredBuffer and resource.stride:
            return "byte {1} of element {0} of ".format(*divmod(offset, resource.stride))
        if not resource.kind.is_typed:
            return f"byte {offset} of "
        texel, channel = divmod(offset // view.dtype.itemsize, view.channels)
        component = f"{'xyzw'[channel]} of " * (view.channels > 1)
        if view.extent is None:
            return f"{component}element {texel} of "
        place = np.unravel_index(texel // view.samples, view.extent[::-1])[::-1]
        axes = [str(at) for at, size in zip(place, view.extent) if size > 1]
        return f"{component}texel ({', '.join(axes)}) of "


def _writes(seen: Observation, key: Identity) -> Writes:
    return seen.written[key].writes if key in seen.written else Writes()


def _in_memory(key: Identity, first: Observation, second: Observation) -> Iterator[Mismatches]:
    left, right = _writes(first, key), _writes(second, key)
    left.reach(right.length)
    right.reach(left.length)
    length = min(left.length, right.length)
    places = np.flatnonzero(left.how[:length] | right.how[:length])
    contents = (first.written.get(key) or second.written[key]).contents
    places = places[current(contents, left, places) != current(contents, right, places)]
    # A number has the type that the first shader wrote it with.
    forms = np.where(left.how[places], left.form[places], right.form[places])
    starts = places - np.where(left.how[places], left.part[places], right.part[places])
    for form in np.unique(forms):
        yield _InMemory(key, FORMS[form], np.unique(starts[forms == form]), first, second)


def find_mismatches(
    first: Observation, second: Observation, ignored: frozenset[str]
) -> list[Mismatches]:
    """`ignored` has the keys of outputs and the labels of resources."""
    found: list[Mismatches] = []
    for name in first.outputs | second.outputs:
        left, right = first.outputs.get(name), second.outputs.get(name)
        is_equal = left is not None and right is not None and left.tobytes() == right.tobytes()
        if not is_equal and name not in ignored:
            found.append(_InStage(name, first, second))
    for key in first.written | second.written:
        if key.label not in ignored:
            found += _in_memory(key, first, second)
    return [each for each in found if len(each.places)]
