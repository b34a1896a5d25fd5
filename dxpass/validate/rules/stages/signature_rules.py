"""Signature elements: their semantics, types and interpolation."""

from __future__ import annotations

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
    Element,
    Interpolation,
    elements_of,
)
from dxpass.dxil.operations.families import DEPTHS, RAY_STAGES
from dxpass.validate.packing import checked_elements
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
                *at_most("Sm.StreamIndexRange", "its stream", element.stated.stream, streams - 1),
            ):
                yield name, f"'{element.name}': {message}", element.node


def _belongs_in_the_signature(element: Element, where: str) -> Faults:
    yield from within("Meta.SemanticLen", "the length of its name", len(element.name), 1, 64)
    if element.name.lower() != element.stated.name.lower():
        yield WARNING, f"its record is named '{element.stated.name}'; make name and kind agree"
    if not element.role.is_allowed:
        yield "Sm.Semantic", f"a {where} signature cannot have this semantic; remove it"
    elif element.role.takes_a_register and not element.is_allocated:
        yield "Meta.SemanticShouldBeAllocated", "give it a start row and column"
    elif element.is_allocated and not element.role.takes_a_register:
        yield "Meta.SemanticShouldNotBeAllocated", "make its start row and column -1"


def _has_a_fitting_type(element: Element) -> Faults:
    stated, shape = element.stated, _SHAPES.get(element.semantic)
    if stated.component not in _VALID:
        yield "Meta.SignatureCompType", "make its component type 1 to 16"
    if shape is None:
        if element.is_system_value and element.semantic is not Semantic.DomainLocation:
            yield "Meta.SemaKindValid", "no signature has this kind of semantic; remove it"
    elif stated.component not in shape.components or shape.columns not in (0, stated.columns):
        yield "Meta.SemanticCompType", f"make it {shape.hlsl}"
    if element.semantic is Semantic.Barycentrics and stated.columns != 3:
        yield "Meta.BarycentricsFloat3", "give it three columns"
    end = stated.columns + stated.start_column * element.is_allocated
    yield from at_most("Meta.SignatureOutOfRange", "the column after its last", end, 4)


def _interpolates_sensibly(element: Element) -> Faults:
    mode = element.stated.interpolation
    is_linear = mode in Interpolation.LINEAR
    yield from at_most("Meta.InterpModeValid", "its interpolation", mode, Interpolation.LINEAR[-1])
    if is_linear and element.stated.component in _INTEGERS:
        yield "Meta.IntegerInterpMode", "integers cannot be interpolated; use nointerpolation"
    if not is_linear and element.semantic is Semantic.Barycentrics:
        yield "Meta.BarycentricsInterpolation", "give it a linear interpolation mode"


def _has_a_fitting_index(element: Element) -> Faults:
    stated, semantic = element.stated, element.semantic
    if semantic is Semantic.Target:
        if any(index != row for row, index in enumerate(element.indices, stated.start_row)):
            yield "Sm.PSTargetIndexMatchesRow", "make its start row equal its semantic index"
        if stated.start_column:
            yield "Sm.PSTargetCol0", "make its start column 0"
        last = (stated.start_row + stated.rows) % 2**32 - 1
        yield from at_most("Meta.SemanticIndexMax", "its last render target", last, 7)
    elif element.is_system_value and element.role.is_allowed and semantic not in _DISTANCES:
        last = int(semantic is Semantic.Barycentrics)
        yield from at_most("Meta.SemanticIndexMax", "its index", element.indices[0], last)
        if semantic not in _FACTORS:
            yield from at_most("Meta.SystemValueRows", "its number of rows", stated.rows, 1)


@on_entry(*_STAGES)
def only_rasterized_values_interpolate(entry: EntryPoint, shader: Shader) -> Faults:
    for signature, elements in enumerate(entry.signatures):
        if (entry.stage, signature) == (Stage.mesh, PATCH_CONSTANTS):
            name, mode = "Sm.ConstantInterpMode", Interpolation.CONSTANT
        elif signature == PATCH_CONSTANTS or (entry.stage, signature) in _UNINTERPOLATED:
            name, mode = "Sm.NoInterpMode", Interpolation.UNDEFINED
        else:
            continue
        for element in elements:
            if element.interpolation != mode:
                message = f"'{element.name}' is not interpolated; make its mode {mode}"
                yield name, message, element.node


@on_entry(Stage.pixel)
def pixel_outputs_are_system_values(entry: EntryPoint, shader: Shader) -> Faults:
    for element in elements_of(entry, OUTPUTS):
        if element.semantic not in _PIXEL_OUTPUTS:
            message = f"a pixel shader cannot output '{element.name}'; use SV_Target"
            yield "Sm.PSOutputSemantic", message, element.node


@on_entry(Stage.pixel)
def conservative_depth_samples_inside(entry: EntryPoint, shader: Shader) -> Faults:
    depths = [each.semantic for each in elements_of(entry, OUTPUTS) if each.semantic in DEPTHS]
    inputs = elements_of(entry, INPUTS)
    per_sample = any(
        each.semantic is Semantic.SampleIndex
        or each.stated.interpolation in Interpolation.PER_SAMPLE
        for each in inputs
    )
    if per_sample or not depths or depths[0] is Semantic.Depth:
        return
    allowed = (Interpolation.UNDEFINED, *Interpolation.INSIDE_THE_PIXEL)
    for element in inputs:
        if element.semantic is Semantic.Position and element.stated.interpolation not in allowed:
            message = f"with SV_{depths[0].name}, make SV_Position noperspective centroid or sample"
            yield "Sm.PSConsistentInterp", message, element.node


@on_entry(Stage.compute)
def compute_has_no_signature(entry: EntryPoint, shader: Shader) -> Faults:
    if any(entry.signatures):
        yield "Sm.CSNoSignatures", "remove the signatures from this compute shader"
