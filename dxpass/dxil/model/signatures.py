"""The input, output and patch-constant signatures of an entry point."""

from collections.abc import Iterable
from typing import NamedTuple

from dxpass.dxil.enums import ComponentType, Semantic, Stage
from dxpass.dxil.model.records import Record, enum_member, tagged_list
from dxpass.dxil.model.semantics import Interpolation, Role, role_of
from dxpass.ir.constants import const_int
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.types import I8

ELEMENT_FORM = "isiiniiiii?"
STREAM_TAG, _, DYNAMIC_MASK_TAG, USAGE_MASK_TAG = ELEMENT_TAGS = range(4)
_PACKED_TYPES = (ComponentType.PackedS8x32, ComponentType.PackedU8x32)


class SignatureElement(NamedTuple):
    """One input or output: `rows` by `columns` scalars, with a semantic index for each row.

    `start_row` and `start_column` are -1 for an element that takes no register. The masks have a
    bit for each of the element's own columns: those that the code reads or writes, and those that
    it indexes by a variable row. `role` is what the semantic means in the element's signature.
    """

    id: int
    name: str
    component: ComponentType
    semantic: Semantic
    semantic_indices: tuple[int, ...]
    interpolation: Interpolation
    rows: int
    columns: int
    start_row: int = -1
    start_column: int = -1
    stream: int = 0
    dynamic_mask: int = 0
    usage_mask: int = 0
    role: Role = Role.user
    node: MDNode | None = None

    @property
    def system_value(self) -> Semantic:
        """The semantic as its signature takes it: SV_Position is a plain name in a vertex input."""
        if self.role is Role.user:
            return Semantic.Arbitrary
        return Semantic.Invalid if self.role is Role.forbidden else self.semantic

    @property
    def is_system_value(self) -> bool:
        """Whether the pipeline gives this element a meaning."""
        return self.role not in (Role.user, Role.forbidden)

    @property
    def canonical_name(self) -> str:
        """The name, with a system value in its one spelling, whatever the source's was."""
        return f"SV_{self.semantic.name}" if self.is_system_value else self.name

    @property
    def is_allocated(self) -> bool:
        """Whether it has a place in the registers."""
        return self.start_row != -1 and self.start_column != -1


class Signatures(NamedTuple):
    """An entry point's elements. `patch_constants` holds a mesh shader's per-primitive outputs."""

    inputs: tuple[SignatureElement, ...] = ()
    outputs: tuple[SignatureElement, ...] = ()
    patch_constants: tuple[SignatureElement, ...] = ()


def read_signatures(record: Record, stage: Stage) -> Signatures:
    return Signatures(
        *[
            tuple([_element(x, stage, kind) for x in listed.children("a signature element", 11)])
            for kind, listed in enumerate(record.children("a signature"))
        ]
    )


def _element(record: Record, stage: Stage, kind: int) -> SignatureElement:
    extras = record.child(10)
    start_row, start_column = record.number(8), record.number(9)
    component = enum_member(ComponentType, record.number(2), ComponentType.Invalid)
    semantic = enum_member(Semantic, record.number(3), Semantic.Invalid)
    return SignatureElement(
        record.number(0),
        record.text(1),
        ComponentType.U32 if component in _PACKED_TYPES else component,
        semantic,
        record.child(4).numbers(),
        Interpolation(record.number(5)),
        record.number(6),
        record.number(7),
        start_row - (start_row >> 31 << 32),
        start_column - (start_column >> 7 << 8),
        extras.tagged_number(STREAM_TAG),
        extras.tagged_number(DYNAMIC_MASK_TAG),
        extras.tagged_number(USAGE_MASK_TAG),
        role_of(stage, kind, semantic),
        record.node,
    )


def signatures_node(signatures: Signatures, old: Signatures | None = None) -> MDNode | None:
    """An element that is as it was in `old` keeps its node."""
    if not any(signatures):
        return None
    unchanged = {element for signature in old or () for element in signature}
    lists = [[x.node if x in unchanged else _element_node(x) for x in each] for each in signatures]
    return MDNode([MDNode(nodes) if nodes else None for nodes in lists])


def _element_node(element: SignatureElement) -> MDNode:
    extras = {
        STREAM_TAG: element.stream,
        DYNAMIC_MASK_TAG: element.dynamic_mask,
        USAGE_MASK_TAG: element.usage_mask,
    }
    node = md_tuple(
        element.id,
        element.name,
        const_int(I8, element.component),
        const_int(I8, element.semantic),
        md_tuple(*element.semantic_indices),
        const_int(I8, element.interpolation),
        element.rows,
        const_int(I8, element.columns),
        element.start_row,
        const_int(I8, element.start_column),
        tagged_list({tag: value for tag, value in extras.items() if value}),
    )
    node.line = element.node.line if element.node else 0
    return node


def scalar_count(elements: Iterable[SignatureElement]) -> int:
    return sum(element.rows * element.columns for element in elements)


def row_count(elements: Iterable[SignatureElement], stream: int | None = None) -> int:
    """The number of registers that the elements take, in one stream or in the fullest."""
    placed = [x for x in elements if x.start_row >= 0 and stream in (None, x.stream)]
    return max([element.start_row + element.rows for element in placed], default=0)
