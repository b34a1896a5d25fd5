"""Resources, as `!dx.resources` and the operands of handle operations describe them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from dxpass.dxil.enums import COMPARISON_SAMPLER, ComponentType, ResourceClass, ResourceKind
from dxpass.dxil.model.records import (
    ENTRY_POINTS,
    RESOURCE_TABLE,
    TABLE_FIELD,
    Record,
    enum_member,
    tagged_list,
)
from dxpass.dxil.operations.types import RES_BIND, RESOURCE_PROPERTIES
from dxpass.ir.constants import (
    FALSE,
    TRUE,
    Constant,
    ConstantExpr,
    const_aggregate,
    const_int,
    constant_members,
    i32,
    int_value,
)
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import I8, PointerType, StructType, Type, innermost, member_count, member_type
from dxpass.ir.values import Value

UNBOUNDED = 0xFFFFFFFF
# Every record starts with these fields.
_IDENTITY = ("id", "symbol", "name", "space", "lower_bound", "size")
_FIELD_COUNTS = (9, 11, 8, 8)
_ELEMENT_TAG, _STRIDE_TAG, _FEEDBACK_TAG, _ATOMIC64_TAG, _REORDER_TAG = range(5)
_TAG_FIELDS: dict[int, tuple[str, Callable[[int], object]]] = {
    _ELEMENT_TAG: ("component", lambda n: enum_member(ComponentType, n, ComponentType.Invalid)),
    _STRIDE_TAG: ("stride", int),
    _FEEDBACK_TAG: ("feedback_type", int),
    _ATOMIC64_TAG: ("atomic64", bool),
    _REORDER_TAG: ("reorder_coherent", bool),
}
# The bits of a handle annotation's first word.
_UAV, _ROV, _COHERENT, _COUNTER_OR_COMPARISON, _REORDER = (1 << bit for bit in range(12, 17))


class Resource(NamedTuple):
    """One range of registers, or what an annotation says about a handle from the heap.

    `id` counts within the class. `element_type` is the HLSL template argument, or a constant
    buffer's struct. `symbol` is the constant in the record, and `node` the record it was read from.
    """

    resource_class: ResourceClass
    kind: ResourceKind
    id: int = 0
    name: str = ""
    space: int = 0
    lower_bound: int = 0
    size: int = 1
    component: ComponentType = ComponentType.Invalid
    component_count: int = 0
    stride: int = 0
    align_log2: int = 0
    byte_size: int = 0
    sample_count: int = 0
    feedback_type: int = 0
    sampler_kind: int = 0
    globally_coherent: bool = False
    reorder_coherent: bool = False
    has_counter: bool = False
    rasterizer_ordered: bool = False
    atomic64: bool = False
    element_type: Type | None = None
    symbol: Constant | None = None
    node: MDNode | None = None

    @property
    def is_uav(self) -> bool:
        return self.resource_class is ResourceClass.UAV

    @property
    def upper_bound(self) -> int:
        return UNBOUNDED if self.size == UNBOUNDED else self.lower_bound + self.size - 1

    @property
    def register(self) -> str:
        """As in `u3` or `u3:space1`; `u?` where a library leaves it to the linker."""
        if self.lower_bound == UNBOUNDED:
            return f"{self.resource_class.letter}?"
        space = f":space{self.space}" if self.space else ""
        return f"{self.resource_class.letter}{self.lower_bound}{space}"

    @property
    def label(self) -> str:
        """For messages."""
        return f"'{self.name}' ({self.register})" if self.name else self.register

    @property
    def count_text(self) -> str:
        return "unbounded" if self.size == UNBOUNDED else str(self.size)

    @property
    def element_text(self) -> str:
        """What one element is: `4 x f32`, `stride 16`, `32 bytes`."""
        if self.kind.is_typed:
            count = f"{self.component_count} x " if self.component_count > 1 else ""
            return count + self.component.name.lower()
        if self.kind is ResourceKind.StructuredBuffer:
            return f"stride {self.stride}"
        return f"{self.byte_size} bytes" if self.kind is ResourceKind.CBuffer else ""

    @property
    def variable(self) -> GlobalVariable | None:
        """The global behind `symbol`. Only libraries and clang's IR have one."""
        base = self.symbol.operands[0] if isinstance(self.symbol, ConstantExpr) else self.symbol
        return base if isinstance(base, GlobalVariable) else None


