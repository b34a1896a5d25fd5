"""`!dx.typeAnnotations`: what HLSL knows about a struct or function, and LLVM's types do not."""

from collections.abc import Callable, Container, Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from dxpass.dxil.clang.symbol_types import cbuffer_members, symbol_type
from dxpass.dxil.enums import ComponentType, ResourceKind
from dxpass.dxil.model.records import Record, enum_member, tagged_list
from dxpass.dxil.model.resources import Resource
from dxpass.ir.constants import TRUE, int_value, undef
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.module import Function, Module
from dxpass.ir.types import StructType, TargetType, Type, struct_type
from dxpass.ir.values import Value

ANNOTATIONS = "dx.typeAnnotations"
# Each list starts with one of these. Pairs of a subject and its annotation follow.
OF_STRUCTS, OF_FUNCTIONS = 0, 1
_COLUMN_MAJOR = 2


class FieldTag(IntEnum):
    Matrix = 2
    Offset = 3
    Semantic = 4
    Interpolation = 5
    Name = 6
    Component = 7
    Precise = 8
    Used = 9
    ResourceProperties = 10
    BitFields = 11
    BitWidth = 12
    VectorSize = 13


_NUMBER_TAGS = (
    *(FieldTag.Offset, FieldTag.Component, FieldTag.Used),
    *(FieldTag.BitWidth, FieldTag.VectorSize),
)


class MatrixShape(NamedTuple):
    rows: int
    columns: int
    column_major: bool


class FieldAnnotation(NamedTuple):
    """One member of a struct. `offset` is its place in a constant buffer, if that is stated.

    A member that stores `bit_fields` has no name. They fill it from the lowest bit up, and each
    has a `bit_width`. `vector_size` is stated from validator 1.8 on, since a vector's type may be
    an array. `record` is what this was read from.
    """

    name: str = ""
    offset: int | None = None
    component: ComponentType = ComponentType.Invalid
    matrix: MatrixShape | None = None
    is_used: bool = False
    bit_fields: "tuple[FieldAnnotation, ...]" = ()
    bit_width: int = 0
    vector_size: int = 0
    record: Record | None = None


class StructAnnotation(NamedTuple):
    """`size` is in a constant buffer. An empty struct has no `fields`, though its type has one."""

    size: int
    fields: tuple[FieldAnnotation, ...]


def annotation_lists(module: Module) -> tuple[MDNode, ...]:
    """The module's own lists. `type_annotations` also looks in the reflection."""
    return module.named_metadata.get(ANNOTATIONS, ())


def set_annotation_lists(module: Module, lists: Iterable[MDNode]) -> None:
    if (lists := tuple(lists)) != annotation_lists(module):
        module.set_metadata(ANNOTATIONS, lists or None)


def struct_annotations(module: Module, lists: Iterable[MDNode]) -> dict[Type, StructAnnotation]:
    """The annotation of each struct in these lists."""
    found: dict[Type, StructAnnotation] = {}
    for node in lists:
        if not node.operands or int_value(node.operands[0]) != OF_STRUCTS:
            continue
        listed = Record(module, node, "a list of type annotations")
        for at in range(1, len(listed), 2):
            subject, record = listed.field(at), listed.child(at + 1, "an annotation")
            if not isinstance(subject, Value) or not isinstance(subject.type, StructType):
                raise listed.malformed(f"field {at} must be a struct constant")
            count = len(subject.type.fields) if len(record) > 1 else 0
            fields = tuple(field_annotation(record, index + 1) for index in range(count))
            found[subject.type] = StructAnnotation(record.number(0), fields)
    return found


def field_annotation(owner: Record, index: int, *, is_bit_field: bool = False) -> FieldAnnotation:
    """The list of tags in one field of `owner`."""
    if owner.field(index) is None:
        raise owner.malformed(f"field {index} must be a node")
    record = owner.child(index)
    tags = record.tags()
    numbers = {tag: record.number(tags[tag]) for tag in _NUMBER_TAGS if tag in tags}
    matrix = None
    bit_fields: list[FieldAnnotation] = []
    if FieldTag.Matrix in tags:
        rows, columns, order = record.child(tags[FieldTag.Matrix], size=3).numbers()
        matrix = MatrixShape(rows, columns, order == _COLUMN_MAJOR)
    if FieldTag.BitFields in tags and not is_bit_field:
        listed = record.child(tags[FieldTag.BitFields])
        bit_fields = [field_annotation(listed, at, is_bit_field=True) for at in range(len(listed))]
    return FieldAnnotation(
        record.text(tags[FieldTag.Name]) if FieldTag.Name in tags else "",
        numbers.get(FieldTag.Offset),
        enum_member(ComponentType, numbers.get(FieldTag.Component, 0), ComponentType.Invalid),
        matrix,
        bool(numbers.get(FieldTag.Used)),
        tuple(bit_fields),
        numbers.get(FieldTag.BitWidth, 0),
        numbers.get(FieldTag.VectorSize, 0),
        record,
    )


