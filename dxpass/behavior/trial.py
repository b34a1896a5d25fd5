"""One set of inputs, and the state of one run of a shader on it."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from dxpass.behavior.demands import Demand, Demands
from dxpass.behavior.numbers import STYLES, draw, generator
from dxpass.execute.engine.lanes import Array, DType, padded
from dxpass.execute.engine.threads import Threads

T = TypeVar("T")
# The first rounds give undefined numbers these values, and later ones random values.
# Round 0 takes 0 or 1, and round 1 the other.
_UNDEFINED_VALUES = (-1, 1000, -1000)
PLAIN_ROUNDS = 1 + len(_UNDEFINED_VALUES)


class Trial:
    """Each input is made when a shader first asks for it, and is the same for all later runs.

    `fixed` has the bytes that are not to be generated, by a resource's label and their offset.
    """

    def __init__(self, seed: int, number: int, fixed: Mapping[str, Mapping[int, int]]) -> None:
        self.seed, self.number, self.fixed = seed, number, fixed
        self.style = STYLES[number % len(STYLES)]
        self._inputs: dict[Hashable, Any] = {}

    def input(self, key: Hashable, make: Callable[[Generator], T]) -> T:
        if key not in self._inputs:
            self._inputs[key] = make(generator(self.seed, self.number, key))
        found: T = self._inputs[key]
        return found


class Choices(NamedTuple):
    """How a run settles what Direct3D leaves open. Each number is a round, and 0 the usual choice.

    `races` marks, for each resource, the bytes whose value depends on the order of threads.
    If it is given at all, that order is open in groupshared memory too.
    """

    undefined: int = 0
    rounding: int = 0
    races: Mapping[Any, Array] | None = None
    is_lenient: bool = True


class Run:
    """`threads` are those that are running, and `numbers` gives each lane a number for the run.

    `order` is a checksum of who touched which shared memory, in order. `has_strayed` says that an
    access was out of range, and `is_open` that something undefined was used.
    """

    threads: Threads
    numbers: Array

    def __init__(self, trial: Trial, choices: Choices, demands: Demands) -> None:
        self.trial, self.choices, self.demands = trial, choices, demands
        self.order = self._undefined_count = 0
        self.has_strayed = self.is_open = False
        self.batches: list[tuple[int, Threads]] = []
        self.thread_count = 0

    @cached_property
    def random(self) -> Generator:
        return generator(self.trial.seed, self.trial.number, *self.choices[:2])

    def start(self, threads: Threads) -> None:
        self.threads = threads
        self.numbers = (self.thread_count + np.cumsum(threads.exists) - 1).astype(np.int32)
        self.batches.append((self.thread_count, threads))
        self.thread_count += int(np.count_nonzero(threads.exists))

    @property
    def steps(self) -> int:
        return sum(threads.steps for _, threads in self.batches)

    def thread(self, number: int) -> tuple[str, tuple[int, ...]]:
        """Its name, and the IDs by which a trace picks it."""
        first, threads = next(each for each in reversed(self.batches) if each[0] <= number)
        lane = np.flatnonzero(threads.exists)[number - first, None]
        return threads.name(int(lane[0])), tuple(int(x[0]) for x in threads.roster.ids(lane))

    def note_access(self, *parts: Array) -> None:
        for part in parts:
            self.order = zlib.crc32(np.ascontiguousarray(part).data, self.order)

    def undefined(self, dtype: DType, shape: tuple[int, ...]) -> Array:
        """Numbers for values that may be anything."""
        self.is_open = True
        round = self.choices.undefined
        if round <= PLAIN_ROUNDS:
            # Some trials start from 1, so that a 0 that has become undefined shows.
            first = int(self.trial.number % 4 == 3)
            value = (first, 1 - first, *_UNDEFINED_VALUES)[round]
            if abs(value) <= 1:
                return np.full(shape, value).astype(dtype)
            # Any two differ, and in the next round the other one is the larger.
            self._undefined_count += (count := math.prod(shape))
            steps = np.arange(self._undefined_count - count, self._undefined_count) % abs(value)
            return np.asarray(value + np.sign(value) * steps).astype(dtype).reshape(shape)
        demand = Demand(as_float=round % 4 == 0, constants=self.demands.constants)
        numbers = draw(self.random, STYLES[round % len(STYLES)], demand, dtype, math.prod(shape))
        return numbers.reshape(shape)

    def undefined_where(self, condition: Array, value: Any) -> Any:
        """`value`, but anything in the threads or lanes of `condition`."""
        if isinstance(value, tuple):
            return tuple(self.undefined_where(condition, member) for member in value)
        if not self.choices.undefined or not self.threads.active(condition).any():
            return value
        condition = padded(condition, value.ndim)
        shape = np.broadcast_shapes(condition.shape, value.shape)
        return np.where(condition, self.undefined(value.dtype, shape), value)
