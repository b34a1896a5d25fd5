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
    if not np.isfinite([a, b, c]).all():
        return c if np.isfinite([a, b]).all() else a * b + c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact) if exact else a * b + c
    except OverflowError:
        return np.inf if exact > 0 else -np.inf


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
    Op.Fma: np.vectorize(_exact_fma, otypes=[np.float64]),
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
