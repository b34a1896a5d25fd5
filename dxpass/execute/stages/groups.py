"""Thread IDs in the stages that run a grid of groups: compute, amplification and mesh."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from dxpass.dxil.enums import Semantic
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.handlers import QUAD_OPS
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Roster, Threads
from dxpass.execute.stages.base import Input, ShaderStage, system_key
from dxpass.execute.stages.runner import Runner

MAX_GROUPS = 65535
GROUP_ID = system_key(Semantic.GroupID)


class Groups:
    """The groups of one batch. `ids` has a row for each, with its `SV_GroupID`."""

    def __init__(self, runner: Runner, ids: Array) -> None:
        self.shape = runner.entry.num_threads
        self.thread_count = len(ids) * runner.launch.group_size
        self._ids = ids.astype(np.uint32)
        self._order = _lane_order(runner)

    @cached_property
    def group_index(self) -> Array:
        """Each lane's `SV_GroupIndex`."""
        return np.tile(self._order, len(self._ids))

    @cached_property
    def id_in_group(self) -> tuple[Array, ...]:
        ids = grid_ids(self._order, self.shape)
        return tuple(np.tile(axis, len(self._ids)) for axis in ids.T)

    @cached_property
    def group_id(self) -> tuple[Array, ...]:
        return tuple(np.repeat(axis, len(self._order)) for axis in self._ids.T)

    @property
    def roster(self) -> Roster:
        return Roster(self._name, lambda lanes: [self.thread_id(axis)[lanes] for axis in range(3)])

    def thread_id(self, axis: int) -> Array:
        """Each lane's `SV_DispatchThreadID`."""
        return np.asarray(self.group_id[axis] * self.shape[axis] + self.id_in_group[axis])

    def _name(self, thread: int) -> str:
        own = ", ".join(str(axis[thread]) for axis in self.id_in_group)
        group = ", ".join(str(axis[thread]) for axis in self.group_id)
        return f"thread ({own}) of group ({group})"


class GroupStage(ShaderStage):
    """An invocation is a group.

    The input `SV_GROUPID` is (groups, 3), by default along x.
    """

    def _inputs(self) -> list[Input]:
        return [Input(GROUP_ID, (3,), np.dtype("u4"), Semantic.GroupID), *self.system_inputs()]

    def _footprint(self) -> tuple[int, int]:
        return self.runner.launch.group_size, 0


def leaders(threads: Threads) -> Array:
    """The first running thread of each group, which speaks for it."""
    running = threads.by_group(threads.mask)
    firsts = np.arange(threads.group_count) * running.shape[1] + running.argmax(axis=1)
    return np.asarray(firsts[running.any(axis=1)])


def grid_ids(index: Array | range, shape: Array | tuple[int, ...]) -> Array:
    """The x, y and z of each place in a grid, where x varies fastest."""
    width, height, _ = shape
    places = np.arange(index.start, index.stop) if isinstance(index, range) else index
    axes = places % width, places // width % height, places // (width * height)
    return np.stack(axes, axis=1).astype(np.uint32)


def _lane_order(runner: Runner) -> Array:
    """The `SV_GroupIndex` of each lane of a group.

    A quad is always four lanes in a row. From shader model 6.6 it is also 2x2 threads, if the
    group's width and height are even. A shader that uses no quads cannot tell, and keeps the plain
    order.
    """
    lanes = np.arange(runner.launch.group_lanes, dtype=np.uint32)
    width, height, _ = runner.entry.num_threads
    uses_quads = any(op in QUAD_OPS or "gradient" in op.traits for op in runner.program.operations)
    if not uses_quads or width % 2 or height % 2 or target_of(runner.module).model < (6, 6):
        return lanes
    quad_row, quad_column = np.divmod(lanes // 4, width // 2)
    return np.asarray((2 * quad_row + lanes // 2 % 2) * width + 2 * quad_column + lanes % 2)


def _axis(threads: Threads, component: Array) -> int:
    return threads.choice(component, range(3), "component")


HANDLERS: dict[OpInfo, Handler] = {
    Op.ThreadId: lambda threads, axis: threads.state(Groups).thread_id(_axis(threads, axis)),
    Op.GroupId: lambda threads, axis: threads.state(Groups).group_id[_axis(threads, axis)],
    Op.ThreadIdInGroup: lambda threads, axis: threads.state(Groups).id_in_group[
        _axis(threads, axis)
    ],
    Op.FlattenedThreadIdInGroup: lambda threads: threads.state(Groups).group_index,
}
