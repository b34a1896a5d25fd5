"""Usage masks and dependency tables, and the edits that must keep them true."""

import pytest
from stage_shaders import element, entry_of, load, run, shader, store

import dxpass
from dxpass.dxil import Op, calls, set_validator_version
from dxpass.dxil.model.dependencies import stored_dependencies, stored_words
from dxpass.ir.constants import i32

INPUTS, OUTPUTS = [element("A", mode="undefined")], [element("B")]
LOADS = "".join(load(name, 0, column) for column, name in enumerate("xyzw"))
VIEW = "%view = call i32 @dx.op.viewID.i32(i32 138)\n%v = uitofp i32 %view to float\n"
BRANCH = "%c = fcmp ogt float %x, 0.0\nbr i1 %c, label %then, label %join\nthen:\n"
JOIN = "br label %join\njoin:\n"


def tables(module):
    run(module, "update-signatures")
    return stored_dependencies(module, entry_of(module)).tables


@pytest.mark.parametrize(
    ("body", "fed_by_each_input"),
    [
        ("%s = fadd float %x, %z\n" + store("%s", 0, 1), (2, 0, 2, 0)),
        (BRANCH + store("%y", 0, 0) + JOIN + store("%w", 0, 3), (1, 1, 0, 8)),
        (
            BRANCH + JOIN + "%p = phi float [1.0, %then], [%y, %entry]\n" + store("%p", 0, 2),
            (4, 4, 0, 0),
        ),
        (
            BRANCH + JOIN + "%p = phi float [%z, %then], [%y, %entry]\n" + store("%p", 0, 0),
            (1, 1, 1, 0),
        ),
        (
            BRANCH + JOIN + "%p = phi float [%y, %then], [%y, %entry]\n" + store("%p", 0, 0),
            (0, 1, 0, 0),
        ),
        (
            "%a = alloca [2 x float]\n%i = fptoui float %x to i32\n"
            "%p = getelementptr [2 x float], [2 x float]* %a, i32 0, i32 %i\n"
            "%q = getelementptr [2 x float], [2 x float]* %a, i32 0, i32 1\n"
            "store float %w, float* %p\n%l = load float, float* %q\n" + store("%l", 0, 0),
            (1, 0, 0, 1),
        ),
        (
            "br label %loop\nloop:\n%p = phi float [%x, %entry], [%q, %loop]\n"
            "%q = phi float [%y, %entry], [%n, %loop]\n%n = fadd float %q, 1.0\n"
            "%c = fcmp olt float %n, %z\nbr i1 %c, label %loop, label %out\nout:\n"
            + store("%p", 0, 0),
            (1, 1, 1, 0),
        ),
    ],
    ids=["data", "control", "constant-phi", "early-phi", "one-value-phi", "memory", "loop"],
)
def test_what_an_output_depends_on(body, fed_by_each_input):
    (table,) = tables(shader("vs_6_0", LOADS + body, INPUTS, OUTPUTS))
    assert table.from_inputs == fed_by_each_input


def test_a_store_in_a_callee_counts():
    put = "define void @put(float* %p, float %v) {\nstore float %v, float* %p\nret void\n}"
    body = "%a = alloca float\ncall void @put(float* %a, float %z)\n%l = load float, float* %a\n"
    (table,) = tables(shader("vs_6_0", LOADS + body + store("%l", 0, 0), INPUTS, OUTPUTS, top=put))
    assert table.from_inputs == (0, 0, 1, 0)


def test_a_patch_constant_depends_on_what_its_control_point_does():
    point = load("p", 0, 1, op="loadOutputControlPoint.f32(i32 103", last=", i32 0")
    constant = store("%p", 0, 0, op="storePatchConstant.f32(i32 106")
    module = shader(
        "hs_6_0",
        load("z", 0, 2, last=", i32 0") + store("%z", 0, 1),
        *([element()], [element()], [element("C", 1)]),
        top=f"define void @patch() {{\n{point}{constant}ret void\n}}",
        properties="!{i32 3, !{void ()* @patch, i32 3, i32 3, i32 2, i32 1, i32 3, float 64.0}}",
    )
    assert [table.from_inputs for table in tables(module)] == [(0, 0, 2, 0), (0, 0, 1, 0)]


def test_the_tables_follow_when_the_view_id_goes():
    body = load("x", 0, 0) + VIEW + "%s = fadd float %x, %v\n" + store("%s", 0, 1)
    module = shader("vs_6_1", body, INPUTS, OUTPUTS)
    run(module, "shader-flags")
    assert stored_words(module) == [4, 4, 2, 2, 0, 0, 0]
    (view,) = calls(module, Op.ViewID)
    view.replace_uses_with(i32(0))
    view.erase()
    run(module, "shader-flags")
    assert stored_words(module) == [4, 4, 2, 0, 0, 0]


def test_a_run_that_removes_a_read_narrows_the_masks():
    body = LOADS + "%s = select i1 true, float %x, float %y\n" + store("%s", 0, 0)
    module = shader("vs_6_0", body, INPUTS, OUTPUTS)
    run(module, "update-signatures")
    assert entry_of(module).signatures.inputs[0].usage_mask == 15
    run(module, "simplify,shader-flags")
    assert entry_of(module).signatures.inputs[0].usage_mask == 1
    assert stored_words(module) == [4, 4, 1, 0, 0, 0]


def test_masks_and_tables_come_and_go_with_the_validator():
    module = shader("vs_6_0", load("y", 0, 1) + store("%y", 0, 3), INPUTS, OUTPUTS, validator=0)
    for minor, masks, words in ((0, [0, 0], 0), (6, [2, 8], 6), (4, [0, 0], 6), (0, [0, 0], 0)):
        set_validator_version(module, (1, minor))
        run(module, "shader-flags")
        assert [x.usage_mask for each in entry_of(module).signatures for x in each] == masks
        assert stored_words(module) == [4, 4, 0, 8, 0, 0][:words]


def test_legalize_keeps_masks_that_claim_too_much():
    module = shader("vs_6_0", load("x", 0, 0) + store("%x", 0, 0), INPUTS, OUTPUTS)
    run(module, "update-signatures")
    text = str(module).replace("!{i32 3, i32 1}", "!{i32 3, i32 15}")
    module = dxpass.parse(text)
    run(module, "legalize")
    assert entry_of(module).signatures.inputs[0].usage_mask == 15
