"""The floating-point intrinsics that LLVM's optimizer forms from other code."""

from __future__ import annotations

import math
from collections.abc import Callable

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.ir.constants import ConstantInt, const_number, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I1, I16, I32, scalar_bits, shaped_like
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter
from dxpass.rewrite.expansions.hlsl_expansions import classify
from dxpass.rewrite.expansions.intrinsic_rows import Row, direct
from dxpass.rewrite.expansions.powers import positive_power, repeated_product

# The masks of llvm.is.fpclass that are one operation.
_CLASS_OPS = {0x003: Op.IsNaN, 0x204: Op.IsInf, 0x1F8: Op.IsFinite, 0x108: Op.IsNormal}
_FRACTION_BITS_IN_TOP_WORD = {16: 10, 32: 23, 64: 20}


def _top_word(e: Emitter, x: Value) -> Value:
    """The sign, exponent and leading fraction. Its lowest bit also stands for any bits below."""
    if x.type.scalar is not DOUBLE:
        return e.convert("bitcast", x, I16 if x.type.scalar is HALF else I32)
    low, high = e.members(Op.SplitDouble, x)
    return e.math("or", high, e.convert("zext", e.compare("ne", low, 0), I32))


def _has_sign(e: Emitter, x: Value) -> Value:
    return e.compare("slt", _top_word(e, x), 0)


def _copysign(e: Emitter, size: Value, sign: Value) -> Value:
    positive = e.op(Op.FAbs, size)
    negative = e.binary("fsub", const_number(size.type, -0.0), positive)
    return e.select(_has_sign(e, sign), negative, positive)


def _round_half_away(e: Emitter, x: Value) -> Value:
    whole = e.op(Op.Round_z, x)
    is_far = e.compare("oge", e.op(Op.FAbs, e.binary("fsub", x, whole)), 0.5)
    step = e.choose(e.compare("olt", x, 0), const_number(x.type, -1), 1)
    return e.select(is_far, e.binary("fadd", whole, step), whole)


def extremum(op: OpInfo) -> Callable[..., Value]:
    """IEEE's maximum or minimum: a NaN wins, and -0 is below +0."""

    def lower(e: Emitter, a: Value, b: Value) -> Value:
        result = e.op(op, a, b)
        if {"fast", "nsz"}.isdisjoint(e.fast_math):
            tie = e.select(_has_sign(e, a), *((a, b) if op is Op.FMin else (b, a)))
            result = e.select(e.compare("oeq", a, b), tie, result)
        if {"fast", "nnan"}.isdisjoint(e.fast_math):
            result = e.choose(e.compare("uno", a, b), math.nan, result)
        return result

    return lower


def _integer_power(e: Emitter, x: Value, exponent: Value) -> Value:
    if isinstance(exponent, ConstantInt):
        return repeated_product(e, x, exponent.signed)
    if exponent.type.lanes:
        raise error_at(e.source, "llvm.powi takes one exponent for all lanes")
    scaled = e.splat(e.cast("sitofp", exponent, x.type.scalar), x.type)
    size = positive_power(e, e.op(Op.FAbs, x), scaled)
    signed = e.select(e.resize(exponent, I1), _copysign(e, size, x), size)
    return e.choose(e.compare("eq", exponent, 0), 1, signed)


def _ldexp(e: Emitter, x: Value, exponent: Value) -> Value:
    """Three exact factors, since no one number spans the whole range of exponents."""
    if x.type.scalar is HALF:
        return e.convert("fptrunc", _ldexp(e, e.convert("fpext", x, FLOAT), exponent), HALF)
    bias = 1023 if x.type.scalar is DOUBLE else 127
    if scalar_bits(exponent.type) > 32:
        exponent = e.op(Op.IMin, e.op(Op.IMax, exponent, -3 * bias), 3 * bias)
    left = e.resize(exponent, shaped_like(x.type, I32), signed=True)
    for _ in range(3):
        step = e.op(Op.IMin, e.op(Op.IMax, left, 1 - bias), bias)
        left = e.math("sub", left, step)
        word = e.math("add", step, bias)
        word = e.math("shl", word, _FRACTION_BITS_IN_TOP_WORD[scalar_bits(x.type)])
        if x.type.scalar is DOUBLE:
            factor = e.op(Op.MakeDouble, const_number(word.type, 0), word)
        else:
            factor = e.cast("bitcast", word, x.type)
        x = e.binary("fmul", x, factor)
    return x


