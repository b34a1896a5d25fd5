import struct

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.ir.constants import bytes_value, const_bytes, float_from_bits, i32
from dxpass.ir.dominance import DominatorTree
from dxpass.ir.layout import CLANG_LAYOUT, DataLayout
from dxpass.ir.metadata import md_tuple
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I32, struct_type, vector_type

quick = settings(derandomize=True, deadline=None, max_examples=150)


def body(*lines):
    return "define i32 @f(i32 %a, float %x, ptr %p) {\n" + "\n".join(lines) + "\n}"


@quick
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=30))
def test_dominators_agree_with_networkx(edges):
    graph = networkx.DiGraph(edges)
    graph.add_node(0)
    tree = DominatorTree(0, graph.successors)
    expected = networkx.immediate_dominators(graph, 0)
    expected.pop(0, None)
    assert tree.parent == expected
    for node in expected:
        chain = [node]
        while chain[-1] in expected:
            chain.append(expected[chain[-1]])
        assert {each for each in graph if tree.dominates(each, node)} == set(chain)


@quick
@given(st.sampled_from([HALF, FLOAT, DOUBLE]), st.binary(min_size=8, max_size=8))
def test_floats_keep_their_bits_through_text(type, data):
    bits = struct.unpack("<Q", data)[0] >> 64 - type.bits
    module = dxpass.Module(typed_pointers=True)
    module.add_variable("v", type).initializer = float_from_bits(type, bits)
    assert dxpass.parse(str(module)).variables["v"].initializer.bits == bits


@quick
@given(st.text(min_size=1).filter(lambda text: not text.isdigit()))
def test_any_text_stays_text(text):
    module = dxpass.parse(body("ret i32 %a"))
    function = module.functions["f"]
    module.rename(function, text)
    function.args[0].name = function.blocks[0].name = text
    module.set_metadata(text, [md_tuple(text)])
    module.comments["note"] = text
    data = const_bytes(text.encode() + b"!")
    module.add_variable("data!", data.type).initializer = data
    again = dxpass.parse(str(module))
    assert again.functions[text].args[0].name == again.named_metadata[text][0].operands[0] == text
    assert bytes_value(again.variables["data!"].initializer) == text.encode() + b"!"


def test_use_lists_follow_edits():
    function = dxpass.parse(
        body("%b = add i32 %a, %a", "%c = mul i32 %b, %a", "ret i32 %c")
    ).functions["f"]
    a, (add, multiply, ret) = function.args[0], function.instructions()
    add.set_operand(0, i32(1))
    assert set(a.users) == {add, multiply}
    for inst in function.blocks[0]:
        if inst is add:
            multiply.replace_with(add)
        assert inst is not multiply
    assert (list(a.users), list(add.users), multiply.block) == ([add], [ret], None)


@quick
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_replacements_in_a_wide_instruction_apply_in_order(swaps):
    module = dxpass.parse(f"declare void @f({', '.join(['i32'] * 6)})\ndeclare void @wide(...)")
    values = module.functions["f"].args
    expected = values * 20
    call = dxpass.Instruction("call", I32, tuple(expected), (), module.functions["wide"])
    for old, new in [(values[a], values[b]) for a, b in swaps]:
        old.replace_uses_with(new)
        expected = [new if value is old else value for value in expected]
    assert {value for value in values if call in value.users} == set(expected)
    assert list(call.operands) == expected


def test_debug_records_follow_a_value_without_using_it():
    text = body("%b = add i32 %a, 1", "#dbg_value(i32 %b, !0, !DIExpression(), !0)", "ret i32 %a")
    module = dxpass.parse(text + "\n!0 = !{}")
    add = module.functions["f"].blocks[0].first
    assert not add.users
    add.replace_with(i32(5))
    assert "#dbg_value(i32 5, !0, !DIExpression(), !0)" in str(module)


@pytest.mark.parametrize(
    ("extra", "offsets"), [("", [0, 16, 32]), ("-v96:32:32", [0, 4, 16]), ("-ve", [0, 4, 16])]
)
def test_each_clang_lays_vectors_out_its_own_way(extra, offsets):
    type = struct_type([I32, vector_type(FLOAT, 3), I32])
    assert DataLayout(CLANG_LAYOUT + extra).field_offsets(type) == offsets


BAD_TEXT = {
    "syntax": body("%b = add i32 %a 1", "ret i32 %b"),
    "wrong type": body("%b = fadd float %x, %a", "ret i32 %a"),
    "wrong kind": body("%b = fadd i32 %a, %a", "ret i32 %b"),
    "undefined": body("ret i32 %nowhere"),
    "twice": body("%a = add i32 1, 1", "ret i32 %a"),
    "dominance": body("%b = add i32 %c, 1", "%c = add i32 1, 1", "ret i32 %b"),
    "phi": body("br label %n", "n:", "%b = phi i32 [ 1, %n ]", "ret i32 %b"),
    "cycle": body("ret i32 0", "n:", "%q = getelementptr i8, ptr %q, i32 1", "ret i32 0"),
    "no terminator": body("%b = add i32 1, 1"),
    "undeclared": body("call void @g()", "ret i32 0"),
    "cast": body("%b = zext i32 %a to i16", "ret i32 0"),
    "mixed pointers": body("%b = load i32, i32* %p", "ret i32 0"),
    "truncated": "define void @f() {\n  ret",
    "open quote": '@s = constant [1 x i8] c"a\n',
    "missing node": "!a = !{!3}",
    "recursive type": "%a = type { [1 x %a] }",
    "nesting": "@v = external global " + "[1 x " * 70 + "i8" + "]" * 70,
    "vector length": "@v = external global <99999999 x i8>",
    "hlsl": "// a shader\nRWBuffer<float> Out : register(u0);\n[numthreads(1, 1, 1)] void main() {}",
}


@pytest.mark.parametrize("fault", BAD_TEXT)
def test_bad_text(fault, snapshot):
    with pytest.raises(dxpass.DxpassError) as raised:
        dxpass.parse(BAD_TEXT[fault], name="in.ll")
    assert str(raised.value) == snapshot


def test_a_long_chain_of_blocks_and_nodes_needs_no_recursion():
    count = 5000
    blocks = [f"b{n}:\nbr label %b{n + 1}" for n in range(count)]
    nodes = [f"!{n} = !{{!{n + 1}}}" for n in range(count)]
    text = "\n".join(
        [body(*blocks, f"b{count}:", "ret i32 %a"), "!all = !{!0}", *nodes, f"!{count} = !{{}}"]
    )
    assert f"!{count} = !{{}}" in str(dxpass.parse(text))
