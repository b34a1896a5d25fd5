"""How the threads that run each function may have been launched."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

from dxpass.analysis.calls import callees
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint, entry_functions, entry_points
from dxpass.dxil.model.nodes import Launch
from dxpass.dxil.model.target import target_of
from dxpass.ir.module import Function, Module

_NARROWEST_WAVE = 4


class Threads(NamedTuple):
    """`group` is the shape of the thread group, or empty if there is none or there are several.

    `stages` holds `Stage.library` where code outside the module may call. `wave` is the least
    number of lanes that a wave can have. `ungrouped` is set for a node that is launched by thread.
    """

    stages: frozenset[Stage]
    group: tuple[int, ...] = ()
    wave: int = _NARROWEST_WAVE
    ungrouped: bool = False

    @property
    def group_size(self) -> int | None:
        return prod(self.group) if self.group else None

    def merged(self, other: Threads) -> Threads:
        return Threads(
            self.stages | other.stages,
            self.group if self.group == other.group else (),
            min(self.wave, other.wave),
            self.ungrouped or other.ungrouped,
        )


class Launches(NamedTuple):
    """`threads` leaves out what nothing can call. `exported` has what other modules can."""

    threads: dict[Function, Threads]
    exported: set[Function]


@analysis_pass
def launches(module: Module, cx: Context) -> Launches:
    """For each function, the entry points that reach it, summed up."""
    entries = entry_points(module)
    stage = target_of(module).stage
    pending = [(entry.function, _threads_of(entry)) for entry in entries if entry.function]
    started = set(entry_functions(module))
    listed = {entry.function for entry in entries}
    pending += [(function, Threads(frozenset([Stage.hull]))) for function in started - listed]
    is_open = stage in (Stage.library, Stage.invalid) or not started
    exported = {
        function
        for function in module.definitions()
        if is_open and function not in started and not function.is_internal
    }
    pending += [(function, Threads(frozenset([Stage.library]))) for function in exported]
    calls = cx.get(callees, module)
    found: dict[Function, Threads] = {}
    while pending:
        function, threads = pending.pop()
        known = found.get(function)
        found[function] = known.merged(threads) if known else threads
        if found[function] != known:
            pending += [(callee, found[function]) for callee in calls.get(function, ())]
    return Launches(found, exported)


def _threads_of(entry: EntryPoint) -> Threads:
    ungrouped = entry.is_node and entry.node.launch is Launch.thread
    wave = max(entry.wave_size[0], _NARROWEST_WAVE) if entry.wave_size else _NARROWEST_WAVE
    return Threads(
        frozenset([entry.stage]), () if ungrouped else entry.num_threads, wave, ungrouped
    )
