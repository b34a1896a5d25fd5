"""The struct types that stand for resources in `!dx.resources`, named as LLVM names them."""

from collections.abc import Sequence
from functools import lru_cache

from dxpass.dxil.clang.buffer_layout import is_padding
from dxpass.dxil.enums import COMPARISON_SAMPLER, ComponentType, ResourceKind
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.ir.types import (
    I1,
    I32,
    ArrayType,
    IntType,
    StructType,
    TargetType,
    Type,
    array_type,
    struct_type,
)

_CLASS_NAMES = {
    ResourceKind.TypedBuffer: "Buffer",
    ResourceKind.RawBuffer: "ByteAddressBuffer",
    ResourceKind.RTAccelerationStructure: "RaytracingAccelerationStructure",
}
_UNSIGNED = (ComponentType.U16, ComponentType.U32, ComponentType.U64)


def symbol_type(resource: Resource) -> Type:
    single = _single_type(resource)
    if resource.size == 1:
        return single
    return array_type(single, 0 if resource.size == UNBOUNDED else resource.size)


def cbuffer_members(layout: Type) -> Sequence[Type]:
    plain = _without_padding(layout)
    return plain.fields if isinstance(plain, StructType) else [plain]


def _single_type(resource: Resource) -> Type:
    kind, element = resource.kind, resource.element_type
    name = _CLASS_NAMES.get(kind, kind.name)
    if kind is ResourceKind.Sampler:
        name = (
            "SamplerComparisonState"
            if resource.sampler_kind == COMPARISON_SAMPLER
            else "SamplerState"
        )
    elif resource.is_uav and not kind.is_feedback:
        name = ("RasterizerOrdered" if resource.rasterizer_ordered else "RW") + name
    if element is None or kind is ResourceKind.RawBuffer:
        return struct_type([I32], name)
    if kind is ResourceKind.CBuffer:
        members, label = cbuffer_members(element), resource.name or resource.id
        # LLVM wraps them in a struct of their own unless clang 21's `dx.Layout` did.
        fields = members if isinstance(element, TargetType) else [struct_type(members)]
        return struct_type(fields, f"CBuffer.{label}" if label else "CBuffer")
    plain = _without_padding(element)
    return struct_type([plain], f"{name}<{_hlsl_name(plain, resource.component in _UNSIGNED)}>")


def _hlsl_name(type: Type, unsigned: bool) -> str:
    if isinstance(type, StructType) and type.name:
        return type.name
    if type.lanes:
        return f"{_hlsl_name(type.scalar, unsigned)}{type.lanes}"
    if isinstance(type, IntType):
        return "bool" if type is I1 else f"{'u' * unsigned}int{type.bits}_t"
    return type.text


@lru_cache(maxsize=256)
def _without_padding(type: Type) -> Type:
    if isinstance(type, TargetType):
        return _without_padding(type.types[0]) if type.types else I32
    if isinstance(type, ArrayType):
        return array_type(_without_padding(type.element), type.count)
    if not isinstance(type, StructType):
        return type
    fields = tuple(_without_padding(field) for field in type.fields if not is_padding(field))
    if not type.name and type.packed:
        # clang spells a padded array as its first elements, each with padding, and then its last.
        if len(fields) == 1 and len(type.fields) == 2:
            return fields[0]
        if len(fields) == 2 and isinstance(fields[0], ArrayType) and fields[0].element is fields[1]:
            return array_type(fields[1], fields[0].count + 1)
    if fields == type.fields and not type.packed:
        return type
    return struct_type(fields, type.name and f"{type.name}.unpadded")
