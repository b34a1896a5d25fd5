"""`dxpass-diff` shows every difference, briefly, and takes no numbering for one."""

import random
import re
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.cli import diff
from dxpass.diff.alignment import align
from dxpass.diff.comparison import compare
from dxpass.dxil.model.root_signature.description import RootSignature, StaticSampler
from dxpass.dxil.model.root_signature.storage import set_root_signature

ROOT = Path(__file__).parents[2]
TONEMAP = ROOT / "examples/tonemap.ll"
INPUTS = ROOT / "test/Inputs/container"


def changes(old, new):
    modules = [dxpass.parse(x) if isinstance(x, str) else x for x in (old, new)]
    return [
        (section.title, mark + re.sub(r"  ; line \d+", "", text))
        for section in compare(*modules)
        for mark, text in section.lines
        if mark != " "
    ]


def after(pipeline, path):
    module = dxpass.load(path)
    dxpass.PassManager(pipeline).run(module)
    return module


def invoke(*args):
    return CliRunner().invoke(diff.main, list(map(str, args)), catch_exceptions=False)


@pytest.mark.parametrize(
    "name", ["ps_root_signature", "lib_subobjects", "hs_isoline", "ms_primitives", "lib_work_graph"]
)
def test_format_names_and_order_are_no_difference(name):
    module = dxpass.load(INPUTS / f"{name}.ll")
    other = dxpass.load(dxpass.to_bytes(module, validate=False))
    rng = random.Random(0)
    for function in other.definitions():
        function.set_blocks(function.blocks[:1] + function.blocks[:0:-1])
        for inst in function.instructions():
            inst.update(name=f"v{rng.randrange(99)}")
            if inst.opcode == "phi":
                inst.set_incoming(inst.incoming[::-1])
    other.functions = dict(reversed(other.functions.items()))
    assert changes(module, other) == []


def test_stripping_is_no_difference():
    assert changes(dxpass.load(TONEMAP), after("strip<debug;reflection>", TONEMAP)) == []


def test_two_instructions_out_of_repetitive_code_are_two_lines():
    def source(*skipped):
        lines = ["define void @f(ptr %p, i32 %x) {"]
        for n in range(1500):
            lines += [f"%a{n} = load i32, ptr %p", f"%b{n} = add i32 %a{n}, %x"]
            lines += [] if n in skipped else [f"store i32 %b{n}, ptr %p"]
        return "\n".join([*lines, "ret void", "}"])

    assert [line for _, line in changes(source(), source(200, 1100))] == [
        "-  store i32 %b200, ptr %p",
        "-  store i32 %b1100, ptr %p",
    ]


def test_an_edited_instruction_shows_without_its_users():
    old = TONEMAP.read_text()
    (_, removed), (_, added) = changes(old, old.replace("fdiv fast double", "frem fast double"))
    assert added[1:] == removed[1:].replace("fdiv", "frem") != removed[1:]


def test_any_changed_operand_or_edge_is_found():
    original = after("strip<debug>", TONEMAP)
    found = 0
    for index in range(len(original.functions["main"].instructions())):
        module = original.clone()
        inst = module.functions["main"].instructions()[index]
        operands = inst.operands
        if inst.opcode == "br" and operands:
            inst.set_targets(inst.targets[::-1])
        elif (
            len(operands) == 2 and operands[0].type is operands[1].type and len(set(operands)) == 2
        ):
            inst.set_operands(operands[::-1])
        else:
            continue
        found += 1
        assert changes(original, module), repr(inst)
    assert found > 5


def test_a_moved_resource_shows_with_the_root_signature():
    old = dxpass.load(INPUTS / "ps_root_signature.ll")
    set_root_signature(old, RootSignature(samplers=(StaticSampler(0),)))
    new = old.clone()
    dxpass.PassManager("rebind<s0=s4:space3>").run(new)
    added = {title: line for title, line in changes(old, new) if line[0] == "+"}
    assert added["resources"].startswith("+s4:space3 ")
    assert added["root signature"].startswith("+StaticSampler(s4")


