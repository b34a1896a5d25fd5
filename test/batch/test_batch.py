"""Many shaders at once: the Python form, the command, dying workers and a cluster."""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import dxpass
from dxpass.pipeline.batch.runner import run_batch
from dxpass.pipeline.job import Job

TO_TEXT = Job("verify", "asm")
PLUGIN = '''
import os
import dxpass

@dxpass.module_pass("stamp")
def stamp(module, cx):
    """Marks the module, or misbehaves if a function's name asks for it."""
    if "dies" in module.functions:
        os._exit(3)
    if "exits" in module.functions:
        raise SystemExit(4)
    if "raises" in module.functions:
        raise KeyError("oops")
    module.set_metadata("stamped", [])
'''


def shader(path, function="main"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'target triple = "dxil-ms-dx"\ndefine void @{function}() {{\n ret void\n}}\n')


def tree(folder):
    return sorted(p.relative_to(folder).as_posix() for p in Path(folder).rglob("*") if p.is_file())


def command(*words, **streams):
    start = [sys.executable, "-c", "from dxpass.cli.opt import main; main()"]
    streams = streams or {"capture_output": True}
    return subprocess.run([*start, *words], text=True, timeout=120, **streams)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plugin.py").write_text(PLUGIN)


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor, ProcessPoolExecutor])
def test_the_tree_is_mirrored_and_a_bad_shader_stops_nothing(pool):
    shader("in/a.ll", "first")
    shader("in/deep/er/b.ll", "second")
    Path("in/bad.ll").write_text("nonsense")
    Path("in/notes.txt").write_text("not a shader")
    heard = []
    executor = pool and pool(2)
    outcomes = run_batch(Job("verify", "bc"), "in", "out", executor, on_outcome=heard.append)
    if executor:
        executor.shutdown()
    names = [(Path(outcome.input).name, outcome.ok) for outcome in outcomes]
    assert names == [("a.ll", True), ("bad.ll", False), ("b.ll", True)]
    assert sorted(heard) == sorted(outcomes)
    assert outcomes[1].diagnostics[0].location.line == 1
    assert tree("out") == ["a.bc", "deep/er/b.bc"]
    assert list(dxpass.load(outcomes[2].output).functions) == ["second"]


def test_two_inputs_never_share_an_output():
    for path in ("one/x.ll", "two/x.ll", "two/y.ll", "two/z.ll", "two/z.dxil"):
        shader(path)
    outcomes = run_batch(TO_TEXT, ["one", "two", "two/y.ll"], "out")
    assert tree("out") == ["y.ll"]
    assert [outcome.ok for outcome in outcomes] == [False, False, True, False, False]
    assert os.path.join("two", "x.ll") in outcomes[0].diagnostics[0].message


def test_an_output_never_replaces_another_input():
    shader("in/sub/x.ll", "outer")
    shader("out/sub/x.ll", "precious")
    first, _ = run_batch(TO_TEXT, ["in", "out/sub/x.ll"], "out")
    assert "another input" in first.diagnostics[0].message
    assert "precious" in Path("out/sub/x.ll").read_text()


def test_results_inside_the_input_folder_are_not_read_again():
    shader("in/a.ll")
    for _ in range(2):
        run_batch(TO_TEXT, "in", "in/out")
    assert tree("in") == ["a.ll", "out/a.ll"]


def test_missing_inputs_and_unwritable_outputs_are_failures():
    shader("in/sub/a.ll")
    shader("out/sub")
    Path("empty").mkdir()
    outcomes = run_batch(TO_TEXT, ["missing.ll", "empty", "in"], "out")
    causes = [outcome.diagnostics[0].message for outcome in outcomes]
    for cause, start in zip(
        causes, ["cannot read", "the folder holds no", "cannot make"], strict=True
    ):
        assert cause.startswith(start)


def test_a_callers_broken_pool_is_replaced():
    shader("in/fatal.ll", "dies")
    shader("in/good.ll")
    with ProcessPoolExecutor(1) as pool:
        outcomes = run_batch(Job("stamp", "asm", ("plugin.py",)), "in", "out", pool)
    assert [outcome.ok for outcome in outcomes] == [False, True]


def test_the_command_names_each_failure_and_finishes_the_rest():
    for index in range(20):
        shader(f"in/good{index:02}.ll")
    for function in ("dies", "exits", "raises"):
        shader(f"in/{function}.ll", function)
    done = command("-load-pass-plugin=plugin.py", "-passes=stamp", "-j2", "--output-dir=out", "in")
    assert done.returncode == 1
    assert tree("out") == [f"good{index:02}.ll" for index in range(20)]
    *_, dies, exits, raises, summary = done.stderr.splitlines()
    assert [dies, exits, raises] == [
        f"failed: {os.path.join('in', name)}.ll" for name in ("dies", "exits", "raises")
    ]
    assert summary.startswith("20 succeeded, 3 failed")
    assert "dies.ll: error: the worker died" in done.stderr
    assert "to reproduce: dxpass-opt" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_wrong_pipeline_fails_before_any_shader():
    shader("in/a.ll")
    assert command("-passes=no-such-pass", "--output-dir=out", "in").returncode == 2
    assert not Path("out").exists()


def test_only_a_terminal_gets_a_progress_bar():
    pty = pytest.importorskip("pty")
    shader("in/a.ll")
    words = ("-passes=verify", "-j1", "--output-dir=out", "in")
    assert "1/1" not in command(*words).stderr
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stream:
        assert command(*words, stderr=stream).returncode == 0
        assert b"1/1" in shown.read(4096)


def test_a_cluster_needs_none_of_the_callers_files(tmp_path, monkeypatch):
    """The paths are relative, and the workers run in another, empty folder."""
    distributed = pytest.importorskip("distributed")
    shader("in/a.ll")
    shader("in/sub/b.ll", "raises")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        done = command(
            *("-load-pass-plugin=plugin.py", "-passes=stamp", "--output-dir=out", "in"),
            f"--scheduler={cluster.scheduler_address}",
            capture_output=True,
            cwd=tmp_path,
        )
    assert done.returncode == 1
    assert "0-plugin.py" in done.stderr, "the traceback shows that the worker loaded its copy"
    assert tree(tmp_path / "out") == ["a.ll"]
    assert "!stamped" in (tmp_path / "out/a.ll").read_text()
