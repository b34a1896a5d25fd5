import re
import runpy
from pathlib import Path

import pytest
from rule_cases import CASES, ECHOES, SHARED, SMALL, TEXTURE, UAV, load
from tiny_shaders import (
    FLOATS,
    HANDLE,
    THREADS,
    broken_rules,
    element,
    findings,
    heap,
    record,
    shader,
)

import dxpass

ROOT = Path(__file__).parents[2]
GENERATOR = runpy.run_path(str(ROOT / "tools" / "generate_rule_list.py"))


@pytest.mark.parametrize(("rules", "source"), CASES, ids=[rules or "valid" for rules, _ in CASES])
def test_a_shader_breaks_these_rules_and_no_others(rules, source):
    expected = set(rules.split())
    found = {
        name for name in broken_rules(source) if name in expected or not re.match(ECHOES, name)
    }
    assert found == expected


@pytest.mark.parametrize(
    "path", sorted((ROOT / "test/Inputs/container").glob("*.ll")), ids=lambda path: path.stem
)
def test_what_dxc_compiled_is_accepted_without_a_warning(path):
    assert findings(path.read_bytes()) == []
    assert findings(dxpass.to_bytes(dxpass.load(path))) == []


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("Meta.Required", "!dx.shaderModel = !{!2}", ""),
        ("Sm.Name", '!"cs"', '!"xs"'),
        ("Sm.Name", "i32 6, i32 0", "i32 5, i32 1"),
        ("Meta.NoEntryPropsForEntry", "void ()* @main,", "null,"),
        ("Meta.WellFormed", THREADS, "i32 4, i32 8"),
        ("Meta.WellFormed", THREADS, f"{THREADS}, i32 99, i32 0"),
        ("Sm.WaveSizeNeedsConstantOperands", THREADS, f'{THREADS}, i32 11, !{{!"8"}}'),
    ],
)
def test_unreadable_metadata_is_the_only_error(rule, old, new):
    assert broken_rules(shader(body="%a = udiv i32 1, 0").replace(old, new)) == {rule}


@pytest.mark.parametrize("name", ["hs_isoline", "ms_primitives", "lib_subobjects"])
def test_no_metadata_field_can_crash_it(name):
    text = (ROOT / f"test/Inputs/container/{name}.ll").read_text("utf-8")
    start = text.index("\n!0 = ")
    fields = list(re.finditer(r"(?<=[{ ])(i\d+ -?\d+|!\d+|null)(?=[,}])", text[start:]))
    rejected = 0
    for index, field in enumerate(fields):
        wrong = ("null", '!"x"', "!{}", "i64 -1")[index % 4]
        edited = text[: start + field.start()] + wrong + text[start + field.end() :]
        if not re.search(r"\[\d+ x i32\] \[[^\]]*$", edited[: start + field.start()]):
            rejected += bool(broken_rules(edited))
    assert rejected > len(fields) / 2


def bound(first, basic):
    return (
        f"%b = call {HANDLE} @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind "
        f"{{ i32 {first}, i32 {first}, i32 0, i8 0 }}, i32 {first}, i1 false)\n"
        f"%h = call {HANDLE} @dx.op.annotateHandle(i32 216, {HANDLE} %b, "
        f"%dx.types.ResourceProperties {{ i32 {basic}, i32 1033 }})"
    )


HEAP_FLAGS = f"i32 0, i64 {1 << 30}, {THREADS}"
OUT_OF_BOUNDS = "load i32, i32 addrspace(3)* getelementptr ([8 x i32], [8 x i32] addrspace(3)* @g, i32 0, i32 8)"
WARNINGS = {
    "binds t3 to t3 in space 0, which the resource table does not list": shader(
        "cs_6_6", bound(3, 2), table=[[record(TEXTURE)]]
    ),
    "the kind Texture3D, but the resource table says Texture2D": shader(
        "cs_6_6", bound(0, 4), table=[[record(TEXTURE)]]
    ),
    "component of ThreadId is 3": shader(body="call i32 @dx.op.threadId.i32(i32 93, i32 3)"),
    "divides by zero": shader(body="%a = urem i32 1, 0"),
    "byte 32 of [8 x i32]": shader(body=OUT_OF_BOUNDS, top=SHARED.replace(*SMALL)),
    "offset 16 is past the stride, 16": shader(
        "cs_6_6", heap("h", UAV + 12, 16) + load(offset=16), props=HEAP_FLAGS
    ),
    "mask 1 leaves this value out": shader(
        "cs_6_6", heap("h", 11) + f"%v = {load()}\nextractvalue {FLOATS} %v, 1", props=HEAP_FLAGS
    ),
    "the column is 2": shader(
        "ps_6_0",
        "call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 2, i32 undef)",
        io=[[element(cols=2)]],
    ),
    "make name and kind agree": shader("ps_6_0", io=[[element("COLOR", 3)]]),
    "call for 10 words": shader(named="!dx.viewIdState = !{!9}\n!9 = !{[2 x i32] [i32 8, i32 1]}"),
}


@pytest.mark.parametrize("words", WARNINGS)
def test_a_mistake_that_microsofts_validator_signs_gets_a_warning(words):
    (found,) = findings(WARNINGS[words])
    assert (found.severity, found.code) == ("warning", "")
    assert words in found.message


def test_the_rule_list_is_current():
    assert GENERATOR["page_text"]() == GENERATOR["PAGE"].read_text("utf-8"), "run the generator"


def test_each_rule_of_dxc_is_listed_once():
    checked, unchecked = GENERATOR["checked_rules"]().keys(), GENERATOR["UNCHECKED"].keys()
    assert not checked & unchecked
    assert len(checked | unchecked) == GENERATOR["DXC_RULE_COUNT"]


def test_an_unknown_tag_is_only_a_warning_with_debug_info():
    text = (ROOT / "test/Inputs/container/ps_od.ll").read_text("utf-8")
    (found,) = findings(text.replace("!{i32 3, i32 15}", "!{i32 77, i32 15}", 1))
    assert found.severity == "warning"
    assert "tag 77 means nothing" in found.message
