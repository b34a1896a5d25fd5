"""What a ray shader is given, however it was started: system values, payload and attributes."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from dxpass.dxil.enums import Stage
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.operations.table import OPS_BY_CODE
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.engine.variables import Variable
from dxpass.execute.rays.hits import READERS, element
from dxpass.execute.stages.runner import Runner
from dxpass.ir.diagnostics import error_at
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function
from dxpass.ir.types import PointerType, Type

# The parameters of each stage's entry points. A callable shader's counts as a payload.
PARAMETERS = {
    **dict.fromkeys([Stage.raygeneration, Stage.intersection], ()),
    **dict.fromkeys([Stage.miss, Stage.callable], ("payload",)),
    **dict.fromkeys([Stage.anyhit, Stage.closesthit], ("payload", "attributes")),
}


class Outcome(IntEnum):
    """How an any-hit shader ended."""

    accept = 0
    ignore = 1
    end_search = 2


class Invocation:
    """The system values of the threads that `runner` is about to start, one for each of `hits`.

    `index` and `dimensions` have a row for each thread, or one for all.
    """

    def __init__(self, runner: Runner, index: Array, dimensions: Array, hits: Array) -> None:
        self.count = len(hits)
        # The lanes that only fill the last wave repeat the last thread.
        lanes = np.arange(self.count + -self.count % runner.launch.group_lanes)
        self.index, self.dimensions, self.hits = (
            rows.take(lanes, axis=0, mode="clip") for rows in (index, dimensions, hits)
        )
        self.outcome = np.zeros(len(lanes), np.uint32)


def parameter_types(function: Function, stage: Stage) -> dict[str, Type]:
    """The struct that each of an entry point's parameters points to."""
    names, types = PARAMETERS[stage], [argument.type for argument in function.args]
    structs = [type.pointee for type in types if isinstance(type, PointerType) and type.pointee]
    if not len(names) == len(types) == len(structs):
        wanted = f"pointers to its {' and '.join(names)}" if names else "no parameters"
        raise error_at(function, f"a {stage.name} shader must take {wanted}")
    return dict(zip(names, structs))


def call_shader(
    runner: Runner, threads: Threads, function: Function, arguments: Sequence[Array]
) -> list[Array]:
    """`arguments` have each lane's bytes, as a row. The result is what the shader left in them."""
    variables = threads.variables
    pointers = [
        variables.add(Variable(f"the {name}", "thread", rows.shape[1], 1, threads.pad(rows)))
        for name, rows in zip(PARAMETERS[Stage.anyhit], arguments)
    ]
    runner.call(threads, function, pointers)
    return [variables.contents(at) if rows.size else rows for at, rows in zip(pointers, arguments)]


def passed_type(threads: Threads) -> Type:
    """The payload or attributes that the running operation takes last, by pointer."""
    pointer = threads.inst.operands[-1].type
    if not isinstance(pointer, PointerType) or pointer.pointee is None:
        raise threads.error("the last operand must be a pointer")
    return pointer.pointee


def passed_size(threads: Threads) -> int:
    return DataLayout.of(threads.inst.function.module).size_of(passed_type(threads))


def passed_bytes(threads: Threads, pointer: Array) -> Array:
    """A copy of that struct, with a row for each lane."""
    if not (size := passed_size(threads)):
        return np.zeros((threads.count, 0), np.uint8)
    return threads.variables.read_bytes(pointer, size).copy()


def pass_back(threads: Threads, pointer: Array, rows: Array) -> None:
    if rows.size:
        threads.variables.write_bytes(pointer, rows)


def is_in_interval(hits: Array, t: Array) -> Array:
    """Whether an intersection shader may report a hit at this distance."""
    return np.asarray((hits["RayTMin"] <= t) & (t <= hits["RayTCurrent"]))


def _system_value(op: OpInfo) -> Handler:
    read = READERS[op.name]
    return lambda threads, *indices: read(threads, threads.state(Invocation).hits, *indices)


def _ending(outcome: Outcome) -> Handler:
    def end(threads: Threads) -> None:
        threads.state(Invocation).outcome[threads.mask] = outcome
        threads.end(threads.mask)

    return end


HANDLERS: dict[OpInfo, Handler] = {
    **{op: _system_value(op) for op in OPS_BY_CODE.values() if op.name in READERS},
    Op.DispatchRaysIndex: lambda threads, axis: element(
        threads, threads.state(Invocation).index, (axis,)
    ),
    Op.DispatchRaysDimensions: lambda threads, axis: element(
        threads, threads.state(Invocation).dimensions, (axis,)
    ),
    Op.IgnoreHit: _ending(Outcome.ignore),
    Op.AcceptHitAndEndSearch: _ending(Outcome.end_search),
}
