"""`dxpass-opt` and `dxpass-info` as a shell sees them."""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from click.testing import CliRunner

import dxpass
from dxpass.cli import info, opt
from dxpass.pipeline.job import quoted_for_windows

ROOT = Path(__file__).parents[2]
LIGHTING = ROOT / "examples" / "lighting.ll"
MAIN_JOB = "-passes=legalize,shader-flags"
DXPASS_OPT = shutil.which("dxpass-opt", path=sysconfig.get_path("scripts"))
DOUBLES = ROOT / "examples" / "tonemap.ll"


def invoke(*args, command=opt.main, input=None):
    return CliRunner().invoke(command, list(map(str, args)), input, catch_exceptions=False)


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["-opt-bisect-limt=3"], "did you mean '-opt-bisect-limit'?"),
        (["--dxil-op-lowr"], "did you mean '-dxil-op-lower'?"),
        (["-passes=legalise"], "did you mean 'legalize'?"),
        (["-passes=strip<debug,reflection>"], "with ';', not ','"),
        (["-passes=rebind<u0=u1,t0=t3>"], "with ';', not ','"),
        (["-print-after=simplfy"], "did you mean 'simplify'?"),
        (["-shader-model=5.1"], "not a version from 6.0 to 6.10"),
        (["-mtriple=x86_64-linux"], "is not like dxil-pc-shadermodel"),
        (["second.ll"], "need --output-dir"),
    ],
)
def test_a_wrong_command_line_exits_with_2(args, complaint):
    result = invoke(*args, LIGHTING)
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_options_take_one_dash_or_two_and_input_may_be_piped():
    expected = invoke(MAIN_JOB, "-shader-model=6.6", LIGHTING).stdout
    assert '!{!"cs", i32 6, i32 6}' in expected
    words = ["--passes", "legalize", "-p", "shader-flags", "--shader-model", "6.6", "-S", "-o=-"]
    assert invoke(*words, input=LIGHTING.read_bytes()).stdout == expected


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"  ", b"\t"),
        lambda data: data + b"\0",
        lambda data: "; Größe\n".encode("cp1252") + data.rstrip(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, resave):
    path = tmp_path / "Größe 明.ll"
    path.write_bytes(resave(LIGHTING.read_bytes()))
    assert invoke(MAIN_JOB, path).stdout == invoke(MAIN_JOB, LIGHTING).stdout != ""


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf16_is_named(encoding):
    result = invoke(input=LIGHTING.read_text("utf-8").encode(encoding))
    assert result.exit_code == 1
    assert "UTF-16" in result.stderr


