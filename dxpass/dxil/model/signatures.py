"""The input, output and patch-constant signatures of an entry point."""

from typing import NamedTuple

from dxpass.dxil.enums import ComponentType, Semantic
from dxpass.dxil.model.records import Record, enum_member
from dxpass.ir.metadata import MDNode

_STREAM_TAG, _DYNAMIC_MASK_TAG, _USAGE_MASK_TAG = 0, 2, 3


class SignatureElement(NamedTuple):
    """`start_row` and `start_column` are -1 for an element that takes no register."""

    id: int
    name: str
    component: ComponentType
    semantic: Semantic
    semantic_indices: tuple[int, ...]
    interpolation: int
    rows: int
    columns: int
    start_row: int
    start_column: int
    stream: int
    dynamic_mask: int
    usage_mask: int
    node: MDNode


class Signatures(NamedTuple):
    """`patch_constants` holds a mesh shader's per-primitive outputs."""

    inputs: tuple[SignatureElement, ...] = ()
    outputs: tuple[SignatureElement, ...] = ()
    patch_constants: tuple[SignatureElement, ...] = ()


def read_signatures(record: Record) -> Signatures:
    lists = record.children("a signature")
    return Signatures(
        *[tuple(map(_element, each.children("a signature element", 11))) for each in lists]
    )


def _element(record: Record) -> SignatureElement:
    extras = record.child(10)
    start_row, start_column = record.number(8), record.number(9)
    return SignatureElement(
        record.number(0),
        record.text(1),
        enum_member(ComponentType, record.number(2), ComponentType.Invalid),
        enum_member(Semantic, record.number(3), Semantic.Invalid),
        record.child(4).numbers(),
        record.number(5),
        record.number(6),
        record.number(7),
        start_row - (start_row >> 31 << 32),
        start_column - (start_column >> 7 << 8),
        extras.tagged_number(_STREAM_TAG),
        extras.tagged_number(_DYNAMIC_MASK_TAG),
        extras.tagged_number(_USAGE_MASK_TAG),
        record.node,
    )
