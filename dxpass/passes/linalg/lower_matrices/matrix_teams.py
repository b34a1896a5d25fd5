"""The threads that share a matrix.

Elements are numbered along rows and dealt out in turn: of a team of `size` threads, the one of
rank `r` keeps element `slot * size + r` in that slot of an array of its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from math import prod
from typing import NamedTuple

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.linalg.matrix_types import MatrixType, Scope
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.operations.barriers import FENCE_GROUPSHARED, GROUP_SYNC
from dxpass.dxil.operations.calls import Op, emit
from dxpass.dxil.sizes import WAVE_SIZES
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import I32, Type, array_type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.linalg.lower_matrices.arrays import (
    ZERO,
    Array,
    divide,
    load_item,
    local_array,
    quotient,
    store_item,
    times,
)


class Element(NamedTuple):
    slot: Value
    row: Value
    column: Value


class Line(NamedTuple):
    """A row or column of a matrix that a team keeps in `slots`, by its elements' numbers."""

    slots: Array
    first: Value
    step: int
    length: int


class Staging:
    """The groupshared arrays through which a whole group passes lines. All functions share them."""

    def __init__(self, module: Module, longest_line: int) -> None:
        self.module = module
        self.length = longest_line
        self.variables: dict[tuple[Type, int], GlobalVariable] = {}

    def array(self, element: Type, number: int) -> Array:
        if (element, number) not in self.variables:
            type = array_type(element, self.length)
            variable = self.module.add_variable("linalg.line", type, GROUPSHARED_ADDRSPACE)
            variable.update(align=scalar_bits(element) // 8)
            self.variables[element, number] = variable
        return Array(self.variables[element, number], element, self.length)


class Team(NamedTuple):
    """`least` bounds `size` from below. `staging` is None unless the team may span waves."""

    size: Value
    rank: Value
    least: int
    is_whole_group: bool = False
    staging: Staging | None = None

    def capacity(self, matrix: MatrixType) -> int:
        return -(-matrix.size // self.least)

    def length(self, builder: Builder, matrix: MatrixType) -> Value:
        """How many elements this thread keeps."""
        padded = builder.offset(self.size, matrix.size - 1)
        return quotient(builder, builder.binary("sub", padded, self.rank), self.size)

    def element(self, builder: Builder, matrix: MatrixType, slot: Value) -> Element:
        number = builder.offset(times(builder, slot, self.size), self.rank)
        return Element(slot, *divide(builder, number, i32(matrix.columns)))

    @contextmanager
    def each_element(self, builder: Builder, matrix: MatrixType) -> Iterator[Element]:
        """Every thread takes as many turns, so that the team leaves the loop together."""
        turns = quotient(builder, builder.offset(self.size, matrix.size - 1), self.size)
        size = int_value(self.size)
        with builder.loop(turns, at_least_once=True) as slot:
            element = self.element(builder, matrix, slot)
            with (
                nullcontext()
                if size and matrix.size % size == 0
                else builder.when(builder.compare("ult", element.row, matrix.rows))
            ):
                yield element

    def synchronize(self, builder: Builder, fence: int) -> None:
        """Order the team's accesses to one kind of memory. A wave's lanes run in step already."""
        if fence:
            emit(builder, Op.Barrier, fence | GROUP_SYNC * self.is_whole_group)

    def publish(self, builder: Builder, *lines: Line) -> list[Array]:
        """Arrays in which each thread can read all of these lines, until the next call."""
        if self.staging is None:
            return [self._read_from_lanes(builder, line) for line in lines]
        copies = [self.staging.array(line.slots.element, n) for n, line in enumerate(lines)]
        self.synchronize(builder, FENCE_GROUPSHARED)
        for line, copy in zip(lines, copies):
            with builder.loop(line.length, at_least_once=True) as index:
                slot, owner = self._home(builder, line, index)
                with builder.when(builder.compare("eq", owner, self.rank)):
                    store_item(builder, copy, index, load_item(builder, line.slots, slot))
        self.synchronize(builder, FENCE_GROUPSHARED)
        return copies

    def _read_from_lanes(self, builder: Builder, line: Line) -> Array:
        copy = local_array(builder, line.slots.element, line.length)
        with builder.loop(line.length, at_least_once=True) as index:
            slot, owner = self._home(builder, line, index)
            value = emit(builder, Op.WaveReadLaneAt, load_item(builder, line.slots, slot), owner)
            store_item(builder, copy, index, value)
        return copy

    def _home(self, builder: Builder, line: Line, index: Value) -> tuple[Value, Value]:
        return divide(
            builder, builder.offset(line.first, builder.scale(index, line.step)), self.size
        )


def form_team(
    place: Instruction, scope: int, entries: Sequence[EntryPoint], staging: Staging
) -> Team:
    """For the function of `place`. `entries` may run it; there are none if anything may."""
    if scope == Scope.Thread:
        return Team(i32(1), ZERO, 1)
    builder = Builder.at_start(place.function.blocks[0])
    groups = {prod(entry.num_threads) if entry.num_threads else 0 for entry in entries} or {0}
    if scope == Scope.ThreadGroup:
        threads = groups.pop()
        if groups or not threads:
            message = "a matrix of ThreadGroup scope can be emulated only for one known group size"
            raise error_at(place, f"{message}; link or inline this function into its entry point")
        rank = emit(builder, Op.FlattenedThreadIdInGroup, overload=I32)
        return Team(i32(threads), rank, threads, True, staging)
    rank = emit(builder, Op.WaveGetLaneIndex)
    if 0 in groups:
        return Team(emit(builder, Op.WaveAllBitCount, 1), rank, 1)
    runs = [(prod(entry.num_threads), wave) for entry in entries for wave in _wave_sizes(entry)]
    # The last wave of a group may be partly filled.
    sizes = {size for n, wave in runs for size in (min(n, wave), n % wave or wave)}
    size = i32(min(sizes)) if len(sizes) == 1 else emit(builder, Op.WaveAllBitCount, 1)
    return Team(size, rank, min(sizes), all(n <= wave for n, wave in runs))


def _wave_sizes(entry: EntryPoint) -> Sequence[int]:
    least, greatest, _ = entry.wave_size or (0, 0, 0)
    return [size for size in WAVE_SIZES if least <= size <= (greatest or least)] or WAVE_SIZES
