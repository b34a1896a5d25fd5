"""Folds the shifts and masks that take a fixed bit-field out of the number that holds it."""

from dxpass.ir.constants import const_int, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import scalar_bits


def fold_extractions(word: Instruction, value: int, free_bits: int) -> None:
    """`word` is `value` except in its `free_bits`. Results that lose all of those are constant."""
    pending = [(word, value, free_bits)]
    while pending:
        source, value, free_bits = pending.pop()
        for user in list(source.users):
            if user.operands[0] is not source or user.type.lanes:
                continue
            known, free = _applied(user, value), _applied(user, free_bits)
            if known is not None and free == 0:
                user.replace_uses_with(const_int(user.type, known))
            elif known is not None and free is not None:
                pending.append((user, known, free))


def _applied(inst: Instruction, bits: int) -> int | None:
    """The result for this first operand, if the instruction only moves, copies and clears bits."""
    if inst.opcode not in ("and", "shl", "lshr", "ashr", "trunc", "zext", "sext"):
        return None
    width = scalar_bits(inst.operands[0].type)
    if inst.opcode in ("ashr", "sext") and bits >> width - 1:
        bits -= 1 << width
    other = int_value(inst.operands[1]) if inst.operands[1:] else 0
    if other is None or (inst.opcode != "and" and other >= width):
        return None
    if inst.opcode == "and":
        bits &= other
    else:
        bits = bits << other if inst.opcode == "shl" else bits >> other
    return bits % (1 << scalar_bits(inst.type))
