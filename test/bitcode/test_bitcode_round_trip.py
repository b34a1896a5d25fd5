"""Text to bitcode to text, and what the writer refuses."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.formats.bitcode.reader import read_bitcode
from dxpass.formats.bitcode.writer import write_bitcode
from dxpass.ir.text.spelling import quote_bytes

INPUTS = Path(__file__).parents[1] / "Inputs" / "bitcode"
HEAD = 'target triple = "dxil-ms-dx"\n'
quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def assert_survives(module):
    data = write_bitcode(module)
    back = read_bitcode(data, "test.bc")
    assert str(back) == str(module)
    assert len(data) % 4 == 0
    assert write_bitcode(back) == data


@pytest.mark.parametrize("name", ["everything.ll", "debug_nodes.ll"])
def test_every_record_survives(name):
    assert_survives(dxpass.load(INPUTS / name))


@st.composite
def constants(draw, depth=2):
    """A type, and a strategy for the text of its constants."""
    shape = draw(st.sampled_from(["int", "double", "half", "array", "struct"][: 5 if depth else 3]))
    if shape == "int":
        bits = draw(st.sampled_from([1, 7, 8, 16, 32, 33, 64, 65, 200]))
        type, values = f"i{bits}", st.integers(0, 2**bits - 1).map(str)
    elif shape == "double":
        type, values = shape, st.integers(0, 2**64 - 1).map("0x{:016X}".format)
    elif shape == "half":
        type, values = shape, st.integers(0, 2**16 - 1).map("0xH{:04X}".format)
    else:
        members = draw(st.lists(constants(depth - 1), min_size=1, max_size=3))
        if shape == "array":
            members = members[:1] * len(members)
            type, brackets = f"[{len(members)} x {members[0][0]}]", "[%s]"
        else:
            type, brackets = "{ " + ", ".join(type for type, _ in members) + " }", "{ %s }"
        typed = [values.map(f"{type} ".__add__) for type, values in members]
        values = st.tuples(*typed).map(lambda parts: brackets % ", ".join(parts))
    return type, values | st.sampled_from(["undef", "zeroinitializer"])


@quick
@given(st.data(), constants(), st.binary(max_size=40))
def test_constants_names_and_strings_survive(data, constant, raw):
    type, values = constant
    name = quote_bytes(b"n" + raw)
    text = f"""{HEAD}
    @{name} = global {type} {data.draw(values)}
    define {type} @f(i1 %{name}) {{
      %chosen = select i1 %{name}, {type} {data.draw(values)}, {type} {data.draw(values)}
      ret {type} %chosen
    }}
    !named = !{{!0}}
    !0 = !{{!{quote_bytes(raw)}, {type} {data.draw(values)}}}
    """
    assert_survives(dxpass.parse(text))


STEPS = [
    "add nsw i32 {}, {}",
    "lshr exact i32 {}, {}",
    "select i1 %c, i32 {}, i32 {}",
    "call i32 @f(i1 true, i32 {})",
    "atomicrmw xor i32* @g, i32 {} seq_cst",
]


@quick
@given(st.data(), st.lists(st.sampled_from(STEPS), min_size=1, max_size=40))
def test_code_survives_in_any_block_order(data, steps):
    """Shuffled blocks use values before the file defines them."""
    blocks = []
    for index, step in enumerate(steps, 1):
        operand = st.integers(0, index - 1).map("%v{}".format) | st.integers(-99, 99)
        following = f"label %b{index + 1}"
        blocks.append(f"""b{index}:
          %p{index} = phi i32 [ {data.draw(operand)}, %b{index - 1} ]
          %v{index} = {step.format(data.draw(operand), data.draw(operand))}
          br {following}
        """)
    blocks.append(f"b{len(steps) + 1}:\n ret i32 %v{len(steps)}\n")
    body = "".join(data.draw(st.permutations(blocks)))
    head = f"{HEAD}@g = global i32 0\ndefine i32 @f(i1 %c, i32 %v0) {{\nb0:\n br label %b1\n"
    assert_survives(dxpass.parse(head + body + "}"))


def test_equal_names_get_suffixes():
    module = dxpass.parse(f"{HEAD}define i32 @f(i32 %a) {{\n%b = add i32 %a, 1\nret i32 %b\n}}")
    module.functions["f"].instructions()[0].name = "a"
    back = read_bitcode(write_bitcode(module), "test.bc")
    assert back.functions["f"].instructions()[0].name == "a.1"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("define void @f() { %x = fneg float 1.0  ret void }", "DXIL has no 'fneg'"),
        ("declare void @f() willreturn", "no attribute 'willreturn'"),
        ('declare void @f(target("dx.RawBuffer", i8, 0, 0))', "no type target"),
        ("define void @f() { ret void, !dbg !{} }", "'!dbg' must be a !DILocation"),
        ("!named = !{!DILabel(line: 1)}", "no !DILabel"),
        ('!named = !{!DIFile(filename: "a", checksum: "0")}', "no field 'checksum'"),
        ("!named = !{!DIBasicType(encoding: DW_ATE_ASCII)}", "this value of 'encoding'"),
        ("@g = global i32 0, !dbg !{}", "no metadata attached"),
    ],
)
def test_what_the_format_lacks_is_named_with_its_line(line, message):
    with pytest.raises(dxpass.DxpassError, match=message) as raised:
        write_bitcode(dxpass.parse(HEAD + line))
    assert raised.value.diagnostics[0].location.line == 2
