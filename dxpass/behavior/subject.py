"""One entry point, prepared to run on generated inputs many times."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dxpass.analysis.handles import positions_by_key
from dxpass.analysis.pointers import base_of
from dxpass.behavior import freedoms
from dxpass.behavior.callees import CallLogs, stand_in, with_changed_payload
from dxpass.behavior.demands import Demands, merged
from dxpass.behavior.leniency import with_leniency
from dxpass.behavior.memory import BLANK
from dxpass.behavior.mesh_races import MeshWrites, with_mesh_races
from dxpass.behavior.resources import GeneratedDescriptors, Identity, Needs, Written
from dxpass.behavior.stage_inputs import StageInputs
from dxpass.behavior.trial import Choices, Run, Trial
from dxpass.behavior.undefs import Undefs
from dxpass.behavior.variables import OpenVariables
from dxpass.dxil.enums import ResourceClass, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.resources import Resource, read_properties
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.families import DISPATCHED_STAGES, GROUP_STAGES
from dxpass.execute.debug.trace import Trace
from dxpass.execute.engine.handlers import writes_resource
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.engine.warning_log import Hazard
from dxpass.execute.options import Options
from dxpass.execute.stages.alone import prepare_stage
from dxpass.execute.stages.nodes import NodeStage
from dxpass.execute.stages.registers import Values
from dxpass.execute.stages.runner import Report
from dxpass.ir.constants import Undef
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import spell_name
from dxpass.ir.types import I64
from dxpass.ir.values import Argument, Value

Labels = Mapping[tuple[ResourceClass, int], str]
Wrapper = Callable[[Instruction, Handler], Handler]
_THREADS, _MAX_GROUPS = 128, 64
# This leaves the last wave short, and the last quad with helper lanes.
_INVOCATIONS = 126
_MEMORY_STEPS, _LOOKUP_STEPS = 12, 100
# What these do is among a stage's outputs.
_OUTPUT_OPS = (
    *(Op.StoreOutput, Op.StorePatchConstant, Op.StoreVertexOutput, Op.StorePrimitiveOutput),
    *(Op.EmitStream, Op.EmitThenCutStream, Op.EmitIndices, Op.SetMeshOutputCounts, Op.DispatchMesh),
    *(Op.Discard, Op.IgnoreHit, Op.AcceptHitAndEndSearch, Op.ReportHit, Op.CallShader),
    *(Op.TraceRay, Op.HitObject_TraceRay, Op.HitObject_Invoke),
    *(Op.AllocateNodeOutputRecords, Op.IncrementOutputCount),
)


class Plan(NamedTuple):
    """What the first shader settles for both: how many invocations run, and on what."""

    invocations: int
    can_run_one_thread: bool
    needs: Needs


class Observation(NamedTuple):
    """All that a run wrote, or else the `error` that stopped it."""

    run: Run
    outputs: Values
    written: dict[Identity, Written]
    mesh: MeshWrites
    report: Report
    blank: int
    is_racy: bool
    error: DxpassError | None

    def races(self) -> dict[object, Array]:
        """As `Choices` takes them."""
        found = {key: writes.shared for key, writes in self.mesh.items()}
        return found | {key: x.writes.shared & x.writes.written for key, x in self.written.items()}


class Subject:
    """Making one raises DxpassError for whatever the executor lacks."""

    def __init__(self, module: Module, entry: EntryPoint, options: Options) -> None:
        self.module, self.entry = module, entry
        prepare = NodeStage if entry.stage is Stage.node else prepare_stage
        self.stage = prepare(module, entry, {}, options, stand_in)
        runner = self.stage.runner
        self.blocks = runner.program.blocks
        self.resources = runner.launch.descriptors.declared
        self.instructions = [inst for block in self.blocks for inst in block.instructions()]
        self._demands = Demands(module, self.blocks)
        self._inputs = StageInputs(self.stage, self._demands)
        functions = dict.fromkeys(block.function for block in self.blocks)
        codes = [runner.program.compile(function) for function in functions]
        self._undefs = Undefs(codes)
        self._steps = [*{id(x.steps): x.steps for code in codes for x in code.blocks}.values()]
        self._variants: dict[Wrapper | None, list[list[Any]]] = {None: [*map(list, self._steps)]}
        ranges = {key: self.resources[at] for key, at in positions_by_key(self.resources).items()}
        self._variants[None] = self._wrapped(
            lambda inst, handler: with_leniency(inst, handler, ranges)
        )
        self._variants[None] = self._wrapped(
            lambda inst, handler: with_changed_payload(inst, handler, runner.program.layout)
        )
        for wrap in (with_mesh_races, _charged):
            self._variants[None] = self._wrapped(wrap)
        self._uninitialized = {
            f"@{spell_name(name)}"
            for name, variable in module.variables.items()
            if isinstance(variable.initializer, Undef | None)
        }
        self._output_blocks = {inst.parent for inst in self.instructions if self._is_output(inst)}

    @cached_property
    def plan(self) -> Plan:
        runner = self.stage.runner
        operations, count = runner.program.operations, _INVOCATIONS
        if self.entry.stage in GROUP_STAGES:
            count = min(max(2, _THREADS // runner.launch.group_size), _MAX_GROUPS)
        cooperates = any(op.is_lane_dependent for op in operations) or any(
            variable.owner == "group" for variable in runner.program.layout.variables
        )
        lookups = [inst for inst in self.instructions if (op := op_of(inst)) and _is_lookup(op)]
        needs = Needs(
            Op.GetDimensions in operations,
            merged(map(self._demands.of, lookups)),
            self._wide_atomics(),
        )
        return Plan(count, self.entry.stage in DISPATCHED_STAGES and not cooperates, needs)

    @cached_property
    def can_write(self) -> bool:
        """Whether any instruction could write something."""
        operations = self.stage.runner.program.operations
        return bool(self._output_blocks) or any(map(writes_resource, operations))

    @cached_property
    def rounding(self) -> Counter[bool]:
        """How many operations on floats are fast (True), and how many precise (False)."""
        return Counter(
            freedoms.is_fast_math(x) for x in self.instructions if freedoms.is_arithmetic(x)
        )

    def has_written(self, seen: Observation) -> bool:
        is_stored = any(each.writes.written.any() for each in seen.written.values())
        return is_stored or not self._output_blocks.isdisjoint(seen.report.reached)

    def observe(
        self,
        trial: Trial,
        plan: Plan,
        labels: Labels,
        choices: Choices,
        step_limit: int,
        *,
        is_racy: bool = False,
        trace: Trace | None = None,
    ) -> Observation:
        """With `is_racy`, races in groupshared memory are allowed."""
        runner, run = self.stage.runner, Run(trial, choices, self._demands)
        descriptors = GeneratedDescriptors(self.resources, labels, run, plan.needs)
        runner.restart(descriptors, runner.options._replace(step_limit=step_limit, trace=trace))
        runner.blank = BLANK ^ (choices.undefined == 1)
        self._use(
            freedoms.with_rounding
            if choices.rounding
            else (freedoms.with_undefined_results if choices.undefined else None)
        )
        self._undefs.choose(run)

        logs, mesh = CallLogs(), MeshWrites()

        def start(threads: Threads) -> None:
            if trial.style.is_solo and plan.can_run_one_thread:
                _keep_one_thread(threads, trial)
            run.start(threads)
            threads.attach(run, logs, mesh)
            threads.variables = OpenVariables(
                run,
                runner.program.layout.variables,
                self._uninitialized,
                check_races=not is_racy,
                is_racy=is_racy,
            )

        runner.on_start = start
        count = 1 if trial.style.is_solo else plan.invocations
        outputs, failure = {}, None
        try:
            outputs = self.stage.run(self._inputs.values(trial, count), count)
            outputs |= logs.outputs(run.thread_count)
        except DxpassError as error:
            failure = error.with_traceback(None)
        report = runner.report()
        found = [*report.warnings, *(failure.diagnostics if failure else ())]
        is_racy |= any(each.code == Hazard.groupshared_race.value for each in found)
        return Observation(
            run, outputs, descriptors.written, mesh, report, runner.blank, is_racy, failure
        )

    def _wide_atomics(self) -> set[Resource | None]:
        """The annotations of the handles of 64-bit atomics, which do not say so themselves."""
        handles = [
            inst.operands[1]
            for inst in self.instructions
            if op_of(inst) in (Op.AtomicBinOp, Op.AtomicCompareExchange) and inst.type is I64
        ]
        return {
            read_properties(x.operands[2])
            for x in handles
            if isinstance(x, Instruction) and op_of(x) is Op.AnnotateHandle
        }

    def _is_output(self, inst: Instruction) -> bool:
        if inst.opcode in ("store", "atomicrmw", "cmpxchg"):
            return self._may_leave(base_of(inst.operands[inst.opcode == "store"]))
        if inst.opcode == "ret":
            return inst.function is self.entry.function and bool(inst.operands)
        if (op := op_of(inst)) or inst.callee is None or inst.intrinsic:
            return op in _OUTPUT_OPS
        return not inst.callee.blocks

    def _may_leave(self, base: Value) -> bool:
        """Whether a pointer may be one that the entry point was given."""
        if not isinstance(base, Argument):
            return isinstance(base, Instruction) and base.opcode in ("phi", "select", "call")
        at = base.function.args.index(base)
        callers = base.function.calls()
        return not callers or any(self._may_leave(base_of(x.operands[at])) for x in callers)

    def _wrapped(self, wrap: Wrapper) -> list[list[Any]]:
        return [
            [
                step._replace(action=wrap(step.inst, step.action))
                if callable(step.action)
                else step
                for step in steps
            ]
            for steps in self._variants[None]
        ]

    def _use(self, wrap: Wrapper | None) -> None:
        if wrap and wrap not in self._variants:
            self._variants[wrap] = self._wrapped(wrap)
        for steps, variant in zip(self._steps, self._variants[wrap]):
            steps[:] = variant


def _charged(inst: Instruction, handler: Handler) -> Handler:
    """Slow instructions count as several steps, so that the step limit also bounds the time."""
    op = op_of(inst)
    if op is None:
        cost = _MEMORY_STEPS * (inst.opcode in ("load", "store", "atomicrmw", "cmpxchg"))
    elif _is_lookup(op) or op.name.startswith("LinAlg") or "TraceRay" in op.name:
        cost = _LOOKUP_STEPS
    else:
        cost = 2 * _MEMORY_STEPS * (op.effect != "rn" or op.result == "res")

    def run(threads: Threads, *operands: Any) -> Any:
        threads.steps += cost
        return handler(threads, *operands)

    return run if cost else handler


def _is_lookup(op: OpInfo) -> bool:
    return op.function.startswith(("sample", "textureLoad", "textureGather"))


def _keep_one_thread(threads: Threads, trial: Trial) -> None:
    """Threads that share nothing but resources mean the same whichever others run."""
    lanes = np.flatnonzero(threads.exists)
    chosen = trial.input("thread", lambda random: int(random.random() ** 3 * len(lanes)))
    threads.exists = threads.mask = np.arange(threads.count) == lanes[chosen % len(lanes)]
    threads.population = np.count_nonzero(threads.exists)
