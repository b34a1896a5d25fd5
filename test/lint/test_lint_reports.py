"""Where warnings point, how copies are merged, and the SARIF log."""

import json
import subprocess

import pytest
from execute.executor_shaders import shader_text

import dxpass
from dxpass.dxil import Op
from dxpass.dxil.operations.intrinsics import operation_named
from dxpass.rewrite.expansions.intrinsic_table import HLSL_ROWS

BODY = """
  %odd = trunc i32 %t to i1
  %h = CreateHandle(1, 0, %t, false), !dbg !26
  br i1 %odd, label %some, label %end, !dbg !26
some:
  Barrier(9), !dbg !27
  Barrier(9), !dbg !27
  Barrier(9), !dbg !28
  br label %end
end:"""
DEBUG = r"""
!dx.source.contents = !{!29}
!20 = !DIFile(filename: "my shader.hlsl", directory: "")
!21 = !DIFile(filename: "sync.h", directory: "")
!22 = !DISubprogram(name: "main", file: !20, line: 1)
!23 = !DISubprogram(name: "sync", file: !21, line: 7)
!24 = !DILocation(line: 2, column: 10, scope: !22)
!25 = !DILocation(line: 3, column: 1, scope: !22)
!26 = !DILocation(line: 1, column: 1, scope: !22)
!27 = !DILocation(line: 8, column: 3, scope: !23, inlinedAt: !24)
!28 = !DILocation(line: 8, column: 3, scope: !23, inlinedAt: !25)
!29 = !{!"my shader.hlsl", !"if (odd) {\0D\0A/* \C3\A9 */ sync();\0D\0Async(); }"}
"""
TEXT = shader_text(BODY, outputs=8) + DEBUG


def run(pipeline, module):
    return dxpass.PassManager(pipeline).run(module).diagnostics


def test_a_warning_names_the_users_line_once_for_all_copies():
    (warning,) = run("lint<no-NonUniformIndex>", dxpass.parse(TEXT))
    lines = str(warning).splitlines()
    assert lines[0].startswith("my shader.hlsl:2:9: warning: only some threads")
    assert lines[1:6] == [
        "/* é */ sync();",
        "        ^",
        "note: inlined there from sync.h:8:3",
        "note: also reached from my shader.hlsl:3:1",
        "my shader.hlsl:1:1: note: lanes may go different ways at this branch",
    ]


def test_any_error_follows_the_chain_and_is_not_repeated():
    @dxpass.module_pass("refuse")
    def refuse(module, cx):
        for call in dxpass.dxil.calls(module, Op.Barrier):
            cx.error(call, "no barriers")

    with pytest.raises(dxpass.DxpassError) as caught:
        dxpass.PassManager("refuse", plugins=[refuse]).run(dxpass.parse(TEXT))
    (error,) = caught.value.diagnostics
    assert error.notes == (
        "compiled from my shader.hlsl:2:10",
        "inlined there from sync.h:8:3",
        "also reached from my shader.hlsl:3:1",
    )


def test_marking_repairs_dxil():
    module = dxpass.parse(TEXT)
    assert [each.code for each in run("lint<no-DivergentBarrier>", module)] == [
        "Lint.NonUniformIndex"
    ]
    assert run("mark-non-uniform,lint<no-DivergentBarrier>", module) == []
    assert str(module).count("i1 true)") == 1


@pytest.mark.parametrize("sampler_heap", ["false", "true"])
def test_an_index_into_either_heap_needs_the_mark(sampler_heap):
    module = dxpass.parse(shader_text(f"%h = CreateHandleFromHeap(%t, {sampler_heap}, false)"))
    assert [each.code for each in run("lint", module)] == ["Lint.NonUniformIndex"]
    assert run("mark-non-uniform,lint", module) == []
    assert f"%t, i1 {sampler_heap}, i1 true)" in str(module)


def test_sarif_for_a_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/good.ll").write_text(TEXT)
    (tmp_path / "in/bad.ll").write_text("}")
    command = ["dxpass-opt", "-passes=lint", "-disable-output", "-j1", "--sarif=-", "in"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = json.loads(done.stdout)
    (sarif_run,) = log["runs"]
    assert (done.returncode, log["version"]) == (1, "2.1.0")
    index, barrier = sarif_run["results"]
    assert (index["ruleId"], barrier["ruleId"]) == ("Lint.NonUniformIndex", "Lint.DivergentBarrier")
    assert barrier["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20shader.hlsl"},
        "region": {"startLine": 2, "startColumn": 9},
    }
    assert "branch" in barrier["relatedLocations"][0]["message"]["text"]
    (invocation,) = sarif_run["invocations"]
    assert not invocation["executionSuccessful"]
    assert "}}" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_each_intrinsic_varies_as_the_operation_that_it_becomes():
    class Recorder:
        def op(self, op, *args):
            return op

    direct = {name: row for name, row in HLSL_ROWS.items() if "direct" in row.lower.__qualname__}
    assert len(direct) > 50
    for name, row in direct.items():
        op, assumed = row.lower(Recorder()), operation_named(name) or Op.FAbs
        assert (op.varies, op.traits) == (assumed.varies, assumed.traits), name
