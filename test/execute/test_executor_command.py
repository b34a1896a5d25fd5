import numpy as np
import pytest
from click.testing import CliRunner
from executor_shaders import STRUCTURED, shader, shader_text

import dxpass
from dxpass.cli.run import main
from dxpass.execute.harness.pipeline_file import parse_pipeline_file
from dxpass.execute.harness.results import Rule
from dxpass.formats.codec import encode
from dxpass.ir.constants import i32
from dxpass.pipeline.behavior import VerifyBehavior
from dxpass.pipeline.running import run_pipeline

TRIPLE = "  %x = input\n  %y = mul i32 %x, 3\n  emit %y"
PIPELINE = """\
Shaders:
  - Stage: Compute
    Entry: main
Buffers:
  - Name: In
    Format: Int32
    Data: [ 1, -2, 0x10 ]
  - Name: Out
    Format: Int32
    FillSize: 12
  - Name: Wanted
    Format: Int32
    Data: [ 3, -6, 48 ]
DescriptorSets:
  - Resources:
    - Name: In
      Kind: ByteAddressBuffer
      DirectXBinding: { Register: 0, Space: 0 }
    - Name: Out
      Kind: RWByteAddressBuffer
      DirectXBinding: { Register: 0, Space: 0 }
"""
RESULTS = "Results:\n  - { Result: Tripled, Rule: BufferExact, Actual: Out, Expected: Wanted }\n"


@pytest.fixture
def command(tmp_path):
    def invoke(pipeline, *options, text=None):
        (tmp_path / "p.yaml").write_text(pipeline)
        (tmp_path / "s.ll").write_text(text or shader_text(TRIPLE))
        words = [*options, str(tmp_path / "p.yaml"), str(tmp_path / "s.ll")]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return invoke


def test_without_results_the_buffers_are_printed(command):
    assert (
        "Out\n    Format:          Int32\n    Data:            [ 3, -6, 48 ]"
        in command(PIPELINE).stdout
    )


def test_results_are_checked(command):
    passed = command(PIPELINE + RESULTS)
    assert (passed.exit_code, passed.output) == (0, "")
    failed = command(PIPELINE.replace("48", "49") + RESULTS)
    assert failed.exit_code == 1
    assert "p.yaml:23:5: error: the result 'Tripled' failed" in failed.stderr
    assert "Out[2]: expected 49 (0x00000031), got 48 (0x00000030)" in failed.stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Compute", "COMPUTE"),
        ("Int32", "int32"),
        ("RWByteAddressBuffer", "rwbyteaddressbuffer"),
        ("    Entry: main\n", ""),
        (", Space: 0", ""),
        ("    Data: [ 1,", "    FillValue: 0\n    Data: [ 1,"),
    ],
)
def test_another_spelling_gives_the_same_result(command, old, new):
    assert command(PIPELINE.replace(old, new)).stdout == command(PIPELINE).stdout != ""


@pytest.mark.parametrize(("size", "status"), [(6, 0), (7, 1), (8, 1)])
def test_a_fill_size_is_kept_to_the_byte(command, size, status):
    buffers = f"""Buffers:
  - {{ Name: Odd, Format: Int32, FillSize: {size} }}
  - {{ Name: Six, Format: Int16, Data: [0, 0, 0] }}
"""
    results = "Results: [{ Result: R, Rule: BufferExact, Actual: Odd, Expected: Six }]"
    assert command(PIPELINE.replace("Buffers:\n", buffers) + results).exit_code == status


@pytest.mark.parametrize(("dtype", "is_close"), [("f2", True), ("f4", False), ("f8", False)])
def test_only_halves_count_ulps_through_zero(dtype, is_close):
    tiny = np.array([np.finfo(dtype).smallest_subnormal], dtype)
    assert Rule(ulps=3).accepts(tiny, -tiny).tolist() == [is_close]


