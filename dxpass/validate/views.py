"""What each handle gives access to, as far as DXC's validator can tell.

It is stricter than the resource map: it does not look through a phi, a select or memory.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dxpass.dxil.enums import COMPARISON_SAMPLER, ComponentType, ResourceClass, ResourceKind
from dxpass.dxil.model.records import enum_member
from dxpass.dxil.model.resources import (
    UNBOUNDED,
    Resource,
    constant_words,
    properties_constant,
    read_properties,
)
from dxpass.dxil.operations.types import RESOURCE_PROPERTIES
from dxpass.ir.constants import const_aggregate, i32, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import ArrayType
from dxpass.ir.values import Value

INVALID_SAMPLER_MODE = 3
_KIND_FIELD = 6


class View(NamedTuple):
    """`resource_class` is None for a handle that leads nowhere."""

    resource_class: ResourceClass | None = None
    kind: ResourceKind = ResourceKind.Invalid
    component: ComponentType = ComponentType.Invalid
    byte_size: int = 0
    has_counter: bool = False
    comparison: bool = False
    reorder_coherent: bool = False

    def __str__(self) -> str:
        if self.resource_class is None:
            return "no resource"
        if self.resource_class in (ResourceClass.CBV, ResourceClass.Sampler):
            return f"a {self.kind.name}"
        return f"a {self.kind.name} {self.resource_class.name}"


def annotated_view(properties: Value) -> View:
    words, said = constant_words(properties, 2), read_properties(properties)
    if words is None or said is None or not words[0] & 0xFF:
        return View()
    typed = said.kind is not ResourceKind.StructuredBuffer and said.resource_class < 2
    return View(
        said.resource_class,
        said.kind,
        enum_member(ComponentType, words[1] & 0xFF if typed else 0, ComponentType.Invalid),
        said.byte_size,
        said.has_counter,
        said.sampler_kind == COMPARISON_SAMPLER,
        said.reorder_coherent,
    )


def table_view(resource: Resource) -> View:
    if resource.sampler_kind == INVALID_SAMPLER_MODE:
        return View()
    basic, detail = constant_words(properties_constant(resource), 2) or (0, 0)
    if resource.kind is ResourceKind.Invalid and resource.node is not None:
        # A kind that is out of range still makes an SRV or a UAV. Only 0 makes nothing.
        basic |= (int_value(resource.node.operands[_KIND_FIELD]) or 0) & 0xFF
    if resource.resource_class is not ResourceClass.CBV and not resource.kind.is_typed:
        detail = 0
    return annotated_view(const_aggregate(RESOURCE_PROPERTIES, [i32(basic), i32(detail)]))


def is_array(resource: Resource) -> bool:
    return resource.symbol is not None and isinstance(resource.symbol.type.parts[0], ArrayType)


def created_resource(call: Instruction, table: list[list[Resource]]) -> Resource | str:
    """The record that a `createHandle` call selects, or else what is wrong with the call."""
    resource_class, position, register = map(int_value, call.operands[1:4])
    if resource_class is None or resource_class >= len(table):
        return "make the resource class a constant from 0 to 3"
    records = table[resource_class]
    if position is None or position >= len(records):
        name = ResourceClass(resource_class).name
        return f"make the range ID a constant below {len(records)}, the number of {name} records"
    resource = records[position]
    if register is None and not is_array(resource):
        return f"{resource.label} is not an array; make the index a constant"
    last = resource.upper_bound & UNBOUNDED
    if register is not None and not resource.lower_bound <= register <= last:
        return f"register {register} is outside {resource.label}; index from its first register"
    return resource


def library_users(resource: Resource) -> Iterator[Instruction]:
    """What uses a library resource's global, past the address arithmetic and the loads."""
    pending = list(resource.variable.users) if resource.variable else []
    seen = set(pending)
    while pending:
        user = pending.pop()
        if user.opcode in ("getelementptr", "load"):
            pending += [later for later in user.users if later not in seen]
            seen.update(user.users)
        else:
            yield user