def test_bad_input_leaves_the_output_as_it_was(tmp_path):
    path = tmp_path / "shader.ll"
    path.write_text("define void @main() {\n  ret voi\n}")
    result = invoke(path, "-o", path)
    assert result.exit_code == 1
    assert result.stderr.splitlines()[1:] == ["  ret voi", "      ^"]
    assert path.read_text().endswith("ret voi\n}")


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(28, "No space left on device"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_failed_write_leaves_nothing_behind(tmp_path, monkeypatch, failure, status):
    def fail(*paths):
        raise failure

    path = Path(shutil.copy(LIGHTING, tmp_path))
    monkeypatch.setattr(os, "replace", fail)
    assert invoke(MAIN_JOB, path, "-o", path).exit_code == status
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == LIGHTING.read_bytes()


def test_a_closed_pipe_gives_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([DXPASS_OPT, LIGHTING], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 1
    assert done.stderr.startswith(b"<stdout>: error: cannot write")
    assert len(done.stderr.splitlines()) == 1


def test_output_is_the_same_for_every_hash_seed():
    command = [DXPASS_OPT, MAIN_JOB, "--filetype=obj", LIGHTING]
    seeds = [{**os.environ, "PYTHONHASHSEED": seed} for seed in "123"]
    assert len({subprocess.check_output(command, env=env) for env in seeds}) == 1


def test_a_crash_comes_with_a_command_that_reproduces_it(tmp_path):
    plugin = tmp_path / "my plugin.py"
    plugin.write_text("import dxpass\nboom = dxpass.function_pass('boom')(lambda f, cx: [][0])")
    result = invoke(f"-load-pass-plugin={plugin}", "-passes=boom", LIGHTING)
    assert result.exit_code == 1
    assert "the pass 'boom' failed on function @main: IndexError" in result.stderr
    command = result.stderr.partition("to reproduce: ")[2]
    words = [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
    assert invoke(*words[1:]).stderr == result.stderr


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("open('no/such/file')", "the pass 'slip' failed on the module: FileNotFoundError"),
        ("raise SystemExit(0)", "the pass 'slip' failed on the module: SystemExit"),
        (
            "next(i for i in module.functions['main'].instructions() if i.opcode == 'fdiv')"
            ".set_operand(1, dxpass.ir.undef(dxpass.ir.I32))",
            "the pass 'slip' broke the IR",
        ),
    ],
)
def test_a_plugins_slip_is_named_and_nothing_is_written(tmp_path, body, complaint):
    plugin, output = tmp_path / "slip.py", tmp_path / "out.dxil"
    plugin.write_text(f"import dxpass\n@dxpass.module_pass('slip')\ndef slip(module, cx): {body}\n")
    result = invoke(f"-load-pass-plugin={plugin}", "-passes=slip", DOUBLES, "-o", output)
    assert (result.exit_code, output.exists()) == (1, False)
    assert complaint in result.stderr


def test_a_command_for_windows_hides_what_its_shells_would_read():
    words = ["dxpass-opt", "-passes=strip<debug>", "C:\\My Shaders\\a.dxil"]
    expected = 'dxpass-opt "-passes=strip<debug>" "C:\\My Shaders\\a.dxil"'
    assert " ".join(map(quoted_for_windows, words)) == expected


def test_a_pass_that_is_declared_wrongly():
    with pytest.raises(TypeError, match="give the pass a name"):
        dxpass.module_pass(lambda module, cx: None)
    with pytest.raises(TypeError, match="give each option of 'a' a default"):
        dxpass.function_pass("a")(lambda function, cx, *, count: None)


def test_a_plugin_that_does_not_load(tmp_path):
    (tmp_path / "plugin.py").write_text("\nimport nothing_like_it")
    result = invoke(f"-load-pass-plugin={tmp_path / 'plugin.py'}", LIGHTING)
    assert result.exit_code == 1
    assert "plugin.py:2: error: the plugin does not load: ModuleNotFoundError" in result.stderr


def test_version():
    assert invoke("--version").stdout == f"dxpass-opt {dxpass.__version__}\n"


def test_graphviz_keeps_names_as_text(tmp_path, monkeypatch, snapshot):
    monkeypatch.chdir(tmp_path)
    source = """
    define void @"../a\\22b\\5C"(i1 %c) {
      br i1 %c, label %"x&y", label %"x&y"
    "x&y":
      call void @outside()
      ret void
    }
    declare void @outside()"""
    invoke("-passes=dot-cfg,dot-callgraph", "-disable-output", input=source)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == snapshot


def test_coloured_differences():
    result = invoke(
        "-passes=simplify",
        "-print-changed=cdiff",
        input="define i32 @f() {\n%x = add i32 1, 2\nret i32 %x\n}",
    )
    assert "\x1b[32m+  ret i32 3\x1b[0m" in result.stderr


def test_info_as_json(snapshot):
    described = json.loads(invoke(DOUBLES, "--json", command=info.main).stdout)
    assert described == snapshot


def test_info_speaks_of_functions_and_outputs_as_hlsl_does():
    inputs = ROOT / "test" / "Inputs" / "container"
    assert (
        "Entry point Paint (closesthit)"
        in invoke(inputs / "lib_subobjects.ll", command=info.main).stdout
    )
    assert "Primitive outputs" in invoke(inputs / "ms_primitives.ll", command=info.main).stdout


def test_info_forbids_features():
    assert invoke(DOUBLES, "--forbid=int64,wave-ops", command=info.main).exit_code == 0
    result = invoke(DOUBLES, "--forbid=int64,doubles", command=info.main)
    assert result.exit_code == 1
    assert "forbidden feature 'doubles'" in result.stderr
    assert "tonemap.hlsl:" in result.stderr
    assert invoke(DOUBLES, "--forbid=dubles", command=info.main).exit_code == 2


def test_regenerated_checks_pass_and_notice_a_change(tmp_path):
    path = tmp_path / "test.ll"
    path.write_text(
        f"; RUN: dxpass-opt {MAIN_JOB} %s | FileCheck %s\n; CHECK: stale\n{LIGHTING.read_text()}"
    )
    update = runpy.run_path(os.fspath(ROOT / "tools" / "update_checks.py"))["update"]
    update(path)
    once = path.read_text()
    update(path)
    assert path.read_text() == once
    check = [shutil.which("filecheck", path=sysconfig.get_path("scripts")), path]
    output = invoke(MAIN_JOB, path).stdout.encode()
    assert subprocess.run(check, input=output).returncode == 0
    changed = output.replace(b"fmul", b"fadd", 1)
    assert subprocess.run(check, input=changed, capture_output=True).returncode == 1