def test_the_wave_size_can_be_chosen(command):
    text = shader_text("  %n = WaveGetLaneCount()\n  emit %n")
    assert "[ 16, 16, 16 ]" in command(PIPELINE, "-wave-size=16", text=text).stdout
    assert command(PIPELINE, "--wave-size", "5").exit_code == 2


def test_swapped_arguments_are_named(tmp_path):
    dxpass.save(shader(""), tmp_path / "shader.dxil")
    result = CliRunner().invoke(main, [str(tmp_path / "shader.dxil"), "pipeline.yaml"])
    assert result.exit_code == 2
    assert "the pipeline file comes first" in result.stderr


def test_arrays_are_bound_by_the_names_that_only_a_listing_has():
    bindings = "; Resource Bindings:\n; Result UAV byte r/w U0 u0 1\n"
    module = dxpass.parse(bindings + shader_text("  emit 7").replace('!"Out"', '!""'))
    arrays = dxpass.run(module, {"Result": np.zeros(8, np.uint32), "t0": np.zeros(8, np.uint32)})
    assert arrays["Result"].tolist() == [7] * 8


def test_a_view_gives_back_its_contents_and_its_counter():
    module = shader("  %old = BufferUpdateCounter(%out, 1)\n  emit %old")
    after = dxpass.run(module, {"Out": dxpass.View.of(np.zeros(8, np.uint32), count=5)})["Out"]
    assert (after.array.tolist(), after.count) == (list(range(5, 13)), 13)


def test_an_array_of_numpys_default_type_is_refused():
    with pytest.raises(ValueError, match=r"holds float64, but .* has no 64-bit"):
        dxpass.run(shader("", out_kind=STRUCTURED), {"Out": np.zeros(8)})


