"""What `simplify` makes of single operations on constants."""

import pytest

import dxpass

DENORMAL = "0x36A0000000000000"


def folded(type, expression):
    declaration = ""
    if expression.startswith("@"):
        name, _, arguments = expression[:-1].partition("(")
        parameters = ", ".join(argument.split()[0] for argument in arguments.split(", "))
        declaration, expression = (
            f"declare {type} {name}({parameters})",
            f"call {type} {expression}",
        )
    body = f"define {type} @f() {{\n  %r = {expression}\n  ret {type} %r\n}}"
    module = dxpass.parse(f"{body}\n{declaration}\n")
    dxpass.PassManager("simplify").run(module)
    return repr(module.functions["f"].blocks[0].terminator).strip().removeprefix(f"ret {type} ")


@pytest.mark.parametrize(
    ("type", "expression", "expected"),
    [
        ("i8", "add i8 100, 100", "-56"),
        ("i32", "sdiv i32 -7, 2", "-3"),
        ("i32", "srem i32 -7, 2", "-1"),
        ("i32", "ashr i32 -8, 33", "-4"),
        ("i1", "icmp ult i16 -1, 1", "false"),
        ("i1", "fcmp une float 0x7FF8000000000000, 0x7FF8000000000000", "true"),
        ("half", "fadd half 2048.0, 1.0", "0xH6800"),
        ("half", "fmul half 256.0, 256.0", "0xH7C00"),
        ("float", "fdiv float 1.0, -0.0", "0xFFF0000000000000"),
        # Rounding to a double first would lose the last bit, and then round down.
        ("float", f"uitofp i64 {2**60 + 2**36 + 1} to float", "0x43B0000020000000"),
        ("i32", "fptoui float -1.0 to i32", "%r"),
        ("float", f"fadd float {DENORMAL}, 0.0", "%r"),
        ("<2 x i32>", "mul <2 x i32> <i32 2, i32 3>, <i32 4, i32 5>", "<i32 8, i32 15>"),
        ("i32", "@dx.op.unaryBits.i16(i32 33, i16 1)", "15"),
        ("i32", "@dx.op.unaryBits.i32(i32 34, i32 -2)", "31"),
        ("i32", "@dx.op.unaryBits.i32(i32 34, i32 -1)", "-1"),
        ("i32", "@dx.op.unaryBits.i64(i32 32, i64 0)", "-1"),
        ("i16", "@dx.op.unary.i16(i32 30, i16 3)", "-16384"),
        ("i32", "@dx.op.tertiary.i32(i32 51, i32 4, i32 4, i32 240)", "-1"),
        ("i32", "@dx.op.tertiary.i32(i32 52, i32 8, i32 28, i32 -1)", "15"),
        ("float", "@dx.op.unary.f32(i32 26, float -0.5)", "-0.000000e+00"),
        ("float", "@dx.op.unary.f32(i32 7, float 0x7FF8000000000000)", "0.000000e+00"),
        ("float", "@dx.op.unary.f32(i32 23, float 0x7FF0000000000000)", "0x7FF0000000000000"),
        ("float", "@dx.op.unary.f32(i32 24, float -1.0)", "%r"),
        ("float", "@dx.op.binary.f32(i32 36, float 0x7FF8000000000000, float 2.0)", "2.000000e+00"),
        ("float", "@dx.op.tertiary.f32(i32 46, float 2.0, float 3.0, float 1.0)", "7.000000e+00"),
        (
            "float",
            "@dx.op.dot2.f32(i32 54, float 1.0, float 2.0, float 3.0, float 4.0)",
            "1.100000e+01",
        ),
        ("double", "@dx.op.makeDouble.f64(i32 101, i32 0, i32 1072693248)", "1.000000e+00"),
        ("i32", "@llvm.smin.i32(i32 -1, i32 1)", "-1"),
    ],
)
def test_result(type, expression, expected):
    assert folded(type, expression) == expected
