"""Algebraic identities of integers, comparisons, casts and selects.

A rule returns a value to use instead, or the instruction itself once it has rewritten that in
place, or None. No rule adds an instruction.
"""

from __future__ import annotations

from collections.abc import Callable

from dxpass.ir.constants import (
    FALSE,
    TRUE,
    Constant,
    ConstantAggregate,
    ConstantFloat,
    ConstantInt,
    Undef,
    Zero,
    const_int,
    const_number,
    zero,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import (
    DIVISIONS,
    FCMP_PREDICATES,
    INTEGER_BINARY,
    INVERSE_PREDICATES,
    SHIFTS,
    SWAPPED_PREDICATES,
)
from dxpass.ir.types import I1, IntType, scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.folding.arithmetic import compare_integers, fold_integers

Rule = Callable[[Instruction], Value | None]

_ASSOCIATIVE = ("add", "mul", "and", "or", "xor")
# By the constant on the right: the one that changes nothing, and the one that decides the result.
_NEUTRAL = {"mul": 1, "udiv": 1, "sdiv": 1, "and": -1, "urem": None, "srem": None}
_ABSORBING = {"mul": 0, "and": 0, "or": -1}
_SEARCH_DEPTH = 4


def splat(value: Value) -> Value:
    """The number in every lane of a constant vector; any other value itself."""
    if value.type.lanes:
        if isinstance(value, Zero):
            return zero(value.type.scalar)
        if isinstance(value, ConstantAggregate) and len(set(value.elements)) == 1:
            return value.elements[0]
    return value


def made_by(value: Value, *opcodes: str) -> Instruction | None:
    return value if isinstance(value, Instruction) and value.opcode in opcodes else None


def rewrite(inst: Instruction, opcode: str, *operands: Value) -> Instruction:
    """What its flags promised of the old operands may not hold for the new."""
    inst.update(opcode=opcode, flags=())
    inst.set_operands(operands)
    return inst


def _possible_bits(value: Value, depth: int = _SEARCH_DEPTH) -> int:
    """A mask of the bits of an integer that may be set."""
    assert isinstance(value.type.scalar, IntType)
    everything = value.type.scalar.mask
    if not isinstance(value, Instruction) or not depth:
        number = splat(value)
        return number.value if isinstance(number, ConstantInt) else everything
    opcode, operands = value.opcode, value.operands
    if opcode == "zext":
        return _possible_bits(operands[0], depth - 1)
    if opcode in ("and", "or", "xor", "select"):
        left, right = (_possible_bits(operand, depth - 1) for operand in operands[-2:])
        return left & right if opcode == "and" else left | right
    if opcode in ("shl", "lshr") and isinstance(amount := splat(operands[1]), ConstantInt):
        bits, by = _possible_bits(operands[0], depth - 1), amount.value % scalar_bits(value.type)
        return bits << by & everything if opcode == "shl" else bits >> by
    return everything


def _integer(inst: Instruction) -> Value | None:
    left, right = inst.operands
    opcode = inst.opcode
    if isinstance(right, Constant):
        number = splat(right)
        return _with_constant(inst, number) if isinstance(number, ConstantInt) else None
    if isinstance(left, Constant):
        if opcode in _ASSOCIATIVE:
            inst.set_operands((right, left))
            return inst
        return left if opcode in SHIFTS and splat(left) is zero(inst.type.scalar) else None
    if left is right and opcode in ("sub", "xor", "and", "or"):
        return zero(inst.type) if opcode in ("sub", "xor") else left
    if opcode == "sub" and (total := made_by(left, "add")) and right in total.operands:
        return total.operands[total.operands[0] is right]
    return None


def _with_constant(inst: Instruction, number: ConstantInt) -> Value | None:
    opcode, type, left = inst.opcode, inst.type, inst.operands[0]
    if _NEUTRAL.get(opcode, 0) in (number.value, number.signed):
        return left
    if _ABSORBING.get(opcode) in (number.value, number.signed):
        return inst.operands[1]
    if opcode in DIVISIONS:
        if number.value <= 1:
            # The validator rejects a division by a constant zero.
            return const_number(type, number.value - 1)
        if number.value.bit_count() == 1 and opcode == "udiv":
            return rewrite(inst, "lshr", left, const_number(type, number.value.bit_length() - 1))
        if number.value.bit_count() == 1 and opcode == "urem":
            return rewrite(inst, "and", left, const_number(type, number.value - 1))
    elif opcode == "sub":
        return rewrite(inst, "add", left, const_number(type, -number.value))
    elif opcode == "mul" and number.value.bit_count() == 1:
        return rewrite(inst, "shl", left, const_number(type, number.value.bit_length() - 1))
    elif isinstance(left, Instruction):
        return _combined(inst, left, number)
    return None


def _combined(inst: Instruction, inner: Instruction, number: ConstantInt) -> Value | None:
    opcode, type = inst.opcode, inst.type
    if opcode == "and" and not _possible_bits(inner) & ~number.value:
        return inner
    if opcode in ("and", "lshr") and not _possible_bits(inst):
        return zero(type)
    if opcode == "xor" and number is TRUE and inner.predicate and len(inner.users) == 1:
        return _inverted(inner)
    first = splat(inner.operands[1]) if inner.opcode in INTEGER_BINARY else None
    if not isinstance(first, ConstantInt):
        return None
    source, width = inner.operands[0], scalar_bits(type)
    if inner.opcode == opcode and opcode in _ASSOCIATIVE:
        merged = fold_integers(opcode, first, number).value
        return rewrite(inst, opcode, source, const_number(type, merged))
    if inner.opcode == opcode and opcode in SHIFTS and first.value + number.value < width:
        return rewrite(inst, opcode, source, const_number(type, first.value + number.value))
    if {opcode, inner.opcode} == {"mul", "shl"}:
        pair = (first, number) if opcode == "shl" else (number, first)
        return rewrite(inst, "mul", source, const_number(type, fold_integers("shl", *pair).value))
    if {opcode, inner.opcode} == {"shl", "lshr"} and first is number:
        kept = fold_integers(opcode, const_int(number.type, -1), number).value
        return rewrite(inst, "and", source, const_number(type, kept))
    return None


def _inverted(compare: Instruction) -> Value | None:
    """Turn a comparison into its opposite, for the sake of its only user."""
    predicate = compare.predicate
    if compare.debug_uses:
        return None
    if compare.opcode == "fcmp":
        compare.update(predicate=FCMP_PREDICATES[~FCMP_PREDICATES.index(predicate)])
    elif compare.opcode == "icmp":
        compare.update(predicate=INVERSE_PREDICATES[predicate])
    else:
        return None
    return compare


def _float(inst: Instruction) -> Value | None:
    """Even `x * 1.0` flushes a denormal, so a precise operation is left alone."""
    left, right = inst.operands
    opcode, flags = inst.opcode, inst.flags
    if not isinstance(right, Constant):
        if opcode not in ("fadd", "fmul") or not isinstance(left, Constant):
            return None
        left, right = right, left
    number = splat(right)
    if not isinstance(number, ConstantFloat) or "dx.precise" in inst.metadata:
        return None
    if "fast" not in flags and not ("nsz" in flags and "nnan" in flags):
        return None
    if number.value == (0 if opcode in ("fadd", "fsub") else 1):
        return left
    return right if opcode == "fmul" and number.value == 0 else None


def _compare(inst: Instruction) -> Value | None:
    left, right = inst.operands
    predicate = inst.predicate
    if left is right:
        return const_number(inst.type, predicate[-2:] in ("eq", "ge", "le"))
    if isinstance(left, Constant) and not isinstance(right, Constant):
        inst.update(predicate=SWAPPED_PREDICATES[predicate])
        inst.set_operands((right, left))
        return inst
    number = splat(right)
    if not isinstance(number, ConstantInt):
        return None
    if choice := _two_valued(left):
        condition, *values = choice
        if_true, if_false = (compare_integers(predicate, value, number) for value in values)
        if if_true == if_false:
            return const_number(inst.type, if_true)
        if if_true:
            return condition
        inst.update(predicate="")
        return rewrite(inst, "xor", condition, const_number(inst.type, 1))
    if predicate[0] == "u":
        bounds = (0, _possible_bits(left))
        low, high = (compare_integers(predicate, const_int(number.type, n), number) for n in bounds)
        return const_number(inst.type, low) if low == high else None
    return None


def _two_valued(value: Value) -> tuple[Value, ConstantInt, ConstantInt] | None:
    """A condition, and the constants that an integer is when that is true and when it is false."""
    scalar = value.type.scalar
    if scalar is I1:
        return value, TRUE, FALSE
    inst = made_by(value, "zext", "sext", "select")
    if inst is None or inst.operands[0].type.scalar is not I1:
        return None
    condition = inst.operands[0]
    if inst.opcode != "select":
        return (
            condition,
            const_int(scalar, -1 if inst.opcode == "sext" else 1),
            const_int(scalar, 0),
        )
    if_true, if_false = inst.operands[1:]
    if isinstance(if_true, ConstantInt) and isinstance(if_false, ConstantInt):
        return condition, if_true, if_false
    return None


def _select(inst: Instruction) -> Value | None:
    condition, if_true, if_false = inst.operands
    if splat(condition) is TRUE or if_true is if_false or isinstance(if_false, Undef):
        return if_true
    if splat(condition) is FALSE or isinstance(condition, Undef) or isinstance(if_true, Undef):
        return if_false
    if (negation := made_by(condition, "xor")) and splat(negation.operands[1]) is TRUE:
        inst.set_operands((negation.operands[0], if_false, if_true))
        return inst
    if isinstance(if_true, ConstantInt) and if_false is zero(inst.type) and if_true.value == 1:
        return condition if inst.type is I1 else rewrite(inst, "zext", condition)
    return None


def _resize(inst: Instruction) -> Value | None:
    inner = made_by(inst.operands[0], "zext", "sext", "trunc")
    if inner is None:
        return None
    source = inner.operands[0]
    growth = scalar_bits(inst.type) - scalar_bits(source.type)
    if inst.opcode == "trunc":
        opcode = "trunc" if growth < 0 else inner.opcode
        return rewrite(inst, opcode, source) if growth else source
    if inner.opcode in ("zext", inst.opcode):
        return rewrite(inst, inner.opcode, source)
    if inst.opcode == "zext" and inner.opcode == "trunc" and not growth:
        mask = const_number(inst.type, (1 << scalar_bits(inner.type)) - 1)
        return rewrite(inst, "and", source, mask)
    return None


def _bitcast(inst: Instruction) -> Value | None:
    source = inst.operands[0]
    if source.type is inst.type:
        return source
    inner = made_by(source, "bitcast")
    return inner.operands[0] if inner and inner.operands[0].type is inst.type else None


SCALAR_RULES: dict[str, Rule] = {
    **dict.fromkeys(INTEGER_BINARY, _integer),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv"), _float),
    **dict.fromkeys(("zext", "sext", "trunc"), _resize),
    "icmp": _compare,
    "select": _select,
    "bitcast": _bitcast,
}
