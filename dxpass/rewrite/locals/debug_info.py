"""Keeps source variables visible to a debugger as their allocas are split and promoted."""

from __future__ import annotations

from collections.abc import Mapping

from dxpass.ir.builder import Builder
from dxpass.ir.constants import const_int
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, fragment_word
from dxpass.ir.module import Module
from dxpass.ir.types import I64, VOID, scalar_bits
from dxpass.ir.values import MetadataValue, Value

# The `llvm.dbg.declare` calls of each address.
Declarations = dict[Value, list[Instruction]]


def find_declarations(module: Module) -> Declarations:
    found: Declarations = {}
    for call in module.intrinsic_calls("llvm.dbg.declare"):
        subject = call.operands[0] if len(call.operands) == 3 else None
        if isinstance(subject, MetadataValue) and isinstance(subject.content, Value):
            found.setdefault(subject.content, []).append(call)
    return found


def declare_parts(
    declarations: Declarations, whole: Instruction, parts: Mapping[int, Instruction]
) -> None:
    """Move the declarations of `whole` to its parts, which are given by their offsets."""
    for call in declarations.pop(whole, ()):
        for offset, part in parts.items():
            expression = _fragment(call, offset, part, whole)
            if expression is not None:
                copy = call.clone([MetadataValue(part), call.operands[1], expression])
                declarations.setdefault(part, []).append(Builder.before(call).insert(copy))
        call.erase()


def _fragment(
    call: Instruction, offset: int, part: Instruction, whole: Instruction
) -> Value | None:
    given, type = call.operands[2], part.value_type
    if type is whole.value_type:
        return given
    expression = given.content if isinstance(given, MetadataValue) else None
    bits = scalar_bits(type) * max(1, type.lanes)
    if not isinstance(expression, MDNode) or not bits:
        return None
    word = fragment_word(call.function.module.typed_pointers)
    marker, start, *_ = (*expression.operands, None) if expression.operands else (word, 0)
    if marker != word or not isinstance(start, int):
        return None
    if not expression.operands and _holds_only(whole, part):
        return given
    return MetadataValue(MDNode((word, start + 8 * offset, bits), "DIExpression"))


def _holds_only(whole: Instruction, part: Instruction) -> bool:
    """A fragment may not be as large as its variable."""
    type = whole.value_type
    while type is not part.value_type and len(type.parts) == 1 and getattr(type, "count", 1) == 1:
        type = type.parts[0]
    return type is part.value_type


def describe_value(declaration: Instruction, value: Value, builder: Builder) -> None:
    """Say that the declared variable has this value from here on."""
    offset = [const_int(I64, 0)] if builder.module.typed_pointers else []
    operands = [MetadataValue(value), *offset, *declaration.operands[1:]]
    builder.intrinsic("llvm.dbg.value", VOID, operands).update(metadata=declaration.metadata)
