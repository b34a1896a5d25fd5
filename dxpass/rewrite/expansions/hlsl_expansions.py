"""The HLSL intrinsics that take more than one DXIL operation."""

from __future__ import annotations

import math
from collections.abc import Callable

from dxpass.dxil.clang.producer import clang_version
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.ir.constants import const_number
from dxpass.ir.diagnostics import error_at
from dxpass.ir.types import (
    FLOAT,
    HALF,
    I16,
    I32,
    FloatType,
    scalar_bits,
    shaped_like,
    struct_type,
    vector_type,
)
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter, Result

_HALF_INFINITY, _HALF_SIGN, _HALF_FRACTION = 0x7C00, 0x8000, 0x3FF
_SMALLEST_NORMAL_HALF = 2.0**-14
_LAST_CLANG_WITHOUT_BIT_INVERSION = 21


def lerp(e: Emitter, start: Value, end: Value, amount: Value) -> Value:
    return e.math("fadd", start, e.math("fmul", amount, e.math("fsub", end, start)))


def atan2(e: Emitter, y: Value, x: Value) -> Value:
    angle = e.op(Op.Atan, e.math("fdiv", y, x))
    below = e.compare("olt", y, 0)
    turned = e.math("fadd", angle, e.choose(below, -math.pi, math.pi))
    angle = e.select(e.compare("olt", x, 0), turned, angle)
    return e.select(e.compare("oeq", x, 0), e.choose(below, -math.pi / 2, math.pi / 2), angle)


def magnitude(e: Emitter, x: Value) -> Value:
    return e.op(Op.IMax, x, e.math("sub", 0, x))


def sign(e: Emitter, x: Value) -> Value:
    less = "olt" if isinstance(x.type.scalar, FloatType) else "slt"
    positive, negative = e.compare(less, const_number(x.type, 0), x), e.compare(less, x, 0)
    return e.math("sub", e.convert("zext", positive, I32), e.convert("zext", negative, I32))


def clamp(larger: OpInfo, smaller: OpInfo) -> Callable[..., Value]:
    return lambda e, x, low, high: e.op(smaller, e.op(larger, x, low), high)


def classify(e: Emitter, op: OpInfo, x: Value) -> Value:
    """IsInf, IsNaN, IsFinite or IsNormal, which take `half` from shader model 6.9 only."""
    if x.type.scalar is not HALF or e.target.model >= (6, 9):
        return e.op(op, x)
    if e.module.typed_pointers and not has_native_16bit(e.module):
        # A minimum-precision value has no bits to look at.
        wide = e.convert("fpext", x, FLOAT)
        if op is not Op.IsNormal:
            return e.op(op, wide)
        large = e.compare("oge", e.op(Op.FAbs, wide), _SMALLEST_NORMAL_HALF)
        return e.math("and", large, e.op(Op.IsFinite, wide))
    bits = e.convert("bitcast", x, I16)
    if op is Op.IsInf:
        positive = e.compare("eq", bits, _HALF_INFINITY)
        return e.math("or", positive, e.compare("eq", bits, _HALF_SIGN | _HALF_INFINITY))
    exponent = e.math("and", bits, _HALF_INFINITY)
    if op is Op.IsNaN:
        special = e.compare("eq", exponent, _HALF_INFINITY)
        return e.math("and", special, e.compare("ne", e.math("and", bits, _HALF_FRACTION), 0))
    finite = e.compare("ne", exponent, _HALF_INFINITY)
    return finite if op is Op.IsFinite else e.math("and", finite, e.compare("ne", exponent, 0))


def count_bits(e: Emitter, x: Value) -> Result:
    """The operation counts in 32 bits, which is what most users convert the count to."""
    count = e.op(Op.Countbits, x)
    fitting = ("zext", "trunc", "sext") if scalar_bits(x.type) > 2 else ("zext",)
    for user in list(e.source.users):
        if user.opcode in fitting and user.type is count.type:
            user.replace_with(count)
    return e.resize(count, x.type) if e.source.users else None


