"""The text of constants, values and metadata."""

from __future__ import annotations

import math
import struct

from dxpass.ir.constants import (
    ConstantAggregate,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    Poison,
    Undef,
    Zero,
    bytes_value,
)
from dxpass.ir.metadata import MDNode, MDOperand, MDWord
from dxpass.ir.module import Function, Global, Module
from dxpass.ir.text.spelling import quote, quote_bytes, spell_name
from dxpass.ir.types import FLOAT, HALF, I1, TOKEN, VOID, PointerType, StructType
from dxpass.ir.values import MetadataValue, Value

MODERN_INLINE_KINDS = frozenset({"DIExpression", "DIArgList"})


def float_text(constant: ConstantFloat) -> str:
    """Six decimals where they are exact, else the bits of the equal double."""
    if constant.type is HALF:
        return f"0xH{constant.bits:04X}"
    decimal = f"{constant.value:e}"
    if math.isfinite(constant.value) and float(decimal) == constant.value:
        return decimal
    bits = constant.bits
    if constant.type is FLOAT and math.isnan(constant.value):
        bits = bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
    elif constant.type is FLOAT:
        bits = struct.unpack("<Q", struct.pack("<d", constant.value))[0]
    return f"0x{bits:X}"


def local_names(function: Function, sigil: str = "") -> dict[Value, str]:
    """For each argument, block and result, `sigil` and a unique name, or else a number."""
    values: list[Value] = [*function.args]
    for block in function.blocks:
        values.append(block)
        inst = block.first
        while inst is not None:
            if inst.type is not VOID:
                values.append(inst)
            inst = inst.next
    wanted = {value.name for value in values}
    taken: set[str] = set()
    names: dict[Value, str] = {}
    number = suffix = 0
    for value in values:
        name = value.name
        if not name:
            names[value] = f"{sigil}{number}"
            number += 1
            continue
        if name in taken:
            while name in taken or name in wanted:
                suffix += 1
                name = f"{value.name}.{suffix}"
        taken.add(name)
        names[value] = sigil + spell_name(name)
    return names


class OperandPrinter(dict[Value, str]):
    """Maps each value to its text, less its type."""

    def __init__(self, module: Module, node_numbers: dict[MDNode, int]) -> None:
        super().__init__()
        self.modern = not module.typed_pointers
        self.node_numbers = node_numbers
        nameless = [
            symbol
            for symbol in (*module.variables.values(), *module.functions.values())
            if symbol.name.isascii() and symbol.name.isdigit()
        ]
        self.update({symbol: f"@{number}" for number, symbol in enumerate(nameless)})

    def enter(self, function: Function) -> None:
        self.update(local_names(function, "%"))

    def __missing__(self, value: Value) -> str:
        text = self[value] = self._spell(value)
        return text

    def typed(self, value: Value) -> str:
        return f"{value.type.text} {self[value]}"

    def listed(self, values: tuple[Value, ...]) -> str:
        items = []
        for value in values:
            items.append(f"{value.type.text} {self[value]}")
        return ", ".join(items)

    def _spell(self, value: Value) -> str:
        if isinstance(value, ConstantInt):
            return ("false", "true")[value.value] if value.type is I1 else str(value.signed)
        if isinstance(value, ConstantFloat):
            return float_text(value)
        if isinstance(value, Global):
            return "@" + spell_name(value.name)
        if isinstance(value, Undef):
            return "poison" if isinstance(value, Poison) else "undef"
        if isinstance(value, Zero):
            if isinstance(value.type, PointerType):
                return "null"
            return "none" if value.type is TOKEN else "zeroinitializer"
        if isinstance(value, ConstantAggregate):
            return self._aggregate(value)
        if isinstance(value, ConstantExpr):
            head = " ".join([value.opcode, *value.flags])
            if value.value_type is None:
                return f"{head} ({self.typed(value.operands[0])} to {value.type.text})"
            return f"{head} ({value.value_type.text}, {self.listed(value.operands)})"
        if isinstance(value, MetadataValue):
            return self.metadata(value.content)
        return "<badref>"

    def _aggregate(self, value: ConstantAggregate) -> str:
        if data := bytes_value(value):
            return "c" + quote_bytes(data)
        first = value.elements[0]
        uniform = value.elements.count(first) == value.type.lanes
        if uniform and self.modern and isinstance(first, ConstantInt | ConstantFloat):
            return f"splat ({self.typed(first)})"
        members = self.listed(value.elements)
        if isinstance(value.type, StructType):
            return f"<{{ {members} }}>" if value.type.packed else f"{{ {members} }}"
        return f"<{members}>" if value.type.lanes else f"[{members}]"

    def metadata(self, operand: MDOperand) -> str:
        if isinstance(operand, MDNode):
            if operand in self.node_numbers:
                return f"!{self.node_numbers[operand]}"
            return self.node_body(operand) if operand.kind in MODERN_INLINE_KINDS else "!{...}"
        if isinstance(operand, Value):
            return self[operand] if isinstance(operand, MetadataValue) else self.typed(operand)
        if isinstance(operand, (MDWord, int)):
            return str(operand)
        return "null" if operand is None else "!" + quote(operand)

    def node_body(self, node: MDNode) -> str:
        items = [self.metadata(operand) for operand in node.operands]
        if not node.kind:
            return "!{" + ", ".join(items) + "}"
        for index, field in enumerate(node.fields):
            plain = items[index][1:] if type(node.operands[index]) is str else items[index]
            items[index] = f"{field}: {plain}"
        return f"!{node.kind}({', '.join(items)})"