def entry_resource_table(module: Module) -> MDNode | None:
    """The table that the first entry point refers to. Direct3D and DXC read no other."""
    first = Record.named(module, ENTRY_POINTS)
    table = first.field(TABLE_FIELD) if first and len(first) > TABLE_FIELD else None
    return table if isinstance(table, MDNode) else None


def read_resources(module: Module) -> list[Resource]:
    """The resource table, by class and then in the table's order."""
    if node := entry_resource_table(module):
        table: Record | None = Record(module, node, f"!{RESOURCE_TABLE}", 4)
    else:
        table = Record.named(module, RESOURCE_TABLE, 4)
    if table is None:
        return []
    source = module.metadata_version, table.node
    known, resources = module.decoded.get(RESOURCE_TABLE, (None, []))
    if known != source:
        resources = [
            _read(record, resource_class)
            for resource_class, listed in zip(ResourceClass, table.children("a resource list"))
            for record in listed.children("a resource record", _FIELD_COUNTS[resource_class])
        ]
        module.decoded[RESOURCE_TABLE] = source, resources
    return list(resources)


def resource_record(resource: Resource, stored: Resource | None = None) -> MDNode:
    """The record for a resource. `stored` is what the record that it replaces says."""
    if stored is None or stored.node is None:
        return _new_record(resource)
    if resource == stored:
        return stored.node
    record = _new_record(resource)
    record.line = stored.node.line
    if stored._replace(**{field: getattr(resource, field) for field in _IDENTITY}) == resource:
        # The old details may hold tags that `Resource` does not know.
        shared = len(_IDENTITY)
        record.operands = record.operands[:shared] + stored.node.operands[shared:]
    return record


def binding_constant(resource: Resource) -> Constant:
    """The first operand of `createHandleFromBinding`."""
    bounds = map(i32, (resource.lower_bound, resource.upper_bound, resource.space))
    return const_aggregate(RES_BIND, [*bounds, const_int(I8, resource.resource_class)])


def properties_constant(resource: Resource) -> Constant:
    """The last operand of `annotateHandle`."""
    kind = resource.kind
    basic = (
        kind
        | resource.align_log2 << 8
        | _UAV * resource.is_uav
        | _ROV * resource.rasterizer_ordered
        | _COHERENT * resource.globally_coherent
        | _COUNTER_OR_COMPARISON
        * (resource.has_counter or resource.sampler_kind == COMPARISON_SAMPLER)
        | _REORDER * resource.reorder_coherent
    )
    typed = resource.component | resource.component_count << 8 | resource.sample_count << 16
    untyped = resource.stride or resource.byte_size or resource.feedback_type
    return const_aggregate(
        RESOURCE_PROPERTIES, [i32(basic), i32(typed if kind.is_typed else untyped)]
    )


def constant_words(value: Value, count: int) -> list[int] | None:
    """The members of a constant struct of `count` integers; None for any other value."""
    if not isinstance(value, Constant) or not isinstance(value.type, StructType):
        return None
    if member_count(value.type) != count or isinstance(value, ConstantExpr):
        return None
    words = [int_value(member) for member in constant_members(value)]
    return None if None in words else [word or 0 for word in words]


def read_properties(value: Value) -> Resource | None:
    """What an annotation says. The binding and the name are left at their defaults."""
    words = constant_words(value, 2)
    return None if words is None else _annotated(*words)


@lru_cache(maxsize=256)
def _annotated(basic: int, detail: int) -> Resource:
    kind = enum_member(ResourceKind, basic & 0xFF, ResourceKind.Invalid)
    resource_class = {
        ResourceKind.CBuffer: ResourceClass.CBV,
        ResourceKind.Sampler: ResourceClass.Sampler,
    }.get(kind, ResourceClass.UAV if basic & _UAV else ResourceClass.SRV)
    typed = detail * kind.is_typed
    marked = basic & _COUNTER_OR_COMPARISON != 0
    return Resource(
        resource_class,
        kind,
        component=enum_member(ComponentType, typed & 0xFF, ComponentType.Invalid),
        component_count=typed >> 8 & 0xFF,
        sample_count=typed >> 16 & 0xFF,
        stride=detail * (kind is ResourceKind.StructuredBuffer),
        align_log2=basic >> 8 & 0xF,
        byte_size=detail * (kind in (ResourceKind.CBuffer, ResourceKind.TBuffer)),
        feedback_type=detail * kind.is_feedback,
        sampler_kind=int(marked and kind is ResourceKind.Sampler),
        globally_coherent=basic & _COHERENT != 0,
        reorder_coherent=basic & _REORDER != 0,
        has_counter=marked and kind is not ResourceKind.Sampler,
        rasterizer_ordered=basic & _ROV != 0,
    )


