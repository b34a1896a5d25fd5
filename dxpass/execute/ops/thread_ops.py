"""Thread numbers and barriers."""

from __future__ import annotations

import numpy as np

from dxpass.dxil.operations.barriers import FENCE_GROUPSHARED, GROUP_SYNC, GROUPSHARED_MEMORY
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, uniform
from dxpass.execute.engine.threads import Handler, Threads


def _axis(threads: Threads, component: Array) -> int:
    return threads.choice(component, range(3), "component")


def _thread_id(threads: Threads, component: Array) -> Array:
    axis = _axis(threads, component)
    start: Array = threads.group_id[axis] * threads.launch.group_shape[axis]
    return np.asarray(start + threads.id_in_group[axis])


def _barrier(threads: Threads, flags: Array, fences_groupshared: bool) -> None:
    """Threads run in lockstep, so there is nothing to wait for: this only checks."""
    if not flags[0] & GROUP_SYNC:
        if fences_groupshared:
            threads.variables.order_waves()
        return
    arrived = np.asarray(threads.by_group(threads.mask).any(axis=1))
    missing = arrived[:, None] & threads.by_group(threads.exists & ~threads.mask)
    if missing.any():
        absent = int(missing.argmax())
        present = int((threads.mask & (threads.group == threads.group[absent])).argmax())
        message = f"it waits at a barrier that {threads.name(absent)} does not reach with it"
        raise threads.error(message, present)
    if fences_groupshared:
        threads.variables.synchronize(arrived)


HANDLERS: dict[OpInfo, Handler] = {
    Op.ThreadId: _thread_id,
    Op.GroupId: lambda threads, axis: threads.group_id[_axis(threads, axis)],
    Op.ThreadIdInGroup: lambda threads, axis: threads.id_in_group[_axis(threads, axis)],
    Op.FlattenedThreadIdInGroup: lambda threads: threads.index_in_group.astype(np.uint32),
    Op.GetGroupWaveIndex: lambda threads: (
        threads.index_in_group // threads.launch.wave_size
    ).astype(np.uint32),
    Op.GetGroupWaveCount: lambda threads: uniform(
        threads.launch.group_lanes // threads.launch.wave_size
    ),
    **dict.fromkeys([Op.IsHelperLane, Op.IsDebuggingEnabled], lambda threads: uniform(False, bool)),
    **dict.fromkeys([Op.ExperimentalNop, Op.DebugBreak], lambda threads: None),
    Op.Barrier: lambda threads, mode: _barrier(threads, mode, bool(mode[0] & FENCE_GROUPSHARED)),
    Op.BarrierByMemoryType: lambda threads, memory, flags: _barrier(
        threads, flags, bool(memory[0] & GROUPSHARED_MEMORY)
    ),
    Op.BarrierByMemoryHandle: lambda threads, handle, flags: _barrier(threads, flags, False),
}
