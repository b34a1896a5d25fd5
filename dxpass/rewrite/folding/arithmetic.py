"""Evaluates instructions on constant numbers, exactly at each width."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence

from dxpass.ir.constants import (
    FALSE,
    TRUE,
    Constant,
    ConstantFloat,
    ConstantInt,
    const_float,
    const_int,
    const_number,
    float_from_bits,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import FCMP_PREDICATES
from dxpass.ir.types import FLOAT, FloatType, IntType, Type, scalar_bits

SMALLEST_NORMAL = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}
_DOUBLE_PRECISION = 53


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


# Division by zero sets every bit, and a shift ignores the high bits of its amount, as in Direct3D.
_INTEGER: dict[str, Callable[[ConstantInt, ConstantInt], int]] = {
    "add": lambda a, b: a.value + b.value,
    "sub": lambda a, b: a.value - b.value,
    "mul": lambda a, b: a.value * b.value,
    "and": lambda a, b: a.value & b.value,
    "or": lambda a, b: a.value | b.value,
    "xor": lambda a, b: a.value ^ b.value,
    "udiv": lambda a, b: a.value // b.value if b.value else -1,
    "urem": lambda a, b: a.value % b.value if b.value else -1,
    "sdiv": lambda a, b: _quotient(a.signed, b.signed) if b.value else -1,
    "srem": lambda a, b: a.signed - b.signed * _quotient(a.signed, b.signed) if b.value else -1,
    "shl": lambda a, b: a.value << b.value % scalar_bits(a.type),
    "lshr": lambda a, b: a.value >> b.value % scalar_bits(a.type),
    "ashr": lambda a, b: a.signed >> b.value % scalar_bits(a.type),
}
_FLOAT: dict[str, Callable[[float, float], float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _divide,
    "frem": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
}


def is_denormal(number: Constant) -> bool:
    """Whether it is a `float` that a GPU may or may not flush to zero."""
    if not isinstance(number, ConstantFloat) or number.type is not FLOAT:
        return False
    return 0 < abs(number.value) < SMALLEST_NORMAL[32]


def rounded(type: Type, value: float) -> ConstantFloat | None:
    """None where the result would depend on how the GPU treats denormals."""
    number = const_float(type, math.nan if math.isnan(value) else value)
    return None if is_denormal(number) else number


def normal_number(type: Type, value: float) -> Constant | None:
    """A floating-point number or vector; None if it would be zero, denormal or infinite."""
    size = abs(const_float(type.scalar, value).value)
    is_normal = SMALLEST_NORMAL[scalar_bits(type)] <= size < math.inf
    return const_number(type, value) if is_normal else None


def fold_integers(opcode: str, a: ConstantInt, b: ConstantInt) -> ConstantInt:
    return const_int(a.type, _INTEGER[opcode](a, b))


def compare_integers(predicate: str, a: ConstantInt, b: ConstantInt) -> bool:
    pair = (a.signed, b.signed) if predicate[0] == "s" else (a.value, b.value)
    return bool(getattr(operator, predicate[-2:])(*pair))


def _compare_floats(predicate: str, a: float, b: float) -> bool:
    # A predicate's number has one bit for each outcome that satisfies it.
    outcome = 1 if a == b else 2 if a > b else 4 if a < b else 8
    return bool(FCMP_PREDICATES.index(predicate) & outcome)


def _to_double(number: int) -> float:
    """Cut to a double with a sticky last bit, so that rounding it again rounds only once."""
    excess = max(0, abs(number).bit_length() - _DOUBLE_PRECISION)
    kept, lost = divmod(abs(number), 1 << excess)
    return math.copysign(math.ldexp(kept | bool(lost), excess), number)


def _cast_integer(opcode: str, number: ConstantInt, to: Type) -> Constant | None:
    value = number.signed if opcode in ("sext", "sitofp") else number.value
    if isinstance(to, IntType):
        return const_int(to, value)
    if not isinstance(to, FloatType) or scalar_bits(number.type) > 64:
        return None
    if opcode == "bitcast":
        return float_from_bits(to, value)
    return const_float(to, float(value) if to.bits == 64 else _to_double(value))


def _cast_float(opcode: str, number: ConstantFloat, to: Type) -> Constant | None:
    if opcode == "bitcast":
        return const_int(to, number.bits) if isinstance(to, IntType) else None
    if opcode == "fneg":
        return float_from_bits(to, number.bits ^ 1 << scalar_bits(to) - 1)
    if not isinstance(to, IntType):
        return None if is_denormal(number) else rounded(to, number.value)
    if not math.isfinite(number.value):
        return None
    whole = int(number.value)
    result = const_int(to, whole)
    return result if whole == (result.signed if opcode == "fptosi" else result.value) else None


def fold_numbers(inst: Instruction, operands: Sequence[Constant]) -> Constant | None:
    """One lane of an operator, comparison or cast; None if it is left to the GPU."""
    opcode, type = inst.opcode, inst.type.scalar
    match operands:
        case (ConstantInt() as a,):
            return _cast_integer(opcode, a, type)
        case (ConstantFloat() as x,):
            return _cast_float(opcode, x, type)
        case (ConstantInt() as a, ConstantInt() as b):
            if opcode == "icmp":
                return TRUE if compare_integers(inst.predicate, a, b) else FALSE
            return fold_integers(opcode, a, b)
        case (ConstantFloat() as x, ConstantFloat() as y) if not any(map(is_denormal, operands)):
            if opcode == "fcmp":
                return TRUE if _compare_floats(inst.predicate, x.value, y.value) else FALSE
            return rounded(type, _FLOAT[opcode](x.value, y.value))
    return None
