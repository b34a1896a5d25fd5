"""Ray-tracing shaders, ray queries and hit objects."""

from __future__ import annotations

from dxpass.dxil.enums import ResourceKind, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.operations.families import RAY_STAGES
from dxpass.dxil.operations.table import OPS_BY_CODE, Op
from dxpass.ir.constants import Constant
from dxpass.ir.types import PointerType, StructType, Type
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import WARNING, Faults, on_call, on_entry, within
from dxpass.validate.shader import Shader

_PAYLOAD = ("payload", "Decl.PayloadStruct")
_ATTRIBUTES = ("attributes", "Decl.AttrStruct")
_RAY_PARAMETERS = {
    Stage.anyhit: (_PAYLOAD, _ATTRIBUTES),
    Stage.closesthit: (_PAYLOAD, _ATTRIBUTES),
    Stage.miss: (_PAYLOAD,),
    Stage.callable: (("parameters", "Decl.ParamStruct"),),
}
_FORCE_TWO_STATE_MICROMAPS, _ALLOW_MICROMAPS = 0x400, 0x1
_HIT_OBJECT_READERS = [op for op in OPS_BY_CODE.values() if "hitObject" in op.positions]
_NEVER_UNDEF = {
    Op.HitObject_MakeMiss: ("RayFlags", "MissShaderIndex"),
    Op.HitObject_LoadLocalRootTableConstant: ("offset",),
    Op.HitObject_SetShaderTableIndex: ("shaderTableIndex",),
    Op.HitObject_Invoke: ("payload",),
    **{
        op: tuple(op.positions)
        for op in (
            *(Op.HitObject_FromRayQuery, Op.HitObject_FromRayQueryWithAttrs, Op.HitObject_TraceRay),
            *(Op.RayQuery_CandidateClusterID, Op.RayQuery_CandidateTriangleObjectPosition),
            *(Op.RayQuery_CommittedClusterID, Op.RayQuery_CommittedTriangleObjectPosition),
        )
    },
}
_LAST_INDICES = {"component": 2, "row": 2, "col": 3}


@on_entry(*_RAY_PARAMETERS)
def ray_shader_takes_its_structs(entry: EntryPoint, shader: Shader) -> Faults:
    function, wanted = entry.function, _RAY_PARAMETERS[entry.stage]
    if function is None or not function.blocks:
        return
    takes = f"a {entry.stage.name} shader takes its {' and '.join(each[0] for each in wanted)}"
    if len(function.args) > len(wanted):
        yield "Decl.ExtraArgs", f"{takes}; remove the other parameters", function
    if len(function.args) < len(wanted):
        yield "Decl.ShaderMissingArg", f"{takes}; add what is missing", function
    for argument, (what, name), declared in zip(function.args, wanted, entry.ray):
        type = _pointee(argument.type)
        if not isinstance(type, StructType):
            yield name, f"make the {what} a struct, not {type}", function
        size = shader.layout.size_of(type)
        if declared < size:
            yield "Sm.RayShaderPayloadSize", f"declare {size} bytes of {what}, not {declared}"


@on_entry(*RAY_STAGES)
def ray_shader_has_no_signature(entry: EntryPoint, shader: Shader) -> Faults:
    if any(entry.signatures):
        yield "Sm.RayShaderSignatures", f"remove the signatures from this {entry.stage.name} shader"


@on_call(Op.AllocateRayQuery)
def query_flags_are_constant(call: Call, shader: Shader) -> Faults:
    if not isinstance(call.arg("constRayFlags"), Constant):
        yield "Decl.AllocateRayQueryFlagsAreConst", "make the ray flags a constant"


@on_call(Op.AllocateRayQuery2)
def query_allows_its_micromaps(call: Call, shader: Shader) -> Faults:
    ray, query = call.number("constRayFlags"), call.number("constRayQueryFlags")
    if ray is None or query is None:
        yield "Decl.AllocateRayQuery2FlagsAreConst", "make both sets of flags constants"
    elif ray & _FORCE_TWO_STATE_MICROMAPS and not query & _ALLOW_MICROMAPS:
        yield (
            "Decl.AllowOpacityMicromapsExpectedGivenForceOMM2State",
            "the ray forces two-state micromaps; add RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS",
        )


@on_call(Op.HitObject_TraceRay, Op.TraceRay, Op.RayQuery_TraceRayInline)
def ray_is_traced_through_a_scene(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if view.kind is not ResourceKind.RTAccelerationStructure:
        name = "Instr.ResourceKindForTraceRay" if call.op is Op.HitObject_TraceRay else WARNING
        yield name, f"{call.op} is given {view}; pass an acceleration structure"


@on_call(*_NEVER_UNDEF)
def ray_operands_are_defined(call: Call, shader: Shader) -> Faults:
    for parameter in _NEVER_UNDEF[call.op]:
        if not call.has(parameter):
            yield "Instr.NoReadingUninitialized", f"give {parameter} of {call.op} a value"


@on_call(*_HIT_OBJECT_READERS)
def hit_object_is_read_in_range(call: Call, shader: Shader) -> Faults:
    if not call.has("hitObject"):
        name = WARNING if call.op is Op.HitObject_Attributes else "Instr.UndefHitObject"
        yield name, "the hit object is undef; make one first"
    for parameter, last in _LAST_INDICES.items():
        if parameter not in call.op.positions:
            continue
        index = call.number(parameter)
        if index is None:
            yield "Instr.OpConst", f"make {parameter} of {call.op} a constant"
        else:
            yield from within("Instr.OperandRange", parameter, index, 0, last)


@on_call(Op.HitObject_LoadLocalRootTableConstant)
def root_constant_is_aligned(call: Call, shader: Shader) -> Faults:
    if (call.number("offset") or 0) % 4:
        yield "Instr.ParamMultiple", "make the offset a multiple of 4"


@on_call(Op.MaybeReorderThread)
def coherence_hint_is_defined(call: Call, shader: Shader) -> Faults:
    bits = "numCoherenceHintBitsFromLSB"
    if not call.has(bits) or (call.number(bits) and not call.has("coherenceHint")):
        yield (
            "Instr.MayReorderThreadUndefCoherenceHintParam",
            "give the coherence hint and its bit count values, or make the count 0",
        )


def _pointee(type: Type) -> Type:
    return type.parts[0] if isinstance(type, PointerType) else type
