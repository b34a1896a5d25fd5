"""What each function of a library needs: resources, imports, features, a model and a stage."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dxpass.analysis.flags.rules import function_flags
from dxpass.analysis.groupshared import using_functions
from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.subobjects import subobjects_of
from dxpass.dxil.model.target import STAGE_MODELS, Version
from dxpass.dxil.operations.barriers import (
    ALL_MEMORY,
    FENCE_DEVICE,
    GROUP_SEMANTICS,
    GROUP_SYNC,
    GROUPSHARED_MEMORY,
    NODE_RECORD_MEMORY,
    REORDER_SCOPE,
    UAV_MEMORY,
)
from dxpass.dxil.operations.calls import Op, OpInfo, is_op_function, op_of
from dxpass.dxil.operations.families import DISPATCHED_STAGES
from dxpass.formats.container.parts.stage_state import runtime_resources
from dxpass.formats.container.parts.versions import format_version
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, Module
from dxpass.ir.types import I64


def _mask(stages: Iterable[int]) -> int:
    return sum(1 << stage for stage in stages)


_ANY_STAGE = _mask(range(Stage.invalid))
_GROUP_STAGES = _mask(DISPATCHED_STAGES)
_BEFORE_MESH, _BEFORE_NODE = _mask(range(Stage.mesh)), _mask(range(Stage.node))
# The linker can rewrite these for any shader model.
_TRANSLATED = (
    *(Op.RawBufferLoad, Op.RawBufferStore, Op.CreateHandleForLib, Op.AnnotateHandle),
    *(Op.CreateHandleFromBinding, Op.QuadVote, Op.BarrierByMemoryType),
)
# These came with 6.9, but the validator asks no shader model for them in a library's record.
_UNVERSIONED = (Op.VectorReduceAnd, Op.VectorReduceOr, Op.FDot)
_FIRST_DERIVATIVES = (
    *(Op.Sample, Op.SampleBias, Op.SampleCmp, Op.CalculateLOD),
    *(Op.DerivCoarseX, Op.DerivCoarseY, Op.DerivFineX, Op.DerivFineY),
)
_FLAG_MODELS = {
    Flag.ViewID | Flag.Barycentrics: (6, 1),
    Flag.ShadingRate: (6, 4),
    Flag.Raytracing_1_1 | Flag.SamplerFeedback: (6, 5),
    Flag.AtomicInt64OnTypedResource | Flag.AtomicInt64OnGroupShared: (6, 6),
    Flag.AtomicInt64OnHeapResource | Flag.ResourceHeapIndexing | Flag.SamplerHeapIndexing: (6, 6),
    Flag.AdvancedTextureOps | Flag.WriteableMSAATextures: (6, 7),
    Flag.SampleCmpGradientOrBias | Flag.ExtendedCommandInfo: (6, 8),
}
_NATIVE_16BIT = Flag.LowPrecisionPresent | Flag.NativeLowPrecisionMode


class LinkNeeds(NamedTuple):
    """`stages` has a bit for each stage that will do."""

    model: Version = (6, 0)
    stages: int = _ANY_STAGE

    def joined(self, other: "LinkNeeds") -> "LinkNeeds":
        return LinkNeeds(max(self.model, other.model), self.stages & other.stages)


class LibraryFunction(NamedTuple):
    """`resources` and `imports` are those that the function itself names, without its callees'."""

    function: Function
    entry: EntryPoint | None
    resources: list[Resource]
    imports: list[Function]
    flags: int
    needs: LinkNeeds

    @property
    def stage(self) -> Stage:
        return self.entry.stage if self.entry else Stage.library


def library_functions(module: Module) -> list[LibraryFunction]:
    """Each function that the library defines, as its validator sees it."""
    flags = function_flags(module)
    if (1, 5) <= format_version(module) < (1, 8):
        tier = Flag.Raytracing_1_1 * any(each.needs_tier_1_1 for each in subobjects_of(module))
        flags = {function: mask | tier for function, mask in flags.items()}
    entries = {entry.function: entry for entry in entry_points(module)}
    needs = function_requirements(module, entries, flags)
    found = {
        each: LibraryFunction(each, entries.get(each), [], [], flags[each], needs[each])
        for each in module.definitions()
    }
    for resource in runtime_resources(module):
        for function in using_functions(resource.variable) if resource.variable else ():
            found[function].resources.append(resource)
    for callee in imported_functions(module):
        for function in using_functions(callee):
            found[function].imports.append(callee)
    return list(found.values())


def imported_functions(module: Module) -> list[Function]:
    """Those that the library calls and does not define."""
    return [
        callee
        for callee in module.functions.values()
        if callee.users and not (callee.blocks or callee.intrinsic or is_op_function(callee))
    ]