def declared_type(symbol: Constant | None) -> Type | None:
    """The struct that a record's symbol points to, under any array dimensions."""
    if symbol is None or not isinstance(symbol.type, PointerType):
        return None
    type = symbol.value_type if isinstance(symbol, GlobalVariable) else symbol.type.pointee
    return None if type is None else innermost(type)


def _read(record: Record, resource_class: ResourceClass) -> Resource:
    symbol, number = record.field(1), record.number
    if not isinstance(symbol, Constant | None):
        raise record.malformed("field 1 must be a constant pointer")
    declared = declared_type(symbol)
    details: dict[str, Any]
    if resource_class is ResourceClass.Sampler:
        kind, details = ResourceKind.Sampler, {"sampler_kind": number(6)}
    elif resource_class is ResourceClass.CBV:
        kind, details = ResourceKind.CBuffer, {"byte_size": number(6), "element_type": declared}
    else:
        kind = enum_member(ResourceKind, number(6), ResourceKind.Invalid)
        details = _view_details(record, resource_class, kind, declared)
    binding = number(3) & UNBOUNDED, number(4) & UNBOUNDED, number(5) & UNBOUNDED
    identity = resource_class, kind, number(0), record.text(2)
    return Resource(*identity, *binding, symbol=symbol, node=record.node, **details)


def _view_details(
    record: Record, resource_class: ResourceClass, kind: ResourceKind, declared: Type | None
) -> dict[str, Any]:
    """The fields that only SRVs and UAVs have."""
    element = declared.parts[0] if declared and declared.parts else None
    details: dict[str, Any] = {
        "element_type": declared if kind is ResourceKind.TBuffer else element
    }
    if element and kind.is_typed:
        details["component_count"] = _component_count(element)
    extras = record.child(_FIELD_COUNTS[resource_class] - 1, "a resource's tag list")
    for tag, index in extras.tags().items():
        if tag in _TAG_FIELDS:
            field, convert = _TAG_FIELDS[tag]
            details[field] = convert(extras.number(index))
    if resource_class is ResourceClass.SRV:
        details["sample_count"] = record.number(7)
    else:
        for index, field in enumerate(
            ("globally_coherent", "has_counter", "rasterizer_ordered"), 7
        ):
            details[field] = record.number(index) != 0
    return details


def _component_count(type: Type) -> int:
    """The scalars in a typed element. Counting stops at 5, one more than is legal."""
    count, pending = 0, [type]
    while pending and count < 5:
        type = pending.pop()
        if member_count(type):
            pending += [member_type(type, index) for index in range(min(5, member_count(type)))]
        else:
            count += 1
    return count


def _new_record(resource: Resource) -> MDNode:
    kind = resource.kind
    tags: dict[int, MDOperand] = {}
    if resource.component:
        tags[_ELEMENT_TAG] = int(resource.component)
    if kind is ResourceKind.StructuredBuffer:
        tags[_STRIDE_TAG] = resource.stride
    if kind.is_feedback:
        tags[_FEEDBACK_TAG] = resource.feedback_type
    if resource.atomic64:
        tags[_ATOMIC64_TAG] = 1
    if resource.reorder_coherent:
        tags[_REORDER_TAG] = TRUE
    traits = (resource.globally_coherent, resource.has_counter, resource.rasterizer_ordered)
    by_class: tuple[list[MDOperand], ...] = (
        [int(kind), resource.sample_count],
        [int(kind), *[TRUE if trait else FALSE for trait in traits]],
        [resource.byte_size],
        [resource.sampler_kind],
    )
    binding = (resource.space, resource.lower_bound, resource.size)
    details = by_class[resource.resource_class]
    return md_tuple(
        resource.id, resource.symbol, resource.name, *binding, *details, tagged_list(tags)
    )
