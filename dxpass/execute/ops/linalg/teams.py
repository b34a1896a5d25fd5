"""How the elements of a matrix are spread over threads: as linalg-emulate spreads them.

A matrix value has a row for each thread and a column for each of its slots.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from dxpass.dxil.linalg.components import COMPONENTS
from dxpass.dxil.linalg.matrix_types import (
    COLUMN_LAYOUTS,
    STRIDED_LAYOUTS,
    MatrixType,
    Scope,
    name_of,
)
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Threads
from dxpass.execute.ops.linalg.numbers import value_dtype

_MAX_ELEMENTS = 1 << 26


class Spread:
    """`numbers` has each slot's element, counted along rows. `filled` is false past the end."""

    def __init__(self, threads: Threads, matrix: MatrixType) -> None:
        self.threads = threads
        self.matrix = matrix
        self.component = COMPONENTS[matrix.component]
        self.is_shared = matrix.scope != Scope.Thread
        self.team = rank = np.zeros(1, np.int64)
        size = rank + 1
        if self.is_shared:
            launch = threads.launch
            width = launch.wave_size if matrix.scope == Scope.Wave else launch.group_lanes
            rank = threads.index_in_group % width
            self.team = np.cumsum(rank == 0) - 1
            size = np.bincount(self.team[threads.exists])[self.team]
        slots = -(-matrix.size // int(size.min()))
        if slots * threads.launch.group_lanes > _MAX_ELEMENTS:
            raise threads.error(f"a {matrix.rows}x{matrix.columns} matrix is too large to run")
        numbers = np.arange(slots) * size[:, None] + rank[:, None]
        self.filled: Array = (numbers < matrix.size) & (rank < size)[:, None]
        self.numbers: Array = np.where(self.filled, numbers, 0)

    @property
    def leaders(self) -> Array | None:
        """Each thread's team, by its first lane. A team touches a buffer as one thread."""
        return np.searchsorted(self.team, self.team) if self.is_shared else None

    def require_everyone(self) -> None:
        if self.is_shared:
            threads = self.threads
            absent = np.bincount(self.team, threads.exists & ~threads.mask)[self.team] > 0
            scope = name_of(Scope, self.matrix.scope)
            threads.forbid(
                absent, f"not every thread that shares this {scope} matrix is here with it"
            )

    def slots(self, value: Array) -> Array:
        """An undefined matrix has no shape, and reads as zeros."""
        if value.ndim > 1:
            return value
        return np.zeros((1, self.numbers.shape[1]), value_dtype(self.component))

    def whole(self, value: Array) -> Array:
        """One matrix for each team."""
        value = self.slots(value)
        if self.is_shared:
            self.require_everyone()
            dealt, value = value, np.zeros((self.team[-1] + 1, self.matrix.size), value.dtype)
            threads, slots = np.nonzero(self.filled)
            kept = self.threads.spread(dealt)[threads, slots]
            value[self.team[threads], self.numbers[threads, slots]] = kept
        return value.reshape(-1, *self.matrix.shape)

    def deal(self, whole: Array) -> Array:
        flat = whole.reshape(len(whole), -1)
        return flat[self.team[:, None], self.numbers] if self.is_shared else flat

    def addresses(self, step: int, offset: Array, stride: Array, layout: Array) -> Array:
        """Of each slot, where an element is `step` units long."""
        number = int(layout[0]) if len(layout) == 1 else None
        if number is not None and number not in STRIDED_LAYOUTS:
            stride = np.array([self.matrix.tight_stride(number) * step])
        row, column = np.divmod(self.numbers, self.matrix.columns)
        by_columns = np.isin(layout, COLUMN_LAYOUTS)[:, None]
        major, minor = np.where(by_columns, column, row), np.where(by_columns, row, column)
        return np.asarray(offset[:, None] + major * stride[:, None] + minor * step)

    def each_slot(self) -> Iterator[int]:
        """Meanwhile only the threads in which that slot is filled run."""
        mask = self.threads.mask
        for slot in range(self.numbers.shape[1]):
            self.threads.mask = mask & self.filled[:, slot]
            if self.threads.mask.any():
                yield slot
        self.threads.mask = mask

    @contextmanager
    def synchronized(self) -> Iterator[None]:
        """An operation on groupshared memory is ordered against its own team's other accesses."""
        self._synchronize()
        yield
        self._synchronize()

    def _synchronize(self) -> None:
        threads = self.threads
        if self.matrix.scope == Scope.ThreadGroup:
            threads.variables.synchronize(np.asarray(threads.by_group(threads.mask).any(axis=1)))
        else:
            threads.variables.order_waves()
