"""Uses what `analysis/known_bits.py` finds."""

from __future__ import annotations

from dxpass.analysis.control_flow import block_order
from dxpass.analysis.known_bits import UNSIGNED_FORMS, Known, KnownBits, known_bits
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.ir.constants import Constant, const_int, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function
from dxpass.ir.types import IntType
from dxpass.ir.values import Value
from dxpass.rewrite.folding.identities import made_by, rewrite
from dxpass.rewrite.simplification import simplify_function


@function_pass("fold-known-bits")
def fold_known_bits(function: Function, cx: Context) -> None:
    """Drop the masks, clamps and comparisons that an integer's known bits or bounds decide.

    Signed operations on values that are never negative become unsigned.
    """
    facts, version = cx.get(known_bits, function), function.version
    for block in cx.get(block_order, function):
        for inst in block.instructions():
            if not isinstance(inst.type, IntType) or not inst.users:
                continue
            if (result := _folded(inst, facts)) is not None:
                cx.count("instructions folded")
                if result is not inst:
                    inst.replace_uses_with(result)
    if function.version != version:
        simplify_function(function, cx)


def _folded(inst: Instruction, facts: KnownBits) -> Value | None:
    known, opcode, op = facts.of(inst), inst.opcode, op_of(inst)
    if known.low == known.high:
        return const_int(inst.type, known.low)
    operands = inst.operands[1:] if op else inst.operands
    if not operands or not all(isinstance(operand.type, IntType) for operand in operands):
        return None
    is_unsigned = all(map(facts.is_non_negative, operands))
    if is_unsigned and isinstance(unsigned := UNSIGNED_FORMS.get(opcode), str):
        return rewrite(inst, unsigned, *operands)
    if len(operands) != 2:
        return None
    (left, right), (a, b) = operands, map(facts.of, operands)
    if opcode == "icmp" and (is_unsigned or inst.predicate[0] != "s"):
        holds = _comparison(inst.predicate[-2:], a, b)
        return None if holds is None else const_int(inst.type, holds)
    if op in (Op.UMin, Op.UMax) or (is_unsigned and op in (Op.IMin, Op.IMax)):
        smaller, larger = (left, right) if a.high <= b.low else (right, left)
        is_ordered = a.high <= b.low or b.high <= a.low
        return (smaller if op in (Op.UMin, Op.IMin) else larger) if is_ordered else None
    if opcode == "urem" and a.high < b.low:
        return left
    if opcode in ("and", "or"):
        if not a.possible & ~b.ones:
            return left if opcode == "and" else right
        if not b.possible & ~a.ones:
            return right if opcode == "and" else left
    if opcode == "and" and (mask := int_value(right)) is not None:
        return _without_masked_operand(inst, mask, facts)
    return _without_shifted_out_operand(inst, facts) if opcode == "lshr" else None


def _comparison(relation: str, a: Known, b: Known) -> bool | None:
    if relation in ("eq", "ne"):
        differ = a.high < b.low or b.high < a.low or a.ones & ~b.possible or b.ones & ~a.possible
        return relation == "ne" if differ else None
    if relation in ("gt", "le"):
        a, b = b, a
    is_less = True if a.high < b.low else False if a.low >= b.high else None
    return is_less if is_less is None or relation in ("lt", "gt") else not is_less


def _without_masked_operand(inst: Instruction, mask: int, facts: KnownBits) -> Value | None:
    """In `(x op y) & mask`, `y` may have no effect on the bits that the mask keeps."""
    inner = made_by(inst.operands[0], "or", "xor", "add")
    if inner is None:
        return None
    # A sum carries from lower bits into the mask.
    reach = (1 << mask.bit_length()) - 1 if inner.opcode == "add" else mask
    for kept, other in (inner.operands, inner.operands[::-1]):
        if not facts.of(other).possible & reach:
            return rewrite(inst, "and", kept, inst.operands[1])
    return None


def _without_shifted_out_operand(inst: Instruction, facts: KnownBits) -> Value | None:
    """In `(x << n | y) >> n`, the shift may drop all of `y`."""
    inner, amount = made_by(inst.operands[0], "or"), inst.operands[1]
    by = int_value(amount)
    if inner is None or by is None:
        return None
    assert isinstance(inst.type, IntType)
    for kept, other in (inner.operands, inner.operands[::-1]):
        if by < inst.type.bits and not facts.of(other).possible >> by:
            return None if isinstance(kept, Constant) else rewrite(inst, "lshr", kept, amount)
    return None
