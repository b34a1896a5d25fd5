"""Runs one ray shader by itself. Where it would start another shader, the call is logged."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.execute.engine.lanes import Array, DType, stacked, uniform
from dxpass.execute.engine.threads import Handler, Roster, Threads
from dxpass.execute.engine.warning_log import Hazard
from dxpass.execute.rays.hits import (
    FIELDS,
    HIT,
    RayFlag,
    Status,
    as_words,
    has_flag,
    new_rays,
    no_hits,
)
from dxpass.execute.rays.traversal import Traversal
from dxpass.execute.resources.acceleration import AccelerationStructure
from dxpass.execute.stages.base import Input, ShaderStage
from dxpass.execute.stages.rays import hit_objects, invocations
from dxpass.execute.stages.rays.invocations import (
    Invocation,
    call_shader,
    is_in_interval,
    parameter_types,
    passed_bytes,
    passed_type,
)
from dxpass.execute.stages.registers import Values
from dxpass.execute.stages.structs import Struct
from dxpass.ir.types import PointerType, StructType, Type
from dxpass.ir.values import Value

LOGGED_CALLS = 8
_INDEX, _DIMENSIONS, _ROOT_DATA = "DispatchRaysIndex", "DispatchRaysDimensions", "local_root_data"
_ROOT_DATA_WORDS = 16
_MAX_STRUCT_BYTES = 1 << 16
_FLOAT, _WORD = np.dtype(np.float32), np.dtype(np.uint32)
_READ_BY_REPORT_HIT = ("RayTMin", "RayTCurrent", "RayFlags")
_TRACE_COLUMNS = {"indices": (5, _WORD), "ray": (8, _FLOAT), "distance": (1, _FLOAT)}
# What the log keeps of each call besides its payload or attributes, with the width of each.
_LOG_COLUMNS: dict[OpInfo, Mapping[str, tuple[int, DType]]] = {
    Op.TraceRay: _TRACE_COLUMNS,
    Op.HitObject_TraceRay: _TRACE_COLUMNS,
    Op.HitObject_Invoke: {"indices": (3, _WORD), "ray": (8, _FLOAT)},
    Op.CallShader: {"indices": (1, _WORD)},
    Op.ReportHit: {"indices": (1, _WORD), "distance": (1, _FLOAT)},
}


def _may_be_read(pointer: Value) -> bool:
    return any(
        _may_be_read(user) if user.opcode == "getelementptr" else user.opcode != "store"
        for user in pointer.users
    )


class _Log:
    """The first calls that each lane makes of one operation, with one type of struct."""

    def __init__(self, op: OpInfo, lanes: int, size: int) -> None:
        self.counts = np.zeros((lanes, 1), np.uint32)
        self.structs = np.zeros((lanes, LOGGED_CALLS, size), np.uint8)
        self.columns = {
            name: np.zeros((lanes, LOGGED_CALLS, width), dtype)
            for name, (width, dtype) in _LOG_COLUMNS[op].items()
        }


class _Surroundings(NamedTuple):
    """What stands in for the pipeline."""

    logs: dict[tuple[OpInfo, Type], _Log]
    root_data: Array


def _log(threads: Threads, pointer: Array, **columns: Array) -> None:
    op = op_of(threads.inst)
    assert op is not None
    log = threads.state(_Surroundings).logs[op, passed_type(threads)]
    has_room = log.counts[:, 0] < LOGGED_CALLS
    if (thread := threads.first(~has_room)) is not None:
        threads.warn(Hazard.limit, f"only the first {LOGGED_CALLS} of these calls are kept", thread)
    lanes = np.flatnonzero(threads.active(has_room))
    turns = log.counts[lanes, 0]
    log.structs[lanes, turns] = passed_bytes(threads, pointer)[lanes]
    for name, values in columns.items():
        log.columns[name][lanes, turns] = threads.spread(values)[lanes]
    log.counts[threads.mask] += 1


def _trace(threads: Threads, structure: AccelerationStructure, *operands: Array) -> Array:
    """With no hit groups to ask, every triangle is hit and every box is empty."""
    flags, masks, *indexing = [threads.spread(operand) for operand in operands[:5]]
    traversal, ray, lanes = Traversal(threads.count), operands[5:-1], np.flatnonzero(threads.mask)
    rays = new_rays(threads.count, flags, ray).take(lanes)
    traversal.start(threads, lanes, structure, rays, masks[lanes])
    while len(lanes := traversal.proceed(lanes)):
        traversal.commit(lanes[traversal.candidate["status"][lanes] == Status.triangle])
    hits = traversal.committed
    hit_objects.finish_search(hits, *indexing)
    distance = hits["RayTCurrent"][:, None]
    _log(
        threads, operands[-1], indices=stacked(*operands[:5]), ray=stacked(*ray), distance=distance
    )
    return as_words(hits)


def _invoke(threads: Threads, hit_object: Array, payload: Array) -> None:
    hits = hit_objects.records(threads, hit_object)
    indices = ("status", "RayFlags", "ShaderTableIndex")
    ray = ("WorldRayOrigin", "RayTMin", "WorldRayDirection", "RayTCurrent")
    _log(
        threads,
        payload,
        indices=np.column_stack([hits[field] for field in indices]),
        ray=np.column_stack([hits[field] for field in ray]),
    )


def _report_hit(threads: Threads, t: Array, kind: Array, attributes: Array) -> Array:
    """With no any-hit shader to object, a hit within the ray's interval is accepted."""
    _log(threads, attributes, indices=kind[:, None], distance=t[:, None])
    hits = threads.state(Invocation).hits
    is_accepted = threads.active(is_in_interval(hits, t))
    hits["RayTCurrent"][is_accepted] = threads.spread(t)[is_accepted]
    threads.end(is_accepted & has_flag(hits["RayFlags"], RayFlag.AcceptFirstHitAndEndSearch))
    return is_accepted


