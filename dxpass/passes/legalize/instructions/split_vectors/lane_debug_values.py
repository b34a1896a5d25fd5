"""Keeps a split vector visible in the debugger, as one piece of its variable for each lane."""

from __future__ import annotations

from dxpass.ir.constants import Undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, fragment_word
from dxpass.ir.types import I1, scalar_bits
from dxpass.ir.values import MetadataValue, Value
from dxpass.rewrite.splitting.splitter import Splitter


def describe_lanes(splitter: Splitter) -> None:
    for call in splitter.function.instructions():
        if call.intrinsic != "llvm.dbg.value" or len(call.operands) < 3:
            continue
        value, expression = (_content(call.operands[index]) for index in (0, -1))
        if isinstance(value, Value) and value.type.lanes and isinstance(expression, MDNode):
            start = _first_bit(expression)
            if start is not None and value in splitter.doomed:
                _describe(call, splitter.parts(value), start)


def _content(operand: Value) -> object:
    return operand.content if isinstance(operand, MetadataValue) else None


def _first_bit(expression: MDNode) -> int | None:
    """Where in the variable the value starts; None for an expression that does more."""
    match expression.operands:
        case ():
            return 0
        case (word, int(start), int()) if word in (fragment_word(True), fragment_word(False)):
            return start
    return None


def _describe(call: Instruction, lanes: list[Value], start: int) -> None:
    word = fragment_word(call.function.module.typed_pointers)
    # HLSL keeps a bool in 32 bits.
    bits = 32 if lanes[0].type is I1 else scalar_bits(lanes[0].type)
    for index, lane in enumerate(lanes):
        piece = MetadataValue(MDNode((word, start + index * bits, bits), "DIExpression"))
        expression = piece if len(lanes) > 1 else call.operands[-1]
        if not isinstance(lane, Undef):
            operands = [MetadataValue(lane), *call.operands[1:-1], expression]
            call.parent.insert(call.clone(operands), call)
    call.erase()