def first_bit_high(op: OpInfo) -> Callable[..., Value]:
    """The operation counts from the top bit and HLSL from the bottom.

    From version 22, clang turns the count around itself. Before, it left that out.
    """

    def lower(e: Emitter, x: Value) -> Value:
        found = e.op(op, x)
        version = clang_version(e.module)
        if version is None or version > _LAST_CLANG_WITHOUT_BIT_INVERSION:
            return found
        turned = e.math("sub", scalar_bits(x.type) - 1, found)
        return e.select(e.compare("eq", found, -1), found, turned)

    return lower


def make_double(e: Emitter, low: Value, high: Value) -> Value:
    _require(e, low.type.scalar is I32, "two 32-bit integers")
    return e.op(Op.MakeDouble, low, high)


def split_double(e: Emitter, x: Value) -> Result:
    return e.members(Op.SplitDouble, x) if x.type.lanes else e.op(Op.SplitDouble, x)


def half_bits_to_float(e: Emitter, bits: Value) -> Value:
    return e.op(Op.LegacyF16ToF32, e.resize(bits, shaped_like(bits.type, I32)))


def float_to_half_bits(e: Emitter, x: Value) -> Value:
    _require(e, x.type.scalar is FLOAT, "32-bit floats")
    return e.op(Op.LegacyF32ToF16, x)


def reduce_bits(e: Emitter, opcode: str, x: Value) -> Value:
    """The `and` or the `or` of all lanes."""
    if e.target.has_native_vectors and x.type.lanes > 1:
        return e.op(Op.VectorReduceAnd if opcode == "and" else Op.VectorReduceOr, x)
    return e.fold(opcode, e.lanes(x))


def truth_of(opcode: str) -> Callable[..., Value]:
    def lower(e: Emitter, x: Value) -> Value:
        differs = "une" if isinstance(x.type.scalar, FloatType) else "ne"
        return reduce_bits(e, opcode, e.compare(differs, x, 0))

    return lower


def dot(e: Emitter, left: Value, right: Value) -> Value:
    stays_whole = left.type.lanes > 4 if e.target.has_native_vectors else e.split_follows
    if stays_whole and Op.FDot.allows([left.type]):
        return e.op(Op.FDot, left, right)
    return e.dot(list(e.lanes(left)), list(e.lanes(right)))


def integer_dot(mad: OpInfo) -> Callable[..., Value]:
    return lambda e, left, right: e.sum_of_products(zip(e.lanes(left), e.lanes(right)), mad)


def normalize(e: Emitter, x: Value) -> Value:
    return e.math("fmul", x, e.splat(e.op(Op.Rsqrt, dot(e, x, x)), x.type))


def cross(e: Emitter, left: Value, right: Value) -> Value:
    _require(e, left.type.lanes == 3, "vectors of three elements")
    a, b = list(e.lanes(left)), list(e.lanes(right))
    return e.vector(
        [
            e.math("fsub", e.math("fmul", a[i], b[j]), e.math("fmul", a[j], b[i]))
            for i, j in ((1, 2), (2, 0), (0, 1))
        ]
    )


def ballot(e: Emitter, condition: Value) -> Value:
    """Clang 22 wants the mask as a vector, and clang 23 as a struct."""
    type = e.source.type
    if type not in (vector_type(I32, 4), struct_type([I32] * 4)):
        raise error_at(e.source, f"{e.source.intrinsic} returns four 32-bit integers, not {type}")
    mask = e.op(Op.WaveActiveBallot, condition)
    return e.vector([e.extract_value(mask, word) for word in range(4)]) if type.lanes else mask


def _require(e: Emitter, holds: bool, wanted: str) -> None:
    if not holds:
        raise error_at(
            e.source, f"{e.source.intrinsic} takes {wanted}, not {e.source.args[0].type}"
        )
