"""Saves what reflection needs of clang's constant buffers, before their types are gone."""

from collections.abc import Sequence
from itertools import pairwise

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.handle_types import describe_handle
from dxpass.dxil.layout.cbuffer import LayoutReader, Member
from dxpass.dxil.model.annotations import (
    FieldAnnotation,
    StructAnnotation,
    add_struct_annotations,
    annotation_lists,
    members_struct,
    struct_annotations,
)
from dxpass.dxil.model.target import target_of
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import StructType, Type, innermost


@module_pass("record-cbuffer-layouts")
def record_cbuffer_layouts(module: Module, cx: Context) -> None:
    """Keep the names and offsets of clang's cbuffer members, in !dx.typeAnnotations.

    They become the container's reflection. It must run before `forward-handles`, which removes
    the members' variables.
    """
    known = struct_annotations(module, annotation_lists(module))
    layouts = LayoutReader(module, ())
    notes: dict[Type, StructAnnotation | None] = {}
    for node in module.named_metadata.get("hlsl.cbs", ()):
        if node.operands and isinstance(holder := node.operands[0], GlobalVariable):
            buffer = describe_handle(holder.value_type, module.datalayout)
            if buffer.element_type and (struct := members_struct(buffer)):
                _annotate(module, struct, layouts.members(buffer.element_type), notes)
    new = {type: note for type, note in notes.items() if note and type not in known}
    if new:
        add_struct_annotations(module, new)
        cx.count("structs annotated", len(new))


def _annotate(
    module: Module,
    struct: StructType,
    members: Sequence[Member],
    notes: dict[Type, StructAnnotation | None],
) -> None:
    """Inner structs come first. One that the validator would find at fault gets None."""
    if struct in notes:
        return
    for field, member in zip(struct.fields, members):
        if isinstance(inner := innermost(field), StructType) and inner.name:
            _annotate(module, inner, member.members, notes)
    spans = sorted((member.offset, member.offset + member.size) for member in members)
    is_sound = (
        0 < len(members) == len(struct.fields)
        and all(member.size for member in members)
        and all(end <= start for (_, end), (start, _) in pairwise(spans))
    )
    fields = tuple(_field(module, member) for member in members)
    notes[struct] = StructAnnotation(spans[-1][1], fields) if is_sound else None


def _field(module: Module, member: Member) -> FieldAnnotation:
    variable = module.variables.get(member.name)
    is_used = variable is not None and variable.users and target_of(module).validator >= (1, 5)
    return FieldAnnotation(member.name, member.offset, member.component, is_used=bool(is_used))
