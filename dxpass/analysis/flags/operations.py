"""The shader flags that calls of DXIL operations set. These are DXC's rules, quirks included."""

from collections.abc import Callable
from typing import NamedTuple

from dxpass.analysis.handles import HandleTracer
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.target import Target
from dxpass.dxil.operations.barriers import (
    ALL_MEMORY,
    FENCE_DEVICE,
    GROUP_SEMANTICS,
    GROUPSHARED_MEMORY,
)
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.traits import Trait
from dxpass.ir.constants import Constant, ConstantFloat, Undef, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable
from dxpass.ir.types import DOUBLE, I64
from dxpass.ir.values import Value


class Facts(NamedTuple):
    target: Target
    handles: HandleTracer


Rule = Callable[[Instruction, OpInfo, Facts], int]


def handle_flags(resource: Resource | None) -> int:
    """What making a handle sets. The caller drops ResMayNotAlias where it does not apply."""
    if resource is None or not resource.is_uav:
        return 0
    return Flag.ResMayNotAlias | Flag.WriteableMSAATextures * resource.kind.is_multisampled


def typed_load_flags(resource: Resource | None, target: Target) -> int:
    if resource is None or not resource.is_uav:
        return 0
    several = resource.kind.is_typed and resource.component_count > 1
    return Flag.TypedUAVLoadAdditionalFormats * (several or target.validator == (1, 0))


def clamp_flags(clamp: Value, target: Target) -> int:
    absent = isinstance(clamp, Undef) or (isinstance(clamp, ConstantFloat) and clamp.value == 0)
    return Flag.TiledResources * (not absent and target.validator >= (1, 8))


def _maker(handle: Value) -> Instruction | None:
    """DXC follows only the first way into a phi or select."""
    seen = set()
    while isinstance(handle, Instruction) and handle.opcode in ("phi", "select"):
        if handle in seen or not handle.operands:
            return None
        seen.add(handle)
        handle = handle.operands[handle.opcode == "select"]
    return handle if isinstance(handle, Instruction) else None


def _is_array_element(maker: Instruction) -> bool:
    """DXC loses track of a library's resource when it is loaded from an array."""
    load = maker.operands[1]
    return op_of(maker) is Op.CreateHandleForLib and not (
        isinstance(load, Instruction) and isinstance(load.operands[0], GlobalVariable)
    )


def _properties(handle: Value, facts: Facts) -> Resource | None:
    maker = _maker(handle)
    if maker is None or op_of(maker) in (None, Op.CreateHandleFromBinding):
        return None
    return None if _is_array_element(maker) else facts.handles.properties_of(maker)


def _offsets(call: Instruction, op: OpInfo, facts: Facts) -> int:
    # DXC overlooks the second offset of a load.
    axes = (0, 2) if op is Op.TextureLoad else range(3)
    offsets = [op.arg(call, f"offset{axis}") for axis in axes]
    return Flag.AdvancedTextureOps * (not all(isinstance(x, Constant) for x in offsets))


def _clamp(call: Instruction, op: OpInfo, facts: Facts) -> int:
    return clamp_flags(call.operands[-1], facts.target)


def _typed_load(call: Instruction, op: OpInfo, facts: Facts) -> int:
    return typed_load_flags(_properties(call.operands[1], facts), facts.target)


def _handle(call: Instruction, op: OpInfo, facts: Facts) -> int:
    return handle_flags(_properties(call, facts))


def _heap(call: Instruction, op: OpInfo, facts: Facts) -> int:
    sampler = int_value(op.arg(call, "samplerHeap"))
    return Flag.SamplerHeapIndexing if sampler else Flag.ResourceHeapIndexing


def _atomic(call: Instruction, op: OpInfo, facts: Facts) -> int:
    if call.type is not I64:
        return 0
    properties, maker = _properties(call.operands[1], facts), _maker(call.operands[1])
    flags = Flag.AtomicInt64OnTypedResource * (properties is not None and properties.kind.is_typed)
    annotated = maker.operands[1] if maker and op_of(maker) is Op.AnnotateHandle else None
    if isinstance(annotated, Instruction) and op_of(annotated) in _BOUND_MAKERS:
        resource = facts.handles.resource_of(annotated)
        if resource is not None and resource.is_uav and not _is_array_element(annotated):
            return flags
    return flags | Flag.AtomicInt64OnHeapResource


