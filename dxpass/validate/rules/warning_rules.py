"""Mistakes that Microsoft's validator signs, though the shader may then go wrong on a device."""

from __future__ import annotations

from dxpass.analysis.handles import positions_by_key
from dxpass.analysis.resource_map import resource_map
from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.resources import constant_words, read_properties, read_resources
from dxpass.dxil.operations.table import Op
from dxpass.ir.constants import int_value
from dxpass.ir.module import Module
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import WARNING, Faults, at_most, on_call, on_module
from dxpass.validate.shader import Shader

_ANNOTATED_FIELDS = {
    "resource_class": "class",
    "kind": "kind",
    "component": "component type",
    "stride": "stride",
    "sampler_kind": "sampler mode",
    "rasterizer_ordered": "rasterizer ordering",
}
# The last value that each of these operands can take.
_SELECTORS = {
    **dict.fromkeys([Op.ThreadId, Op.GroupId, Op.ThreadIdInGroup], ("component", 2)),
    **dict.fromkeys([Op.DispatchRaysIndex, Op.DispatchRaysDimensions], ("col", 2)),
    **dict.fromkeys([Op.WorldRayOrigin, Op.WorldRayDirection], ("col", 2)),
    **dict.fromkeys([Op.ObjectRayOrigin, Op.ObjectRayDirection], ("col", 2)),
    **dict.fromkeys([Op.TextureGather, Op.TextureGatherCmp], ("channel", 3)),
    Op.AtomicBinOp: ("atomicOp", 8),
    Op.AttributeAtVertex: ("VertexID", 2),
}


@on_module
def entry_points_to_the_resource_table(module: Module, shader: Shader) -> Faults:
    if not shader.resources and read_resources(shader.stated):
        record = entry_points(module)[0].record
        yield WARNING, "Direct3D will see no resources; point field 3 at the table", record.node


@on_module
def bindings_are_in_the_table(module: Module, shader: Shader) -> Faults:
    listed = positions_by_key(shader.resources)
    for call in shader.calls(Op.CreateHandleFromBinding):
        binding = constant_words(call.arg("bind"), 4)
        if binding and binding[3] < 4 and tuple(binding) not in listed:
            first, last, space, letter = *binding[:3], ResourceClass(binding[3]).letter
            message = (
                f"this handle binds {letter}{first} to {letter}{last} in space {space}, "
                "which the resource table does not list; make the two agree"
            )
            yield WARNING, message, call.inst


@on_module
def annotations_agree_with_the_table(module: Module, shader: Shader) -> Faults:
    handles = shader.cx.get(resource_map, module)
    for call in shader.calls(Op.AnnotateHandle):
        said, listed = read_properties(call.arg("props")), handles.resource_of(call.arg("res"))
        if said is None or listed is None or listed.kind is ResourceKind.TBuffer:
            continue
        for field, what in _ANNOTATED_FIELDS.items():
            here, there = getattr(said, field), getattr(listed, field)
            if here != there and (field != "component" or said.kind.is_typed):
                message = (
                    f"this annotation gives {listed.label} the {what} {_shown(here)}, "
                    f"but the resource table says {_shown(there)}; make the two agree"
                )
                yield WARNING, message, call.inst
                break


def _shown(value: object) -> object:
    return getattr(value, "name", value)


@on_call(*_SELECTORS)
def selector_is_in_range(call: Call, shader: Shader) -> Faults:
    parameter, last = _SELECTORS[call.op]
    yield from at_most(WARNING, f"{parameter} of {call.op}", call.number(parameter) or 0, last)


@on_call(Op.RawBufferLoad)
def only_loaded_lanes_are_read(call: Call, shader: Shader) -> Faults:
    mask = call.number("mask")
    for user in call.inst.users if mask is not None else ():
        if user.indices and user.indices[0] < 4 and not (mask or 0) >> user.indices[0] & 1:
            yield WARNING, f"the load's mask {mask} leaves this value out; widen the mask", user


@on_module
def offsets_stay_in_their_elements(module: Module, shader: Shader) -> Faults:
    handles = shader.cx.get(resource_map, module)
    for call in shader.calls(
        *(Op.BufferLoad, Op.RawBufferLoad, Op.RawBufferVectorLoad),
        *(Op.BufferStore, Op.RawBufferStore, Op.RawBufferVectorStore),
    ):
        offset = int_value(call.inst.operands[3])
        buffer = handles.properties_of(call.inst.operands[1]) if offset else None
        if buffer and offset and 0 < buffer.stride <= offset:
            message = f"offset {offset} is past the stride, {buffer.stride}; index the next element"
            yield WARNING, message, call.inst
