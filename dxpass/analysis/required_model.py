"""The lowest shader model that a DXIL module fits, and what in it asks for more."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dxpass.analysis.calls import reached_from
from dxpass.analysis.flags.types import scan_function
from dxpass.analysis.operation_models import Need, needs_of_call
from dxpass.analysis.quad_layout import FIRST_WITH_SQUARE_QUADS, square_quad_calls
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.enums import ResourceKind, Semantic, Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import EntryPoint, entry_points, has_native_16bit
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.dxil.model.target import OLDEST_MODEL, STAGE_MODELS, Version, target_of, written_model
from dxpass.dxil.operations.calls import is_op_function, op_of
from dxpass.dxil.operations.families import COMPONENTS_OF_16_BITS, DISPATCHED_STAGES
from dxpass.dxil.operations.traits import Trait
from dxpass.dxil.vector_forms import CARRYING_STAGES
from dxpass.ir.diagnostics import Place
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Function, Module
from dxpass.ir.opcodes import BINARY, COMPARES, NUMERIC_CASTS
from dxpass.ir.types import I64

_SEMANTIC_MODELS = {
    **{Semantic.ViewID: (6, 1), Semantic.Barycentrics: (6, 1), Semantic.ShadingRate: (6, 4)},
    **{Semantic.StartVertexLocation: (6, 8), Semantic.StartInstanceLocation: (6, 8)},
}
_KIND_MODELS = {
    ResourceKind.RTAccelerationStructure: (6, 3),
    ResourceKind.FeedbackTexture2D: (6, 5),
    ResourceKind.FeedbackTexture2DArray: (6, 5),
}
_DENORMAL_MODE, _HELPER_LANES = "fp32-denorm-mode", "waveops-include-helper-lanes"
ATTRIBUTE_MODELS = {_DENORMAL_MODE: (6, 2), _HELPER_LANES: (6, 7)}
_ARITHMETIC = BINARY | COMPARES | NUMERIC_CASTS


class Requirement(NamedTuple):
    """`reason` names a construct that `model` brought. `legalize` can take it down to `floor`."""

    reason: str
    model: Version
    floor: Version
    place: Place


class RequiredModel(NamedTuple):
    """`as_written` is the lowest model for the code as it stands, `lowest` for `legalize`."""

    requirements: list[Requirement]
    as_written: Version
    lowest: Version


@analysis_pass
def required_model(module: Module, cx: Context) -> RequiredModel:
    """The lowest shader model for a DXIL module, and every construct that needs more than 6.0."""
    found = [*requirements(module, cx, OLDEST_MODEL), *_always_removable(module)]
    return RequiredModel(
        found,
        max([each.model for each in found], default=OLDEST_MODEL),
        max([each.floor for each in found], default=OLDEST_MODEL),
    )


def requirements(module: Module, cx: Context, above: Version) -> list[Requirement]:
    """What asks for a model above this one, apart from vector instructions and lifetime markers."""
    entries = entry_points(module)
    found = [*_of_calls(module, cx, entries, above)]
    fixed: list[tuple[Need, Place]] = []
    stage = target_of(module).stage
    if stage is Stage.library:
        fixed.append((("a library", STAGE_MODELS[stage], None), module))
    for entry in entries:
        fixed += [(need, entry.function) for need in _of_entry(entry) if entry.function]
    for resource in read_resources(module):
        fixed += [(need, resource.node) for need in _of_resource(resource)]
    for function in module.definitions():
        fixed += [(need, function) for need in _of_attributes(function, cx)]
    if above < FIRST_WITH_SQUARE_QUADS <= written_model(module):
        reason = "a quad operation on 2x2 squares of a thread group"
        fixed += [
            ((reason, FIRST_WITH_SQUARE_QUADS, None), call)
            for call in square_quad_calls(module, cx)
        ]
    found += [_requirement(need, place) for need, place in fixed]
    if above < (6, 6):
        found += _of_groupshared_atomics(module)
    if above < (6, 2) and has_native_16bit(module):
        found += _of_16bit_types(module, entries)
    return [each for each in found if each.model > above]


def _requirement(need: Need, place: Place) -> Requirement:
    reason, model, floor = need
    return Requirement(reason, model, floor or model, place)


def _of_calls(
    module: Module, cx: Context, entries: list[EntryPoint], above: Version
) -> Iterator[Requirement]:
    in_groups: set[Function] = set()
    if above < (6, 6):
        roots = [
            each.function for each in entries if each.function and each.stage in DISPATCHED_STAGES
        ]
        in_groups.update(reached_from(roots, cx))
    stage = target_of(module).stage
    for callee in filter(is_op_function, module.functions.values()):
        for call in callee.calls():
            op = op_of(call)
            if op is None:
                continue
            for need in needs_of_call(op, call, stage, lambda: cx.get(resource_map, module)):
                yield _requirement(need, call)
            if "gradient" in op.traits and call.function in in_groups:
                reason = f"{op}, which takes derivatives in a thread group,"
                yield Requirement(reason, (6, 6), (6, 6), call)


def _of_entry(entry: EntryPoint) -> Iterator[Need]:
    if entry.stage in STAGE_MODELS and entry.stage is not Stage.library:
        yield f"the {entry.stage.name} stage", STAGE_MODELS[entry.stage], None
    if entry.wave_size and entry.wave_size[1] not in (0, entry.wave_size[0]):
        yield "a range of wave sizes", (6, 8), None
    elif any(entry.wave_size):
        yield "a required wave size", (6, 6), None
    if entry.groupshared_limit is not None:
        yield "a groupshared limit", (6, 10), None
    for element in [element for signature in entry.signatures for element in signature]:
        if element.semantic in _SEMANTIC_MODELS:
            yield f"the semantic {element.name}", _SEMANTIC_MODELS[element.semantic], None


def _of_attributes(function: Function, cx: Context) -> Iterator[Need]:
    """An attribute that changes no result can be dropped."""
    mode = function.attributes.string(_DENORMAL_MODE)
    if mode is not None:
        floor = OLDEST_MODEL if mode == "any" else None
        yield f"the denormal mode '{mode}'", ATTRIBUTE_MODELS[_DENORMAL_MODE], floor
    if function.attributes.string(_HELPER_LANES) is not None:
        floor = None if _may_use_waves(function, cx) else OLDEST_MODEL
        yield "WaveOpsIncludeHelperLanes", ATTRIBUTE_MODELS[_HELPER_LANES], floor


def _may_use_waves(root: Function, cx: Context) -> bool:
    """A function that another library defines might."""
    for function in reached_from([root], cx):
        for inst in function.instructions():
            if op := op_of(inst):
                if Trait.wave in op.traits:
                    return True
            elif inst.callee and not inst.callee.blocks and not inst.intrinsic:
                return True
    return False


def _of_resource(resource: Resource) -> Iterator[Need]:
    if resource.kind in _KIND_MODELS:
        yield f"the {resource.kind.name} {resource.label}", _KIND_MODELS[resource.kind], None
    if resource.is_uav and resource.kind.is_multisampled:
        yield f"the writable multisampled texture {resource.label}", (6, 7), None
    if resource.reorder_coherent:
        yield f"reordercoherent on {resource.label}", (6, 9), None


def _of_groupshared_atomics(module: Module) -> Iterator[Requirement]:
    if any(variable.type.addrspace for variable in module.variables.values()):
        for inst in _instructions(module):
            if inst.opcode in ("atomicrmw", "cmpxchg") and inst.operands[-1].type is I64:
                yield Requirement("a 64-bit atomic on groupshared memory", (6, 6), (6, 6), inst)


def _of_16bit_types(module: Module, entries: list[EntryPoint]) -> Iterator[Requirement]:
    """One place for each function, since every 16-bit instruction would say the same."""
    places: list[Place] = []
    for function in module.definitions():
        causes = scan_function(function, vectors_count=True).causes
        places += [inst for flags, inst in causes if flags & Flag.LowPrecisionPresent][:1]
    for resource in read_resources(module):
        places += [resource.node] if resource.stride % 4 else []
    for element in [each for entry in entries for side in entry.signatures for each in side]:
        places += [element.node] if element.component in COMPONENTS_OF_16_BITS else []
    for place in places:
        yield Requirement("a native 16-bit type", (6, 2), (6, 2), place)


def _always_removable(module: Module) -> Iterator[Requirement]:
    may_carry = target_of(module).stage in CARRYING_STAGES
    for function in module.definitions():
        for inst in function.instructions():
            is_vector = inst.type.lanes or any(operand.type.lanes for operand in inst.operands)
            if is_vector and (inst.opcode in _ARITHMETIC or not may_carry):
                yield Requirement("a native vector", (6, 9), OLDEST_MODEL, inst)
                break
    for call in module.intrinsic_calls(*LIFETIME_MARKERS)[:1]:
        yield Requirement("a lifetime marker", (6, 6), OLDEST_MODEL, call)


def _instructions(module: Module) -> list[Instruction]:
    return [inst for function in module.definitions() for inst in function.instructions()]
