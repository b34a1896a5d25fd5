"""Locals and groupshared memory, in which what is undefined can take any value."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from dxpass.behavior.trial import PLAIN_ROUNDS, Run
from dxpass.execute.engine.lanes import Array, padded
from dxpass.execute.engine.memory import ASSOCIATIVE, Combine, compare_exchange
from dxpass.execute.engine.variables import Variable, Variables, pointer_to, variable_numbers


class OpenVariables(Variables):
    """`uninitialized` names the globals that start undefined. `is_racy` is for groupshared ones."""

    def __init__(
        self,
        run: Run,
        declared: list[Variable],
        uninitialized: Collection[str],
        *,
        check_races: bool,
        is_racy: bool,
    ) -> None:
        super().__init__(run.threads, declared, check_races=check_races)
        self._run, self._uninitialized, self._is_racy = run, uninitialized, is_racy
        self._outside: Array | None = None
        self._is_shared = False

    def load(self, pointers: Array, dtype: Any) -> Array:
        self._outside, self._is_shared = None, False
        return self._opened(super().load(pointers, dtype), is_racy=self._is_racy)

    def store(self, pointers: Array, values: Array) -> None:
        self._outside, self._is_shared = None, False
        super().store(pointers, values)
        if self._is_racy and self._is_shared and self._run.choices.races is not None:
            super().store(pointers, self._run.undefined_where(self._threads.mask, values))
        self._spoil(pointers)

    def update(self, pointers: Array, combine: Combine, *operands: Array) -> Array:
        self._outside, self._is_shared = None, False
        found = super().update(pointers, combine, *operands)
        self._is_racy |= combine in (compare_exchange, ASSOCIATIVE["xchg"])
        self._spoil(pointers)
        return self._opened(found, is_racy=True)

    def _opened(self, found: Array, *, is_racy: bool) -> Array:
        if is_racy and self._is_shared and self._run.choices.races is not None:
            return np.asarray(self._run.undefined_where(self._threads.mask, found))
        if self._outside is None:
            return found
        return np.asarray(self._run.undefined_where(self._outside, found))

    def _spoil(self, pointers: Array) -> None:
        """A store outside a variable leaves all of it undefined."""
        if self._outside is None or not self._run.choices.undefined:
            return
        threads = self._threads
        lanes = self._outside.reshape(threads.count, -1).any(axis=1)
        numbers = threads.spread(variable_numbers(pointers.reshape(len(pointers), -1)[:, 0]))
        for number in np.unique(numbers[lanes]).tolist():
            rows = self.contents(np.array([pointer_to(number)]))
            owners = np.flatnonzero(lanes & (numbers == number))
            if self._declared[number].owner == "group":
                owners = threads.group[owners]
            rows[owners] = self._undefined_bytes(rows.shape[1], len(owners))

    def _check_bounds(self, variable: Variable, offsets: Array, size: int, what: str) -> Array:
        threads, run = self._threads, self._run
        if variable.can_race:
            self._is_shared = True
            active = threads.spread(offsets)[threads.mask]
            # The length of `what` tells loads, stores and atomic operations apart.
            run.note_access(active, run.numbers[threads.mask], np.array([len(what)]))
        inside = (offsets >= 0) & (offsets <= variable.size - size)
        if not inside.all() and (outside := padded(threads.mask, inside.ndim) & ~inside).any():
            self._outside = outside if self._outside is None else self._outside | outside
            run.is_open = True
            run.has_strayed |= what != "load"
            if not run.choices.is_lenient:
                return super()._check_bounds(variable, offsets, size, what)
        if variable.owner == "dispatch" and what != "load":
            return super()._check_bounds(variable, offsets, size, what)
        return np.asarray(inside)

    def _allocate(self, number: int) -> Any:
        storage, variable = super()._allocate(number), self._declared[number]
        if variable.size and (variable.initial is None or variable.name in self._uninitialized):
            rows = storage.memory.data.reshape(-1, variable.size)
            rows[:] = self._undefined_bytes(variable.size, 1)
        return storage

    def _undefined_bytes(self, size: int, rows: int) -> Array:
        words = self._run.undefined(np.dtype(np.uint32), (rows, -(-size // 4)))
        if self._run.choices.undefined == PLAIN_ROUNDS - 1:
            # This is far from 0 as a float too, and as either of two halves.
            words = words.astype(np.float32).view(np.uint32) | 0x4C01
        return np.asarray(words.view(np.uint8)[:, :size])
