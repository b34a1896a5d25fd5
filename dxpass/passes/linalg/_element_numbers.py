"""Code that converts matrix elements between formats.

An element narrower than 32 bits is carried as the `float` or `i32` of the same value. So the code
needs no 16-bit support, and rounds alike on every device.
"""

from __future__ import annotations

from dxpass.dxil.enums import ComponentType
from dxpass.dxil.linalg.components import COMPONENTS, Component
from dxpass.dxil.operations.calls import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import const_float, const_int, i32, zero
from dxpass.ir.types import DOUBLE, FLOAT, I32, I64, FloatType, Type, scalar_bits
from dxpass.ir.values import Value

_F16, _F32 = COMPONENTS[ComponentType.F16], COMPONENTS[ComponentType.F32]
# An integer keeps 10 to 24 significant bits when it is cut at a multiple of this.
_STICKY_STEP = 14


def carrier(component: Component) -> Type:
    if component.is_float:
        return DOUBLE if component.bits == 64 else FLOAT
    return I64 if component.bits == 64 else I32


def widen(builder: Builder, value: Value, component: Component) -> Value:
    """A value of the format's native type, as it is carried."""
    if component.is_float:
        return builder.cast("fpext", value, carrier(component))
    return builder.resize(value, carrier(component), signed=component.signed)


def narrow(builder: Builder, value: Value, native: Type) -> Value:
    """The reverse of `widen`, which is exact."""
    return builder.cast("fptrunc" if isinstance(native, FloatType) else "trunc", value, native)


def decode(builder: Builder, bits: Value, component: Component) -> Value:
    """The element in the low bits of a word. Bits above it are ignored."""
    spare = 32 - component.bits
    if spare <= 0:
        return builder.cast("bitcast", bits, carrier(component))
    if component is _F16:
        return emit(builder, Op.LegacyF16ToF32, bits)
    top = builder.binary("shl", bits, spare)
    if not component.is_float:
        return builder.binary("ashr" if component.signed else "lshr", top, spare)
    if component.exponent_bits == _F32.exponent_bits:
        return builder.cast("bitcast", top, FLOAT)
    if component.exponent_bits == _F16.exponent_bits:
        return emit(builder, Op.LegacyF16ToF32, builder.binary("lshr", top, 16))
    # Laid out as a half, with the exponent's top bit clear, the value is too small by a factor.
    half = builder.binary("and", builder.binary("ashr", top, 17), 0xBF80)
    scale = 2.0 ** (_F16.bias - component.bias)
    value = builder.binary("fmul", emit(builder, Op.LegacyF16ToF32, half), scale)
    magnitude = builder.binary("and", bits, component.nan_code)
    is_nan = builder.compare("eq", magnitude, component.nan_code)
    nan = builder.cast("bitcast", builder.binary("or", top, _F32.nan_code), FLOAT)
    return builder.select(is_nan, nan, value)


def encode(builder: Builder, value: Value, component: Component) -> Value:
    """The bits of an element narrower than a word. Floats round to nearest even, integers wrap."""
    if not component.is_float:
        return builder.binary("and", value, (1 << component.bits) - 1)
    bits = builder.cast("bitcast", value, I32)
    magnitude = builder.binary("and", bits, _F32.nan_code)
    dropped = _F32.fraction_bits - component.fraction_bits
    rebias = _F32.bias - component.bias << _F32.fraction_bits
    odd = builder.binary("and", builder.binary("lshr", magnitude, dropped), 1)
    nudged = builder.binary("add", magnitude, (1 << dropped - 1) - 1 - rebias)
    rounded = builder.binary("lshr", builder.binary("add", nudged, odd), dropped)
    code = emit(builder, Op.UMin, rounded, component.overflow_code)
    if rebias:
        subnormal = builder.compare("ult", magnitude, rebias + (1 << _F32.fraction_bits))
        small = builder.cast("bitcast", builder.select(subnormal, magnitude, i32(0)), FLOAT)
        steps = builder.binary("fmul", small, 2.0 ** (component.bias + component.fraction_bits - 1))
        count = builder.cast("fptoui", emit(builder, Op.Round_ne, steps), I32)
        code = builder.select(subnormal, count, code)
    is_nan = builder.compare("ugt", magnitude, _F32.overflow_code)
    code = builder.select(is_nan, i32(component.nan_code), code)
    sign = builder.binary("shl", builder.binary("lshr", bits, 31), component.bits - 1)
    return builder.binary("or", code, sign)


