"""Runs a ray-tracing pipeline. Each shader that a ray reaches runs in new, nested threads."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dxpass.dxil.enums import Stage
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Roster, Threads
from dxpass.execute.options import Options
from dxpass.execute.rays.hits import (
    HIT,
    RayFlag,
    Status,
    as_words,
    has_flag,
    is_hit,
    new_rays,
    no_hits,
    set_attributes,
)
from dxpass.execute.rays.traversal import Traversal, grouped
from dxpass.execute.resources.acceleration import AccelerationStructure
from dxpass.execute.resources.views import Bindings, Descriptors
from dxpass.execute.stages.groups import grid_ids
from dxpass.execute.stages.rays import hit_objects, invocations
from dxpass.execute.stages.rays.invocations import (
    Invocation,
    Outcome,
    call_shader,
    is_in_interval,
    parameter_types,
    pass_back,
    passed_bytes,
)
from dxpass.execute.stages.rays.tables import (
    RayPipeline,
    Record,
    Shader,
    global_samplers,
    local_bindings,
)
from dxpass.execute.stages.runner import Report, Runner
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Function, Module

MAX_RAYS = 1 << 30
MAX_CALLABLE_DEPTH = 32
# Hit records that one ray holds at each level of recursion, for choosing the size of a batch.
_RECORDS_PER_LEVEL = 5


class _Prepared(NamedTuple):
    """A shader as one record runs it. `sizes` are those of its payload and attributes."""

    runner: Runner
    function: Function
    label: str
    descriptors: Descriptors
    sizes: dict[str, int]


class _Entry(NamedTuple):
    record: Record
    shaders: dict[Stage, _Prepared]


class _Tables(NamedTuple):
    pipeline: RayPipeline
    miss: list[_Entry]
    hit_groups: list[_Entry]
    callables: list[_Entry]


class _Context(NamedTuple):
    """Where threads stand in the pipeline. `offer` takes the hits of an intersection shader."""

    tables: _Tables
    trace_depth: int = 0
    callable_depth: int = 0
    offer: Callable[[Threads, Array], Array] | None = None


def dispatch_rays(
    pipeline: RayPipeline, bindings: Bindings, grid: Sequence[int], options: Options
) -> Report:
    """The views in `bindings` change in place."""
    runners = _runners(pipeline, bindings, options)
    first, miss, hit_groups, callables = (
        [_prepare(record, runners) for record in table]
        for table in ([pipeline.ray_generation], *pipeline[1:4])
    )
    shader = first[0].shaders[Stage.raygeneration]
    context = _Context(_Tables(pipeline, miss, hit_groups, callables))
    total, dimensions = math.prod(grid), np.array([grid], np.uint32)
    if total > MAX_RAYS:
        raise error_at(shader.function, f"a dispatch has at most {MAX_RAYS} rays, not {total}")
    bytes_each = _RECORDS_PER_LEVEL * HIT.itemsize * max(1, pipeline.max_depth)
    try:
        for batch in shader.runner.batches(total, 1, bytes_each):
            system = Invocation(
                shader.runner, grid_ids(batch, tuple(grid)), dimensions, no_hits(len(batch))
            )
            _run(shader, context, system, [], 0)
    except RecursionError:
        raise error_at(shader.function, "shaders and their calls nest too deep to run") from None
    reports = [runner.report() for runner in runners.values()]
    return Report(
        [warning for report in reports for warning in report.warnings],
        sum(report.lane_instructions for report in reports),
        [block for report in reports for block in report.blocks],
        {block for report in reports for block in report.reached},
    )


def _runners(pipeline: RayPipeline, bindings: Bindings, options: Options) -> dict[Module, Runner]:
    """One for each library."""
    libraries: dict[Module, list[Shader]] = {}
    for record in pipeline.records:
        for shader in record.shaders.values():
            libraries.setdefault(shader.module, []).append(shader)
    return {
        module: Runner(
            module,
            shaders[0].entry,
            bindings,
            options,
            _HANDLERS,
            [entry.function for _, entry in shaders if entry.function],
        )
        for module, shaders in libraries.items()
    }


def _prepare(record: Record, runners: dict[Module, Runner]) -> _Entry:
    shaders = {}
    for stage, shader in record.shaders.items():
        runner, function = runners[shader.module], shader.entry.function
        assert function is not None
        shared, sizes = runner.launch.descriptors, runner.program.layout.sizes
        bound = global_samplers(shader, record) | shared.bindings | local_bindings(shader, record)
        shaders[stage] = _Prepared(
            runner,
            function,
            f"the {stage.name} shader '{unmangled(shader.entry.name)}'",
            Descriptors(bound, shared.declared),
            {name: sizes.size_of(type) for name, type in parameter_types(function, stage).items()},
        )
    return _Entry(record, shaders)


def _run(
    shader: _Prepared, context: _Context, system: Invocation, arguments: list[Array], steps: int
) -> tuple[list[Array], int]:
    """Gives the arguments as the shader left them, and the step count, which starts at `steps`."""

    def name(thread: int) -> str:
        return f"{shader.label} of ray ({', '.join(map(str, system.index[thread]))})"

    def numbers() -> Array:
        return np.asarray(np.ravel_multi_index(tuple(system.index.T), system.dimensions[0]))

    count, roster = system.count, Roster(name, lambda at: list(system.index[at].T), numbers)
    with shader.runner.start(
        count, roster, system, context, descriptors=shader.descriptors
    ) as threads:
        threads.steps += steps
        results = call_shader(shader.runner, threads, shader.function, arguments)
        return [rows[:count] for rows in results], threads.steps


class _Call:
    """One operation that runs shaders. `payload` has a row for each of the caller's lanes."""

    def __init__(self, threads: Threads, pointer: Array, *, is_trace: bool) -> None:
        context = threads.state(_Context)._replace(offer=None)
        self.threads, self.tables, self._pointer = threads, context.tables, pointer
        self.payload = passed_bytes(threads, pointer)
        if is_trace:
            self._context = context._replace(trace_depth=context.trace_depth + 1)
        else:
            self._context = context._replace(callable_depth=context.callable_depth + 1)
        if self._context.trace_depth > (limit := self.tables.pipeline.max_depth):
            raise threads.error(f"rays recurse deeper than the MaxTraceRecursionDepth of {limit}")
        if self._context.callable_depth > MAX_CALLABLE_DEPTH:
            raise threads.error(
                f"callable shaders nest deeper than {MAX_CALLABLE_DEPTH}, the limit"
            )

    def finish(self) -> None:
        pass_back(self.threads, self._pointer, self.payload)

    def run(
        self,
        shader: _Prepared,
        lanes: Array,
        hits: Array,
        offer: Callable[[Threads, Array], Array] | None = None,
    ) -> Array:
        """Run a shader for some of the caller's lanes, which have `hits`. Gives their outcomes."""
        threads, arguments = self.threads, []
        for name, size in shader.sizes.items():
            rows = self.payload[lanes] if name == "payload" else hits["attributes"]
            given = rows.shape[1] if name == "payload" else hits["attribute_size"].min()
            if size > given:
                message = f"{shader.label} takes {size} bytes of {name}, but is given {given}"
                raise threads.error(message, lanes[0])
            arguments.append(rows[:, :size])
        caller = threads.state(Invocation)
        system = Invocation(shader.runner, caller.index[lanes], caller.dimensions[:1], hits)
        context = self._context._replace(offer=offer)
        results, threads.steps = _run(shader, context, system, arguments, threads.steps)
        if results:
            self.payload[lanes, : results[0].shape[1]] = results[0]
        return system.outcome[: len(lanes)]

    def shade(self, hits: Array) -> None:
        """Run the closest-hit or miss shader of each running thread's hit object."""
        threads, tables = self.threads, self.tables
        has_record = threads.active(hits["has_table_index"] != 0)
        is_shaded = is_hit(hits) & ~has_flag(hits["RayFlags"], RayFlag.SkipClosestHitShader)
        for stage, table, label, is_chosen in (
            (Stage.closesthit, tables.hit_groups, "hit group", is_shaded),
            (Stage.miss, tables.miss, "miss", hits["status"] == Status.miss),
        ):
            chosen = np.flatnonzero(has_record & is_chosen)
            indices = hits["ShaderTableIndex"][chosen]
            for entry, lanes in _look_up(threads, table, label, chosen, indices):
                if stage in entry.shaders:
                    self.run(entry.shaders[stage], lanes, hits.take(lanes))


