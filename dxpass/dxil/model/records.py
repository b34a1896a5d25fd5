"""Reads the fields of DXIL's metadata records, with a diagnostic for one that is malformed."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum
from typing import Self, TypeVar

from dxpass.ir.constants import ConstantFloat, ConstantInt
from dxpass.ir.diagnostics import DxpassError, diagnose
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.module import Function, Module

E = TypeVar("E", bound=IntEnum)
ENTRY_POINTS, RESOURCE_TABLE = "dx.entryPoints", "dx.resources"
ROOT_SIGNATURE = "dx.rootSignature"
# An entry point's record has five fields. In the first record, one of them is the resource table.
ENTRY_FIELDS, TABLE_FIELD = 5, 3

# A form has a letter for each field: integer, string, float, function or node. "?" is anything.
_FIELDS: dict[str, tuple[type, str]] = {
    "i": (ConstantInt, "an integer"),
    "s": (str, "a string"),
    "f": (ConstantFloat, "a float"),
    "F": (Function, "a function"),
    "n": (MDNode, "a node"),
}


class OpenEnum(IntEnum):
    """An enumeration that also holds numbers it has no name for, so that they can be reported."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, int):
            return None
        member = int.__new__(cls, value)
        member._name_, member._value_ = str(value), value
        return member


class Record:
    """`what` names the record in messages, as in "a resource record"."""

    def __init__(self, module: Module, node: MDNode, what: str, size: int | None = None) -> None:
        self.module = module
        self.node = node
        self.what = what
        if size is not None and len(node.operands) != size:
            raise self.malformed(f"it has {len(node.operands)} fields and needs {size}")

    @classmethod
    def named(cls, module: Module, name: str, size: int | None = None) -> Record | None:
        """The first node of named metadata, if there is one."""
        nodes = module.named_metadata.get(name)
        return cls(module, nodes[0], f"!{name}", size) if nodes else None

    def __len__(self) -> int:
        return len(self.node.operands)

    def malformed(self, why: str) -> DxpassError:
        message = f"{self.what} is malformed: {why}"
        return DxpassError([diagnose("error", self.node, message, self.module, "Meta.WellFormed")])

    def require(self, form: str) -> Record:
        """Raise unless the fields are of the kinds that the letters of `form` name."""
        if len(self) != len(form):
            raise self.malformed(f"it has {len(self)} fields and needs {len(form)}")
        for index, (letter, field) in enumerate(zip(form, self.node.operands)):
            if letter in _FIELDS and not isinstance(field, _FIELDS[letter][0]):
                raise self.malformed(f"field {index} must be {_FIELDS[letter][1]}")
        return self

    def field(self, index: int) -> MDOperand:
        if index >= len(self.node.operands):
            raise self.malformed(f"it has no field {index}")
        return self.node.operands[index]

    def number(self, index: int) -> int:
        """An integer's unsigned value."""
        fields = self.node.operands
        field = fields[index] if index < len(fields) else self.field(index)
        if not isinstance(field, ConstantInt):
            raise self.malformed(f"field {index} must be an integer")
        return field.value

    def numbers(self) -> tuple[int, ...]:
        return tuple(self.number(index) for index in range(len(self)))

    def text(self, index: int) -> str:
        field = self.field(index)
        if not isinstance(field, str):
            raise self.malformed(f"field {index} must be a string")
        return field

    def child(self, index: int, what: str = "", size: int | None = None) -> Record:
        """A nested record; an empty one where the field is null."""
        field = self.field(index)
        if field is None:
            return Record(self.module, MDNode(), what or self.what)
        if not isinstance(field, MDNode):
            raise self.malformed(f"field {index} must be a node")
        return Record(self.module, field, what or self.what, size)

    def children(self, what: str, size: int | None = None) -> list[Record]:
        return [self.child(index, what, size) for index in range(len(self))]

    def tags(self) -> dict[int, int]:
        """For a list of tag and value pairs, the index of each tag's value."""
        if len(self) % 2:
            raise self.malformed("its tags and values do not pair up")
        return {self.number(index): index + 1 for index in range(0, len(self), 2)}

    def tagged_number(self, tag: int) -> int:
        """0 where the tag is absent."""
        index = self.tags().get(tag)
        return 0 if index is None else self.number(index)

    def tagged_child(self, tag: int) -> Record:
        """An empty record where the tag is absent."""
        index = self.tags().get(tag)
        return Record(self.module, MDNode(), self.what) if index is None else self.child(index)


def enum_member(kind: type[E], number: int, invalid: E) -> E:
    try:
        return kind(number)
    except ValueError:
        return invalid


def tagged_list(values: Mapping[int, MDOperand]) -> MDNode | None:
    """A list of tag and value pairs, less those whose value is None; null when there are none."""
    items = [item for pair in values.items() if pair[1] is not None for item in pair]
    return md_tuple(*items) if items else None