def function_requirements(
    module: Module, entries: Mapping[Function | None, EntryPoint], flags: Mapping[Function, int]
) -> dict[Function, LinkNeeds]:
    """As the module's validator reckons them. Before 1.8, callees do not count."""
    version = format_version(module)
    needs = dict.fromkeys(module.definitions(), LinkNeeds())
    for callee in filter(is_op_function, module.functions.values()):
        # Calls of one operation through one declaration need the same, unless they are barriers.
        seen = set()
        for call in callee.calls():
            kind = call.function, call.operands[:1]
            if kind not in seen and (op := op_of(call)):
                needs[call.function] = needs[call.function].joined(_of_call(call, op, version))
                if "barrier" not in op.traits:
                    seen.add(kind)
    pending = list(needs) if version >= (1, 8) else []
    while pending:
        callee = pending.pop()
        for caller in [call.function for call in callee.calls()]:
            if (joined := needs[caller].joined(needs[callee])) != needs[caller]:
                needs[caller] = joined
                pending.append(caller)
    return {
        function: need.joined(_of_function(entries.get(function), flags[function], version))
        for function, need in needs.items()
    }


def _of_function(entry: EntryPoint | None, flags: int, version: Version) -> LinkNeeds:
    models = [(6, 0), *[model for mask, model in _FLAG_MODELS.items() if flags & mask]]
    if version < (1, 8):
        models = [model for model in models if model <= (6, 1)]
    if flags & _NATIVE_16BIT == _NATIVE_16BIT:
        models.append((6, 2))
    if entry is None or entry.stage is Stage.library:
        known = _BEFORE_MESH if version < (1, 5) else _BEFORE_NODE
        return LinkNeeds(max(models), known if version < (1, 8) else _ANY_STAGE)
    if version >= (1, 8):
        models.append(STAGE_MODELS.get(entry.stage, (6, 0)))
        if flags & Flag.UsesDerivatives and 1 << entry.stage & _GROUP_STAGES:
            models.append((6, 6))
        if entry.wave_size and entry.wave_size[0]:
            models.append((6, 8) if entry.wave_size[1] else (6, 6))
    return LinkNeeds(max(models), 1 << entry.stage)


def _of_call(call: Instruction, op: OpInfo, version: Version) -> LinkNeeds:
    model = (6, 0) if op in _TRANSLATED or op in _UNVERSIONED else op.min_model
    need = LinkNeeds(model, _mask(op.stages) & _ANY_STAGE)
    if version < (1, 8) and op in _FIRST_DERIVATIVES:
        return need._replace(stages=need.stages & ~_GROUP_STAGES)
    if version < (1, 5):
        return need._replace(stages=_BEFORE_MESH) if "wave" in op.traits else need
    if "barrier" in op.traits:
        return need.joined(_of_barrier(call, op))
    is_wide_atomic = op in (Op.AtomicBinOp, Op.AtomicCompareExchange) and call.type is I64
    is_new_handle = version == (1, 6) and op in (Op.AnnotateHandle, Op.CreateHandleFromBinding)
    return need._replace(model=(6, 6)) if is_wide_atomic or is_new_handle else need


def _of_barrier(call: Instruction, op: OpInfo) -> LinkNeeds:
    group = _GROUP_STAGES | _mask([Stage.library, Stage.node])
    if op is Op.Barrier:
        mode = int_value(op.arg(call, "barrierMode"))
        return LinkNeeds(stages=_ANY_STAGE if mode in (None, FENCE_DEVICE) else group)
    semantics = int_value(op.arg(call, "SemanticFlags")) or 0
    if semantics & REORDER_SCOPE and op is not Op.BarrierByNodeRecordHandle:
        return LinkNeeds((6, 9), _mask([Stage.library, Stage.raygeneration]))
    memory = int_value(call.operands[1]) or 0 if op is Op.BarrierByMemoryType else 0
    # "All memory" means all that the stage has, so it asks for no stage.
    named = 0 if memory == ALL_MEMORY else memory
    has_effect = (
        memory & GROUPSHARED_MEMORY or semantics & GROUP_SYNC or (memory & UAV_MEMORY and semantics)
    )
    model = (6, 0) if has_effect and not named & NODE_RECORD_MEMORY else (6, 8)
    if op is Op.BarrierByNodeRecordHandle or named & NODE_RECORD_MEMORY:
        return LinkNeeds(model, _mask([Stage.library, Stage.node]))
    needs_group = named & GROUPSHARED_MEMORY or semantics & GROUP_SEMANTICS
    return LinkNeeds(model, group if needs_group else _ANY_STAGE)
