"""`trap_nan` and `trace`, from Python and from the command."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from executor_shaders import outputs, shader
from graphics_shaders import at_pixels, draw, passing, showing, stage

import dxpass
from dxpass.cli.run import main
from dxpass.execute.debug import trace as trace_module

EXAMPLES = Path(__file__).parents[2] / "examples"
FLOATS = """
  %bits = input
  %x = bitcast i32 %bits to float
"""


def trapped(code, *values):
    given = np.array(values, np.float32).view(np.uint32)
    try:
        outputs(shader(FLOATS + code, threads=(len(values), 1, 1)), given=given, trap_nan=True)
    except dxpass.DxpassError as error:
        return error.diagnostics[0].message.replace(" of group (0, 0, 0)", "")
    return None


@pytest.mark.parametrize(
    ("code", "values", "expected"),
    [
        ("%y = Sqrt.f32(%x)", [4, -4], "(1, 0, 0): it makes a NaN: Sqrt(-4.0) = nan"),
        (
            "%y = fdiv float 1.0, %x",
            [1, 0],
            "(1, 0, 0): it makes an infinity: fdiv(1.0, 0.0) = inf",
        ),
        ("%y = fsub float %x, %x", [np.inf], "(0, 0, 0): it makes a NaN: fsub(inf, inf) = nan"),
        (
            "%y = fptrunc float %x to half",
            [1e5],
            "(0, 0, 0): it makes an infinity: fptrunc(100000.0) = inf",
        ),
        (
            "%v = insertelement <2 x float> <float 1.0, float 1.0>, float %x, i32 1\n"
            "  %y = fdiv <2 x float> %v, %v",
            [0],
            "(0, 0, 0): it makes a NaN in element 1: fdiv(0.0, 0.0) = nan",
        ),
        (
            "%y = WaveActiveOp.f32(%x, 0, 0)",
            [3e38, 3e38],
            "(0, 0, 0): it makes an infinity: WaveActiveOp(3e+38, 0, 0) = inf",
        ),
    ],
)
def test_the_trap_gives_the_instruction_and_its_operands(code, values, expected):
    assert trapped(f"  {code}", *values) == f"in thread {expected}"


@pytest.mark.parametrize(
    "code",
    [
        "%y = fadd float %x, 1.0",
        "%y = WaveActiveOp.f32(%x, 0, 0)",
        "%y = WaveReadLaneFirst.f32(%x)",
        "%low = fcmp oge float %x, 0.0\n  br i1 %low, label %a, label %b\n"
        "a:\n  %y = Sqrt.f32(%x)\n  br label %b\nb:",
    ],
)
def test_what_is_only_passed_on_or_lies_in_an_idle_lane_is_not_trapped(code):
    assert trapped(f"  {code}", np.nan, np.inf, -1) is None


def test_a_helper_lanes_nan_is_trapped_only_where_it_reaches_a_pixel():
    code = """
  %x = LoadInput.f32(0, 0, 0)
  %low = fcmp olt float %x, 0.0
  Discard(%low)
  %root = Sqrt.f32(%x)"""
    inputs = {"X": [1, -1, 1, 1]}
    dxpass.run_stage(stage("ps", code, "X:1"), inputs, trap_nan=True)
    with pytest.raises(dxpass.DxpassError, match=r"pixel 0: it makes a NaN: DerivFineX\(1.0\)"):
        code += "\n  %d = DerivFineX.f32(%root)"
        dxpass.run_stage(stage("ps", code, "X:1"), inputs, trap_nan=True)


LOOP = """
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 2
  %more = icmp ult i32 %next, %t
  br i1 %more, label %loop, label %end