def convert(builder: Builder, value: Value, source: Component, target: Component) -> Value:
    """By LinAlg's rules: to nearest even, saturating, and NaN to the integer 0."""
    if source is target:
        return value
    if not target.is_float:
        to_integer = _float_to_integer if source.is_float else _clamp_integer
        return to_integer(builder, value, source, target)
    if source.is_float:
        value = builder.cast("fpext" if target.bits == 64 else "fptrunc", value, carrier(target))
    else:
        if target.code is ComponentType.BFloat16:
            value = _round_to_odd(builder, value, source)
        value = builder.cast("sitofp" if source.signed else "uitofp", value, carrier(target))
    return value if target.bits >= 32 else decode(builder, encode(builder, value, target), target)


def add(builder: Builder, left: Value, right: Value) -> Value:
    return builder.binary("fadd" if isinstance(left.type, FloatType) else "add", left, right)


def multiply(builder: Builder, left: Value, right: Value) -> Value:
    return builder.binary("fmul" if isinstance(left.type, FloatType) else "mul", left, right)


def _clamp_integer(builder: Builder, value: Value, source: Component, target: Component) -> Value:
    least, greatest = target.limits
    if source.limits[0] < least:
        value = emit(builder, Op.IMax, value, least)
    if source.limits[1] > greatest:
        value = emit(builder, Op.IMin if source.signed else Op.UMin, value, greatest)
    return builder.resize(value, carrier(target), signed=source.signed)


def _float_to_integer(
    builder: Builder, value: Value, source: Component, target: Component
) -> Value:
    type = carrier(target)
    least, greatest = target.limits
    whole = (
        _round_double(builder, value) if source.bits == 64 else emit(builder, Op.Round_ne, value)
    )
    above = builder.compare("oge", whole, float(greatest + 1))
    below = builder.compare("olt", whole, float(least))
    inside = builder.binary("xor", builder.compare("oge", whole, float(least)), above)
    safe = builder.select(inside, whole, zero(value.type))
    result = builder.cast("fptosi" if target.signed else "fptoui", safe, type)
    result = builder.select(below, const_int(type, least), result)
    return builder.select(above, const_int(type, greatest), result)


def _round_double(builder: Builder, value: Value) -> Value:
    """DXIL's rounding operations take no doubles. Adding 2**52 pushes the fraction out."""
    limit = 2.0**DOUBLE.fraction_bits
    negative = builder.compare("olt", value, 0.0)
    push = builder.select(negative, const_float(DOUBLE, -limit), const_float(DOUBLE, limit))
    whole = builder.binary("fsub", builder.binary("fadd", value, push), push)
    has_fraction = builder.compare("olt", emit(builder, Op.FAbs, value), limit)
    return builder.select(has_fraction, whole, value)


def _round_to_odd(builder: Builder, value: Value, source: Component) -> Value:
    """An integer that a float holds exactly, so that going through one does not round twice."""
    magnitude = value
    if source.signed:
        magnitude = emit(builder, Op.IMax, value, builder.binary("sub", zero(value.type), value))
    for cut in range(_STICKY_STEP, scalar_bits(value.type) - 10, _STICKY_STEP):
        low = (1 << cut) - 1
        sticky = builder.binary("add", builder.binary("and", value, low), low)
        odd = builder.binary("and", builder.binary("or", value, sticky), ~low)
        value = builder.select(builder.compare("uge", magnitude, 1 << cut + 10), odd, value)
    return value