def _fma(call: Instruction, op: OpInfo, facts: Facts) -> int:
    return Flag.DoubleExtensions * (call.type is DOUBLE)


def _barrier(call: Instruction, op: OpInfo, facts: Facts) -> int:
    first, last = int_value(call.operands[1]), int_value(call.operands[-1])
    if op is Op.Barrier:
        return Flag.RequiresGroup * (first not in (None, FENCE_DEVICE))
    shared = first is not None and first != ALL_MEMORY and first & GROUPSHARED_MEMORY
    return Flag.RequiresGroup * bool(shared or (last or 0) & GROUP_SEMANTICS)


_BOUND_MAKERS = (Op.CreateHandleFromBinding, Op.CreateHandleForLib)
_IMPLICIT_SAMPLES = (Op.Sample, Op.SampleBias, Op.SampleCmp, Op.SampleCmpBias)
_DERIVATIVES = (Op.DerivCoarseX, Op.DerivCoarseY, Op.DerivFineX, Op.DerivFineY, Op.CalculateLOD)
# Each of these sets or clears SampleCmpGradientOrBias, so in DXC a function's last one decides.
CLAMPED_SAMPLES = (*_IMPLICIT_SAMPLES, Op.SampleGrad, Op.SampleCmpGrad)

_RULES: list[tuple[int | Rule, tuple[OpInfo, ...]]] = [
    (Flag.TiledResources, (Op.CheckAccessFullyMapped,)),
    (Flag.ShaderExtensions, (Op.Msad,)),
    (Flag.InnerCoverage, (Op.InnerCoverage,)),
    (Flag.ViewID, (Op.ViewID,)),
    (Flag.Raytracing_1_1, (Op.AllocateRayQuery, Op.AllocateRayQuery2, Op.GeometryIndex)),
    (Flag.Barycentrics, (Op.AttributeAtVertex,)),
    (Flag.UsesDerivatives, _IMPLICIT_SAMPLES + _DERIVATIVES),
    (Flag.SampleCmpGradientOrBias, (Op.SampleCmpGrad, Op.SampleCmpBias)),
    (Flag.AdvancedTextureOps, (Op.SampleCmpLevel, Op.TextureGatherRaw, Op.TextureStoreSample)),
    (Flag.WriteableMSAATextures, (Op.TextureStoreSample,)),
    (Flag.ExtendedCommandInfo, (Op.StartVertexLocation, Op.StartInstanceLocation)),
    (Flag.RequiresGroup, (Op.GetGroupWaveIndex, Op.GetGroupWaveCount)),
    (_offsets, (*CLAMPED_SAMPLES, Op.SampleLevel, Op.SampleCmpLevelZero, Op.TextureLoad)),
    (_clamp, CLAMPED_SAMPLES),
    (_typed_load, (Op.BufferLoad, Op.TextureLoad)),
    (_handle, (Op.CreateHandle, Op.CreateHandleForLib, Op.AnnotateHandle)),
    (_heap, (Op.CreateHandleFromHeap,)),
    (_atomic, (Op.AtomicBinOp, Op.AtomicCompareExchange)),
    (_fma, (Op.Fma,)),
    (_barrier, (Op.Barrier, Op.BarrierByMemoryType, Op.BarrierByMemoryHandle)),
    (_barrier, (Op.BarrierByNodeRecordHandle,)),
]
_TRAIT_FLAGS = {Trait.wave: Flag.WaveOps, Trait.feedback: Flag.SamplerFeedback}


class CallRules(dict[OpInfo, list[int | Rule]]):
    """The rules of each operation, gathered when it is first met."""

    def __missing__(self, op: OpInfo) -> list[int | Rule]:
        found = self[op] = [rule for rule, ops in _RULES if op in ops]
        found += [_TRAIT_FLAGS[trait] for trait in op.traits if trait in _TRAIT_FLAGS]
        return found

    def flags(self, call: Instruction, op: OpInfo, facts: Facts) -> int:
        flags = 0
        for rule in self[op]:
            flags |= rule if isinstance(rule, int) else rule(call, op, facts)
        return flags
