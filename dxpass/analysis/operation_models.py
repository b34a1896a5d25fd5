"""Which shader model one call of a DXIL operation needs, and how far down it can be rewritten."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from dxpass.analysis.handles import HandleTracer
from dxpass.dxil.enums import COMPARISON_SAMPLER, Stage
from dxpass.dxil.model.resources import read_properties
from dxpass.dxil.model.target import OLDEST_MODEL, Version
from dxpass.dxil.operations.barriers import (
    ALL_MEMORY,
    GROUPSHARED_MEMORY,
    REORDER_SCOPE,
    UAV_MEMORY,
)
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.operations.families import NEWER_BARRIERS
from dxpass.ir.constants import ConstantInt, Undef, int_value, is_zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import HALF, I64, IntType, scalar_bits

# A construct, the model that brought it, and the lowest that it can be rewritten for, if any.
Need = tuple[str, Version, Version | None]

CLASSIFYING_OPS = (Op.IsNaN, Op.IsInf, Op.IsFinite, Op.IsNormal)
_FORCE_OMM_2_STATE = 0x400
_IMMEDIATE_OFFSETS = range(-8, 8)
_FLOORS = {
    **dict.fromkeys((Op.AnnotateHandle, Op.CreateHandleFromBinding), OLDEST_MODEL),
    **dict.fromkeys((Op.RawBufferLoad, Op.RawBufferStore), OLDEST_MODEL),
    **dict.fromkeys((Op.RawBufferVectorLoad, Op.RawBufferVectorStore), OLDEST_MODEL),
    **dict.fromkeys((Op.VectorReduceAnd, Op.VectorReduceOr, Op.FDot), OLDEST_MODEL),
    **dict.fromkeys((Op.Dot2AddHalf, Op.Dot4AddI8Packed, Op.Dot4AddU8Packed), OLDEST_MODEL),
    **dict.fromkeys((Op.Pack4x8, Op.Unpack4x8, Op.QuadVote), OLDEST_MODEL),
}
_MODE_PARAMETERS = {Op.Pack4x8: "packMode", Op.Unpack4x8: "unpackMode", Op.QuadVote: "op"}


def needs_of_call(
    op: OpInfo, call: Instruction, stage: Stage, handles: Callable[[], HandleTracer]
) -> Iterator[Need]:
    """`stage` is the module's."""
    if op.min_model > OLDEST_MODEL:
        yield f"the operation {op}", op.min_model, floor_of(op, call, stage)
    if len(call.operands) < 2:
        return
    first = call.operands[1].type
    if first.lanes and op.min_model < (6, 9):
        yield f"{op} on a vector", (6, 9), OLDEST_MODEL
    if op in CLASSIFYING_OPS and first.scalar is HALF:
        yield f"{op} on a 16-bit value", (6, 9), OLDEST_MODEL
    if op.result == "$r" or op is Op.RawBufferStore:
        yield from _of_resource_access(op, call)
    elif op in (Op.AtomicBinOp, Op.AtomicCompareExchange) and call.type is I64:
        yield "a 64-bit atomic", (6, 6), None
    elif op in NEWER_BARRIERS and (int_value(call.operands[2]) or 0) & REORDER_SCOPE:
        yield "a barrier with reorder scope", (6, 9), None
    elif op is Op.AnnotateHandle:
        properties = read_properties(call.operands[2])
        if properties is not None and properties.reorder_coherent:
            yield "a reordercoherent handle", (6, 9), None
    elif op is Op.CalculateLOD:
        sampler = handles().properties_of(op.arg(call, "sampler"))
        if sampler is not None and sampler.sampler_kind == COMPARISON_SAMPLER:
            yield f"{op} with a comparison sampler", (6, 8), None


def floor_of(op: OpInfo, call: Instruction, stage: Stage) -> Version | None:
    """The lowest model whose operations can do this call's work; None if only its own can."""
    if op in _MODE_PARAMETERS and int_value(op.arg(call, _MODE_PARAMETERS[op])) is None:
        return None
    if op is Op.SampleCmpLevel:
        return OLDEST_MODEL if is_zero(op.arg(call, "lod")) else None
    if op is Op.IsHelperLane:
        return None if stage in (Stage.pixel, Stage.library) else OLDEST_MODEL
    if op is Op.AllocateRayQuery2:
        ray_flags, query_flags = map(int_value, call.operands[1:])
        is_plain = ray_flags is not None and query_flags == 0 and not ray_flags & _FORCE_OMM_2_STATE
        return Op.AllocateRayQuery.min_model if is_plain else None
    if op in (Op.BarrierByMemoryType, Op.BarrierByMemoryHandle):
        memory, semantics = barrier_flags(op, call)
        is_old_memory = memory == ALL_MEMORY or memory in range(UAV_MEMORY + GROUPSHARED_MEMORY + 1)
        return OLDEST_MODEL if is_old_memory and semantics in range(REORDER_SCOPE) else None
    return _FLOORS.get(op)


def barrier_flags(op: OpInfo, call: Instruction) -> tuple[int | None, int | None]:
    """The kinds of memory and the semantics of a 6.8 barrier, where they are constant."""
    memory = UAV_MEMORY if op is Op.BarrierByMemoryHandle else int_value(call.operands[1])
    return memory, int_value(call.operands[2])


def _of_resource_access(op: OpInfo, call: Instruction) -> Iterator[Need]:
    element = next(iter(op.overloads_of(call)), call.type)
    if op in (Op.RawBufferLoad, Op.RawBufferStore) and scalar_bits(element) == 64:
        yield f"{op} of 64-bit values", (6, 3), OLDEST_MODEL
    if "offset2" not in op.positions:
        return
    if "sampler" in op.positions and isinstance(element, IntType):
        yield "sampling an integer texture", (6, 7), None
    for offset in [op.arg(call, f"offset{axis}") for axis in range(3)]:
        is_immediate = isinstance(offset, ConstantInt) and offset.signed in _IMMEDIATE_OFFSETS
        if not is_immediate and not isinstance(offset, Undef):
            yield "a texel offset that is not a constant from -8 to 7", (6, 7), None
            return