def add_struct_annotations(module: Module, structs: Mapping[Type, StructAnnotation]) -> None:
    """Annotate more structs. Inner structs must come before those that hold them."""
    items: list[MDOperand] = []
    for type, annotation in structs.items():
        items += [undef(type), md_tuple(annotation.size, *map(_field_node, annotation.fields))]
    if items:
        set_annotation_lists(module, [md_tuple(OF_STRUCTS, *items), *annotation_lists(module)])


def _field_node(field: FieldAnnotation) -> MDNode:
    shape = field.matrix
    order = _COLUMN_MAJOR if shape and shape.column_major else 1
    tags: dict[int, MDOperand] = {
        FieldTag.Name: field.name or None,
        FieldTag.Matrix: md_tuple(shape.rows, shape.columns, order) if shape else None,
        FieldTag.Offset: field.offset,
        FieldTag.Component: int(field.component) or None,
        FieldTag.Used: TRUE if field.is_used else None,
        FieldTag.BitFields: MDNode(map(_field_node, field.bit_fields))
        if field.bit_fields
        else None,
        FieldTag.BitWidth: field.bit_width or None,
    }
    stated = {int(tag): value for tag, value in tags.items() if value is not None}
    return tagged_list(stated) or MDNode()


def with_members_used(
    module: Module, lists: Iterable[MDNode], offsets: Mapping[Type, Container[int | None]]
) -> tuple[MDNode, ...]:
    """The lists, with the members at these offsets of these structs marked as used."""

    def marked(field: FieldAnnotation, struct: Type) -> MDNode:
        assert field.record is not None
        if field.is_used or field.offset not in offsets[struct]:
            return field.record.node
        tags = {tag: field.record.field(at) for tag, at in field.record.tags().items()}
        return tagged_list(tags | {FieldTag.Used: TRUE}) or MDNode()

    result = []
    for node in lists:
        known, items = struct_annotations(module, [node]), list(node.operands)
        for at in range(1, len(items), 2) if known else ():
            subject, old = items[at : at + 2]
            if isinstance(subject, Value) and subject.type in offsets and isinstance(old, MDNode):
                fields = [marked(field, subject.type) for field in known[subject.type].fields]
                items[at + 1] = MDNode([old.operands[0], *fields, *old.operands[1 + len(fields) :]])
        result.append(MDNode(items))
    return tuple(result)


def filter_annotations(
    lists: Iterable[MDNode], keep: Callable[[Function | Type], bool]
) -> tuple[MDNode, ...]:
    """The lists without the functions and struct types that `keep` refuses.

    A list that loses nothing stays the same node, and one that loses everything is left out.
    """
    kept = []
    for node in lists:
        pairs = list(zip(node.operands[1::2], node.operands[2::2]))
        items = [
            item
            for subject, annotation in pairs
            if isinstance(subject, Value)
            and keep(subject if isinstance(subject, Function) else subject.type)
            for item in (subject, annotation)
        ]
        if items:
            is_whole = len(items) == 2 * len(pairs)
            kept.append(node if is_whole else MDNode([node.operands[0], *items]))
    return tuple(kept)


def drop_annotations(module: Module, is_gone: Callable[[Function | Type], bool]) -> None:
    """Remove the module's annotations of some functions and struct types."""
    lists = annotation_lists(module)
    set_annotation_lists(module, filter_annotations(lists, lambda subject: not is_gone(subject)))


def drop_payload_qualifiers(module: Module) -> None:
    """Forget which ray-tracing stages read and write each member of a payload."""
    module.set_metadata("dx.dxrPayloadAnnotations", None)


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
    nodes = annotation_lists(module)
    if struct and any(undef(struct) in node.operands for node in nodes):
        return struct
    return symbol_type(resource)