def _look_up(
    threads: Threads, table: list[_Entry], label: str, lanes: Array, indices: Array
) -> Iterator[tuple[_Entry, Array]]:
    """Each record that `indices` select, with the lanes that select it."""
    for index, places in grouped(indices):
        if index >= len(table):
            message = f"it needs record {index} of the {label} table, which has {len(table)}"
            raise threads.error(message, lanes[places[0]])
        yield table[index], lanes[places]


class _Search:
    """The part of `TraceRay` that finds the closest hit, by intersection and any-hit shaders."""

    def __init__(self, call: _Call, structure: AccelerationStructure, operands: Sequence[Array]):
        self._call, threads = call, call.threads
        self._lanes = lanes = np.flatnonzero(threads.mask)
        flags, masks, *self._indexing = [threads.spread(operand) for operand in operands[:5]]
        rays = new_rays(threads.count, flags, tuple(operands[5:])).take(lanes)
        self._traversal = Traversal(threads.count)
        added = call.tables.pipeline.flags
        self._traversal.start(threads, lanes, structure, rays, masks[lanes], added)

    def closest_hits(self) -> Array:
        """A hit object for each lane."""
        traversal, threads, pending = self._traversal, self._call.threads, self._lanes
        table, (contribution, multiplier, _) = self._call.tables.hit_groups, self._indexing
        while len(pending := traversal.proceed(pending)):
            indices = hit_objects.hit_group_index(traversal.candidate, contribution, multiplier)
            for entry, lanes in _look_up(threads, table, "hit group", pending, indices[pending]):
                self._decide(entry, lanes)
        hit_objects.finish_search(traversal.committed, *self._indexing)
        return traversal.committed

    def _decide(self, entry: _Entry, lanes: Array) -> None:
        traversal, intersection = self._traversal, entry.shaders.get(Stage.intersection)
        is_procedural = traversal.candidate["status"][lanes] == Status.procedural
        if (misfits := lanes[is_procedural == (intersection is None)]).size:
            kind, needed = ("triangle", "procedural") if intersection else ("box", "for triangles")
            message = f"a ray meets a {kind}, but its hit group '{entry.record.name}' is {needed}"
            raise self._call.threads.error(message, misfits[0])
        if intersection is None:
            self._offer(entry, lanes)
            return
        hits = traversal.candidate.take(lanes)
        hits["RayTCurrent"] = traversal.committed["RayTCurrent"][lanes]
        self._call.run(intersection, lanes, hits, partial(self._report, entry, lanes))

    def _offer(self, entry: _Entry, lanes: Array) -> Array:
        """Commit the lanes' candidates, unless an any-hit shader objects. Says which it did."""
        traversal, outcomes = self._traversal, np.full(len(lanes), Outcome.accept)
        is_asked = traversal.candidate["is_opaque"][lanes] == 0
        if Stage.anyhit in entry.shaders and is_asked.any():
            asked, shader = lanes[is_asked], entry.shaders[Stage.anyhit]
            outcomes[is_asked] = self._call.run(shader, asked, traversal.candidate.take(asked))
        traversal.commit(lanes[outcomes != Outcome.ignore])
        traversal.abort(lanes[outcomes == Outcome.end_search])
        return np.asarray(outcomes != Outcome.ignore)

    def _report(self, entry: _Entry, lanes: Array, reporters: Threads, hits: Array) -> Array:
        """`reporters` run an intersection shader for `lanes`, and `hits` has what they report."""
        own, traversal = reporters.state(Invocation).hits, self._traversal
        offering = np.flatnonzero(reporters.active(is_in_interval(own, hits["RayTCurrent"])))
        is_accepted, is_over = np.zeros((2, reporters.count), bool)
        as_words(traversal.candidate)[lanes[offering]] = as_words(hits)[offering]
        self._call.threads.steps = reporters.steps
        is_accepted[offering] = self._offer(entry, lanes[offering])
        reporters.steps = self._call.threads.steps
        own["RayTCurrent"][is_accepted] = hits["RayTCurrent"][is_accepted]
        is_over[offering] = traversal.is_aborted(lanes[offering])
        reporters.end(is_over)
        return is_accepted


