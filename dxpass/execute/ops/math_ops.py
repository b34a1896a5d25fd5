"""DXIL's arithmetic operations. Each rounds to its own type after every step."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce

import numpy as np

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.arithmetic import divide, remainder
from dxpass.execute.engine.lanes import Array, columns, saturating_cast, unsigned
from dxpass.execute.engine.memory import Combine, on_signed
from dxpass.execute.engine.threads import Handler, lanewise
from dxpass.execute.resources.formats import half_toward_zero

_SAFE_EXPONENT = 400


def _rounded_once(function: Combine) -> Combine:
    """In double precision, so that results do not depend on the host's single-precision library."""
    return lambda value: function(value.astype(np.float64)).astype(value.dtype)


def float_max(a: Array, b: Array) -> Array:
    """A NaN loses, and +0 is above -0."""
    return np.where((a > b) | np.isnan(b) | ((a == b) & np.signbit(b)), a, b)


def float_min(a: Array, b: Array) -> Array:
    return np.where((a < b) | np.isnan(b) | ((a == b) & np.signbit(a)), a, b)


def _fraction(value: Array) -> Array:
    """Always below 1, even where the subtraction rounds up."""
    one = np.ones(1, value.dtype)
    return np.asarray(np.minimum(value - np.floor(value), np.nextafter(one, -one)))


def _dot(*operands: Array) -> Array:
    half = len(operands) // 2
    return reduce(np.add, map(np.multiply, operands[:half], operands[half:]))


def _exact_fma(a: float, b: float, c: float) -> float:
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact) if exact else a * b + c
    except OverflowError:
        return np.inf if exact > 0 else -np.inf


def _sum_and_error(a: Array, b: Array) -> tuple[Array, Array]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _product_and_error(a: Array, b: Array) -> tuple[Array, Array]:
    """Dekker's method: each factor is cut into two halves, whose products are exact."""
    a_high, b_high = [(scaled := value * (2.0**27 + 1)) - (scaled - value) for value in (a, b)]
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _fused_multiply_add(*operands: Array) -> Array:
    """Boldo and Melquiond's method: the small parts are added with rounding to odd.

    It needs a range in which nothing overflows or underflows. Fractions do the rest.
    """
    a, b, c = np.broadcast_arrays(*operands)
    product, product_error = _product_and_error(a, b)
    total, total_error = _sum_and_error(c, product)
    rest, lost = _sum_and_error(total_error, product_error)
    is_even = (lost != 0) & (unsigned(rest) & 1 == 0)
    fused = total + np.where(is_even, np.nextafter(rest, np.copysign(np.inf, lost)), rest)
    is_plain = (a == 0) | (b == 0) | ~np.isfinite(a) | ~np.isfinite(b)
    result = np.where(is_plain, product + c, np.where(np.isfinite(c), fused, c))
    exponents = np.abs([np.frexp(value)[1] for value in (a, b, c)])
    is_extreme = (exponents.max(axis=0) > _SAFE_EXPONENT) & ~is_plain & np.isfinite(c)
    result[is_extreme] = [*map(_exact_fma, *[value[is_extreme].tolist() for value in (a, b, c)])]
    return result


def _multiply_add(a: Array, b: Array, c: Array) -> Array:
    return np.asarray(a * b + c)


def _halves(wide: Array) -> tuple[Array, Array]:
    """The low word, then the high one."""
    bits = unsigned(wide)
    return bits.astype(np.uint32), (bits >> 32).astype(np.uint32)


def _wide_product(kind: str) -> Combine:
    def multiply(a: Array, b: Array) -> Array:
        return np.asarray(a.view(f"{kind}4").astype(f"{kind}8") * b.view(f"{kind}4"))

    return multiply


def _reinterpret(dtype: str) -> Combine:
    return lambda value: value.view(dtype)


_TRANSCENDENTAL: dict[OpInfo, Combine] = {
    **{Op.Cos: np.cos, Op.Sin: np.sin, Op.Tan: np.tan},
    **{Op.Acos: np.arccos, Op.Asin: np.arcsin, Op.Atan: np.arctan},
    **{Op.Hcos: np.cosh, Op.Hsin: np.sinh, Op.Htan: np.tanh},
    **{Op.Exp: np.exp2, Op.Log: np.log2, Op.Rsqrt: lambda value: 1 / np.sqrt(value)},
}
_FUNCTIONS: dict[OpInfo, Handler] = {
    **{op: _rounded_once(function) for op, function in _TRANSCENDENTAL.items()},
    Op.FAbs: np.abs,
    Op.Saturate: lambda value: np.where(value > 0, np.minimum(value, 1), 0),
    Op.IsNaN: np.isnan,
    Op.IsInf: np.isinf,
    Op.IsFinite: np.isfinite,
    Op.IsNormal: lambda value: np.isfinite(value) & (np.abs(value) >= np.finfo(value.dtype).tiny),
    Op.Frc: _fraction,
    Op.Sqrt: np.sqrt,
    Op.Round_ne: np.rint,
    Op.Round_ni: np.floor,
    Op.Round_pi: np.ceil,
    Op.Round_z: np.trunc,
    Op.FMax: float_max,
    Op.FMin: float_min,
    Op.IMax: on_signed(np.maximum),
    Op.IMin: on_signed(np.minimum),
    Op.UMax: np.maximum,
    Op.UMin: np.minimum,
    Op.IMul: lambda a, b: _halves(_wide_product("i")(a, b))[::-1],
    Op.UMul: lambda a, b: _halves(_wide_product("u")(a, b))[::-1],
    Op.UDiv: lambda a, b: (divide(a, b), remainder(a, b)),
    Op.UAddc: lambda a, b: (a + b, a + b < a),
    Op.USubb: lambda a, b: (a - b, a < b),
    **dict.fromkeys([Op.FMad, Op.IMad, Op.UMad], _multiply_add),
    Op.Fma: _fused_multiply_add,
    **dict.fromkeys([Op.Dot2, Op.Dot3, Op.Dot4], _dot),
    Op.FDot: lambda a, b: reduce(np.add, columns(a * b)),
    Op.Dot2AddHalf: lambda total, *halves: total + _dot(*[h.astype(np.float32) for h in halves]),
    Op.VectorReduceAnd: lambda vector: np.bitwise_and.reduce(vector, axis=1),
    Op.VectorReduceOr: lambda vector: np.bitwise_or.reduce(vector, axis=1),
    Op.MakeDouble: lambda low, high: (high.astype(np.uint64) << 32 | low).view(np.float64),
    Op.SplitDouble: _halves,
    Op.BitcastI16toF16: _reinterpret("f2"),
    Op.BitcastF16toI16: unsigned,
    Op.BitcastI32toF32: _reinterpret("f4"),
    Op.BitcastF32toI32: unsigned,
    Op.BitcastI64toF64: _reinterpret("f8"),
    Op.BitcastF64toI64: unsigned,
    Op.LegacyF32ToF16: lambda value: unsigned(half_toward_zero(value)).astype(np.uint32),
    Op.LegacyF16ToF32: lambda value: value.astype(np.uint16).view(np.float16).astype(np.float32),
    Op.LegacyDoubleToFloat: lambda value: value.astype(np.float32),
    Op.LegacyDoubleToSInt32: lambda value: unsigned(saturating_cast(value, np.int32)),
    Op.LegacyDoubleToUInt32: lambda value: saturating_cast(value, np.uint32),
}
HANDLERS = {op: lanewise(function) for op, function in _FUNCTIONS.items()}
