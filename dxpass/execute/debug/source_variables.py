"""Reads from debug info which part of which HLSL variable a value is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.limits import MAX_NESTING
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module
from dxpass.ir.values import MetadataValue, Value

_ALIASES = (
    *("DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type"),
    *("DW_TAG_restrict_type", "DW_TAG_reference_type", "DW_TAG_enumeration_type"),
)
_FIELDS = ("DW_TAG_member", "DW_TAG_inheritance")


class Field(NamedTuple):
    """A scalar of the source. A bit-field is `width` bits at `shift` in the value that holds it."""

    name: str
    encoding: str = ""
    shift: int = 0
    width: int = 0


class Piece(NamedTuple):
    """The bits of a variable from `start` on. A `size` of 0 stands for all the rest.

    DXC splits an array of structs into an array for each member. `strides` then has the distance
    in bits and the count of each dimension. Without a `type`, it is a flat array.
    """

    name: str
    type: MDNode | None
    start: int = 0
    size: int = 0
    strides: tuple[tuple[int, int], ...] = ()

    def fields(self, offset: int, bits: int) -> list[Field]:
        """What a scalar of `bits` bits holds, at `offset` bits into the piece."""
        if self.type is None:
            return [Field(f"{self.name}[{offset // bits}]")]
        if self.strides:
            index, offset = divmod(offset, max(self.size, bits))
            for stride, count in reversed(self.strides):
                index, at = divmod(index, max(count, 1))
                offset += at * stride
        elif self.size and offset >= self.size:
            return []
        return list(_fields(self.type, self.name, self.start + offset, bits, MAX_NESTING))


def described(call: Instruction) -> tuple[Value, Piece] | None:
    """The value or address that a call of `llvm.dbg.value` or `llvm.dbg.declare` gives a name."""
    parts = [each.content for each in call.operands if isinstance(each, MetadataValue)]
    if len(parts) != 3:
        return None
    value, variable, expression = parts
    if not (isinstance(variable, MDNode) and isinstance(expression, MDNode)):
        return None
    word, *numbers = expression.operands or ("DW_OP_bit_piece", 0, 0)
    piece = [each for each in numbers if isinstance(each, int)]
    # Any other expression computes the variable from the value.
    if (
        not isinstance(value, Value)
        or word != "DW_OP_bit_piece"
        or not len(piece) == len(numbers) == 2
    ):
        return None
    layout = call.metadata.get("dx.dbg.varlayout")
    words = (
        [int_value(each) or 0 for each in layout.operands if isinstance(each, Value)]
        if layout
        else []
    )
    strides = tuple(zip(words[1::2], words[2::2]))
    # DXC makes a static into a parameter of each function that uses it.
    name = str(variable.get("name") or "").removeprefix("global.")
    type = _node(variable, "type")
    return (value, Piece(name, type, piece[0], piece[1], strides)) if name and type else None


def global_pieces(module: Module) -> dict[Value, Piece]:
    """Statics and groupshared variables. DXC numbers the parts that it splits one into."""
    pieces = {}
    for unit in module.named_metadata.get("llvm.dbg.cu", ()):
        for node in _children(unit, "globals"):
            symbol, name = node.get("variable"), str(node.get("name"))
            if isinstance(symbol, Value):
                pieces[symbol] = Piece(name, None if "." in name else _node(node, "type"))
    return pieces


def _fields(type: MDNode | None, name: str, at: int, bits: int, depth: int) -> Iterator[Field]:
    type = _resolved(type)
    if type is None or not depth:
        return
    if type.kind == "DIBasicType":
        if at == 0:
            yield Field(name, str(type.get("encoding")))
    elif type.get("tag") == "DW_TAG_array_type":
        stride, is_vector = _number(type, "size"), "DIFlagVector" in str(type.get("flags"))
        if at >= stride:
            return
        for count in [_number(each, "count") for each in _children(type, "elements")]:
            # clang rounds a vector's size up.
            stride = _size(_node(type, "baseType")) if is_vector else stride // max(count, 1)
            index, at = divmod(at, max(stride, 1))
            if index >= count:
                return
            name += f".{'xyzw'[index]}" if is_vector and count <= 4 else f"[{index}]"
        yield from _fields(_node(type, "baseType"), name, at, bits, depth - 1)
    else:
        yield from _members(type, name, at, bits, depth - 1)


def _members(type: MDNode, name: str, at: int, bits: int, depth: int) -> Iterator[Field]:
    members = [each for each in _children(type, "elements") if each.get("tag") in _FIELDS]
    for index, member in enumerate(members):
        base, own = _resolved(_node(member, "baseType")), member.get("name")
        start, size = _number(member, "offset"), _number(member, "size") or _size(base)
        if base is None or start >= at + bits or start + size <= at:
            continue
        # DXC names a matrix's members row by row, even where it stores them column by column.
        is_matrix = str(type.get("name")).startswith("matrix<")
        path = f"{name}{{{index}}}" if is_matrix else f"{name}.{own}" if own else name
        if base.kind == "DIBasicType" and size < _size(base) and start >= at:
            yield Field(path, str(base.get("encoding")), start - at, size)
        elif start <= at:
            yield from _fields(base, path, at - start, bits, depth)
            return


def _resolved(type: MDNode | None) -> MDNode | None:
    for _ in range(MAX_NESTING):
        if type is None or type.get("tag") not in _ALIASES:
            return type
        type = _node(type, "baseType")
    return None


def _size(type: MDNode | None) -> int:
    type = _resolved(type)
    return _number(type, "size") if type else 0


def _node(node: MDNode, field: str) -> MDNode | None:
    found = node.get(field)
    return found if isinstance(found, MDNode) else None


def _number(node: MDNode, field: str) -> int:
    found = node.get(field)
    return found if isinstance(found, int) else 0


def _children(node: MDNode, field: str) -> list[MDNode]:
    listed = _node(node, field)
    return [each for each in listed.operands if isinstance(each, MDNode)] if listed else []