def _trace_ray(threads: Threads, structure: AccelerationStructure, *operands: Array) -> None:
    call = _Call(threads, operands[-1], is_trace=True)
    call.shade(_Search(call, structure, operands[:-1]).closest_hits())
    call.finish()


def _trace_object(threads: Threads, structure: AccelerationStructure, *operands: Array) -> Array:
    call = _Call(threads, operands[-1], is_trace=True)
    hits = _Search(call, structure, operands[:-1]).closest_hits()
    call.finish()
    return as_words(hits)


def _invoke(threads: Threads, hit_object: Array, payload: Array) -> None:
    call = _Call(threads, payload, is_trace=True)
    call.shade(hit_objects.records(threads, hit_object))
    call.finish()


def _call_shader(threads: Threads, index: Array, parameter: Array) -> None:
    call, running = _Call(threads, parameter, is_trace=False), np.flatnonzero(threads.mask)
    indices = threads.spread(index)[running]
    for entry, lanes in _look_up(threads, call.tables.callables, "callable", running, indices):
        call.run(entry.shaders[Stage.callable], lanes, no_hits(len(lanes)))
    call.finish()


def _report_hit(threads: Threads, t: Array, kind: Array, attributes: Array) -> Array:
    if (offer := threads.state(_Context).offer) is None:
        raise threads.error("only an intersection shader can report a hit")
    hits = hit_objects.records(threads, as_words(threads.state(Invocation).hits))
    hits["RayTCurrent"], hits["HitKind"] = t, kind
    set_attributes(threads, hits, np.arange(threads.count), passed_bytes(threads, attributes))
    return offer(threads, hits)


