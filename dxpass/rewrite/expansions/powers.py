"""Powers. DXIL has only a logarithm and an exponential, which give NaN for a negative base."""

from __future__ import annotations

import math

from dxpass.dxil.operations.calls import Op
from dxpass.ir.constants import Constant, ConstantExpr, ConstantFloat, const_number
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter

# Up to here, multiplying takes no more instructions than a logarithm and a sign.
_LARGEST_MULTIPLIED = 8


def power(e: Emitter, base: Value, exponent: Value) -> Value:
    """`llvm.pow` is C's: a negative base with a whole exponent has a power.

    clang marks HLSL's `pow` as an approximate function, and HLSL defines that for a negative base
    as NaN. So where the exponent is not known, only a strict call pays for C's special cases.
    """
    if isinstance(exponent, ConstantFloat):
        return _constant_power(e, base, exponent)
    if isinstance(exponent, Constant) and not isinstance(exponent, ConstantExpr):
        pairs = zip(e.lanes(base), e.lanes(exponent))
        if exponent.type.lanes and any(map(_is_whole, e.lanes(exponent))):
            return e.vector([power(e, x, y) for x, y in pairs])
    if {"fast", "afn"}.isdisjoint(e.fast_math):
        return _strict_power(e, base, exponent)
    return positive_power(e, base, exponent)


def positive_power(e: Emitter, base: Value, exponent: Value) -> Value:
    return e.op(Op.Exp, e.math("fmul", e.op(Op.Log, base), exponent))


def repeated_product(e: Emitter, base: Value, exponent: int) -> Value:
    """Exponentiation by squaring."""
    if not exponent:
        return const_number(base.type, 1)
    result = base
    for digit in f"{abs(exponent):b}"[1:]:
        result = e.math("fmul", result, result)
        if digit == "1":
            result = e.math("fmul", result, base)
    return result if exponent > 0 else e.math("fdiv", 1, result)


def _is_whole(number: Value) -> bool:
    return isinstance(number, ConstantFloat) and number.value.is_integer()


def _constant_power(e: Emitter, base: Value, exponent: ConstantFloat) -> Value:
    if not _is_whole(exponent):
        is_plain = math.isfinite(exponent.value) and not {"fast", "ninf"}.isdisjoint(e.fast_math)
        return (positive_power if is_plain else _strict_power)(e, base, exponent)
    if abs(exponent.value) <= _LARGEST_MULTIPLIED:
        return repeated_product(e, base, int(exponent.value))
    size = positive_power(e, e.op(Op.FAbs, base), exponent)
    return _with_sign_of(e, base, size) if exponent.value % 2 else size


def _with_sign_of(e: Emitter, base: Value, size: Value) -> Value:
    # The reciprocal shows the sign of a zero.
    is_negative = e.compare("olt", e.op(Op.FMin, base, e.math("fdiv", 1, base)), 0)
    return e.select(is_negative, e.math("fsub", -0.0, size), size)


def _strict_power(e: Emitter, base: Value, exponent: Value) -> Value:
    magnitude = e.op(Op.FAbs, base)
    size = positive_power(e, magnitude, exponent)
    # Zero times infinity would give NaN: 1 to an infinite power is 1.
    is_unit = e.compare("oeq", magnitude, 1)
    size = e.choose(e.math("and", is_unit, e.compare("ord", exponent, exponent)), 1, size)
    is_odd = e.compare("oeq", e.op(Op.Frc, e.math("fmul", exponent, 0.5)), 0.5)
    is_whole = e.compare("oeq", e.op(Op.Round_z, exponent), exponent)
    result: Value = e.select(e.math("and", is_odd, is_whole), _with_sign_of(e, base, size), size)
    is_negative = e.math("and", e.compare("olt", base, 0), e.compare("ogt", base, -math.inf))
    is_complex = e.math("and", is_negative, e.math("xor", is_whole, 1))
    result = e.choose(is_complex, math.nan, result)
    is_one = e.math("or", e.compare("oeq", base, 1), e.compare("oeq", exponent, 0))
    return e.choose(is_one, 1, result)