def _is_in_classes(e: Emitter, x: Value, classes: Value) -> Value:
    mask = int_value(classes)
    if mask is None:
        raise error_at(e.source, "the classes of llvm.is.fpclass must be a constant")
    if mask in _CLASS_OPS and x.type.scalar is not DOUBLE:
        return classify(e, _CLASS_OPS[mask], x)
    word = _top_word(e, x)
    sign = 1 << scalar_bits(word.type) - 1
    normal = 1 << _FRACTION_BITS_IN_TOP_WORD[scalar_bits(x.type)]
    infinity = sign - normal
    quiet = infinity + normal // 2
    numbers = [(infinity, infinity + 1), (normal, infinity), (1, normal), (0, 1)]
    # The words in each class, by the mask's bits: two kinds of NaN, then from -inf up to +inf.
    spans = [
        [(infinity + 1, quiet), (infinity + 1 + sign, quiet + sign)],
        [(quiet, sign), (quiet + sign, 2 * sign)],
        *[[(low + sign, high + sign)] for low, high in numbers],
        *[[span] for span in reversed(numbers)],
    ]
    tests = [
        e.compare("eq", word, low)
        if high == low + 1
        else e.compare("ult", e.math("sub", word, low), high - low)
        for bit, ranges in enumerate(spans)
        if mask >> bit & 1
        for low, high in ranges
    ]
    return e.fold("or", iter(tests)) if tests else const_number(e.source.type, 0)


def _saturating_conversion(opcode: str) -> Callable[..., Value]:
    def lower(e: Emitter, x: Value) -> Value:
        if x.type.scalar is HALF:
            x = e.convert("fpext", x, FLOAT)
        type = e.source.type
        bits = min(scalar_bits(type), 64)  # legalize-integers refuses wider conversions
        low, end = (-(1 << bits - 1), 1 << bits - 1) if opcode == "fptosi" else (0, 1 << bits)
        result = e.choose(e.compare("oge", x, end), end - 1, e.cast(opcode, x, type))
        result = e.choose(e.compare("ole", x, low), low, result)
        return e.choose(e.compare("uno", x, x), 0, result)

    return lower


def _to_integer(rounding: Callable[[Emitter, Value], Value]) -> Row:
    return Row("<I>: F", lambda e, x: e.cast("fptosi", rounding(e, x), e.source.type))


def _modf(e: Emitter, x: Value) -> list[Value]:
    whole = e.op(Op.Round_z, x)
    fraction = e.choose(e.compare("oeq", x, whole), 0, e.binary("fsub", x, whole))
    return [_copysign(e, fraction, x), whole]


ROWS = {
    "llvm.rint": direct("F: F", Op.Round_ne),
    "llvm.nearbyint": direct("F: F", Op.Round_ne),
    "llvm.round": Row("F: F", _round_half_away),
    **dict.fromkeys(["llvm.lround", "llvm.llround"], _to_integer(_round_half_away)),
    **dict.fromkeys(["llvm.lrint", "llvm.llrint"], _to_integer(lambda e, x: e.op(Op.Round_ne, x))),
    "llvm.exp10": Row("F: F", lambda e, x: e.op(Op.Exp, e.math("fmul", math.log2(10), x))),
    "llvm.sincos": Row("F F: F", lambda e, x: [e.op(Op.Sin, x), e.op(Op.Cos, x)]),
    "llvm.modf": Row("F F: F", _modf),
    "llvm.canonicalize": Row("F: F", lambda e, x: e.binary("fmul", x, 1)),
    "llvm.copysign": Row("F: F F", _copysign),
    "llvm.maximum": Row("F: F F", extremum(Op.FMax)),
    "llvm.minimum": Row("F: F F", extremum(Op.FMin)),
    "llvm.maximumnum": direct("F: F F", Op.FMax),
    "llvm.minimumnum": direct("F: F F", Op.FMin),
    "llvm.powi": Row("F: F I2", _integer_power),
    "llvm.ldexp": Row("F: F <I>", _ldexp),
    "llvm.is.fpclass": Row("<i1>: F i32", _is_in_classes),
    "llvm.fptosi.sat": Row("<I>: F", _saturating_conversion("fptosi")),
    "llvm.fptoui.sat": Row("<I>: F", _saturating_conversion("fptoui")),
}
