"""Long chains need neither deep recursion nor many rounds, and runaway inlining is refused."""

import pytest

import dxpass

LENGTH = 2000


def call_chain(length, calls_each):
    lines = ["define i32 @f0(i32 %x0) {"]
    for level in range(1, length + 1):
        lines += [f"  %x{n + 1} = call i32 @f{level}(i32 %x{n})" for n in range(calls_each)]
        lines += [f"  %y = add i32 %x{calls_each}, 1", "  ret i32 %y", "}"]
        lines.append(f"define internal i32 @f{level}(i32 %x0) {{")
    return dxpass.parse("\n".join([*lines, "  ret i32 %x0", "}"]))


def test_a_deep_chain_of_calls_becomes_one_addition():
    module = call_chain(LENGTH, 1)
    dxpass.PassManager("inline,simplify,verify").run(module)
    (function,) = module.definitions()
    assert repr(function.instructions()[0]).endswith(f"add i32 %x0, {LENGTH}")


def test_exponential_inlining_is_refused():
    with pytest.raises(dxpass.DxpassError, match="would add more than 1,048,576 instructions"):
        dxpass.PassManager("inline").run(call_chain(40, 2))


def test_each_branch_of_a_long_chain_decides_the_next():
    lines = ["define i1 @f() {", "  %flag = alloca i1", "  store i1 false, ptr %flag"]
    for n in range(LENGTH):
        lines += [f"  %c{n} = load i1, ptr %flag", f"  br i1 %c{n}, label %set{n}, label %join{n}"]
        lines += [f"set{n}:", "  store i1 true, ptr %flag", f"  br label %join{n}", f"join{n}:"]
    module = dxpass.parse(
        "\n".join([*lines, "  %last = load i1, ptr %flag", "  ret i1 %last", "}"])
    )
    dxpass.PassManager("promote-locals,verify,simplify").run(module)
    assert [repr(inst).strip() for inst in module.functions["f"].instructions()] == ["ret i1 false"]
