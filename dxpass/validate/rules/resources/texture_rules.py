"""Sampling, gathering, loading, storing and measuring textures."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.enums import ComponentType as Component
from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.enums import ResourceKind as Kind
from dxpass.dxil.operations.families import BIAS_RANGE, CUBES
from dxpass.dxil.operations.table import Op
from dxpass.ir.constants import ConstantFloat, ConstantInt
from dxpass.ir.dominance import postorder
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import WARNING, Faults, on_call, within
from dxpass.validate.rules.resources.buffer_rules import has_unreadable_mask
from dxpass.validate.shader import Shader
from dxpass.validate.views import View


class _Shape(NamedTuple):
    """How many coordinates address it, with and without the array slice, and what else it has."""

    coordinates: int = 0
    axes: int = 0
    offsets: int = 0
    dimensions: str = ""


_BUFFER = _Shape(1, 1, 0, "x")
_SHAPES = {
    Kind.Texture1D: _Shape(1, 1, 1, "xw"),
    Kind.Texture1DArray: _Shape(2, 1, 1, "xyw"),
    Kind.Texture2D: _Shape(2, 2, 2, "xyw"),
    Kind.Texture2DArray: _Shape(3, 2, 2, "xyzw"),
    Kind.Texture2DMS: _Shape(2, 2, 2, "xyw"),
    Kind.Texture2DMSArray: _Shape(3, 2, 2, "xyzw"),
    Kind.Texture3D: _Shape(3, 3, 3, "xyzw"),
    Kind.TextureCube: _Shape(3, 3, 0, "xyw"),
    Kind.TextureCubeArray: _Shape(4, 3, 0, "xyzw"),
    Kind.FeedbackTexture2D: _Shape(2, 2, 2),
    Kind.FeedbackTexture2DArray: _Shape(3, 2, 2),
    Kind.StructuredBuffer: _Shape(2, 2, 0, "x"),
    **dict.fromkeys([Kind.TypedBuffer, Kind.RawBuffer, Kind.TBuffer], _BUFFER),
}
_GATHERED = (Kind.Texture2D, Kind.Texture2DArray, *CUBES)
_FILTERED = (Kind.Texture1D, Kind.Texture1DArray, Kind.Texture3D, *_GATHERED)
_NORMALIZED = (Component.SNormF16, Component.UNormF16, Component.SNormF32, Component.UNormF32)
_FLOATS = (Component.F16, Component.F32, *_NORMALIZED)
_INTEGERS = (Component.I16, Component.U16, Component.I32, Component.U32)
_SAMPLES = (
    *(Op.Sample, Op.SampleBias, Op.SampleLevel, Op.SampleGrad, Op.SampleCmp),
    *(Op.SampleCmpLevelZero, Op.SampleCmpLevel, Op.SampleCmpBias, Op.SampleCmpGrad),
)
_GATHERS = (Op.TextureGather, Op.TextureGatherCmp)


def _compares(call: Call) -> bool:
    return "compareValue" in call.op.positions


@on_call(*_SAMPLES, *_GATHERS, Op.CalculateLOD)
def sampler_has_the_right_mode(call: Call, shader: Shader) -> Faults:
    sampler = shader.view(call.arg("sampler"))
    if call.op is Op.CalculateLOD:
        name, modes = "Instr.SamplerModeForLOD", [False, shader.target.model >= (6, 8)]
    elif _compares(call):
        name, modes = "Instr.SamplerModeForSampleC", [True]
    else:
        name, modes = "Instr.SamplerModeForSample", [False]
    if sampler.resource_class is not ResourceClass.Sampler or sampler.comparison not in modes:
        yield name, f"pass {call.op} a Sampler{'Comparison' * _compares(call)}State"


@on_call(*_SAMPLES, *_GATHERS, Op.CalculateLOD)
def filtered_texture_is_an_srv(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if view.resource_class is not ResourceClass.SRV:
        yield "Instr.ResourceClassForSamplerGather", f"{call.op} is given {view}; pass an SRV"


@on_call(*_SAMPLES)
def sampled_texture_can_be_filtered(call: Call, shader: Shader) -> Faults:
    view, compares = shader.accessed(call), _compares(call)
    takes_integers = shader.target.model >= (6, 7) and not compares
    if view.component not in _FLOATS + _INTEGERS * takes_integers:
        yield "Instr.SampleCompType", f"{call.op} cannot filter {view.component.name}; use floats"
    if view.kind not in _FILTERED or (compares and view.kind is Kind.Texture3D):
        name = "Instr.ResourceKindForSampleC" if compares else "Instr.ResourceKindForSample"
        yield name, _wrong_kind(call, view, "a 1D, 2D or cube texture")
    if view.kind in _FILTERED:
        yield from _coordinates(call, _SHAPES[view.kind].coordinates)
        yield from _offsets(call, _SHAPES[view.kind].offsets, shader)


@on_call(Op.SampleBias, Op.SampleCmpBias)
def bias_is_in_range(call: Call, shader: Shader) -> Faults:
    if isinstance(bias := call.arg("bias"), ConstantFloat):
        yield from within("Instr.ImmBiasForSampleB", "the bias", bias.value, *BIAS_RANGE)


@on_call(*_GATHERS)
def gathered_texture_is_flat(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if view.resource_class is not ResourceClass.SRV:
        return
    yield from _coordinates(call, _SHAPES.get(view.kind, _Shape()).coordinates)
    if view.kind not in _GATHERED:
        yield "Instr.ResourceKindForGather", _wrong_kind(call, view, "a 2D or cube texture")
    elif view.kind in CUBES and (call.has("offset0") or call.has("offset1")):
        yield "Instr.ResourceOffsetTooMany", "a cube takes no offsets; make them undef"
    elif call.has("offset0") and not call.has("offset1"):
        yield "Instr.ResourceOffsetMiss", "give offset1 a value too"


@on_call(Op.CalculateLOD)
def measured_texture_has_levels(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if view.resource_class is ResourceClass.SRV:
        yield from _coordinates(call, _SHAPES.get(view.kind, _Shape()).axes)
        if view.kind not in _FILTERED:
            yield "Instr.ResourceKindForCalcLOD", _wrong_kind(call, view, "a texture with mips")


@on_call(Op.TextureLoad)
def loaded_texture_is_addressed(call: Call, shader: Shader) -> Faults:
    view, has_level = shader.accessed(call), call.has("mipLevelOrSampleCount")
    if view.resource_class is ResourceClass.UAV:
        if any(map(call.has, call.named("offset"))):
            yield "Instr.OffsetOnUAVLoad", "a UAV takes no offsets; add them to the coordinates"
        if has_level and not view.kind.is_multisampled:
            yield "Instr.MipOnUAVLoad", "a UAV has one mip level; make the level undef"
    if view.kind.is_multisampled and not has_level:
        yield "Instr.SampleIndexForLoad2DMS", "give the index of the sample to load"
    if _has_texels(view):
        yield from _offsets(call, _SHAPES[view.kind].offsets, shader)
    else:
        yield "Instr.ResourceKindForTextureLoad", _wrong_kind(call, view, "a 1D, 2D or 3D texture")


@on_call(Op.TextureStore)
def stored_texture_has_texels(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if not _has_texels(view) and not has_unreadable_mask(call):
        yield "Instr.ResourceKindForTextureStore", _wrong_kind(call, view, "a 1D, 2D or 3D texture")


@on_call(Op.TextureLoad, Op.TextureStore, Op.TextureStoreSample)
def texel_has_all_its_coordinates(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    for name in call.named("coord")[: _SHAPES[view.kind].coordinates] if _has_texels(view) else ():
        if not call.has(name):
            yield WARNING, f"{view} needs {name}; give it a value"


@on_call(Op.GetDimensions)
def only_real_dimensions_are_read(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    dimensions = _SHAPES.get(view.kind, _Shape()).dimensions
    if not dimensions:
        yield "Instr.ResourceKindForGetDim", _wrong_kind(call, view, "a texture or buffer")
    elif not view.kind.is_texture and call.has("mipLevel"):
        yield "Instr.MipLevelForGetDimension", "a buffer has no mip levels; make the level undef"
    carriers = postorder([call.inst], lambda inst: [x for x in inst.users if x.opcode == "phi"])
    for user in (user for carrier in carriers for user in carrier.users):
        if user.opcode not in ("phi", "extractvalue"):
            yield "Instr.DxilStructUser", "take the dimensions apart with extractvalue first", user
        elif user.indices and user.indices[0] > 3:
            yield "Instr.DxilStructUserOutOfBound", "there are four dimensions; read one", user
        elif user.indices and dimensions and "xyzw"[user.indices[0]] not in dimensions:
            message = f"{view} has only the dimensions {dimensions}; read one of those"
            yield "Instr.UndefResultForGetDimension", message, user


def _has_texels(view: View) -> bool:
    return view.kind.is_texture and view.kind not in CUBES


def _wrong_kind(call: Call, view: View, wanted: str) -> str:
    return f"{call.op} is given {view}; pass {wanted}"


def _coordinates(call: Call, count: int) -> Faults:
    for index, name in enumerate(call.named("coord")):
        if index < count and not call.has(name):
            yield "Instr.ResourceCoordinateMiss", f"this resource needs {name}; give it a value"
        elif index >= count and call.has(name):
            yield "Instr.ResourceCoordinateTooMany", f"this resource has no {name}; make it undef"


def _offsets(call: Call, count: int, shader: Shader) -> Faults:
    """The first offset says whether there are any, and is let through even for a cube."""
    for index, name in enumerate(call.named("offset")):
        offset = call.arg(name)
        is_small = isinstance(offset, ConstantInt) and -8 <= offset.signed <= 7
        if index >= max(count, 1):
            if call.has(name):
                yield "Instr.ResourceOffsetTooMany", f"this texture has no {name}; make it undef"
        elif not call.has("offset0"):
            continue
        elif not call.has(name):
            yield "Instr.ResourceOffsetMiss", f"give {name} a value too"
        elif not is_small and shader.target.model < (6, 7):
            message = f"make {name} a constant from -8 to 7, or target shader model 6.7"
            yield "Instr.TextureOffset", message
