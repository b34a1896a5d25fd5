"""Invalid DXIL is an error after `legalize`, and a warning in any other new container."""

import re
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

import dxpass
from dxpass.cli import opt

EXAMPLES = Path(__file__).parents[2] / "examples"
TONEMAP = EXAMPLES / "tonemap.ll"
STALE_FLAGS = "specialize<Quality=0>,simplify"
# No pass can make a group of 4,096 threads legal.
TOO_MANY_THREADS = re.sub(
    r"{i32 \d+, i32 \d+, i32 1}", "{i32 64, i32 64, i32 1}", TONEMAP.read_text()
)
DIVIDES = """
import dxpass
@dxpass.function_pass("divide")
def divide(function, cx):
    inst = next(i for i in function.instructions() if i.type is dxpass.ir.I32 and i.opcode == "call")
    quotient = dxpass.Instruction("udiv", inst.type, (inst, dxpass.ir.const_number(inst.type, 0)))
    quotient.line = inst.line
    inst.block.insert(quotient, inst.next)
"""


def invoke(*args):
    return CliRunner().invoke(opt.main, list(map(str, args)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bad.ll").write_text(TOO_MANY_THREADS)


def after(pipeline, source):
    module = dxpass.load(source)
    dxpass.PassManager(pipeline).run(module)
    return module


@pytest.mark.parametrize("output", ["out.ll", "out.bc", "out.dxil"])
@pytest.mark.parametrize("pipeline", ["legalize", "legalize, shader-flags", "verify,legalize"])
def test_the_command_refuses_what_legalize_left_invalid(pipeline, output):
    result = invoke(f"-passes={pipeline}", "bad.ll", "-o", output)
    assert (result.exit_code, Path(output).exists()) == (1, False)
    assert re.match(r"bad.ll:\d+:1: error", result.stderr) and "[Sm.MaxTheadGroup]" in result.stderr
    result = invoke(f"-passes={pipeline}", "-disable-validation", "bad.ll", "-o", output)
    assert (result.exit_code, result.stderr, Path(output).exists()) == (0, "", True)


def test_a_later_pass_is_covered_and_the_error_has_the_inputs_line():
    Path("divide.py").write_text(DIVIDES)
    result = invoke("-load-pass-plugin=divide.py", "-passes=legalize,divide", TONEMAP)
    assert (result.exit_code, result.stdout) == (1, "")
    message, line = result.stderr.splitlines()[:2]
    assert message.endswith("[Instr.NoUDivByZero]")
    assert f":{TONEMAP.read_text().splitlines().index(line) + 1}:3: error" in message


def test_flags_that_a_later_pass_left_stale_are_recomputed():
    implied = invoke(f"-passes=legalize,{STALE_FLAGS}", TONEMAP)
    stated = invoke(f"-passes=legalize,{STALE_FLAGS},update-flags", TONEMAP)
    assert (implied.exit_code, implied.stderr, implied.stdout) == (0, "", stated.stdout)
    assert implied.stdout != invoke(f"-passes={STALE_FLAGS}", TONEMAP).stdout


def test_a_bisected_legalize_promises_nothing():
    assert invoke("-passes=legalize", "-opt-bisect-limit=3", "bad.ll").exit_code == 0


def test_an_unsigned_container_is_validated_though_nothing_changed():
    data = dxpass.to_bytes(after("legalize", "bad.ll"), validate=False)
    with pytest.raises(dxpass.DxpassError, match="MaxTheadGroup"):
        dxpass.to_bytes(after("legalize", data[:4] + bytes(16) + data[20:]))


@pytest.mark.parametrize(
    ("args", "rule"),
    [
        ([f"-passes={STALE_FLAGS}"], "[Meta.FlagsUsage]"),
        (["-shader-model=6.0"], "[Sm.Opcode]"),
        ([f"-passes={STALE_FLAGS},shader-flags"], ""),
        (["-passes=rebind<u0=u1>,strip<debug>"], ""),
        ([f"-passes={STALE_FLAGS}", "-S"], ""),
        ([f"-passes={STALE_FLAGS}", "-disable-validation"], ""),
    ],
)
def test_another_pipeline_warns_with_the_rule(args, rule):
    strict = invoke(*args, "-Werror", TONEMAP, "-o", "out.dxil")
    assert (strict.exit_code, Path("out.dxil").exists()) == ((1, False) if rule else (0, True))
    result = invoke(*args, TONEMAP, "-o", "out.dxil")
    assert result.exit_code == 0
    assert rule in result.stderr if rule else result.stderr == ""
    assert strict.stderr == result.stderr.replace(": warning: ", ": error: ")


def test_werror_covers_the_warnings_of_reading():
    data = dxpass.to_bytes(dxpass.load(TONEMAP))
    Path("in.dxil").write_bytes(data[:4] + b"x" * 16 + data[20:])
    assert invoke("in.dxil").exit_code == 0
    result = invoke("-Werror", "in.dxil")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "error: the container's hash is wrong" in result.stderr


def test_the_api_refuses_too_even_after_another_run():
    module = after("legalize", "bad.ll")
    dxpass.PassManager("shader-flags").run(module)
    for filetype in ("asm", "bc", "obj"):
        with pytest.raises(dxpass.DxpassError, match="MaxTheadGroup"):
            dxpass.save(module, "out", filetype=filetype)
    assert not Path("out").exists()
    assert dxpass.to_bytes(module, validate=False).startswith(b"DXBC")


def test_the_api_warns():
    module, heard = after(STALE_FLAGS, TONEMAP), []
    with pytest.warns(dxpass.DxpassWarning, match="Meta.FlagsUsage") as caught:
        dxpass.save(module, "out.dxil")
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        dxpass.to_bytes(module, on_warning=heard.append)
    assert heard == [caught[0].message.diagnostic]
    with pytest.raises(dxpass.DxpassError, match="FlagsUsage"):
        dxpass.to_bytes(module, warnings_as_errors=True)


def test_a_passs_warning_can_be_an_error():
    grumble = dxpass.module_pass("grumble")(lambda module, cx: cx.warning(module, "hm"))
    manager = dxpass.PassManager("grumble,grumble", plugins=[grumble])
    assert len(manager.run(dxpass.load(TONEMAP)).diagnostics) == 1
    with pytest.raises(dxpass.DxpassError, match="error: hm"):
        manager.run(dxpass.load(TONEMAP), warnings_as_errors=True)


@pytest.mark.parametrize(
    ("job", "source", "severities"),
    [
        (dxpass.Job("legalize", "asm"), "bad.ll", {"error", "note"}),
        (dxpass.Job("legalize", validate=False), "bad.ll", set()),
        (dxpass.Job(STALE_FLAGS), TONEMAP, {"warning"}),
        (dxpass.Job(STALE_FLAGS, warnings_as_errors=True), TONEMAP, {"error"}),
    ],
)
def test_a_batch_does_the_same(job, source, severities):
    (outcome,) = dxpass.run_batch(job, source, "out")
    assert {each.severity for each in outcome.diagnostics} == severities
    assert (outcome.output is None) == ("error" in severities)


@pytest.mark.parametrize("pipeline", ["legalize,shader-flags", "legalize,shader-flags,validate"])
def test_it_validates_once(pipeline):
    result = invoke(f"-passes={pipeline}", "-debug-pass-manager", EXAMPLES / "lighting.ll")
    assert result.stderr.count("Running analysis: validation") == 1
