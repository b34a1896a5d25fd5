"""Runs a compute shader over a grid of groups."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dxpass.core.context import Context
from dxpass.dxil.enums import Stage
from dxpass.dxil.linalg.ops import matrix_op_functions
from dxpass.dxil.model.entry_points import EntryPoint, entry_points, has_native_16bit
from dxpass.dxil.model.target import target_of
from dxpass.dxil.sizes import WAVE_SIZES
from dxpass.execute.engine.interpreter import Interpreter
from dxpass.execute.engine.program import Program
from dxpass.execute.engine.threads import Launch, Threads
from dxpass.execute.engine.variables import Variables
from dxpass.execute.options import Options
from dxpass.execute.resources.static_samplers import static_samplers
from dxpass.execute.resources.views import Bindings, Descriptors
from dxpass.formats.container.reflection import named_resources
from dxpass.ir.constants import constant_members
from dxpass.ir.diagnostics import Diagnostic, error_at
from dxpass.ir.module import Function, Module

MAX_GROUPS = 65535
_MAX_GROUP_THREADS = 1024
_DEFAULT_WAVE_SIZE = 32
# Enough threads to hide Python's overhead, and few enough for a value to stay in the cache.
_BATCH_THREADS = 1 << 15
_BATCH_BYTES = 128 << 20
_MAX_GROUP_BYTES = 2 << 30
_RACE_BYTES_PER_CELL = 24


class Report(NamedTuple):
    """`lane_instructions` counts each instruction once for every thread that ran it."""

    warnings: list[Diagnostic]
    lane_instructions: int


def dispatch(
    module: Module, bindings: Bindings, groups: Sequence[int], options: Options, entry: str = ""
) -> Report:
    """Run DXIL. The views in `bindings` change in place. `entry` chooses among a library's."""
    point = _compute_entry(module, entry)
    assert point.function is not None
    _check_matrices(module)
    program = Program(module)
    codes = [program.compile(function) for function in (*_constructors(module), point.function)]
    wave_size, threads = _wave_size(point, options.wave_size), math.prod(point.num_threads)
    width, height, _ = point.num_threads
    launch = Launch(
        tuple(groups),
        point.num_threads,
        -(-threads // wave_size) * wave_size if program.has_lane_operations else threads,
        wave_size,
        square_quads=target_of(module).model >= (6, 6) and width % 2 == height % 2 == 0,
        native_16bit=has_native_16bit(module),
        descriptors=Descriptors(static_samplers(module) | bindings, named_resources(module)),
        warnings={},
    )
    total, batch = math.prod(groups), _batch_groups(program, launch, point.function)
    lane_instructions = 0
    with np.errstate(all="ignore"):
        for first in range(0, total, batch):
            running = Threads(launch, first, min(batch, total - first))
            running.variables = Variables(
                running, program.layout.variables, check_races=options.check_races
            )
            interpreter = Interpreter(running, options.step_limit)
            for code in codes:
                interpreter.call(code)
            lane_instructions += interpreter.lane_steps
            # The two refer to each other, and the command runs without a cycle collector.
            del running.variables
    return Report(list(launch.warnings.values()), lane_instructions)


def _compute_entry(module: Module, name: str) -> EntryPoint:
    if not module.typed_pointers:
        raise error_at(module, "only DXIL can be run; run -passes=legalize first")
    points = [point for point in entry_points(module) if point.function is not None]
    if len(points) > 1:
        points = [point for point in points if point.name == name]
    if len(points) != 1:
        raise error_at(module, "there is no entry point" + (f" '{name}'" if name else " to choose"))
    point = points[0]
    function, threads = point.function, point.num_threads
    if point.stage is not Stage.compute:
        raise error_at(
            function, f"only compute shaders can be run, not a {point.stage.name} shader"
        )
    if function is None or not function.blocks or function.args:
        raise error_at(function, "an entry point must have a body and no parameters")
    if len(threads) != 3 or not 0 < math.prod(threads) <= _MAX_GROUP_THREADS:
        raise error_at(function, f"numthreads must give 1 to {_MAX_GROUP_THREADS} threads")
    return point


def _check_matrices(module: Module) -> None:
    """The handlers of matrix operations rely on shapes that fit together."""
    if matrix_op_functions(module):
        from dxpass.validate.linalg.meaning import checked_calls

        checked_calls(module, Context(module))


def _constructors(module: Module) -> list[Function]:
    """A library leaves its statics' initializers for the linker to call."""
    table = module.variables.get("llvm.global_ctors")
    rows = constant_members(table.initializer) if table and table.initializer else []
    fields = [field for row in rows for field in constant_members(row)]
    return [field for field in fields if isinstance(field, Function) and field.blocks]


def _wave_size(point: EntryPoint, asked: int | None) -> int:
    least, most, preferred = point.wave_size or (WAVE_SIZES[0], WAVE_SIZES[-1], 0)
    most = most or least
    size = asked or preferred or min(max(_DEFAULT_WAVE_SIZE, least), most)
    if size not in WAVE_SIZES or not least <= size <= most:
        allowed = ", ".join(str(each) for each in WAVE_SIZES if least <= each <= most) or "none"
        raise error_at(
            point.function, f"the wave size cannot be {size}; the shader takes {allowed}"
        )
    return size


def _batch_groups(program: Program, launch: Launch, entry: Function) -> int:
    needed = 1 + program.thread_bytes * launch.group_lanes
    for variable in program.layout.variables:
        if variable.owner == "thread":
            needed += variable.size * launch.group_lanes
        elif variable.owner == "group":
            needed += variable.size + variable.size // variable.unit * _RACE_BYTES_PER_CELL
    if needed > _MAX_GROUP_BYTES:
        raise error_at(entry, f"one group needs {needed >> 20} MiB, which is too much to run")
    return max(1, min(_BATCH_THREADS // launch.group_lanes, _BATCH_BYTES // needed))
