"""What the `target("dx.*")` type of one of clang's handles says about its resource."""

from functools import lru_cache

from dxpass.dxil.clang.buffer_layout import buffer_layout
from dxpass.dxil.enums import ComponentType, ResourceClass, ResourceKind
from dxpass.dxil.layout.rows import array_size
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.records import enum_member
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Module
from dxpass.ir.types import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    VOID,
    ArrayType,
    StructType,
    TargetType,
    Type,
    scalar_bits,
)

# Each handle type's kind, unless a parameter gives it, and the meaning of its integer parameters.
_HANDLE_TYPES: dict[str, tuple[ResourceKind, tuple[str, ...]]] = {
    "dx.TypedBuffer": (ResourceKind.TypedBuffer, ("writeable", "ordered", "signed")),
    "dx.RawBuffer": (ResourceKind.StructuredBuffer, ("writeable", "ordered")),
    "dx.Texture": (ResourceKind.Invalid, ("writeable", "ordered", "signed", "kind")),
    "dx.MSTexture": (ResourceKind.Invalid, ("writeable", "samples", "signed", "kind")),
    "dx.FeedbackTexture": (ResourceKind.Invalid, ("feedback", "kind")),
    "dx.CBuffer": (ResourceKind.CBuffer, ()),
    "dx.Sampler": (ResourceKind.Sampler, ("sampler",)),
    "dx.RTAccelerationStructure": (ResourceKind.RTAccelerationStructure, ()),
}
# Unsigned, then signed.
_COMPONENTS: dict[Type, tuple[ComponentType, ComponentType]] = {
    I1: (ComponentType.U32, ComponentType.U32),
    I16: (ComponentType.U16, ComponentType.I16),
    I32: (ComponentType.U32, ComponentType.I32),
    I64: (ComponentType.U64, ComponentType.I64),
    HALF: (ComponentType.F16, ComponentType.F16),
    FLOAT: (ComponentType.F32, ComponentType.F32),
    DOUBLE: (ComponentType.F64, ComponentType.F64),
}


def is_handle_type(type: Type) -> bool:
    return isinstance(type, TargetType) and type.name in _HANDLE_TYPES


def describe_handle_in(module: Module, type: Type) -> Resource:
    return describe_handle(type, module.datalayout, has_native_16bit(module))


@lru_cache(maxsize=256)
def describe_handle(type: Type, datalayout: str = "", native_16bit: bool = True) -> Resource:
    """The resource, less its binding and name. Its kind is Invalid if the type is malformed."""
    invalid = Resource(ResourceClass.SRV, ResourceKind.Invalid)
    if not isinstance(type, TargetType) or type.name not in _HANDLE_TYPES:
        return invalid
    kind, names = _HANDLE_TYPES[type.name]
    given = dict(zip(names, type.ints))
    kind = enum_member(ResourceKind, given.get("kind", kind), ResourceKind.Invalid)
    if len(given) < len(names):
        return invalid
    if kind is ResourceKind.Sampler:
        return Resource(ResourceClass.Sampler, kind, sampler_kind=given["sampler"])
    if kind.is_feedback:
        return Resource(ResourceClass.UAV, kind, feedback_type=given.get("feedback", 0))
    if kind is ResourceKind.RTAccelerationStructure:
        return Resource(ResourceClass.SRV, kind)
    if not type.types:
        return invalid
    element = type.types[0]
    if kind is ResourceKind.CBuffer:
        size = cbuffer_size(element)
        return Resource(ResourceClass.CBV, kind, byte_size=size, element_type=element)
    resource = Resource(
        ResourceClass.UAV if given.get("writeable") else ResourceClass.SRV,
        kind,
        rasterizer_ordered=bool(given.get("ordered")),
        sample_count=given.get("samples", 0),
        element_type=element,
    )
    if kind is ResourceKind.StructuredBuffer:
        if element in (I8, VOID):
            return resource._replace(kind=ResourceKind.RawBuffer)
        layout = buffer_layout(datalayout, native_16bit)
        stride = layout.size_of(element)
        alignment = (
            DataLayout(datalayout).align_of(element) if isinstance(element, StructType) else 1
        )
        # An element is aligned no further than the stride allows.
        alignment = min(alignment, stride & -stride or 1, ROW_BYTES)
        return resource._replace(
            stride=stride,
            align_log2=alignment.bit_length() - 1,
            element_type=layout.plain_type(element),
        )
    if element.scalar not in _COMPONENTS or not kind.is_typed:
        return invalid
    component = _COMPONENTS[element.scalar][bool(given.get("signed"))]
    return resource._replace(component=component, component_count=element.lanes or 1)


@lru_cache(maxsize=1024)
def cbuffer_size(type: Type) -> int:
    """The bytes up to a type's last scalar in a constant buffer, in either of clang's schemes."""
    if isinstance(type, TargetType):
        return type.ints[0] if type.ints else 0
    if isinstance(type, ArrayType):
        return array_size(type.count, cbuffer_size(type.element))
    if isinstance(type, StructType):
        return sum(map(cbuffer_size, type.fields))
    return (scalar_bits(type) // 8 or 4) * (type.lanes or 1)
