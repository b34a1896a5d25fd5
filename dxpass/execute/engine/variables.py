"""Locals, statics and groupshared variables.

A pointer holds its variable's number above a signed offset, so no index reaches a neighbour.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from dxpass.execute.engine.groupshared_races import RaceDetector
from dxpass.execute.engine.lanes import Array, Lanes, choose, padded, uniform, unsigned
from dxpass.execute.engine.memory import Combine, Memory
from dxpass.execute.engine.threads import Threads
from dxpass.execute.engine.warning_log import Hazard

_OFFSET_BITS = 44
# One step of address arithmetic is clamped to this, which is far outside any variable.
MAX_OFFSET = 1 << 36


class Variable(NamedTuple):
    """There is a copy for each `owner`. `unit` is the size of its smallest scalar."""

    name: str
    owner: Literal["thread", "group", "dispatch"]
    size: int
    unit: int
    initial: Array | None = None
    can_race: bool = False


def pointer_to(number: int) -> int:
    """The address of the variable with this index. No variable is at null."""
    return (number + 1) << _OFFSET_BITS


def variable_numbers(pointers: Array) -> Array:
    return np.asarray((pointers - (1 << _OFFSET_BITS - 1)) >> _OFFSET_BITS)


class _Storage(NamedTuple):
    memory: Memory
    starts: Array
    races: RaceDetector | None


class _Access(NamedTuple):
    memory: Memory
    races: RaceDetector | None
    offsets: Array
    inside: Array


class Variables:
    """The memory of some threads. Pointers may have more axes than the threads' own."""

    def __init__(self, threads: Threads, declared: list[Variable], *, check_races: bool) -> None:
        self._threads = threads
        self._declared = list(declared)
        self._frames: list[tuple[int, dict[object, Array]]] = []
        self._check_races = check_races
        self._storage: dict[int, _Storage] = {}
        self._matrices: dict[int, Lanes] = {}

    def enter_call(self) -> None:
        self._frames.append((len(self._declared), {}))

    def leave_call(self) -> None:
        """Free the variables that were added since `enter_call`."""
        first, _ = self._frames.pop()
        if first < len(self._declared):
            for number in range(first, len(self._declared)):
                self._storage.pop(number, None)
            del self._declared[first:]
            end = pointer_to(first)
            self._matrices = {at: matrix for at, matrix in self._matrices.items() if at < end}

    def local(self, key: object, variable: Variable) -> Array:
        """The address of a local of the current call."""
        _, addresses = self._frames[-1]
        if key not in addresses:
            addresses[key] = self.add(variable)
        return addresses[key]

    def add(self, variable: Variable) -> Array:
        """The address of a new variable. Its `initial` bytes may have a row for each owner."""
        self._declared.append(variable)
        return uniform(pointer_to(len(self._declared) - 1), np.int64)

    def read_bytes(self, pointers: Array, size: int) -> Array:
        """A row for each thread, such as a payload to hand to another shader."""
        return self._threads.spread(self.load(pointers[:, None] + np.arange(size), np.uint8))

    def write_bytes(self, pointers: Array, rows: Array) -> None:
        self.store(pointers[:, None] + np.arange(rows.shape[1]), rows)

    def peek(self, pointers: Array, lanes: Array, size: int) -> Array:
        """The bytes that a few of the running threads point to, without loading them for all."""
        found = np.zeros((len(lanes), size), np.uint8)
        threads = self._threads

        def copy_from(access: _Access) -> Array:
            chosen = threads.mask[lanes] & threads.spread(access.inside)[lanes]
            starts = threads.spread(access.offsets)[lanes[chosen]]
            found[chosen] = access.memory.data[starts[:, None] + np.arange(size)]
            return pointers

        self._access(pointers, size, "load", copy_from)
        return found

    def contents(self, address: Array) -> Array:
        """The bytes of the variable that starts at `address`, with a row for each owner."""
        number = int(variable_numbers(address)[0])
        memory, _, _ = self._storage.get(number) or self._allocate(number)
        return memory.data.reshape(-1, self._declared[number].size or 1)

    def load(self, pointers: Array, dtype: Any) -> Array:
        size = np.dtype(dtype).itemsize

        def load_from(access: _Access) -> Array:
            if access.races:
                access.races.read(access.offsets, size, self._threads.active(access.inside))
            return access.memory.load(access.offsets, dtype, access.inside)

        return self._access(pointers, size, "load", load_from)

    def store(self, pointers: Array, values: Array) -> None:
        def store_to(access: _Access) -> Array:
            memory, races, offsets, inside = access
            valid = self._threads.active(inside)
            before = memory.load(offsets, values.dtype, valid) if races else values
            memory.store(offsets, values, valid)
            if races:
                after = memory.load(offsets, values.dtype, valid)
                bits = unsigned(values)
                races.write(
                    offsets,
                    values.itemsize,
                    valid,
                    unsigned(before) != bits,
                    unsigned(after) != bits,
                )
            return values

        self._access(pointers, values.itemsize, "store", store_to)

    def update(self, pointers: Array, combine: Combine, *operands: Array) -> Array:
        """An atomic operation, as in `Memory.update`."""
        size = operands[0].itemsize

        def update_in(access: _Access) -> Array:
            valid = self._threads.active(access.inside)
            if access.races:
                access.races.update(access.offsets, size, valid)
            return access.memory.update(access.offsets, valid, combine, *operands)

        return self._access(pointers, size, "atomic operation", update_in)

    def synchronize(self, groups: Array) -> None:
        """What these groups did to their shared memory so far can no longer race."""
        for storage in self._storage.values():
            if storage.races:
                storage.races.forget(groups)

    def order_waves(self) -> None:
        """What the running threads did so far can no longer race within their own waves."""
        for storage in self._storage.values():
            if storage.races:
                storage.races.fence()

    def load_matrix(self, pointers: Array) -> Lanes:
        """A matrix has no bytes that a shader could see, so it is kept aside, by its address."""
        found: Lanes = self.load(pointers, np.uint32)
        for pointer in self._threads.each(pointers):
            found = choose(self._threads.mask, self._matrices.get(pointer, found), found)
        return found

    def store_matrix(self, pointers: Array, matrix: Lanes) -> None:
        self.store(pointers, uniform(0))
        for pointer in self._threads.each(pointers):
            kept = self._matrices.get(pointer, matrix)
            self._matrices[pointer] = choose(self._threads.mask, matrix, kept)

    def _access(
        self, pointers: Array, size: int, what: str, act: Callable[[_Access], Array]
    ) -> Array:
        threads = self._threads
        numbers = variable_numbers(pointers.reshape(len(pointers), -1)[:, 0])
        result: Any = None
        for number in threads.each(numbers):
            if not 0 <= number < len(self._declared):
                raise threads.error(f"this {what} goes through a pointer to no variable")
            offsets = pointers - pointer_to(number)
            inside = self._check_bounds(self._declared[number], offsets, size, what)
            memory, starts, races = self._storage.get(number) or self._allocate(number)
            found = act(_Access(memory, races, offsets + padded(starts, offsets.ndim), inside))
            result = found if result is None else choose(threads.mask, found, result)
        return np.asarray(result)

    def _check_bounds(self, variable: Variable, offsets: Array, size: int, what: str) -> Array:
        """A stray load only warns: compilers hoist loads above the tests that guard them."""
        threads = self._threads
        if variable.owner == "dispatch" and what != "load":
            raise threads.error(f"this {what} changes the constant {variable.name}")
        inside = (offsets >= 0) & (offsets <= variable.size - size)
        if (thread := threads.first(~inside)) is not None:
            offset = np.extract(~threads.spread(inside)[thread], threads.spread(offsets)[thread])[0]
            message = (
                f"this {what} is at byte {offset} of {variable.name}, of {variable.size} bytes"
            )
            if what != "load":
                raise threads.error(message, thread)
            threads.warn(Hazard.out_of_bounds, f"{message}, and gives 0", thread)
        return inside

    def _allocate(self, number: int) -> _Storage:
        threads, variable = self._threads, self._declared[number]
        copies = {
            "thread": np.arange(threads.count),
            "group": threads.group,
            "dispatch": np.zeros(1, np.int64),
        }[variable.owner]
        data = np.zeros((copies[-1] + 1, variable.size), np.uint8)
        if variable.initial is not None:
            data[:] = variable.initial
        races = None
        if variable.can_race and self._check_races:
            races = RaceDetector(threads, variable.name, variable.size, variable.unit)
        self._storage[number] = _Storage(Memory(data.reshape(-1)), copies * variable.size, races)
        return self._storage[number]
