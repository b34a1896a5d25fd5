"""Patterns of floating-point numbers. Sums and products are the work of `reassociate`."""

from __future__ import annotations

import math

from dxpass.dxil.operations.calls import Op, emit, op_of
from dxpass.dxil.operations.precision import is_precise, is_relaxed
from dxpass.ir.builder import Builder
from dxpass.ir.constants import const_number
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import HALF
from dxpass.ir.values import Value
from dxpass.passes.optimize.combine.matching import negated, real
from dxpass.rewrite.folding.arithmetic import normal_number
from dxpass.rewrite.folding.identities import made_by
from dxpass.rewrite.patterns import pattern

_FAST = ("fast",)
_ROUNDINGS = (Op.Round_ne, Op.Round_ni, Op.Round_pi, Op.Round_z)
_DOTS = {2: Op.Dot2, 3: Op.Dot3, 4: Op.Dot4}


@pattern("fdiv")
def division_by_power_of_two(inst: Instruction, builder: Builder) -> Value | None:
    """Any other reciprocal would change the rounding and save no instruction."""
    divisor = real(inst.operands[1])
    if not divisor or abs(math.frexp(divisor)[0]) != 0.5 or not is_relaxed(inst):
        return None
    reciprocal = normal_number(inst.type, 1 / divisor)
    return reciprocal and builder.binary("fmul", inst.operands[0], reciprocal, inst.flags)


@pattern("fmul", "fdiv")
def signs_of_factors(inst: Instruction, builder: Builder) -> Value | None:
    """`-a * -b` is `a * b`, and `-a / 3` is `a / -3`."""
    if not is_relaxed(inst) or not any(map(negated, inst.operands)):
        return None
    opposites = [
        negated(operand) if (number := real(operand)) is None else const_number(inst.type, -number)
        for operand in inst.operands
    ]
    left, right = opposites
    return builder.binary(inst.opcode, left, right, inst.flags) if left and right else None


@pattern("fdiv")
def quotient_of_zero(inst: Instruction, builder: Builder) -> Value | None:
    return inst.operands[0] if real(inst.operands[0]) == 0 and is_relaxed(inst) else None


@pattern("fcmp")
def compare_before_negation(inst: Instruction, builder: Builder) -> Value | None:
    source, number = negated(inst.operands[0]), real(inst.operands[1])
    if source is None or number is None or inst.metadata.keys() - {"dbg"}:
        return None
    return builder.compare(inst.predicate, const_number(source.type, -number), source, inst.flags)


@pattern("fptrunc")
def narrow_again(inst: Instruction, builder: Builder) -> Value | None:
    """Only for `half`: widening a `float` may flush a denormal."""
    wide = made_by(inst.operands[0], "fpext")
    is_same = wide and wide.operands[0].type is inst.type and inst.type.scalar is HALF
    return wide.operands[0] if wide and is_same and not is_precise(inst) else None


@pattern(Op.FAbs, Op.Saturate, *_ROUNDINGS)
def repeated_operation(call: Instruction, builder: Builder) -> Value | None:
    op, operand = op_of(call), call.operands[1]
    inner = op_of(operand)
    if is_precise(call):
        return None
    if inner is op or (op in _ROUNDINGS and inner in _ROUNDINGS):
        return operand
    if op is Op.FAbs and (source := negated(operand)):
        call.set_operand(1, source)
        return call
    return operand if op is Op.FAbs and inner is Op.Saturate else None


@pattern(Op.FMin)
def clamp_to_unit(call: Instruction, builder: Builder) -> Value | None:
    """`min(max(x, 0), 1)` is `saturate(x)`, for a NaN too."""
    _, inner, high = call.operands
    if real(high) != 1 or op_of(inner) is not Op.FMax or not isinstance(inner, Instruction):
        return None
    if real(inner.operands[2]) != 0 or is_precise(call) or is_precise(inner):
        return None
    return emit(builder, Op.Saturate, inner.operands[1])


@pattern(Op.FMad)
def trivial_mad(call: Instruction, builder: Builder) -> Value | None:
    _, a, b, addend = call.operands
    if is_precise(call):
        return None
    for factor, other in ((real(a), b), (real(b), a)):
        if factor in (0, 1):
            return builder.binary("fadd", other, addend, _FAST) if factor else addend
    return builder.binary("fmul", a, b, _FAST) if real(addend) == 0 else None


@pattern(*_DOTS.values())
def dot_with_zeros(call: Instruction, builder: Builder) -> Value | None:
    count = len(call.operands) // 2
    pairs = zip(call.operands[1:], call.operands[1 + count :])
    kept = [(a, b) for a, b in pairs if real(a) != 0 and real(b) != 0]
    if len(kept) == count or is_precise(call):
        return None
    if len(kept) > 1:
        return emit(builder, _DOTS[len(kept)], *[a for a, _ in kept], *[b for _, b in kept])
    return builder.binary("fmul", *kept[0], _FAST) if kept else const_number(call.type, 0)


PATTERNS = (
    *(division_by_power_of_two, signs_of_factors, quotient_of_zero, compare_before_negation),
    *(narrow_again, repeated_operation, clamp_to_unit, trivial_mad, dot_with_zeros),
)
