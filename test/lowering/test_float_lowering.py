"""Floating-point intrinsics that expand into several operations, against Python's arithmetic."""

import itertools
import math
import re
import struct

import numpy as np
import pytest
from lowering_kernels import kernel, legalized, results

FORMATS = {"half": ("e", 16, 10), "float": ("f", 32, 23), "double": ("d", 64, 52)}
ORDINARY = [0.25, -0.5, 0.5, 1.0, -1.5, 2.5, -3.0, 7.75]
SPECIAL = [0.0, -0.0, math.inf, -math.inf, math.nan]


def to_bits(type, value):
    try:
        return int.from_bytes(struct.pack("<" + FORMATS[type][0], value), "little")
    except OverflowError:
        return to_bits(type, math.copysign(math.inf, value))


def from_bits(type, bits):
    letter, size, _ = FORMATS[type]
    return struct.unpack("<" + letter, bits.to_bytes(size // 8, "little"))[0]


def evaluate(type, text, rows, result="T", minor=6, flags=""):
    """`text` defines %r from the floats %a and %b, or from the i32 %n that shares %b's bits."""
    bits = FORMATS[type][1]
    narrow, widen = ("bitcast", "bitcast") if bits == 64 else ("trunc", "zext")
    lines = ["%n = trunc i64 %in1 to i32"]
    for index, name in enumerate("ab"):
        lines.append(f"%{name}.bits = {narrow} i64 %in{index} to i{bits}")
        lines.append(f"%{name} = bitcast i{bits} %{name}.bits to T")
    lines.append(f"%r = call {flags} {result} @llvm.{text}")
    if result == "T":
        lines += [f"%r.bits = bitcast T %r to i{bits}", f"%out0 = {widen} i{bits} %r.bits to i64"]
    else:
        lines.append(f"%out0 = zext {result} %r to i64")
    module = legalized(kernel(re.sub(r"\bT\b", type, "\n".join(lines)), 2, minor=minor))
    found = [row[0] for row in results(module, rows)]
    return [from_bits(type, each) for each in found] if result == "T" else found


def on_pairs(type, text, values):
    pairs = list(itertools.product(values, repeat=2))
    return pairs, evaluate(type, text, [[to_bits(type, x) for x in pair] for pair in pairs])


def ieee_extremum(pick):
    def reference(a, b):
        is_unordered = math.isnan(a) or math.isnan(b)
        return math.nan if is_unordered else pick(a, b, key=lambda x: (x, math.copysign(1, x)))

    return reference


@pytest.mark.parametrize("type", FORMATS)
@pytest.mark.parametrize(
    ("name", "reference"),
    [("copysign", math.copysign), ("minimum", ieee_extremum(min)), ("maximum", ieee_extremum(max))],
)
def test_signs_of_zero_and_nans_are_kept(type, name, reference):
    pairs, found = on_pairs(type, f"{name}(T %a, T %b)", ORDINARY + SPECIAL)
    assert list(map(repr, found)) == [repr(reference(a, b)) for a, b in pairs]


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("atan2(T %a, T %b)", math.atan2),
        ("exp(T %a)", lambda a, b: math.exp(a)),
        ("exp10(T %a)", lambda a, b: 10**a),
        ("round(T %a)", lambda a, b: math.copysign(math.floor(abs(a) + 0.5), a)),
        ("powi(T %a, i32 5)", lambda a, b: a**5),
        ("powi(T %a, i32 -2)", lambda a, b: a**-2),
        ("dx.lerp(T %a, T %b, T 0.25)", lambda a, b: a + (b - a) / 4),
        ("dx.step(T %a, T %b)", lambda a, b: float(b >= a)),
        ("dx.normalize(T %a)", lambda a, b: math.copysign(1, a)),
        ("dx.nclamp(T %a, T -1.0, T 2.0)", lambda a, b: min(max(a, -1), 2)),
        ("dx.degrees(T %a)", lambda a, b: math.degrees(a)),
    ],
)
def test_formulas(text, reference):
    pairs, found = on_pairs("float", text, ORDINARY)
    assert found == pytest.approx([reference(a, b) for a, b in pairs], rel=1e-5)


def test_power_with_a_variable_integer_exponent():
    pairs = list(itertools.product(ORDINARY, range(-3, 4)))
    found = evaluate("float", "powi(T %a, i32 %n)", [[to_bits("float", a), n] for a, n in pairs])
    assert found == pytest.approx([a**n for a, n in pairs], rel=1e-5)


@pytest.mark.parametrize(("type", "reach"), [("half", 14), ("float", 126), ("double", 1022)])
def test_ldexp_spans_the_whole_range(type, reach):
    pairs = [(1.5, 3), (-3.0, -2), (2.0**-reach, 2 * reach), (2.0**reach, -2 * reach), (0.0, 9999)]
    rows = [[to_bits(type, x), n] for x, n in [*pairs, (1.0, 2**31 - 1), (1.0, -(2**31))]]
    wanted = [math.ldexp(x, n) for x, n in pairs] + [math.inf, 0.0]
    assert evaluate(type, "ldexp(T %a, i32 %n)", rows) == wanted


@pytest.mark.parametrize("type", FORMATS)
@pytest.mark.parametrize("mask", [0x003, 0x204, 0x1F8, 0x108, 0x155, 0x2AA, 0x0F0, 0x3C3])
def test_classes(type, mask):
    _, bits, fraction = FORMATS[type]
    sign, normal = 1 << bits - 1, 1 << fraction
    infinity = sign - normal
    positive = {0: 6, 1: 7, normal - 1: 7, normal: 8, infinity - 1: 8, infinity: 9}
    classes = {**positive, **{sign + value: 11 - bit for value, bit in positive.items()}}
    classes |= {infinity + 1: 0, sign + infinity + 1: 0, infinity + normal // 2: 1, 2 * sign - 1: 1}
    found = evaluate(type, f"is.fpclass(T %a, i32 {mask})", [[x, 0] for x in classes], "i1")
    assert found == [mask >> bit & 1 for bit in classes.values()]


@pytest.mark.parametrize(
    ("name", "result", "low", "high"),
    [("fptosi", "i32", -(2**31), 2**31 - 1), ("fptoui", "i8", 0, 255), ("fptosi", "i8", -128, 127)],
)
def test_saturating_conversions(name, result, low, high):
    values = [*ORDINARY, *SPECIAL, 127.5, 128.0, -128.5, 255.5, 256.0, 2.0**31, -(2.0**32)]
    rows = [[to_bits("float", x), 0] for x in values]
    wanted = [0 if math.isnan(x) else int(min(max(x, low), high)) for x in values]
    found = evaluate("float", f"{name}.sat(T %a)", rows, result)
    assert found == [x % (high - low + 1) for x in wanted]


def c_power(a, b):
    with np.errstate(all="ignore"):
        return float(np.float32(np.float_power(a, b)))


def test_a_strict_power_is_that_of_c():
    pairs, found = on_pairs("float", "pow(T %a, T %b)", [*ORDINARY, *SPECIAL, -1.0, 2.0, 3.0])
    assert found == pytest.approx([c_power(a, b) for a, b in pairs], rel=1e-5, nan_ok=True)


@pytest.mark.parametrize("exponent", [0, 1, 2, 3, -1, -4, 9, 10, -11])
def test_a_fast_power_with_a_whole_exponent_takes_a_negative_base(exponent):
    rows = [[to_bits("float", a), 0] for a in ORDINARY]
    found = evaluate("float", f"pow(T %a, T {exponent}.0)", rows, flags="fast")
    assert found == pytest.approx([a**exponent for a in ORDINARY], rel=1e-5)
