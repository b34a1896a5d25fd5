"""Where handles come from."""

from __future__ import annotations

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.resources import Resource, constant_words
from dxpass.dxil.operations.table import OPS_BY_CODE, Op
from dxpass.dxil.operations.types import FIXED_TYPES, HANDLE
from dxpass.ir.constants import Undef, Zero, int_value
from dxpass.ir.module import GlobalVariable, Module
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import Faults, on_call, on_module
from dxpass.validate.shader import Shader
from dxpass.validate.views import created_resource, library_users, table_view

_HANDLE_TYPES = {FIXED_TYPES[key].text for key in ("res", "nodehandle", "noderecordhandle")}
_WRAPPERS = (
    *(Op.AnnotateHandle, Op.AnnotateNodeHandle, Op.AnnotateNodeRecordHandle),
    Op.CreateHandleForLib,
)
# These have rules that look at the resource, and so miss it twice when the handle is a constant.
_INSPECTING = (
    *(op for op in OPS_BY_CODE.values() if op.function.startswith(("sample", "rawBuffer"))),
    *(Op.BufferLoad, Op.BufferStore, Op.TextureLoad, Op.TextureStore, Op.GetDimensions),
    *(Op.TextureGather, Op.TextureGatherCmp, Op.CalculateLOD, Op.CBufferLoad, Op.CBufferLoadLegacy),
    *(Op.LinAlgMatrixStoreToDescriptor, Op.LinAlgMatrixAccumulateToDescriptor),
)


@on_call(*(op for op in OPS_BY_CODE.values() if op not in _WRAPPERS))
def handles_lead_to_resources(call: Call, shader: Shader) -> Faults:
    for handle in [each for each in call.inst.operands if each.type.text in _HANDLE_TYPES]:
        is_empty, view = isinstance(handle, (Undef, Zero)), shader.view(handle)
        if is_empty:
            yield "Instr.NoReadingUninitialized", f"{call.op} is given an empty handle; create one"
        if handle.type.text != HANDLE.text or (is_empty and call.op not in _INSPECTING):
            continue
        if view.resource_class is None:
            yield (
                "Instr.HandleNotFromCreateHandle",
                f"the handle of {call.op} leads to no resource; "
                "pass the very result of a valid createHandle or annotateHandle",
            )
        elif view.reorder_coherent and shader.target.model < (6, 9):
            yield "Instr.ReorderCoherentRequiresSM69", "a reordercoherent handle needs model 6.9"


@on_call(Op.CreateHandle, Op.CreateHandleForLib)
def handle_operation_fits_the_target(call: Call, shader: Shader) -> Faults:
    wanted = Op.CreateHandle
    if shader.target.is_library:
        wanted = Op.CreateHandleForLib
    elif shader.is_dxil_at_least((1, 6)):
        wanted = Op.CreateHandleFromBinding
    if call.op is not wanted:
        yield "Sm.OpcodeInInvalidFunction", f"{shader.target.profile} makes handles with {wanted}"


@on_module
def created_handles_select_a_record(module: Module, shader: Shader) -> Faults:
    for call in [] if shader.target.is_library else shader.makers(Op.CreateHandle):
        if isinstance(wrong := created_resource(call, shader.table), str):
            yield "Instr.OpConstRange", wrong, call


@on_module
def bound_handles_are_in_range(module: Module, shader: Shader) -> Faults:
    for call in shader.makers(Op.CreateHandleFromBinding):
        binding, register = constant_words(call.operands[1], 4), int_value(call.operands[2])
        if binding is None or binding[3] >= len(ResourceClass):
            yield "Instr.OpConstRange", "make the binding a constant with a class from 0 to 3", call
        elif register is not None and not binding[0] <= register <= binding[1]:
            message = (
                f"the index is {register}; make it a register from {binding[0]} to {binding[1]}"
            )
            yield "Instr.OpConstRange", message, call


@on_module
def annotations_state_a_kind(module: Module, shader: Shader) -> Faults:
    for call in shader.makers(Op.AnnotateHandle):
        if shader.view(call).resource_class is None:
            yield "Instr.OpConstRange", "make the properties a constant with a resource kind", call


@on_module
def library_resources_only_make_handles(module: Module, shader: Shader) -> Faults:
    owners: dict[GlobalVariable, Resource] = {}
    for resource in shader.resources if shader.target.is_library else ():
        if resource.variable is None:
            continue
        first = owners.setdefault(resource.variable, resource)
        if table_view(first) != table_view(resource):
            message = f"{resource.label} and {first.label} share a global; give each its own"
            yield "Instr.ResourceMapToSingleEntry", message, resource.node
        for user in library_users(resource):
            if user.opcode != "call" and (user.opcode != "bitcast" or user.users):
                message = f"only index {resource.label}, load it and make its handle"
                yield "Instr.ResourceUser", message, user
