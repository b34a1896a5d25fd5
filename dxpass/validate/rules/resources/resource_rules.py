"""The records of the resource table."""

from __future__ import annotations

from dxpass.dxil.clang.bindings import find_overlaps
from dxpass.dxil.enums import ComponentType as Component
from dxpass.dxil.enums import ResourceClass, ResourceKind, Stage
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.operations.families import CUBES
from dxpass.ir.module import Module
from dxpass.validate.rule import Faults, at_most, on_module, on_resource
from dxpass.validate.shader import Shader
from dxpass.validate.views import INVALID_SAMPLER_MODE

_VIEW_CLASSES = (ResourceClass.SRV, ResourceClass.UAV)
_NOT_VIEWS = (ResourceKind.Invalid, ResourceKind.CBuffer, ResourceKind.Sampler)
_COMPONENTS = (
    *(Component.I16, Component.U16, Component.I32, Component.U32, Component.I64, Component.U64),
    *(Component.F16, Component.F32, Component.F64, Component.SNormF32, Component.UNormF32),
)
_MAX_STRIDE = 2048
_MAX_TEXEL_BYTES = 16


@on_resource
def view_has_a_valid_kind(resource: Resource, shader: Shader) -> Faults:
    kind, label = resource.kind, resource.label
    if resource.resource_class not in _VIEW_CLASSES:
        return
    counts_samples = kind.is_multisampled or kind >= ResourceKind.RTAccelerationStructure
    if kind in _NOT_VIEWS:
        yield "Sm.InvalidResourceKind", f"make {label} a kind of texture or buffer"
    elif resource.sample_count and not counts_samples:
        yield "Sm.SampleCountOnlyOn2DMS", f"{label} is not multisampled; make its sample count 0"
    if kind.is_feedback and resource.feedback_type > 1:
        yield "Sm.InvalidSamplerFeedbackType", f"make the feedback type of {label} 0 or 1"
    if kind in CUBES and resource.is_uav:
        yield "Sm.InvalidTextureKindOnUAV", f"a cube cannot be a UAV; make {label} a 2D array"


@on_resource
def view_has_a_valid_element(resource: Resource, shader: Shader) -> Faults:
    kind, label = resource.kind, resource.label
    if resource.resource_class not in _VIEW_CLASSES:
        return
    if not (resource.component in _COMPONENTS or kind.is_raw_or_structured or kind.is_feedback):
        names = ", ".join(component.name for component in _COMPONENTS)
        yield "Sm.InvalidResourceCompType", f"give {label} one of the component types {names}"
    if kind is ResourceKind.StructuredBuffer:
        stride = f"the stride of {label}"
        yield from at_most(
            "Meta.StructBufAlignmentOutOfBound", stride, resource.stride, _MAX_STRIDE
        )
        if resource.stride % 4 and shader.min_precision:
            yield "Meta.StructBufAlignment", f"without native 16-bit types, pad {stride} to 4 bytes"
    if kind.is_typed and resource.element_type:
        size, what = shader.layout.size_of(resource.element_type), f"an element of {label} in bytes"
        yield from at_most("Meta.TextureType", what, size, _MAX_TEXEL_BYTES)


@on_resource
def uav_traits_go_together(resource: Resource, shader: Shader) -> Faults:
    label = resource.label
    if resource.rasterizer_ordered and shader.target.stage not in (Stage.pixel, Stage.library):
        yield "Sm.ROVOnlyInPS", f"only pixels are rasterizer-ordered; make {label} a plain UAV"
    if resource.has_counter and resource.kind is not ResourceKind.StructuredBuffer:
        yield "Sm.CounterOnlyOnStructBuf", f"make {label} a structured buffer, or drop its counter"
    if resource.has_counter and (resource.globally_coherent or resource.reorder_coherent):
        yield "Meta.CoherenceNotOnAppendConsume", f"{label} has a counter; drop its coherence"
    if resource.reorder_coherent and shader.target.model < (6, 9):
        yield "Instr.ReorderCoherentRequiresSM69", f"reordercoherent on {label} needs model 6.9"


@on_resource
def sampler_has_a_valid_mode(resource: Resource, shader: Shader) -> Faults:
    if resource.sampler_kind == INVALID_SAMPLER_MODE:
        yield "Meta.ValidSamplerMode", f"make the mode of {resource.label} 0, 1 or 2"


@on_module
def ids_count_from_zero(module: Module, shader: Shader) -> Faults:
    for records in shader.table:
        for position, resource in enumerate(records):
            if resource.id != position:
                message = f"IDs follow the table's order; give {resource.label} the ID {position}"
                yield "Meta.DenseResIDs", message, resource.node
                break


@on_module
def registers_are_bound_once(module: Module, shader: Shader) -> Faults:
    may_be_unbound = shader.target.is_library
    bound = [x for x in shader.resources if x.lower_bound != UNBOUNDED or not may_be_unbound]
    # The last register wraps, so an empty range at register 0 takes them all.
    ranges = [x._replace(size=UNBOUNDED) if x.upper_bound < 0 else x for x in bound]
    for first, second in find_overlaps(ranges):
        message = f"{second.label} lies within {first.label}; move one of them"
        yield "Sm.ResourceRangeOverlap", message, second.node
