"""Signature elements: their semantics, types and interpolation."""

from collections.abc import Container
from typing import NamedTuple

from dxpass.dxil.enums import ComponentType as Component
from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.semantics import (
    INPUTS,
    OUTPUTS,
    PATCH_CONSTANTS,
    SIGNATURE_NAMES,
    Interpolation,
)
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.families import DEPTHS, RAY_STAGES
from dxpass.validate.packing import checked_elements, indices_of
from dxpass.validate.rule import WARNING, Faults, at_most, on_entry, within
from dxpass.validate.shader import Shader


class _Shape(NamedTuple):
    """`columns` is 0 where any number will do."""

    hlsl: str
    components: Container[Component]
    columns: int


_VALID = {each for each in Component if Component.I1 <= each <= Component.UNormF64}
_INTEGERS = {each for each in _VALID if each <= Component.U64}
_NARROW = {each for each in Component if not each.name.endswith("64")}
_FLOATS = _VALID & _NARROW - _INTEGERS
_DISTANCES = (Semantic.ClipDistance, Semantic.CullDistance)
_FACTORS = (Semantic.TessFactor, Semantic.InsideTessFactor)
_SHAPES = {
    **dict.fromkeys(DEPTHS, _Shape("one float", _FLOATS, 1)),
    **dict.fromkeys([*_DISTANCES, *_FACTORS, Semantic.Barycentrics], _Shape("float", _FLOATS, 0)),
    **dict.fromkeys(
        [Semantic.Coverage, Semantic.InnerCoverage], _Shape("one uint", {Component.U32}, 1)
    ),
    **dict.fromkeys(
        [
            *(Semantic.RenderTargetArrayIndex, Semantic.ViewportArrayIndex, Semantic.VertexID),
            *(Semantic.PrimitiveID, Semantic.InstanceID, Semantic.SampleIndex),
            *(Semantic.StencilRef, Semantic.ShadingRate),
        ],
        _Shape("one uint", {Component.U32, Component.U16}, 1),
    ),
    Semantic.Position: _Shape("a float4", _FLOATS, 4),
    Semantic.Target: _Shape("32 bits wide at most", _NARROW, 0),
    Semantic.IsFrontFace: _Shape("one uint", {Component.U32, Component.I32}, 1),
    Semantic.CullPrimitive: _Shape("one bool", {Component.I1}, 1),
}
_PIXEL_OUTPUTS = (Semantic.Target, Semantic.Coverage, Semantic.StencilRef, *DEPTHS)
_UNINTERPOLATED = {(Stage.pixel, OUTPUTS), (Stage.vertex, INPUTS)}
_STAGES = [stage for stage in Stage if stage not in RAY_STAGES]


@on_entry(*_STAGES)
def elements_are_sound(entry: EntryPoint, shader: Shader) -> Faults:
    for signature, kind in enumerate(SIGNATURE_NAMES):
        streams = 4 if shader.target.stage is Stage.geometry and signature == OUTPUTS else 1
        for element in checked_elements(entry, signature, shader).elements:
            for name, message, *_ in (
                *_belongs_in_the_signature(element, f"{entry.stage.name} shader's {kind}"),
                *_has_a_fitting_type(element),
                *_interpolates_sensibly(element),
                *_has_a_fitting_index(element),
                *at_most("Sm.StreamIndexRange", "its stream", element.stream, streams - 1),
            ):
                yield name, f"'{element.canonical_name}': {message}", element.node


def _belongs_in_the_signature(element: SignatureElement, where: str) -> Faults:
    yield from within(
        "Meta.SemanticLen", "the length of its name", len(element.canonical_name), 1, 64
    )
    if element.canonical_name.lower() != element.name.lower():
        yield WARNING, f"its record is named '{element.name}'; make name and kind agree"
    if not element.role.is_allowed:
        yield "Sm.Semantic", f"a {where} signature cannot have this semantic; remove it"
    elif element.role.takes_a_register and not element.is_allocated:
        yield "Meta.SemanticShouldBeAllocated", "give it a start row and column"
    elif element.is_allocated and not element.role.takes_a_register:
        yield "Meta.SemanticShouldNotBeAllocated", "make its start row and column -1"