TWO_OF_EACH = """
target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%S = type { i32 }
define void @main() {
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 3, i32 USED, i32 5, i1 false)
  %x = call float @dx.op.loadInput.f32(i32 4, i32 USED, i32 0, i8 0, i32 undef)
  ret void
}
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32)
!dx.version = !{!{i32 1, i32 0}}
!dx.shaderModel = !{!{!"ps", i32 6, i32 0}}
!dx.resources = !{!0}
!dx.entryPoints = !{!{void ()* @main, !"main", !{!{!3, !4}, null, null}, !0, null}}
!0 = !{null, null, null, !{!1, !2}}
!1 = !{i32 ONE, %S* undef, !"", i32 0, i32 5, i32 1, i32 0, null}
!2 = !{i32 TWO, %S* undef, !"", i32 0, i32 6, i32 1, i32 0, null}
!3 = !{i32 ONE, !"A", i8 9, i8 0, !{i32 0}, i8 2, i32 1, i8 1, i32 0, i8 0, null}
!4 = !{i32 TWO, !"B", i8 9, i8 0, !{i32 0}, i8 2, i32 1, i8 1, i32 1, i8 0, null}
"""


def numbered(one, two, used):
    text = TWO_OF_EACH.replace("ONE", str(one)).replace("TWO", str(two)).replace("USED", str(used))
    for number, inline in enumerate(re.findall(r"^!dx.\w+ = !{(!{.*})}$", text, re.MULTILINE), 10):
        text = text.replace(inline, f"!{number}", 1) + f"!{number} = {inline}\n"
    return text


def test_ids_count_for_what_they_stand_for():
    assert changes(numbered(0, 1, 0), numbered(1, 0, 1)) == []
    added = [line for _, line in changes(numbered(0, 1, 0), numbered(1, 0, 0)) if line[0] == "+"]
    assert len(added) == 2 and "<s6>" in added[0] and "<B0>" in added[1]


@pytest.mark.parametrize(
    ("old", "new", "title"),
    [
        ('!"B", i8 9, i8 0, !{i32 0}, i8 2', '!"B", i8 9, i8 0, !{i32 0}, i8 1', "signatures"),
        ("i32 6, i32 1, i32 0, null", "i32 6, i32 1, i32 1, null", "resources"),
        ("!0, null}", "!0, !{i32 0, i64 8}}", "flags"),
        ("!0, null}", "!0, !{i32 4, !{i32 1, i32 2, i32 3}}}", "entry points"),
        ('!"ps", i32 6, i32 0', '!"ps", i32 6, i32 1', "metadata"),
        ("%S = type { i32 }", "%S = type { float }", "globals"),
        ("@main() {", "@main() nounwind {", "function @main"),
    ],
)
def test_each_section(old, new, title):
    source = numbered(0, 1, 0)
    assert {found for found, _ in changes(source, source.replace(old, new))} == {title}


def test_attached_metadata_and_nameless_globals_go_by_content():
    def source(first, second, node, hint):
        return (
            f"@0 = internal global i32 {first}\n@1 = internal global i32 {second}\n"
            f"define void @f() {{\nstore i32 0, ptr @{int(first > second)}\nbr label %l\n"
            f"l:\nbr label %l, !llvm.loop !{node}\n}}\n"
            f'!{node} = distinct !{{!{node}, !{{!"{hint}"}}}}'
        )

    assert changes(source(1, 2, 0, "a"), source(2, 1, 7, "a")) == []
    assert len(changes(source(1, 2, 0, "a"), source(1, 2, 0, "b"))) == 2


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_one_level_gives_a_longest_common_subsequence(left, right):
    lengths = [0] * (len(right) + 1)
    for a in left:
        above, lengths = lengths, [0]
        for y, b in enumerate(right):
            lengths.append(above[y] + 1 if a == b else max(above[y + 1], lengths[y]))
    pairs = align([(left, right)])
    assert len(pairs) == lengths[-1] and all(left[x] == right[y] for x, y in pairs)
    assert all(a < x and b < y for (a, b), (x, y) in pairwise(pairs))


def test_the_command(tmp_path):
    old, new = tmp_path / "old.ll", tmp_path / "new.ll"
    old.write_text("define i32 @f(i32) {\n%2 = add i32 %0, 1\n%3 = mul i32 %0, 2\nret i32 %3\n}")
    new.write_text("define i32 @f(i32) {\n%2 = mul i32 %0, 2\nret i32 %2\n}")
    same, different = invoke(old, old), invoke(old, new)
    assert (same.exit_code, same.output, different.exit_code) == (0, "", 1)
    assert different.output == "@@ function @f @@\n-   %2 = add i32 %0, 1  ; line 2\n"
    assert invoke("-U1", new, old).output.splitlines()[2:] == [
        "+   %new1 = add i32 %0, 1  ; line 2",
        "    %2 = mul i32 %0, 2",
    ]
    assert (invoke("-q", old, new).exit_code, invoke("-q", old, new).output) == (1, "")
    assert "cannot read" in invoke(old, tmp_path / "missing.ll").stderr