end:
  emit %next"""


def values(trace):
    return [(step.name, step.value) for step in trace.steps]


def test_without_debug_info_a_trace_has_the_threads_instructions():
    trace, module = dxpass.Trace(3), shader(LOOP, threads=(2, 1, 1))
    assert outputs(module, groups=4, trace=trace) == outputs(module, groups=4)
    assert values(trace) == [
        *[("%t", 3), ("%at", 12), ("%i", 0), ("%next", 2), ("%more", True)],
        *[("%i", 2), ("%next", 4), ("%more", False), ("Out[12]", 4)],
    ]
    assert {step.thread for step in trace.steps} == {"thread (1, 0, 0) of group (1, 0, 0)"}
    assert ": %next = add(2, 2) = 4\n" in str(trace)


def test_a_trace_survives_an_error_and_has_a_limit(monkeypatch):
    monkeypatch.setattr(trace_module, "MAX_STEPS", 20)
    trace = dxpass.Trace(0)
    with pytest.raises(dxpass.DxpassError, match="still running"):
        outputs(
            shader(LOOP.replace("ult i32 %next, %t", "ne i32 %next, 1")), step_limit=99, trace=trace
        )
    assert len(trace.steps) == 20
    assert str(trace).endswith("the trace stops after 20 values")


def test_a_thread_that_never_runs_is_reported():
    with pytest.warns(RuntimeWarning, match="thread 3,1 never ran"):
        outputs(shader(LOOP), trace=dxpass.Trace(3, 1))


VARIABLES = """
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
!10 = !DIFile(filename: "a.hlsl", directory: "")
!11 = !DISubprogram(name: "main", file: !10)
!12 = !DIBasicType(name: "uint", size: 32, encoding: DW_ATE_unsigned)
!13 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!14 = !DIDerivedType(tag: DW_TAG_member, name: "id", baseType: !12, size: 32)
!15 = !DIDerivedType(tag: DW_TAG_member, name: "low", baseType: !13, size: 3, offset: 32)
!16 = !DIDerivedType(tag: DW_TAG_member, name: "high", baseType: !12, size: 4, offset: 35)
!17 = !DICompositeType(tag: DW_TAG_structure_type, size: 64, elements: !{!14, !15, !16})
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !17, size: 256, elements: !{!DISubrange(count: 4)})
!19 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "s", scope: !11, type: !17)
!20 = !DILocalVariable(tag: DW_TAG_auto_variable, name: "list", scope: !11, type: !18)
!21 = !DILocation(line: 3, column: 1, scope: !11)
!22 = !DILocation(line: 5, column: 1, scope: !11)
!23 = !DIExpression(DW_OP_bit_piece, 0, 32)
!24 = !DIExpression(DW_OP_bit_piece, 32, 32)
"""


def test_with_debug_info_a_trace_has_lines_and_variables():
    code = """
  %ids = alloca [4 x i32]
  call void @llvm.dbg.declare(metadata [4 x i32]* %ids, metadata !20, metadata !23), !dbg !21, !dx.dbg.varlayout !{i32 0, i32 64, i32 4}
  call void @llvm.dbg.value(metadata i32 -1, i64 0, metadata !19, metadata !23), !dbg !21
  %bits = add i32 %t, 44, !dbg !22
  call void @llvm.dbg.value(metadata i32 %bits, i64 0, metadata !19, metadata !24), !dbg !21
  %slot = getelementptr [4 x i32], [4 x i32]* %ids, i32 0, i32 %t
  store i32 7, i32* %slot, !dbg !22"""
    trace = dxpass.Trace(2)
    outputs(shader(code, top=VARIABLES, threads=(4, 1, 1)), trace=trace)
    assert str(trace).splitlines()[1:] == [
        "  a.hlsl:3: s.id = 4294967295",
        "  a.hlsl:5: s.low = -2, s.high = 5, list[2].id = 7",
    ]


def test_a_draw_traces_a_pixel_each_time_that_it_is_shaded():
    def traced(trace):
        vertices = at_pixels((0, 0, 1), (4, 0, 1), (0, 4, 1), z=0.5)
        vertices += at_pixels((0, 0, 2), (4, 0, 2), (0, 4, 2), z=0.25)
        draw([passing(), showing()], vertices, options={"trace": trace})
        return [
            (step.thread, step.value)
            for step in trace.steps
            if step.name in ("SV_Target.x", "VALUE")
        ]

    assert traced(dxpass.Trace(1, 1)) == [("pixel (1, 1)", 1), ("pixel (1, 1)", 2)]
    assert traced(dxpass.Trace(4, stage="vertex")) == [("vertex 4", 2)]
    with pytest.warns(RuntimeWarning, match="never ran"):
        # It is only a helper lane.
        assert not traced(dxpass.Trace(3, 1))


def command(*words):
    return CliRunner().invoke(main, [str(word) for word in words])


def test_the_command_follows_a_ray_through_its_shaders():
    result = command(EXAMPLES / "shadows.yaml", EXAMPLES / "shadows.ll", "--trace", "1", "--quiet")
    headings = [line.split()[1] for line in result.stderr.splitlines() if line.startswith("the")]
    assert headings == ["raygeneration", "closesthit", "raygeneration"]
    assert result.stderr.endswith("Out[1] = 0.25\n")


@pytest.mark.parametrize(
    ("thread", "message"),
    [("x", "not a thread"), ("1,2,3,4", "one to three"), ("pixle:1", "did you mean 'pixel'")],
)
def test_the_command_refuses_a_bad_thread(thread, message):
    result = command("p.yaml", "s.ll", "--trace", thread)
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_command_can_fail_on_a_warning():
    words = EXAMPLES / "lighting.yaml", EXAMPLES / "lighting.ll", "--trap-nan", "-Werror"
    assert command(*words).exit_code == 0
    assert command(*words, "--trace", "999999").exit_code == 1
