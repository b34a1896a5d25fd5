"""What a thread can ask in any stage, and barriers."""

from __future__ import annotations

import numpy as np

from dxpass.dxil.operations.barriers import (
    FENCE_DEVICE,
    FENCE_GROUP_UAV,
    FENCE_GROUPSHARED,
    GROUP_SYNC,
    GROUPSHARED_MEMORY,
    UAV_MEMORY,
)
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, uniform
from dxpass.execute.engine.threads import Handler, Threads


def _is_helper(threads: Threads) -> Array:
    return uniform(False, bool) if threads.helper is None else threads.helper


def barrier(threads: Threads, flags: Array, fences_groupshared: int, fences_uavs: int) -> None:
    """Threads run in lockstep, so there is nothing to wait for: this only checks."""
    syncs = bool(flags[0] & GROUP_SYNC)
    if races := threads.launch.races:
        races.timeline.barrier(threads, fences=bool(fences_uavs), syncs=syncs)
    if not syncs:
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
    Op.GetGroupWaveIndex: lambda threads: (
        threads.index_in_group // threads.launch.wave_size
    ).astype(np.uint32),
    Op.GetGroupWaveCount: lambda threads: uniform(
        threads.launch.group_lanes // threads.launch.wave_size
    ),
    Op.IsHelperLane: _is_helper,
    Op.IsDebuggingEnabled: lambda threads: uniform(False, bool),
    **dict.fromkeys([Op.ExperimentalNop, Op.DebugBreak], lambda threads: None),
    Op.Barrier: lambda threads, mode: barrier(
        threads, mode, mode[0] & FENCE_GROUPSHARED, mode[0] & (FENCE_DEVICE | FENCE_GROUP_UAV)
    ),
    Op.BarrierByMemoryType: lambda threads, memory, flags: barrier(
        threads, flags, memory[0] & GROUPSHARED_MEMORY, memory[0] & UAV_MEMORY
    ),
    Op.BarrierByMemoryHandle: lambda threads, handle, flags: barrier(threads, flags, False, True),
}
