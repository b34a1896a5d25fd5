import struct
from fractions import Fraction

import numpy as np
import pytest
from executor_shaders import outputs, shader

from dxpass.dxil.enums import Stage
from dxpass.dxil.operations.table import OPS_BY_CODE, Op
from dxpass.execute.ops.table import COMMON_HANDLERS
from dxpass.execute.stages import groups
from dxpass.pipeline.running import run

NAN, INF = "0x7FF8000000000000", "0x7FF0000000000000"
DENORMAL = "0x3800000000000000"  # 2 ** -127
FORMATS = {"half": "e", "float": "f", "double": "d", "i16": "H", "i32": "I", "i64": "Q"}


def evaluate(type, code, **settings):
    """The bytes of the last line's value."""
    *lines, last = code.split("; ")
    store = f"RawBufferStore.{type}(%out, 0, undef, %r, undef, undef, undef, 1, 4)"
    module = shader("\n  ".join(["", *lines, f"%r = {last}", store]), **settings)
    data = run(module, {"Out": np.zeros(8, np.uint8)})["Out"].tobytes()
    return data[: struct.calcsize(FORMATS[type])]


@pytest.mark.parametrize(
    ("type", "code", "expected"),
    [
        ("i32", "sdiv i32 -7, 2", 2**32 - 3),
        ("i32", "srem i32 -7, 2", 2**32 - 1),
        ("i32", "sdiv i32 -2147483648, -1", 2**31),
        ("i32", "udiv i32 7, 0", 2**32 - 1),
        ("i64", "udiv i64 -1, 3", (2**64 - 1) // 3),
        ("i32", "shl i32 1, 33", 2),
        ("i16", "ashr i16 -8, 1", 2**16 - 4),
        ("i16", "mul i16 300, 300", 90000 % 2**16),
        ("i32", "%a = add i1 true, true; zext i1 %a to i32", 0),
        ("i32", "%a = icmp slt i1 true, false; sext i1 %a to i32", 2**32 - 1),
        ("i64", "%a = mul i33 4294967296, 3; sext i33 %a to i64", 2**64 - 2**32),
        ("i32", f"fptosi float {NAN} to i32", 0),
        ("i32", "fptoui float -3.0 to i32", 0),
        ("i64", "fptosi double 1.0e30 to i64", 2**63 - 1),
        ("i32", f"%a = fcmp ult float {NAN}, 0.0; zext i1 %a to i32", 1),
        ("i32", f"%a = fcmp one float {NAN}, 0.0; zext i1 %a to i32", 0),
        ("i32", "bitcast <2 x i16> <i16 1, i16 2> to i32", 0x20001),
        ("i32", "%a = bitcast <3 x i1> <i1 1, i1 0, i1 1> to i3; zext i3 %a to i32", 5),
        ("half", "fadd half 2048.0, 1.0", 2048),
        ("half", "fadd half 2048.0, 3.0", 2052),
        ("float", "frem float -5.5, 2.0", -1.5),
        ("float", f"fmul float {DENORMAL}, -1024.0", -0.0),
        ("float", "fmul float 0x3810000000000000, 0.5", 0.0),
        ("float", f"FAbs.float({DENORMAL})", 2.0**-127),
        ("float", f"FMax.float({NAN}, 1.0)", 1),
        ("float", "FMin.float(0.0, -0.0)", -0.0),
        ("float", f"Saturate.float({NAN})", 0),
        ("float", "Round_ne.float(2.5)", 2),
        ("float", "Frc.float(0xBE10000000000000)", 1 - 2.0**-24),
        ("double", "Fma.double(0x3FF0000000400000, 0x3FEFFFFFFF800000, -1.0)", -(2.0**-60)),
        ("double", f"Fma.double(1.0e300, -1.0e300, {INF})", float("inf")),
        ("i32", "LegacyF32ToF16(1.0e6)", 0x7BFF),
        ("i32", "FirstbitHi.i64(256)", 55),
        ("i32", "FirstbitSHi.i32(-1)", 2**32 - 1),
        ("i32", "FirstbitLo.i16(48)", 4),
        ("i16", "Bfrev.i16(3)", 0xC000),
        ("i32", "Ibfe.i32(4, 4, 240)", 2**32 - 1),
        ("i32", "Ubfe.i32(8, 28, -1)", 15),
        ("i32", "Bfi.i32(4, 8, 255, 1)", 0xF01),
        ("i32", "Msad.i32(1280, 16843009, 10)", 14),
        ("i32", "%a = IMul.i32(-2, 3); extractvalue %dx.types.twoi32 %a, 0", 2**32 - 1),
        ("i32", "%a = UMul.i32(-2, 3); extractvalue %dx.types.twoi32 %a, 0", 2),
        ("i32", "Dot4AddI8Packed.i32(10, 255, 3)", 7),
        ("i32", "Pack4x8.i32(1, -1, 256, 2, 3)", 0x0302FF00),
    ],
)
def test_value(type, code, expected):
    assert evaluate(type, code) == struct.pack(FORMATS[type], expected)


def test_a_function_can_keep_its_denormals():
    code, attributes = f"fmul float {DENORMAL}, 0.5", '"fp32-denorm-mode"="preserve"'
    assert evaluate("float", code, attributes=attributes) == struct.pack("f", 2.0**-128)


def test_fma_rounds_once():
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 6000)) * 2.0 ** random.integers(-60, 60, (3, 6000))
    c[:1000] = -a[:1000] * b[:1000]
    a[1000:2000] *= 2.0**-1000
    # Products that lie halfway between two doubles, where a tiny addend decides.
    a[2000:4000], b[2000:4000] = random.integers(1 << 26, 1 << 27, (2, 2000)) | 1
    c[2000:4000] *= 2.0**-100
    expected = [float(Fraction(x) * Fraction(y) + Fraction(z)) for x, y, z in zip(a, b, c)]
    with np.errstate(all="ignore"):
        assert COMMON_HANDLERS[Op.Fma](None, a, b, c).tolist() == expected


def test_numbered_registers_hold_a_value_for_each_thread():
    body = """  %odd = and i32 %t, 1
  TempRegStore.i32(%odd, %t)
  %x = TempRegLoad.i32(1)
  emit %x"""
    assert outputs(shader(body)) == [0, 1, 0, 3, 0, 5, 0, 7]


def test_the_operations_that_the_executor_lacks():
    lacking = [
        op.name
        for op in OPS_BY_CODE.values()
        if Stage.compute in op.stages and op not in COMMON_HANDLERS | groups.HANDLERS
    ]
    assert lacking == ["LoadInput", "StoreOutput"]
