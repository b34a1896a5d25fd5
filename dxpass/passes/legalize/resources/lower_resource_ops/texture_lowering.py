"""Lowers the intrinsics that sample, gather and load from textures."""

from dxpass.analysis.handles import is_comparison
from dxpass.dxil.enums import COMPARISON_SAMPLER, ResourceKind, Stage
from dxpass.dxil.model.target import version_text
from dxpass.dxil.operations.calls import Op, OpInfo, emit
from dxpass.dxil.operations.families import CUBES
from dxpass.dxil.operations.types import FIXED_TYPES
from dxpass.ir.constants import is_zero
from dxpass.ir.types import FLOAT, IntType
from dxpass.ir.values import Value
from dxpass.passes.legalize.resources.lower_resource_ops.access import Access
from dxpass.passes.legalize.resources.lower_resource_ops.buffer_lowering import typed_result

# The intrinsic's arguments after the texture, by the operation's names for them. A vector fills
# the numbered parameters. A cube has no offsets, so its calls may leave them out.
TEXTURE_LOWERINGS: dict[str, tuple[OpInfo, str]] = {
    "sample": (Op.Sample, "sampler coord offset"),
    "samplebias": (Op.SampleBias, "sampler coord bias offset"),
    "samplegrad": (Op.SampleGrad, "sampler coord ddx ddy offset"),
    "samplelevel": (Op.SampleLevel, "sampler coord LOD offset"),
    "samplecmp": (Op.SampleCmp, "sampler coord compareValue offset"),
    "samplecmplevelzero": (Op.SampleCmpLevelZero, "sampler coord compareValue offset"),
    "sample.clamp": (Op.Sample, "sampler coord offset clamp"),
    "samplebias.clamp": (Op.SampleBias, "sampler coord bias offset clamp"),
    "samplegrad.clamp": (Op.SampleGrad, "sampler coord ddx ddy offset clamp"),
    "samplecmp.clamp": (Op.SampleCmp, "sampler coord compareValue offset clamp"),
    "gather": (Op.TextureGather, "sampler coord channel offset"),
    "gather.cmp": (Op.TextureGatherCmp, "sampler coord compareValue channel offset"),
    "load.level": (Op.TextureLoad, "coord mipLevelOrSampleCount offset"),
    "load.ms": (Op.TextureLoad, "coord mipLevelOrSampleCount offset"),
    "calculate.lod": (Op.CalculateLOD, "sampler coord"),
    "calculate.lod.unclamped": (Op.CalculateLOD, "sampler coord"),
}
_FIRST_COMPUTE_DERIVATIVES = (6, 6)


def lower_texture_access(access: Access) -> None:
    op, listed = TEXTURE_LOWERINGS[access.name]
    resource, target = access.resource, access.target
    access.require(resource.kind.is_texture and (op is Op.TextureLoad or not resource.is_uav))
    if "gradient" in op.traits:
        _check_derivatives(access, op)
    names = listed.split()
    if resource.kind in CUBES and "offset" in names and len(access.args) < len(names):
        names.remove("offset")
    given: dict[str, Value | int | None] = {"clamped": access.name == "calculate.lod"}
    for name, value in zip(names, access.take(len(names))):
        given |= _operands(access, op, name, value)
    if resource.is_uav and not resource.kind.is_multisampled:
        given["mipLevelOrSampleCount"] = None
    args = [access.handle, *[given.get(parameter.name) for parameter in op.parameters[1:]]]
    if op is Op.CalculateLOD:
        access.finish(emit(access.builder, op, *args, overload=FLOAT))
        return
    filters_integers = op.name.startswith("Sample") and isinstance(access.call.type.scalar, IntType)
    if filters_integers and target.model < (6, 7):
        raise access.error("on an integer texture needs shader model 6.7")
    value, _ = typed_result(
        access, access.call.type, lambda type: emit(access.builder, op, *args, overload=type)
    )
    access.finish(value)


def _check_derivatives(access: Access, op: OpInfo) -> None:
    stage, model = access.target.stage, access.target.model
    if stage not in op.stages:
        raise access.error(f"takes derivatives, which a {stage.name} shader does not have")
    if stage not in (Stage.pixel, Stage.library) and model < _FIRST_COMPUTE_DERIVATIVES:
        raise access.error(
            f"takes derivatives, which a {stage.name} shader has from shader model 6.6, "
            f"not in {version_text(model)}"
        )


def _operands(access: Access, op: OpInfo, name: str, value: Value) -> dict[str, Value | None]:
    if name == "sampler":
        handle, sampler = access.handles.lower(value, access.call)
        if sampler.kind is not ResourceKind.Sampler:
            raise access.error("takes a sampler after the texture")
        # Only the level of detail may be asked of a sampler in either mode.
        is_filtering = op is not Op.CalculateLOD and not is_comparison(access.call)
        if is_filtering and sampler.sampler_kind == COMPARISON_SAMPLER:
            raise access.error("does not compare, so it cannot use a comparison sampler")
        return {name: handle}
    slots = [p for p in op.parameters if p.name == name or p.name[:-1] == name]
    if name == "offset" and is_zero(value):
        return {}
    if name == "offset" and (access.resource.is_uav or access.resource.kind in CUBES):
        raise access.error("takes no offset on a UAV or a cube")
    lanes = access.spread(value, len(slots), FIXED_TYPES.get(slots[0].type, FLOAT))
    return {slot.name: lane for slot, lane in zip(slots, lanes)}
