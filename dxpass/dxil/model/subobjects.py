"""A library's subobjects. Text and bitcode have them in `!dx.subobjects`, a container in RDAT."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from dxpass.dxil.model.container_state import container_of, edit_container, has_container_state
from dxpass.dxil.model.records import Record
from dxpass.ir.constants import Zero, bytes_value, const_bytes
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.module import Module
from dxpass.ir.types import member_count
from dxpass.ir.values import Value

SUBOBJECTS = "dx.subobjects"
SubobjectValue = int | str | bytes | tuple[str, ...]
_ALLOWS_ADDITIONS = 4


class SubobjectKind(IntEnum):
    """The kinds of subobject, with HLSL's names and Direct3D's numbers."""

    StateObjectConfig = 0
    GlobalRootSignature = 1
    LocalRootSignature = 2
    SubobjectToExportsAssociation = 8
    RaytracingShaderConfig = 9
    RaytracingPipelineConfig = 10
    HitGroup = 11
    RaytracingPipelineConfig1 = 12


class SubobjectField(NamedTuple):
    """One value of a subobject: its name, its Python type, and its place in the metadata."""

    name: str
    type: type
    position: int


def _fields(**fields: tuple[type, int]) -> tuple[SubobjectField, ...]:
    return tuple(SubobjectField(name, *form) for name, form in fields.items())


# In RDAT's order.
SUBOBJECT_FIELDS = {
    SubobjectKind.StateObjectConfig: _fields(flags=(int, 2)),
    SubobjectKind.GlobalRootSignature: _fields(root_signature=(bytes, 2)),
    SubobjectKind.LocalRootSignature: _fields(root_signature=(bytes, 2)),
    SubobjectKind.SubobjectToExportsAssociation: _fields(subobject=(str, 2), exports=(tuple, 3)),
    SubobjectKind.RaytracingShaderConfig: _fields(payload_size=(int, 2), attribute_size=(int, 3)),
    SubobjectKind.RaytracingPipelineConfig: _fields(recursion_depth=(int, 2)),
    SubobjectKind.HitGroup: _fields(
        type=(int, 2), any_hit=(str, 4), closest_hit=(str, 5), intersection=(str, 3)
    ),
    SubobjectKind.RaytracingPipelineConfig1: _fields(recursion_depth=(int, 2), flags=(int, 3)),
}


class Subobject(NamedTuple):
    """A piece of ray-tracing pipeline state that a library declares. `fields` names its values."""

    name: str
    kind: SubobjectKind
    values: tuple[SubobjectValue, ...]

    @property
    def fields(self) -> dict[str, SubobjectValue]:
        """The values by name, as in `{"payload_size": 16, "attribute_size": 8}`."""
        return {field.name: value for field, value in zip(SUBOBJECT_FIELDS[self.kind], self.values)}

    @property
    def root_signature(self) -> bytes | None:
        """The serialized root signature, if the subobject is one."""
        return self.values[0] if isinstance(self.values[0], bytes) else None

    @property
    def association(self) -> tuple[str, tuple[str, ...]] | None:
        """The name of the subobject that it applies to some exports, and those exports."""
        name, exports = self.values[0], self.values[-1]
        if isinstance(name, str) and isinstance(exports, tuple):
            return name, tuple(filter(None, exports))
        return None

    @property
    def needs_tier_1_1(self) -> bool:
        """Whether only devices of ray-tracing tier 1.1 accept it."""
        if self.kind is SubobjectKind.StateObjectConfig and isinstance(self.values[0], int):
            return bool(self.values[0] & _ALLOWS_ADDITIONS)
        return self.kind is SubobjectKind.RaytracingPipelineConfig1


def subobjects_of(module: Module) -> tuple[Subobject, ...]:
    """A library's subobjects, in order."""
    if nodes := module.named_metadata.get(SUBOBJECTS):
        return tuple(_read(Record(module, node, "a subobject")) for node in nodes)
    return container_of(module).subobjects()


def set_subobjects(module: Module, subobjects: Iterable[Subobject]) -> None:
    """Replace a library's subobjects."""
    old, new = subobjects_of(module), tuple(subobjects)
    if new == old:
        return
    nodes = module.named_metadata.get(SUBOBJECTS, ())
    in_metadata = bool(nodes) or not (old or container_of(module).parts)
    if has_container_state(module):
        edit_container(module, "RDAT", subobjects=lambda: () if in_metadata else new)
    if in_metadata:
        # A root signature's record also has its source text, which stays while it is true.
        unchanged = dict(zip(old, nodes))
        module.set_metadata(SUBOBJECTS, [unchanged.get(x) or _record(x) for x in new] or None)


def subobject_records(module: Module) -> tuple[MDNode, ...]:
    """The subobjects as `!dx.subobjects` holds them, wherever the module keeps them."""
    return module.named_metadata.get(SUBOBJECTS) or tuple(map(_record, subobjects_of(module)))


def bytes_node(data: bytes) -> MDNode:
    """`!{[24 x i8] c"..."}`, which is how metadata holds a serialized root signature."""
    return MDNode([const_bytes(data)])


def record_bytes(record: Record) -> bytes:
    """The contents of a `bytes_node`."""
    array = record.field(0)
    if isinstance(array, Zero) and member_count(array.type) == 0:
        return b""
    data = bytes_value(array) if isinstance(array, Value) else None
    if data is None:
        raise record.malformed("it must hold the bytes of a serialized root signature")
    return data


def _read(record: Record) -> Subobject:
    if record.number(1) not in SUBOBJECT_FIELDS:
        raise record.malformed(f"{record.number(1)} is no kind of subobject")
    kind = SubobjectKind(record.number(1))
    values = tuple(_read_value(record, field) for field in SUBOBJECT_FIELDS[kind])
    return Subobject(record.text(0), kind, values)


def _read_value(record: Record, field: SubobjectField) -> SubobjectValue:
    if field.type is int:
        return record.number(field.position)
    if field.type is str:
        return record.text(field.position)
    child = record.child(field.position)
    return record_bytes(child) if field.type is bytes else tuple(map(child.text, range(len(child))))


def _record(subobject: Subobject) -> MDNode:
    items: dict[int, MDOperand] = {0: subobject.name, 1: int(subobject.kind)}
    for field, value in zip(SUBOBJECT_FIELDS[subobject.kind], subobject.values):
        if isinstance(value, bytes):
            items |= {field.position: bytes_node(value), field.position + 1: ""}
        else:
            items[field.position] = MDNode(value) if isinstance(value, tuple) else value
    return md_tuple(*[items[position] for position in sorted(items)])