def _local_root_constant(threads: Threads, hit_object: Array, offset: Array) -> Array:
    """All records have the same data, which is zero past its end."""
    words, index = threads.state(_Surroundings).root_data, threads.spread(offset // 4)
    found = threads.spread(words)[np.arange(threads.count), index % _ROOT_DATA_WORDS]
    has_record = hit_objects.records(threads, hit_object)["has_table_index"] != 0
    return np.where(has_record & (index < _ROOT_DATA_WORDS), found, uniform(0))


class RayStage(ShaderStage):
    """Any of the six ray-tracing stages. An invocation is a ray.

    The inputs are the system values that the shader reads, by the names of HLSL's functions, and
    the members of its `payload` and `attributes` by number, such as `payload.0`.

    The outputs are the payload's members, an any-hit shader's `outcome`, and a log for each
    operation that would start a shader: `TraceRay.Path.count` says how often each ray called
    `TraceRay` with a `struct Path`, and the other keys are (rays, calls, columns).
    """

    noun = "ray"
    handlers: ClassVar[Mapping[OpInfo, Handler]] = {
        **invocations.HANDLERS,
        **hit_objects.HANDLERS,
        Op.TraceRay: _trace,
        Op.HitObject_TraceRay: _trace,
        Op.HitObject_Invoke: _invoke,
        Op.HitObject_LoadLocalRootTableConstant: _local_root_constant,
        Op.CallShader: lambda threads, index, data: _log(threads, data, indices=index[:, None]),
        Op.ReportHit: _report_hit,
    }

    def _inputs(self) -> list[Input]:
        types = self._parameter_types()
        self.parameters = {name: self._struct(type, name) for name, type in types.items()}
        self._logged = {
            (op, pointer.pointee): self._struct(pointer.pointee, _log_name(op, pointer.pointee))
            for op in _LOG_COLUMNS
            for call in self.calls(op)
            if isinstance(pointer := call.operands[-1].type, PointerType) and pointer.pointee
        }
        used = {op.name for op in self.runner.program.operations}
        if Op.ReportHit.name in used:
            used.update(_READ_BY_REPORT_HIT)
        system_values = [
            # Unless it is given, a ray's index counts along x as a group's does.
            Input(_INDEX, (3,), _WORD, Semantic.GroupID),
            Input(_DIMENSIONS, (3,), _WORD),
            *[Input(key, HIT[key].shape or (1,), HIT[key].base) for key in FIELDS],
        ]
        inputs = [each for each in system_values if each.key in used]
        if Op.HitObject_LoadLocalRootTableConstant.name in used:
            inputs.append(Input(_ROOT_DATA, (_ROOT_DATA_WORDS,), _WORD))
        for struct, argument in zip(self.parameters.values(), self.runner.function.args):
            is_read = _may_be_read(argument)
            inputs += [
                Input(each.key, each.shape, each.dtype, is_read=is_read) for each in struct.members
            ]
        return inputs

    def _footprint(self) -> tuple[int, int]:
        logs = sum(LOGGED_CALLS * (struct.size + 64) for struct in self._logged.values())
        return 1, 4 * HIT.itemsize + logs + 16 * sum(x.size for x in self.parameters.values())

    def _run_batch(self, values: Values, items: range) -> Values:
        count, hits, zeros = len(items), no_hits(len(items)), np.zeros((1, 3), np.uint32)
        for key in values.keys() & FIELDS:
            hits[key] = values[key].reshape(hits[key].shape)
        system = Invocation(
            self.runner, values.get(_INDEX, zeros), values.get(_DIMENSIONS, zeros), hits
        )
        arguments = [struct.packed(values, count) for struct in self.parameters.values()]
        with self.runner.start(count, Roster.counting(self.noun, items[0]), system) as threads:
            logs = {key: _Log(key[0], threads.count, x.size) for key, x in self._logged.items()}
            threads.attach(_Surroundings(logs, threads.pad(values.get(_ROOT_DATA, zeros))))
            outputs = self._call(threads, arguments)
        if self.entry.stage is Stage.anyhit or system.outcome.any():
            outputs["outcome"] = system.outcome[:, None]
        for (op, type), log in logs.items():
            columns = {"count": log.counts, **log.columns}
            outputs |= {f"{_log_name(op, type)}.{key}": column for key, column in columns.items()}
            outputs |= self._logged[op, type].unpacked(log.structs)
        return {key: value[:count] for key, value in outputs.items()}

    def _parameter_types(self) -> dict[str, Type]:
        return parameter_types(self.runner.function, self.entry.stage)

    def _call(self, threads: Threads, arguments: list[Array]) -> Values:
        """`arguments` have each invocation's bytes."""
        results = call_shader(self.runner, threads, self.runner.function, arguments)
        return self.parameters["payload"].unpacked(results[0]) if results else {}

    def _struct(self, type: Type, key: str) -> Struct:
        layout = self.runner.program.layout
        self._require(f"size of {type}", layout.sizes.size_of(type), 0, _MAX_STRUCT_BYTES)
        return Struct(layout, type, key)


def _log_name(op: OpInfo, type: Type) -> str:
    return f"{op.name}.{type.name.partition('.')[2] if isinstance(type, StructType) else type}"
