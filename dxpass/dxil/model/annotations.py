"""`!dx.typeAnnotations`: what HLSL knows about a struct or function, and LLVM's types do not."""

from collections.abc import Iterable

from dxpass.dxil.clang.symbol_types import cbuffer_members, symbol_type
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.resources import Resource
from dxpass.ir.constants import int_value, undef
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module
from dxpass.ir.types import StructType, TargetType, Type, struct_type
from dxpass.ir.values import Value

ANNOTATIONS = "dx.typeAnnotations"
# Each node is one of these, then pairs of a subject and its annotation.
OF_STRUCTS, OF_FUNCTIONS = 0, 1
MATRIX_TAG, OFFSET_TAG, NAME_TAG, COMPONENT_TAG, USED_TAG = 2, 3, 6, 7, 9


def struct_annotations(module: Module, nodes: Iterable[MDNode]) -> dict[Type, Record]:
    """Each annotation is the struct's size, then a list of tags for each member."""
    found = {}
    for node in nodes:
        if node.operands and int_value(node.operands[0]) == OF_STRUCTS:
            listed = Record(module, node, "a list of type annotations")
            for at in range(1, len(listed), 2):
                if isinstance(subject := listed.field(at), Value):
                    found[subject.type] = listed.child(at + 1, "an annotation")
    return found


def members_struct(buffer: Resource) -> StructType | None:
    """The struct that carries the annotation of one of clang's constant buffers.

    LLVM's own has no name, so two buffers of the same shape could not have different members.
    """
    layout = buffer.element_type if buffer.kind is ResourceKind.CBuffer else None
    if isinstance(layout, TargetType) and layout.types:
        layout = layout.types[0]
    if not isinstance(layout, StructType) or not layout.name or buffer.size != 1:
        return None
    return struct_type(cbuffer_members(layout), "cbuffer." + layout.name.replace("__cblayout_", ""))


def annotated_symbol_type(module: Module, resource: Resource) -> Type:
    """The type for the symbol of one of clang's resources: the annotated one, if there is one."""
    struct = members_struct(resource)
    nodes = module.named_metadata.get(ANNOTATIONS, ())
    if struct and any(undef(struct) in node.operands for node in nodes):
        return struct
    return symbol_type(resource)
