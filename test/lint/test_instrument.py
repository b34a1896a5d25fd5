"""`instrument`, run in the executor, and the reader of its log."""

import ast
import struct
import subprocess
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from execute.executor_shaders import shader, shader_text

import dxpass
from dxpass.cli.info_log import Log, explain_log
from dxpass.dxil import RootDescriptor, parse_root_signature, root_signature_of, set_root_signature
from dxpass.passes import instrument

FAULTY = """
  %array = alloca [4 x i32]
  %x = input
  %f = sitofp i32 %x to float
  %root = Sqrt.float(%f), !dbg !23
  %sum = fadd float %root, 1.0, !dbg !24
  %ratio = fdiv float %f, %f, !dbg !25
  %both = fmul float %sum, %ratio
  %bits = bitcast float %both to i32
  %late = icmp ugt i32 %t, 5
  br i1 %late, label %some, label %end
some:
  emit %bits, !dbg !24
  br label %end
end:"""
DEBUG = """
!20 = !DIFile(filename: "a.hlsl", directory: "")
!22 = !DISubprogram(name: "main", file: !20, line: 1)
!23 = !DILocation(line: 3, column: 5, scope: !22)
!24 = !DILocation(line: 4, column: 5, scope: !22)
!25 = !DILocation(line: 5, column: 5, scope: !22)
"""
TEXT = shader_text(FAULTY.replace("%bits,", "%bits ,")) + DEBUG
GIVEN = np.array([4, 0, -9, 1, -1, 1, 16, 25], np.int32)


def logged(module, options, out=8, given=GIVEN, words=2048):
    """The log's bytes. The results must be those of the original."""
    arrays = {"Out": out if isinstance(out, list) else np.zeros(out, np.uint32), "In": given}
    before = dxpass.run(module, arrays)["Out"]
    dxpass.PassManager(f"instrument<{options}>").run(module)
    after = dxpass.run(module, {**arrays, "u0:space99": np.zeros(words, np.uint32)})
    assert np.array_equal(after["Out"], before)
    return after["u0:space99"].tobytes()


def explained(data, module):
    return [str(each) for each in explain_log(Log(data, "log.bin"), module)]


def test_only_the_instruction_that_makes_a_nan_is_reported():
    module = dxpass.parse(TEXT)
    data = logged(module, "nan")
    assert explained(data, module) == [
        "a.hlsl:3:5: warning: Sqrt made a NaN from -9\n"
        "note: this happened 2 times, first in thread (2, 0, 0)",
        "a.hlsl:5:5: warning: fdiv made a NaN from 0, 0\n"
        "note: this happened once, first in thread (1, 0, 0)",
    ]
    assert explained(data, dxpass.parse(TEXT)) == explained(data, module)


def test_block_counts():
    module = dxpass.parse(TEXT)
    assert explained(logged(module, "blocks"), module)[:2] == [
        "a.hlsl:3:5: remark: block 0 ran 8 times",
        "a.hlsl:4:5: remark: block 1 ran 2 times",
    ]


def test_a_buffer_index():
    module = dxpass.parse(TEXT)
    (message,) = explained(logged(module, "bounds", out=7), module)
    assert "4 bytes at offset 28 are out of range for 'Out' (u0), which has 28 bytes" in message


@pytest.mark.parametrize(
    ("access", "expected"),
    [
        (
            "%p = getelementptr [4 x i32], [4 x i32]* %a, i32 0, i32 %t\n store i32 1, i32* %p",
            "index 4 is out of range for an array of 4 elements",
        ),
        (
            "%p = getelementptr [6 x i32], [6 x i32] addrspace(3)* @g, i32 0, i32 %t\n"
            "store i32 1, i32 addrspace(3)* %p",
            "index 6 is out of range for a groupshared array of 6 elements",
        ),
        (
            "%h = CreateHandle(1, 0, %t, true)\n %size = GetDimensions(%h)",
            "index 2 is out of range for 'Out' (u0), an array of 2 resources",
        ),
    ],
)
def test_an_array_index_is_logged_before_the_access(access, expected):
    top = "@g = addrspace(3) global [6 x i32] undef"
    module = shader(f"  %a = alloca [4 x i32]\n  {access}", top=top, outputs=2)
    faulty = module.functions["main"].instructions()[-2]
    dxpass.PassManager("instrument<bounds>").run(module)
    # The executor would stop at the access itself.
    faulty.erase()
    arrays = {"Out": [np.zeros(1, "u4")] * 2, "In": GIVEN, "DxpassLog": np.zeros(1024, "u4")}
    (message,) = explained(dxpass.run(module, arrays)["DxpassLog"].tobytes(), module)
    assert expected in message


