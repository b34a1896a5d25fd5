"""Does the work of newer DXIL operations with older ones."""

from __future__ import annotations

from collections.abc import Callable

from dxpass.analysis import operation_models as facts
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.target import Target
from dxpass.dxil.operations.barriers import (
    ALL_MEMORY,
    DEVICE_SCOPE,
    FENCE_DEVICE,
    FENCE_GROUP_UAV,
    FENCE_GROUPSHARED,
    GROUP_SCOPE,
    GROUP_SEMANTICS,
    GROUP_SYNC,
    GROUPSHARED_MEMORY,
    UAV_MEMORY,
)
from dxpass.dxil.operations.calls import Op, OpInfo, emit, op_of
from dxpass.ir.constants import FALSE, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import FLOAT, I32
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter, Result
from dxpass.rewrite.expansions.hlsl_expansions import classify

_PACKING_RANGES = {1: (0, 255), 2: (-128, 127)}
_QUAD_DIRECTIONS = range(3)


def replace_with_older(call: Instruction, target: Target) -> bool:
    """Rewrite a call that is too new for the target, if this module knows how.

    The caller asks `floor_of` first. That refuses the calls whose operands or stage no
    replacement can honour, such as a sample at a level other than 0.
    """
    op, callee = op_of(call), call.callee
    if op is None or callee is None or op not in _REPLACEMENTS:
        return False
    if not op.has_types_of(call):
        raise error_at(call, f"this call does not have the types that {op} takes")
    e = Emitter(call, target)
    e.finish(_REPLACEMENTS[op](e, *call.operands[1:]))
    e.module.erase_uncalled([callee])
    return True


def _bytes_of(e: Emitter, word: Value, *, signed: bool) -> list[Value]:
    def byte(start: int) -> Value:
        if signed:
            return e.math("ashr", e.math("shl", word, 24 - start) if start < 24 else word, 24)
        low = e.math("lshr", word, start) if start else word
        return e.math("and", low, 255) if start < 24 else low

    return [byte(start) for start in range(0, 32, 8)]


def _dot4_add(mad: OpInfo) -> Callable[..., Value]:
    def replace(e: Emitter, total: Value, *words: Value) -> Value:
        for a, b in zip(*[_bytes_of(e, word, signed=mad is Op.IMad) for word in words]):
            total = e.op(mad, a, b, total)
        return total

    return replace


def _dot2_add(e: Emitter, total: Value, *halves: Value) -> Value:
    product = e.op(Op.Dot2, *[e.cast("fpext", half, FLOAT) for half in halves])
    return e.math("fadd", total, product)


def _unpack(e: Emitter, mode: Value, word: Value) -> Result:
    element = e.source.type.parts[0]
    return [e.resize(byte, element) for byte in _bytes_of(e, word, signed=int_value(mode) == 1)]


def _pack(e: Emitter, mode: Value, *values: Value) -> Value:
    limits = _PACKING_RANGES.get(int_value(mode) or 0)

    def placed(index: int) -> Value:
        value = e.resize(values[index], I32, signed=True)
        if limits:
            value = e.op(Op.IMin, e.op(Op.IMax, value, limits[0]), limits[1])
        byte = e.math("and", value, 255)
        return e.math("shl", byte, 8 * index) if index else byte

    return e.fold("or", map(placed, range(4)))


def _quad_vote(e: Emitter, condition: Value, kind: Value) -> Value:
    own = e.cast("zext", condition, I32)
    votes = [own, *[e.op(Op.QuadOp, own, direction) for direction in _QUAD_DIRECTIONS]]
    return e.compare("ne", e.fold("and" if int_value(kind) else "or", iter(votes)), 0)


def _barrier(e: Emitter, *_: Value) -> None:
    """The old barrier cannot name one resource, or wait without a fence: it does more instead."""
    op = op_of(e.source)
    assert op is not None
    memory, semantics = (flags or 0 for flags in facts.barrier_flags(op, e.source))
    if memory == ALL_MEMORY and not _may_have_group(e, semantics):
        memory = UAV_MEMORY
    mode = FENCE_GROUPSHARED * bool(memory & GROUPSHARED_MEMORY)
    if memory & UAV_MEMORY and semantics & DEVICE_SCOPE:
        mode |= FENCE_DEVICE
    elif memory & UAV_MEMORY and semantics & GROUP_SCOPE:
        mode |= FENCE_GROUP_UAV
    if semantics & GROUP_SYNC:
        mode = (mode or FENCE_GROUPSHARED) | GROUP_SYNC
    if mode:
        e.op(Op.Barrier, mode)


def _may_have_group(e: Emitter, semantics: int) -> bool:
    if semantics & GROUP_SEMANTICS:
        return True
    stages = {entry.function: entry.stage for entry in entry_points(e.module)}
    stage = stages.get(e.source.function, e.target.stage)
    return stage is Stage.library or stage in Op.ThreadId.stages


def _classification(op: OpInfo) -> Callable[..., Value]:
    return lambda e, x: classify(e, op, x)


_REPLACEMENTS: dict[OpInfo, Callable[..., Result]] = {
    Op.Dot2AddHalf: _dot2_add,
    Op.Dot4AddI8Packed: _dot4_add(Op.IMad),
    Op.Dot4AddU8Packed: _dot4_add(Op.UMad),
    Op.Unpack4x8: _unpack,
    Op.Pack4x8: _pack,
    Op.QuadVote: _quad_vote,
    Op.IsHelperLane: lambda e: FALSE,
    Op.SampleCmpLevel: lambda e, *args: emit(
        e, Op.SampleCmpLevelZero, *args[:-1], result=e.source.type
    ),
    Op.AllocateRayQuery2: lambda e, ray_flags, _: e.op(Op.AllocateRayQuery, ray_flags),
    Op.BarrierByMemoryType: _barrier,
    Op.BarrierByMemoryHandle: _barrier,
    **{op: _classification(op) for op in facts.CLASSIFYING_OPS},
}
