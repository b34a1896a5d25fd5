"""Runs a compute shader over a grid of groups."""

from __future__ import annotations

import math
from collections.abc import Sequence

from dxpass.dxil.enums import Stage
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Bindings
from dxpass.execute.stages.groups import HANDLERS, Groups, grid_ids
from dxpass.execute.stages.runner import Report, Runner, find_entry
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module


def dispatch(
    module: Module, bindings: Bindings, groups: Sequence[int], options: Options, entry: str = ""
) -> Report:
    """Run DXIL. The views in `bindings` change in place. `entry` chooses among a library's."""
    point = find_entry(module, entry)
    if point.stage is not Stage.compute:
        raise error_at(
            point.function, f"expected a compute shader, not a {point.stage.name} shader"
        )
    runner = Runner(module, point, bindings, options, HANDLERS)
    run_groups(runner, tuple(groups))
    return runner.report()


def run_groups(runner: Runner, grid: tuple[int, ...]) -> None:
    for batch in runner.batches(math.prod(grid), runner.launch.group_size):
        groups = Groups(runner, grid_ids(batch, grid))
        with runner.start(groups.thread_count, groups.name, groups) as threads:
            runner.call(threads, runner.function)