@pytest.mark.parametrize(("options", "words"), [("nan;records=1", 2048), ("nan", 25)])
def test_a_full_log_still_names_every_line(options, words):
    module = dxpass.parse(TEXT)
    data = logged(module, options, words=words)
    first, second, note = explained(data, module)
    assert "Sqrt" in first and second.startswith("a.hlsl:5:5: warning: a check failed here")
    assert "the log was full, so 1 of the 2" in note
    assert not any(data[Log(data, "").header.size :])


def patched(data, word, value):
    return data[: 4 * word] + struct.pack("<I", value) + data[4 * word + 4 :]


def test_damaged_logs_are_refused():
    module = dxpass.parse(TEXT)
    data = logged(module, "nan")
    record = Log(data, "").header.record_offset(0) // 4
    for damaged, complaint in [
        (b"", "not an instrumented shader's log"),
        (bytes(64), "all zeros"),
        (data[:20], "cut short"),
        (data[:44], "cut short"),
        (patched(data, 1, 2), "version 2"),
        (patched(data, 2, 5), "not written by"),
        (patched(data, 3, 64), "options are impossible"),
        (patched(data, 5, 1 << 30), "cut short"),
        (patched(data, 8, 2), "different shaders shared it"),
        (patched(data, 9, 7), "counts 7 failed checks, but lists 2"),
        (patched(data, record, 900), "belongs to no failed check"),
        (patched(data, record + 1, 99), "belongs to no failed check"),
    ]:
        with pytest.raises(dxpass.DxpassError, match=complaint):
            explained(damaged, module)
    with pytest.raises(dxpass.DxpassError, match="not written by"):
        explained(data, dxpass.parse(TEXT.replace("%root, 1.0", "%root, 2.0")))
    with pytest.raises(dxpass.DxpassError, match="instrumented already"):
        dxpass.PassManager("instrument<at=u5>").run(module)


def test_the_root_signature_grows_and_its_root_descriptors_are_left_unchecked():
    module = dxpass.parse(TEXT)
    original = parse_root_signature("UAV(u0), DescriptorTable(SRV(t0)), StaticSampler(s0)")
    set_root_signature(module, original)
    warning, _ = dxpass.PassManager("instrument<bounds>").run(module).diagnostics
    assert "'Out' (u0), a root descriptor with no size, are not checked" in warning.message
    *kept, added = root_signature_of(module).parameters
    assert tuple(kept) == original.parameters
    assert isinstance(added, RootDescriptor) and added.space == 99


def test_the_command(tmp_path):
    (tmp_path / "a.ll").write_text(TEXT)
    (tmp_path / "log.bin").write_bytes(logged(dxpass.parse(TEXT), "nan"))
    said = subprocess.check_output(["dxpass-info", "--log", "log.bin", "a.ll"], cwd=tmp_path)
    assert said.startswith(b"a.hlsl:3:5: warning: Sqrt made a NaN from -9")


def test_the_pass_uses_only_the_public_api():
    public = ("dxpass", "dxpass.ir", "dxpass.dxil", "dxpass.analysis", "dxpass.rewrite")
    for path in Path(instrument.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            source = node.module if isinstance(node, ast.ImportFrom) else ""
            if source.startswith("dxpass") and not source.startswith(instrument.__name__):
                assert source in public
                assert {each.name for each in node.names} <= set(import_module(source).__all__)


@pytest.mark.parametrize("minor", [3, 9])
def test_a_vector_from_the_caller_is_checked_as_the_shader_model_allows(minor):
    module = dxpass.parse(f"""target triple = "dxil-ms-dx"
define float @f(<3 x float>* %p) readonly {{
  %v = load <3 x float>, <3 x float>* %p, align 4
  %x = extractelement <3 x float> %v, i32 0
  ret float %x
}}
!dx.shaderModel = !{{!0}}
!dx.entryPoints = !{{!1}}
!0 = !{{!"lib", i32 6, i32 {minor}}}
!1 = !{{null, !"", null, null, null}}""")
    cx = dxpass.PassManager("instrument<nan>,verify").run(module)
    assert cx.statistics["instrument", "checks added"] == 1
    assert "readonly" not in module.functions["f"].attributes.function
    assert ("vectorReduce" in str(module)) == (minor == 9)