def test_another_stage_is_named(command):
    result = command(PIPELINE, text=shader_text("").replace('!"cs"', '!"ps"'))
    assert "not a pixel shader" in result.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "FillSize",
            "FilSize",
            "p.yaml:10:5: error: Buffers: unknown key 'FilSize'; did you mean 'FillSize'",
        ),
        ("0x10", "ten", "p.yaml:7:20: error: Data: 'ten' is not an integer"),
        ("0x10", "0x80000000", "Data: 0x80000000 is not from -2147483648 to 2147483647"),
        ("FillSize: 12", "FillSize: 1065353216", "p.yaml:10:15: error: FillSize: .* 256 MiB"),
        ("Stage: Compute\n    ", "", "p.yaml:2:5: error: Shaders: the key 'Stage' is missing"),
        ("Compute", "Pixel", "needs a Compute, Vertex, Mesh or RayGeneration shader"),
        ("Format: Int32", "FORMAT: Int32", "unknown key 'FORMAT'; did you mean 'Format'"),
        ("Actual: Out", "Actual: OUT", "there is no 'OUT'; did you mean 'Out'"),
        ("Kind: ByteAddressBuffer", "Kind: Texture2D", "p.yaml:17:13: .* needs OutputProps"),
        ("Actual: Out", "Actual: Oot", "Actual: there is no 'Oot'; did you mean 'Out'"),
        ("[ 1, -2, 0x10 ]", "7", "Data: expected a list"),
        ("[ 1, -2, 0x10 ]", "[" * 500, "nests deeper"),
        ("    Format: Int32", "\tFormat: Int32", "indent with spaces, not tabs"),
        ("Stage: Compute", "Stage:\xa0Compute", "p.yaml:2:11: .* a no-break space"),
        ("Shaders:", "```yaml\nShaders:", "remove the Markdown fence"),
        ("Stage: Compute", "Stage:", "Stage: the value is missing"),
        ("Name: Wanted", "Name: In", "two buffers named 'In'"),
        ("Shaders:", "Shaders: ]", "p.yaml:1:10: error: this is not YAML"),
        (
            "BufferExact",
            "BufferFloatULP, ULPT: 1",
            "Rule: BufferFloatULP needs two buffers of one Float",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_pipeline_gets_its_line_and_key(old, new, message):
    with pytest.raises(dxpass.DxpassError, match=message):
        parse_pipeline_file((PIPELINE + RESULTS).replace(old, new), "p.yaml")


def test_memory_that_is_not_mapped_reads_as_zero_and_says_so():
    body = """
  %far = shl i32 %t, 16
  %row = BufferLoad.i32(%in, %far)
  %value = extractvalue %dx.types.ResRet.i32 %row, 0
  %status = extractvalue %dx.types.ResRet.i32 %row, 4
  %mapped = CheckAccessFullyMapped.i32(%status)
  %flag = select i1 %mapped, i32 100, i32 200
  %r = add i32 %flag, %value
  emit %r"""
    text = PIPELINE.replace("Data: [ 1, -2, 0x10 ]", "FillSize: 131072\n    FillValue: 7").replace(
        "Kind: Byte", "IsReserved: true\n      TilesMapped: 1\n      Kind: Byte"
    )
    outcome = run_pipeline(shader(body), parse_pipeline_file(text, "p.yaml"))
    assert outcome.buffers["Out"].data.tolist() == [[107, 200, 100]]


@pytest.mark.parametrize(
    ("rule", "actual", "expected", "accepted"),
    [
        (Rule(), 0.0, -0.0, False),
        (Rule(ulps=0), 0.0, -0.0, True),
        (Rule(ulps=1), 1 + 2.0**-23, 1, True),
        (Rule(ulps=1), 1 + 2.0**-22, 1, False),
        (Rule(ulps=1), -1, 1, False),
        (Rule(ulps=1), np.nan, -np.nan, True),
        (Rule(ulps=2**30), np.nan, np.inf, False),
        (Rule(ulps=0, may_flush=True), 0, 1e-40, True),
        (Rule(ulps=0, zero_tolerance=0.1), 0.05, 0, True),
        (Rule(epsilon=0.5), 1.25, 1, True),
        (Rule(epsilon=0.5), 1.5, 1, False),
    ],
)
def test_rules(rule, actual, expected, accepted):
    assert rule.accepts(np.float32([actual]), np.float32([expected])).tolist() == [accepted]


@dxpass.function_pass("quadruple")
def quadruple(function, cx):
    """Miscompiles on purpose."""
    for inst in function.instructions():
        if inst.opcode == "mul":
            inst.set_operand(1, i32(4))


def test_verify_behavior_names_the_first_pass_that_changes_a_result(tmp_path):
    (tmp_path / "p.yaml").write_text(PIPELINE)

    def verify(pipeline):
        module = shader(TRIPLE + "\n  %unused = add i32 1, 2")
        observer = VerifyBehavior(str(tmp_path / "p.yaml"))
        dxpass.PassManager(pipeline, plugins=[quadruple]).run(module, observers=[observer])
        return module

    assert "%unused" not in str(verify("simplify"))
    with pytest.raises(
        dxpass.DxpassError, match=r"(?s)'quadruple' changed.*Out\[0\]: expected 3 .*got 4"
    ):
        verify("simplify,quadruple,simplify")


def test_a_sampler_is_defined_once():
    samplers = "Samplers:\n  - { Name: S, Address: Clamp }\n  - { Name: S, Address: Repeat }\n"
    with pytest.raises(dxpass.DxpassError, match="Name: 'S' is defined twice"):
        parse_pipeline_file(PIPELINE + samplers, "p.yaml")


def test_werror_covers_the_warnings_of_reading_a_shader(tmp_path):
    data = bytearray(encode(shader(TRIPLE), "obj"))
    data[4] ^= 1
    (tmp_path / "p.yaml").write_text(PIPELINE + RESULTS)
    (tmp_path / "s.dxil").write_bytes(data)
    words = [str(tmp_path / "p.yaml"), str(tmp_path / "s.dxil")]
    lenient, strict = (CliRunner().invoke(main, [*more, *words]) for more in ([], ["-Werror"]))
    assert (lenient.exit_code, strict.exit_code) == (0, 1)
    assert strict.stderr == lenient.stderr.replace("warning:", "error:") != ""
