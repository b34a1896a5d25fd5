"""Evaluates DXIL operations, and the LLVM intrinsics that match them, on constant numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.families import DERIVATIVES, FINITE_ONLY
from dxpass.dxil.operations.precision import is_precise
from dxpass.ir.constants import (
    Constant,
    ConstantFloat,
    ConstantInt,
    const_float,
    const_int,
    float_from_bits,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import DOUBLE, HALF, IntType, Type, scalar_bits
from dxpass.rewrite.folding.arithmetic import SMALLEST_NORMAL, is_denormal, rounded


def _whole(to_integer: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(to_integer(x), x) if math.isfinite(x) else x


def _rank(x: float) -> tuple[float, float]:
    """Orders -0 below +0, as Direct3D recommends."""
    return x, math.copysign(1, x)


def _fraction(x: float, type: Type) -> float:
    """Frc stays below 1, even where the subtraction rounds up to it."""
    below_one = float_from_bits(type, const_float(type, 1.0).bits - 1).value
    return min(x % 1.0, below_one) if math.isfinite(x) else math.nan


def _leading_zeros(bits: int, type: Type) -> int:
    return scalar_bits(type) - bits.bit_length() if bits else -1


def _field(width: ConstantInt, offset: ConstantInt, source: int, *, signed: bool) -> int:
    size = min(width.value & 31, 32 - (offset.value & 31))
    field = source >> (offset.value & 31) & (1 << size) - 1
    return field - (field >> size - 1 << size) if signed and size else field


_INTEGER: dict[OpInfo, Callable[..., int]] = {
    Op.IMax: lambda a, b: max(a.signed, b.signed),
    Op.IMin: lambda a, b: min(a.signed, b.signed),
    Op.UMax: lambda a, b: max(a.value, b.value),
    Op.UMin: lambda a, b: min(a.value, b.value),
    Op.IMad: lambda a, b, c: a.value * b.value + c.value,
    Op.UMad: lambda a, b, c: a.value * b.value + c.value,
    Op.Countbits: lambda a: a.value.bit_count(),
    Op.Bfrev: lambda a: int(f"{a.value:0{a.type.bits}b}"[::-1], 2),
    Op.FirstbitLo: lambda a: (a.value & -a.value).bit_length() - 1,
    Op.FirstbitHi: lambda a: _leading_zeros(a.value, a.type),
    Op.FirstbitSHi: lambda a: _leading_zeros(max(a.signed, ~a.signed), a.type),
    Op.Ubfe: lambda width, offset, a: _field(width, offset, a.value, signed=False),
    Op.Ibfe: lambda width, offset, a: _field(width, offset, a.value, signed=True),
}
_TESTS: dict[OpInfo, Callable[[ConstantFloat], bool]] = {
    Op.IsNaN: lambda x: math.isnan(x.value),
    Op.IsInf: lambda x: math.isinf(x.value),
    Op.IsFinite: lambda x: math.isfinite(x.value),
    Op.IsNormal: lambda x: SMALLEST_NORMAL[scalar_bits(x.type)] <= abs(x.value) < math.inf,
}
# Direct3D fixes these results, but for the choice between two zeros in FMin and FMax.
_EXACT: dict[OpInfo, Callable[..., float]] = {
    Op.FAbs: abs,
    Op.Saturate: lambda x: min(x, 1.0) if x > 0 else 0.0,
    Op.FMax: lambda x, y: x if math.isnan(y) or _rank(x) > _rank(y) else y,
    Op.FMin: lambda x, y: x if math.isnan(y) or _rank(x) < _rank(y) else y,
    Op.Round_ne: _whole(round),
    Op.Round_ni: _whole(math.floor),
    Op.Round_pi: _whole(math.ceil),
    Op.Round_z: _whole(math.trunc),
}
# A GPU may round these in its own way, so a `precise` one is left to it.
_APPROXIMATE: dict[OpInfo, Callable[..., float]] = {
    **{Op.Cos: math.cos, Op.Sin: math.sin, Op.Tan: math.tan},
    **{Op.Acos: math.acos, Op.Asin: math.asin, Op.Atan: math.atan},
    **{Op.Hcos: math.cosh, Op.Hsin: math.sinh, Op.Htan: math.tanh},
    **{Op.Exp: math.exp2, Op.Log: math.log2, Op.Sqrt: math.sqrt},
    Op.Rsqrt: lambda x: 1 / math.sqrt(x),
}
_SUMS_OF_PRODUCTS = (Op.FMad, Op.Dot2, Op.Dot3, Op.Dot4)


FOLDED_OPS = (
    *(*_INTEGER, *_TESTS, *_EXACT, *_APPROXIMATE, *_SUMS_OF_PRODUCTS, *DERIVATIVES),
    *(Op.Frc, Op.MakeDouble, Op.LegacyF16ToF32),
)


def foldable_call(call: Instruction) -> tuple[OpInfo, Sequence[object]] | None:
    """The operation that a call performs, and its arguments."""
    if op := op_of(call):
        return op, call.operands[1:]
    if not call.intrinsic or call.callee is None:
        return None
    from dxpass.rewrite.expansions.intrinsic_table import row_of

    row = row_of(call.intrinsic)
    return (row.op, call.args) if row and row.op and row.accepts(call.callee.value_type) else None


def fold_op(call: Instruction, op: OpInfo, operands: Sequence[Constant]) -> Constant | None:
    """One lane of the call; None if it is left to the GPU."""
    type = call.type.scalar
    integers = [operand for operand in operands if isinstance(operand, ConstantInt)]
    floats = [operand for operand in operands if isinstance(operand, ConstantFloat)]
    if op not in FOLDED_OPS or not scalar_bits(type) or not operands:
        return None
    if len(integers) == len(operands):
        return _fold_integer_op(op, integers, type)
    if len(floats) < len(operands) or any(map(is_denormal, floats)):
        return None
    if isinstance(type, IntType):
        return const_int(type, _TESTS[op](floats[0])) if op in _TESTS else None
    result = _evaluate(op, [number.value for number in floats], type, is_precise(call))
    return None if result is None else rounded(type, result)


def _fold_integer_op(op: OpInfo, operands: list[ConstantInt], type: Type) -> Constant | None:
    if isinstance(type, IntType):
        return const_int(type, _INTEGER[op](*operands)) if op in _INTEGER else None
    if op is Op.MakeDouble and type is DOUBLE:
        return float_from_bits(DOUBLE, (operands[0].value | operands[1].value << 32) % (1 << 64))
    if op is Op.LegacyF16ToF32:
        return rounded(type, float_from_bits(HALF, operands[0].value & 0xFFFF).value)
    return None


def _evaluate(op: OpInfo, values: list[float], type: Type, precise: bool) -> float | None:
    first = values[0]
    if op in _EXACT:
        return _EXACT[op](*values)
    if op in DERIVATIVES:
        return first - first
    # The validator rejects these of an infinite constant, so they are folded even if `precise`.
    if op in FINITE_ONLY and math.isinf(first):
        return first if op is Op.Log and first > 0 else math.nan
    if precise:
        return None
    if op is Op.Frc:
        return _fraction(first, type)
    if op in _SUMS_OF_PRODUCTS:
        count = len(values) // 2
        total = values[2] if op is Op.FMad else -0.0
        for x, y in zip(values[:count], values[count:]):
            total = const_float(type, total + const_float(type, x * y).value).value
        return total
    try:
        return _APPROXIMATE[op](first) if op in _APPROXIMATE else None
    except (ValueError, ArithmeticError):
        return None
