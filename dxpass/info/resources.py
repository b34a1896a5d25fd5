"""Resources, and the layouts of constant and structured buffers."""

from dxpass.analysis.shader_reflection import ConstantBuffer, StructuredBuffer
from dxpass.dxil.enums import COMPARISON_SAMPLER, ResourceKind
from dxpass.dxil.layout.cbuffer import Member, struct_name
from dxpass.dxil.model.resources import UNBOUNDED, Resource, declared_type
from dxpass.info.plain import Data

_FEEDBACK_TYPES = {0: "min_mip", 1: "mip_region_used"}
_UAV_FLAGS = ("globally_coherent", "reorder_coherent", "rasterizer_ordered", "atomic64")


def resource_data(resource: Resource) -> Data:
    placed, kind = resource.lower_bound != UNBOUNDED, resource.kind
    declared = declared_type(resource.symbol)
    return {
        "name": resource.name,
        "class": resource.resource_class.name.lower(),
        "space": None if resource.space == UNBOUNDED else resource.space,
        "register": resource.lower_bound if placed else None,
        "count": None if resource.size == UNBOUNDED else resource.size,
        "kind": kind.name,
        "element": resource.element_text,
        "counter": resource.has_counter,
        "id": resource.id,
        "type": declared and struct_name(declared),
        "component": resource.component.name.lower() if kind.is_typed else None,
        "components": resource.component_count if kind.is_typed else None,
        "stride": resource.stride if kind is ResourceKind.StructuredBuffer else None,
        "sample_count": resource.sample_count if kind.is_multisampled else None,
        "feedback": _FEEDBACK_TYPES.get(resource.feedback_type) if kind.is_feedback else None,
        "comparison": resource.sampler_kind == COMPARISON_SAMPLER,
        **{flag: getattr(resource, flag) for flag in _UAV_FLAGS},
    }


def constant_buffer_data(buffer: ConstantBuffer, index: int) -> Data:
    """`index` is the buffer's place among the resources."""
    resource = buffer.resource
    end = max([member.offset + member.size for member in buffer.members], default=0)
    return {
        "name": resource.name,
        "register": resource.register,
        "resource": index,
        "kind": resource.kind.name.lower(),
        # A tbuffer's record states no size.
        "size": resource.byte_size if resource.kind is ResourceKind.CBuffer else end,
        "offsets_inferred": buffer.offsets_are_inferred,
        "members": [_member(member, 0) for member in buffer.members],
    }


def structured_buffer_data(buffer: StructuredBuffer, index: int) -> Data:
    element = _member(buffer.element, 0)
    return {
        "name": buffer.resource.name,
        "register": buffer.resource.register,
        "resource": index,
        "stride": buffer.resource.stride,
        "type": element["type"],
        "members": element["members"],
    }


def _member(member: Member, base: int) -> Data:
    offset = base + member.offset
    return {
        "name": member.name,
        "declaration": member.declaration,
        "offset": offset,
        "size": member.size,
        "bit_offset": member.bit_offset if member.bit_width else None,
        "bit_width": member.bit_width or None,
        **({} if member.is_tight else {"used": member.is_used}),
        "type": _type(member),
        "members": [_member(inner, offset) for inner in member.members],
    }


def _type(member: Member) -> Data:
    is_number, is_matrix = bool(member.scalar_size), member.kind == "matrix"
    order = "column_major" if member.column_major else "row_major"
    return {
        "name": member.type_name.removeprefix("row_major "),
        "kind": member.kind,
        "size": member.element_size,
        "dimensions": list(member.dimensions),
        "array_stride": member.stride if member.dimensions else None,
        "scalar": member.scalar_name or None,
        "component": member.component.name.lower() if is_number else None,
        "scalar_size": member.scalar_size or None,
        "rows": member.rows if is_number else None,
        "columns": member.columns if is_number else None,
        "order": order if is_matrix else None,
        "matrix_stride": member.matrix_stride if is_matrix else None,
    }