def _has_a_fitting_type(element: SignatureElement) -> Faults:
    shape = _SHAPES.get(element.system_value)
    if element.component not in _VALID:
        yield "Meta.SignatureCompType", "make its component type 1 to 16"
    if shape is None:
        if element.is_system_value and element.system_value is not Semantic.DomainLocation:
            yield "Meta.SemaKindValid", "no signature has this kind of semantic; remove it"
    elif element.component not in shape.components or shape.columns not in (0, element.columns):
        yield "Meta.SemanticCompType", f"make it {shape.hlsl}"
    if element.system_value is Semantic.Barycentrics and element.columns != 3:
        yield "Meta.BarycentricsFloat3", "give it three columns"
    end = element.columns + element.start_column * element.is_allocated
    yield from at_most("Meta.SignatureOutOfRange", "the column after its last", end, 4)


def _interpolates_sensibly(element: SignatureElement) -> Faults:
    mode = element.interpolation
    is_linear = mode.is_interpolated
    yield from at_most("Meta.InterpModeValid", "its interpolation", mode, max(Interpolation))
    if is_linear and element.component in _INTEGERS:
        yield "Meta.IntegerInterpMode", "integers cannot be interpolated; use nointerpolation"
    if not is_linear and element.system_value is Semantic.Barycentrics:
        yield "Meta.BarycentricsInterpolation", "give it a linear interpolation mode"


def _has_a_fitting_index(element: SignatureElement) -> Faults:
    semantic = element.system_value
    if semantic is Semantic.Target:
        if any(index != row for row, index in enumerate(indices_of(element), element.start_row)):
            yield "Sm.PSTargetIndexMatchesRow", "make its start row equal its semantic index"
        if element.start_column:
            yield "Sm.PSTargetCol0", "make its start column 0"
        last = (element.start_row + element.rows) % 2**32 - 1
        yield from at_most("Meta.SemanticIndexMax", "its last render target", last, 7)
    elif element.is_system_value and element.role.is_allowed and semantic not in _DISTANCES:
        last = int(semantic is Semantic.Barycentrics)
        yield from at_most("Meta.SemanticIndexMax", "its index", indices_of(element)[0], last)
        if semantic not in _FACTORS:
            yield from at_most("Meta.SystemValueRows", "its number of rows", element.rows, 1)


@on_entry(*_STAGES)
def only_rasterized_values_interpolate(entry: EntryPoint, shader: Shader) -> Faults:
    for signature, elements in enumerate(entry.signatures):
        if (entry.stage, signature) == (Stage.mesh, PATCH_CONSTANTS):
            name, mode = "Sm.ConstantInterpMode", Interpolation.constant
        elif signature == PATCH_CONSTANTS or (entry.stage, signature) in _UNINTERPOLATED:
            name, mode = "Sm.NoInterpMode", Interpolation.undefined
        else:
            continue
        for element in elements:
            if element.interpolation != mode:
                message = f"'{element.canonical_name}' is not interpolated; make its mode {mode}"
                yield name, message, element.node


@on_entry(Stage.pixel)
def pixel_outputs_are_system_values(entry: EntryPoint, shader: Shader) -> Faults:
    for element in entry.signatures.outputs:
        if element.system_value not in _PIXEL_OUTPUTS:
            message = f"a pixel shader cannot output '{element.canonical_name}'; use SV_Target"
            yield "Sm.PSOutputSemantic", message, element.node


@on_entry(Stage.pixel)
def conservative_depth_samples_inside(entry: EntryPoint, shader: Shader) -> Faults:
    _, per_sample, depth = entry.pixel
    if per_sample or depth is None or depth is Semantic.Depth:
        return
    allowed = (Interpolation.undefined, Interpolation.noperspective_centroid)
    for element in entry.signatures.inputs:
        if element.system_value is Semantic.Position and element.interpolation not in allowed:
            message = f"with SV_{depth.name}, make SV_Position noperspective centroid or sample"
            yield "Sm.PSConsistentInterp", message, element.node


@on_entry(Stage.compute)
def compute_has_no_signature(entry: EntryPoint, shader: Shader) -> Faults:
    if any(entry.signatures):
        yield "Sm.CSNoSignatures", "remove the signatures from this compute shader"