def _local_root_constant(threads: Threads, hit_object: Array, offset: Array) -> Array:
    tables, hits = threads.state(_Context).tables, hit_objects.records(threads, hit_object)
    words, offsets = np.zeros(threads.count, np.uint32), threads.spread(offset).astype(np.int64)
    for table, label, is_chosen in (
        (tables.hit_groups, "hit group", is_hit(hits)),
        (tables.miss, "miss", hits["status"] == Status.miss),
    ):
        chosen = np.flatnonzero(threads.active(is_chosen & (hits["has_table_index"] != 0)))
        indices = hits["ShaderTableIndex"][chosen]
        for (record, _), lanes in _look_up(threads, table, label, chosen, indices):
            data, at = record.local_root_data, offsets[lanes]
            if (strays := lanes[(at % 4 != 0) | (at + 4 > len(data))]).size:
                raise threads.error(
                    f"no constant starts at byte {offsets[strays[0]]} of the {len(data)} bytes of "
                    f"local root data of '{record.name}'",
                    strays[0],
                )
            words[lanes] = np.frombuffer(data, "<u4", len(data) // 4)[at // 4]
    return words


_HANDLERS: dict[OpInfo, Handler] = {
    **invocations.HANDLERS,
    **hit_objects.HANDLERS,
    Op.TraceRay: _trace_ray,
    Op.CallShader: _call_shader,
    Op.ReportHit: _report_hit,
    Op.HitObject_TraceRay: _trace_object,
    Op.HitObject_Invoke: _invoke,
    Op.HitObject_LoadLocalRootTableConstant: _local_root_constant,
}
