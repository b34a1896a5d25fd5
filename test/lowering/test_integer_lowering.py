"""Integer intrinsics and instructions, at every kind of width, against Python's arithmetic."""

import itertools
import operator
import re
from functools import partial

import pytest
from lowering_kernels import kernel, legalized, results, signed

WIDTHS = [4, 8, 16, 24, 32, 33, 48, 64]


def samples(bits):
    top = 1 << bits - 1
    values = [0, 1, 2, 3, bits - 1, top - 1, top, top + 1, 2 * top - 1, 1 << bits // 2]
    values.append(0x9E3779B97F4A7C15F39CC0605CEDC835)
    return sorted({value % (2 * top) for value in values})


def clamp(value, bits, is_signed):
    low = -(1 << bits - 1) * is_signed
    return max(low, min(value, low + (1 << bits) - 1))


def reversed_digits(value, bits, size):
    digits = f"{value:0{bits}b}"
    return int("".join([digits[i : i + size] for i in range(0, bits, size)][::-1]), 2)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def call(name, arguments="T %a, T %b"):
    return f"%r = call T @llvm.{name}({arguments})"


def flag(text):
    return f"{text}\n%r = zext i1 %flag to T"


def on_signed(function):
    return lambda a, b, n: function(signed(a, n), signed(b, n), n)


# Each defines %r from %a and %b, beside what it must give for a, b and the width.
# %d is %b made a safe divisor, and %s is %b made a safe shift.
INSTRUCTIONS = {
    "add": ("%r = add T %a, %b", lambda a, b, n: a + b),
    "sub": ("%r = sub T %a, %b", lambda a, b, n: a - b),
    "mul": ("%r = mul T %a, %b", lambda a, b, n: a * b),
    "xor": ("%r = xor T %a, %b", lambda a, b, n: a ^ b),
    "shl by 3": ("%r = shl T %a, 3", lambda a, b, n: a << 3),
    "lshr by 3": ("%r = lshr T %a, 3", lambda a, b, n: a >> 3),
    "ashr by 3": ("%r = ashr T %a, 3", on_signed(lambda a, b, n: a >> 3)),
    "ult": (flag("%flag = icmp ult T %a, %b"), lambda a, b, n: a < b),
    "sge": (flag("%flag = icmp sge T %a, %b"), on_signed(lambda a, b, n: a >= b)),
    "ne": (flag("%flag = icmp ne T %a, %b"), lambda a, b, n: a != b),
    "select": (
        "%c = icmp sgt T %a, %b\n%r = select i1 %c, T %a, T %b",
        on_signed(lambda a, b, n: max(a, b)),
    ),
    "abs": (call("abs", "T %a, i1 0"), on_signed(lambda a, b, n: abs(a))),
    "smin": (call("smin"), on_signed(lambda a, b, n: min(a, b))),
    "umax": (call("umax"), lambda a, b, n: max(a, b)),
}
UP_TO_64_BITS = {
    "udiv": ("%r = udiv T %a, %d", lambda a, b, n: a // (b & ~1 | 2)),
    "sdiv": ("%r = sdiv T %a, %d", on_signed(lambda a, b, n: quotient(a, b & ~1 | 2))),
    "urem": ("%r = urem T %a, %d", lambda a, b, n: a % (b & ~1 | 2)),
    "ashr": ("%r = ashr T %a, %s", lambda a, b, n: signed(a, n) >> b % n),
    "ctpop": (call("ctpop", "T %a"), lambda a, b, n: a.bit_count()),
    "ctlz": (call("ctlz", "T %a, i1 0"), lambda a, b, n: n - a.bit_length()),
    "cttz": (call("cttz", "T %a, i1 0"), lambda a, b, n: (a & -a).bit_length() - 1 if a else n),
    "bitreverse": (call("bitreverse", "T %a"), lambda a, b, n: reversed_digits(a, n, 1)),
    "fshl": (call("fshl", "T %a, T %b, T %b"), lambda a, b, n: (a << n | b) << b % n >> n),
    "fshr": (call("fshr", "T %b, T %a, T %b"), lambda a, b, n: (b << n | a) >> b % n),
    "fshl by 3": (call("fshl", "T %a, T %b, T 3"), lambda a, b, n: (a << n | b) << 3 >> n),
    "fshr by 3": (call("fshr", "T %a, T %b, T 3"), lambda a, b, n: (a << n | b) >> 3),
    "uadd.sat": (call("uadd.sat"), lambda a, b, n: clamp(a + b, n, False)),
    "usub.sat": (call("usub.sat"), lambda a, b, n: clamp(a - b, n, False)),
    "sadd.sat": (call("sadd.sat"), on_signed(lambda a, b, n: clamp(a + b, n, True))),
    "ssub.sat": (call("ssub.sat"), on_signed(lambda a, b, n: clamp(a - b, n, True))),
    "ushl.sat": (call("ushl.sat", "T %a, T %s"), lambda a, b, n: clamp(a << b % n, n, False)),
    "sshl.sat": (
        call("sshl.sat", "T %a, T %s"),
        lambda a, b, n: clamp(signed(a, n) << b % n, n, True),
    ),
    "ucmp": (call("ucmp"), lambda a, b, n: (a > b) - (a < b)),
    "scmp": (call("scmp"), on_signed(lambda a, b, n: (a > b) - (a < b))),
}


def overflows(apply, is_signed, a, b, n):
    exact = apply(signed(a, n), signed(b, n)) if is_signed else apply(a, b)
    return exact != clamp(exact, n, is_signed)


for kind, name in itertools.product("us", ("add", "sub", "mul")):
    UP_TO_64_BITS[f"{kind}{name}.with.overflow"] = (
        flag(
            f"%pair = call {{T, i1}} @llvm.{kind}{name}.with.overflow(T %a, T %b)\n"
            "%flag = extractvalue {T, i1} %pair, 1"
        ),
        partial(overflows, getattr(operator, name), kind == "s"),
    )


def check(cases, bits, native):
    """The operands arrive with junk in their upper bits, and each result leaves in two halves."""
    lines = []
    for index, name in enumerate("ab"):
        lines += [
            f"%{name}.low = zext i64 %in{2 * index} to i128" if bits > 64 else "",
            f"%{name}.high = zext i64 %in{2 * index + 1} to i128" if bits > 64 else "",
            f"%{name}.up = shl i128 %{name}.high, 64" if bits > 64 else "",
            f"%{name}.all = or i128 %{name}.up, %{name}.low" if bits > 64 else "",
        ]
        source = f"i128 %{name}.all" if bits > 64 else f"i64 %in{2 * index}"
        lines.append(f"%{name} = {'bitcast' if bits in (64, 128) else 'trunc'} {source} to T")
    if bits <= 64:
        lines += ["%even = and T %b, -2", "%d = or T %even, 2", f"%s = urem T %b, {bits}"]
    resize = "zext" if bits < 64 else "bitcast" if bits == 64 else "trunc"
    for index, (text, _) in enumerate(cases.values()):
        lines.append(re.sub(r"%(r|c|flag|pair)\b", rf"%\1.{index}", text))
        lines.append(f"%top.{index} = lshr T %r.{index}, {bits // 2}")
        lines.append(f"%out{2 * index} = {resize} T %r.{index} to i64")
        lines.append(f"%out{2 * index + 1} = {resize} T %top.{index} to i64")
    body = re.sub(r"\bT\b", f"i{bits}", "\n".join(lines))
    module = legalized(kernel(body, 4, 2 * len(cases), native=native))
    widths = set(re.findall(r"= \w+ (?:\w+ )?i(\d+) ", str(module)))
    assert widths <= {"1", "32", "64", *["16"] * native}
    pairs = list(itertools.product(samples(bits), repeat=2))
    junk = 0xA5A5A5A5A5A5A5A5 << bits
    rows = [(a | junk, (a | junk) >> 64, b | junk, (b | junk) >> 64) for a, b in pairs]
    for (a, b), found in zip(pairs, results(module, rows, 2 * len(cases))):
        for index, (name, (_, reference)) in enumerate(cases.items()):
            wanted = reference(a, b, bits) % 2**bits
            halves = [wanted % 2**64, (wanted >> bits // 2) % 2**64]
            assert found[2 * index : 2 * index + 2] == halves, (name, a, b)


@pytest.mark.parametrize("bits", WIDTHS)
def test_each_width_computes_as_llvm_defines(bits):
    swap = {"bswap": (call("bswap", "T %a"), lambda a, b, n: reversed_digits(a, n, 8))}
    check({**INSTRUCTIONS, **UP_TO_64_BITS, **(swap if bits % 16 == 0 else {})}, bits, True)


def test_i16_is_computed_in_32_bits_unless_it_is_native():
    check({**INSTRUCTIONS, **UP_TO_64_BITS}, 16, False)


@pytest.mark.parametrize("bits", [65, 96, 128])
def test_long_integers_are_computed_in_words(bits):
    check(INSTRUCTIONS, bits, True)


@pytest.mark.parametrize(("ident", "wanted"), [("21.1.0", 4), ("22.1.8", 27)])
def test_first_bit_high_follows_the_clang_that_made_it(ident, wanted):
    body = """%x = trunc i64 %in0 to i32
    %bit = call i32 @llvm.dx.firstbituhigh.i32(i32 %x)
    %out0 = zext i32 %bit to i64"""
    extra = f'!llvm.ident = !{{!9}}\n!9 = !{{!"clang version {ident}"}}'
    module = legalized(kernel(body, 1, extra=extra))
    assert results(module, [[17], [0]]) == [[wanted], [2**32 - 1]]


def test_narrow_phi_and_switch():
    body = """%start = trunc i64 %in0 to i4
      br label %loop
    loop:
      %at = phi i4 [ %start, %entry ], [ %next, %loop ]
      %steps = phi i64 [ 0, %entry ], [ %out0, %loop ]
      %next = add i4 %at, 3
      %out0 = add i64 %steps, 1
      switch i4 %next, label %loop [ i4 -1, label %done ]
    done:"""
    wanted = [[next(n for n in range(1, 17) if (x + 3 * n) % 16 == 15)] for x in range(32)]
    assert results(legalized(kernel(body, 1)), [[x] for x in range(32)]) == wanted
