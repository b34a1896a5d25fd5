"""The loops of a matrix times a vector. They take the weights in runs, as they lie in memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.values import Value
from dxpass.passes.linalg._element_numbers import add, multiply
from dxpass.passes.linalg.lower_matrices.arrays import ZERO


class Runs(NamedTuple):
    """`read` emits the code for some neighbours in a row or column, from a row and a column on.

    It takes up to `longest`, and each run starts at a multiple of that.
    """

    read: Callable[[Builder, Value, Value, int], list[Value]]
    longest: int = 1
    by_columns: bool = False


class Product(NamedTuple):
    """Each function emits code: for a row's first sum, an input, and storing a row's last sum."""

    rows: int
    depth: int
    weights: Runs
    first: Callable[[Value], Value]
    input: Callable[[Value], Value]
    finish: Callable[[Value, Value], None]

    def emit(self, builder: Builder) -> None:
        """Either way, each row's products are added in the order of their columns."""
        if not self.weights.by_columns:
            with builder.loop(self.rows, at_least_once=True) as row:
                self._one_row(builder, row)
            return
        longest = self.weights.longest
        runs, rest = divmod(self.rows, longest)
        if runs:
            with builder.loop(runs, at_least_once=True) as run:
                self._several_rows(builder, builder.scale(run, longest), longest)
        if rest:
            self._several_rows(builder, i32(runs * longest), rest)

    def _one_row(self, builder: Builder, row: Value) -> None:
        def add_run(total: Value, start: Value, count: int) -> Value:
            for n, weight in enumerate(self.weights.read(builder, row, start, count)):
                x = self.input(builder.offset(start, n))
                total = add(builder, total, multiply(builder, weight, x))
            return total

        longest = self.weights.longest
        runs, rest = divmod(self.depth, longest)
        (total,) = _repeat(
            builder,
            runs,
            [self.first(row)],
            lambda run, sums: [add_run(sums[0], builder.scale(run, longest), longest)],
        )
        self.finish(row, add_run(total, i32(runs * longest), rest) if rest else total)

    def _several_rows(self, builder: Builder, start: Value, count: int) -> None:
        def add_column(column: Value, sums: list[Value]) -> list[Value]:
            x, weights = self.input(column), self.weights.read(builder, start, column, count)
            return [add(builder, total, multiply(builder, w, x)) for total, w in zip(sums, weights)]

        rows = [builder.offset(start, n) for n in range(count)]
        totals = _repeat(builder, self.depth, list(map(self.first, rows)), add_column)
        for row, total in zip(rows, totals):
            self.finish(row, total)


def _repeat(
    builder: Builder,
    count: int,
    values: list[Value],
    step: Callable[[Value, list[Value]], list[Value]],
) -> list[Value]:
    """A loop that hands values from each iteration to the next."""
    if count <= 1:
        return step(ZERO, values) if count else values
    index = builder.begin_loop(ZERO)
    phis = [builder.phi(value.type, [(value, index.targets[0])]) for value in values]
    results = step(index, [*phis])
    for phi, result in zip(phis, results):
        phi.set_incoming([*phi.incoming, (result, builder.block)])
    following = builder.binary("add", index, 1)
    builder.end_loop(index, following, builder.compare("ult", following, count))
    return results
