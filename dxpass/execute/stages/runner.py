"""What every stage does to run a shader: prepare it, and start its threads in batches."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from dxpass.core.context import Context
from dxpass.dxil.constructors import constructors_of
from dxpass.dxil.linalg.ops import matrix_op_functions
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.entry_points import EntryPoint, entry_points, has_native_16bit
from dxpass.dxil.model.reflection import named_resources
from dxpass.dxil.operations.calls import OpInfo
from dxpass.dxil.operations.families import GROUP_STAGES
from dxpass.dxil.sizes import WAVE_SIZES
from dxpass.execute.debug.divergence import with_divergence_checks
from dxpass.execute.debug.nans import with_nan_trap
from dxpass.execute.debug.trace import Recorder
from dxpass.execute.engine.instructions import Maker
from dxpass.execute.engine.interpreter import Interpreter, Onlooker, Tally
from dxpass.execute.engine.ordering import Timeline
from dxpass.execute.engine.program import Program
from dxpass.execute.engine.resource_races import ResourceRaces
from dxpass.execute.engine.threads import Handler, Launch, Roster, Threads
from dxpass.execute.engine.variables import Variables
from dxpass.execute.engine.warning_log import WarningLog
from dxpass.execute.ops.table import COMMON_HANDLERS
from dxpass.execute.options import Options
from dxpass.execute.resources.static_samplers import static_samplers
from dxpass.execute.resources.views import Bindings, Descriptors
from dxpass.ir.diagnostics import Diagnostic, error_at
from dxpass.ir.module import Block, Function, Module

_MAX_GROUP_THREADS = 1024
_DEFAULT_WAVE_SIZE = 32
# Enough threads to hide Python's overhead, and few enough for a value to stay in the cache.
_BATCH_THREADS = 1 << 15
_BATCH_BYTES = 128 << 20
_MAX_GROUP_BYTES = 2 << 30
_RACE_BYTES_PER_CELL = 24


class Report(NamedTuple):
    """`lane_instructions` counts each instruction once for every thread that ran it.

    `blocks` are those that the entry point can reach, and `reached` those that some thread ran.
    """

    warnings: list[Diagnostic]
    lane_instructions: int
    blocks: list[Block]
    reached: set[Block]


class Runner:
    """An entry point that is ready to run. Making one reports whatever the executor lacks.

    `handlers` are the stage's own. `others` are further functions that the stage calls.
    `on_start` gets each batch of threads before it runs. Outputs start with `blank` in every byte.
    """

    def __init__(
        self,
        module: Module,
        entry: EntryPoint,
        bindings: Bindings,
        options: Options,
        handlers: Mapping[OpInfo, Handler],
        others: Iterable[Function] = (),
        stand_in: Maker | None = None,
    ) -> None:
        if entry.function is None or not entry.function.blocks:
            raise error_at(entry.function or module, "an entry point must have a body")
        _check_matrices(module)
        self.module, self.entry, self.function = module, entry, entry.function
        self.options = options
        self.on_start: Callable[[Threads], None] = lambda threads: None
        self.blank = 0
        checks = [with_divergence_checks, *[with_nan_trap] * options.trap_nan]
        self.program = Program(module, {**COMMON_HANDLERS, **handlers}, checks, stand_in)
        # A library leaves the initializers of its statics for the linker to call.
        self._constructors = constructors_of(module)
        for function in (*self._constructors, self.function, *others):
            self.program.compile(function)
        self._tally = Tally()
        wave_size = _wave_size(entry, options.wave_size)
        lanes = size = _group_size(entry) or wave_size
        operations = self.program.operations
        if any(op.is_lane_dependent and "barrier" not in op.traits for op in operations):
            lanes = -(-size // wave_size) * wave_size
        descriptors = Descriptors(static_samplers(module) | bindings, named_resources(module))
        timeline = Timeline(knows_waves=any("wave" in op.traits for op in operations))
        self.launch = Launch(
            size,
            lanes,
            wave_size,
            has_native_16bit(module),
            descriptors,
            _group_size(entry) is not None,
            WarningLog(module),
            ResourceRaces(timeline) if options.check_races else None,
        )
        self._tracer = self._new_tracer()

    def restart(self, descriptors: Descriptors, options: Options) -> None:
        """Forget the runs so far, and use these resources and limits from now on."""
        self.options, self._tally = options, Tally()
        self.launch = self.launch._replace(
            descriptors=descriptors, warnings=WarningLog(self.module)
        )
        self._tracer = self._new_tracer()

    def batches(self, total: int, threads_each: int = 1, bytes_each: int = 0) -> Iterator[range]:
        """Split `total` items, such as groups or vertices, into ranges that can run together."""
        return batches(total, self.batch_size(threads_each, bytes_each))

    def batch_size(self, threads_each: int, bytes_each: int) -> int:
        """An item takes `threads_each` threads, and `bytes_each` for its inputs and outputs."""
        launch = self.launch
        # Batches end where groups do, so that their size does not change who shares a wave.
        step = launch.group_size // math.gcd(launch.group_size, threads_each)
        groups = step * threads_each // launch.group_size
        needed = self._group_bytes() * groups + bytes_each * step
        if needed > _MAX_GROUP_BYTES:
            message = f"one group needs {needed >> 20} MiB, which is too much to run"
            raise error_at(self.function, message)
        steps = min(_BATCH_THREADS // (launch.group_lanes * groups), _BATCH_BYTES // needed)
        return step * max(1, steps)

    @contextmanager
    def start(
        self,
        count: int,
        roster: Roster,
        *states: object,
        descriptors: Descriptors | None = None,
    ) -> Iterator[Threads]:
        """`count` threads with fresh variables, padded to whole groups.

        Handlers reach `states` by `Threads.state`.
        `descriptors` replace the runner's own, as a ray shader's local root data does.
        """
        launch = self.launch._replace(descriptors=descriptors or self.launch.descriptors)
        groups = -(-count // launch.group_size)
        exists = np.zeros((groups, launch.group_lanes), bool)
        exists[:, : launch.group_size] = True
        exists[-1, count - (groups - 1) * launch.group_size :] = False
        threads = Threads(launch, exists.reshape(-1), roster)
        threads.attach(*states)
        threads.variables = Variables(
            threads, self.program.layout.variables, check_races=self.options.check_races
        )
        self.on_start(threads)
        with np.errstate(all="ignore"):
            for constructor in self._constructors:
                self.call(threads, constructor)
            yield threads
        # The two refer to each other, and the command runs without a cycle collector.
        del threads.variables

    def call(self, threads: Threads, function: Function, arguments: Sequence[Any] = ()) -> Any:
        """Run a function in the threads of `mask`. A handler may do so too."""
        if len(arguments) != len(function.args):
            raise error_at(function, f"this entry point must have {len(arguments)} parameters")
        interpreter = Interpreter(threads, self.options.step_limit, self._tally, self._tracer)
        return interpreter.call(self.program.compile(function), arguments)

    def report(self) -> Report:
        warnings, tally = self.launch.warnings.merged(), self._tally
        return Report(warnings, tally.lane_steps, self.program.blocks, tally.reached)

    def _new_tracer(self) -> Onlooker | None:
        if self.options.trace is None:
            return None
        from dxpass.execute.debug.tracer import Tracer

        recorder = Recorder(self.options.trace)
        if recorder.stage not in (None, self.entry.stage):
            return None
        return Tracer(recorder, self.module, self.entry, self.program.layout)

    def _group_bytes(self) -> int:
        lanes, layout = self.launch.group_lanes, self.program.layout
        needed = 1 + self.program.thread_bytes * lanes
        for variable in (*layout.variables, *layout.locals):
            if variable.owner == "thread":
                needed += variable.size * lanes
            elif variable.owner == "group":
                needed += variable.size + variable.size // variable.unit * _RACE_BYTES_PER_CELL
        return needed


def batches(total: int, size: int) -> Iterator[range]:
    return (range(first, min(first + size, total)) for first in range(0, total, size))


def find_entry(module: Module, name: str = "") -> EntryPoint:
    """The module's only entry point, or else the one of this name."""
    if not module.typed_pointers:
        raise error_at(module, "only DXIL can be run; run -passes=legalize first")
    points = [point for point in entry_points(module) if point.function is not None]
    if len(points) > 1:
        points = [point for point in points if name in (point.name, unmangled(point.name))]
    if len(points) != 1:
        raise error_at(module, "there is no entry point" + (f" '{name}'" if name else " to choose"))
    return points[0]


def _group_size(entry: EntryPoint) -> int | None:
    """None in a stage that has no groups."""
    if entry.stage not in GROUP_STAGES:
        return None
    size = math.prod(entry.num_threads)
    if len(entry.num_threads) != 3 or not 0 < size <= _MAX_GROUP_THREADS:
        raise error_at(entry.function, f"numthreads must give 1 to {_MAX_GROUP_THREADS} threads")
    return size


def _check_matrices(module: Module) -> None:
    """The handlers of matrix operations rely on shapes that fit together."""
    if matrix_op_functions(module):
        from dxpass.validate.linalg.meaning import checked_calls

        checked_calls(module, Context(module))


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
