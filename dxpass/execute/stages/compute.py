"""Runs a compute shader over a grid of groups."""

from __future__ import annotations

import math
from collections.abc import Sequence

from dxpass.dxil.enums import Stage
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Bindings
from dxpass.execute.stages.groups import GROUP_ID, HANDLERS, Groups, GroupStage, grid_ids
from dxpass.execute.stages.registers import Values
from dxpass.execute.stages.runner import Report, find_entry
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module


class ComputeStage(GroupStage):
    """It has no outputs but what it writes to resources."""

    handlers = HANDLERS

    def _run_batch(self, values: Values, items: range) -> Values:
        groups = Groups(self.runner, values[GROUP_ID])
        with self.runner.start(groups.thread_count, groups.roster, groups) as threads:
            self.runner.call(threads, self.runner.function)
        return {}


def dispatch(
    module: Module, bindings: Bindings, groups: Sequence[int], options: Options, entry: str = ""
) -> Report:
    """Run DXIL. The views in `bindings` change in place. `entry` chooses among a library's."""
    point = find_entry(module, entry)
    if point.stage is not Stage.compute:
        raise error_at(
            point.function, f"expected a compute shader, not a {point.stage.name} shader"
        )
    stage, grid = ComputeStage(module, point, bindings, options), tuple(groups)
    for batch in stage.runner.batches(math.prod(grid), stage.runner.launch.group_size):
        stage.run({GROUP_ID: grid_ids(batch, grid)}, len(batch))
    return stage.runner.report()
