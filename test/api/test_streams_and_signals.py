"""No file is lost, nothing hangs and no traceback shows, whatever surrounds a command."""

import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import dxpass
from dxpass.cli import opt
from dxpass.cli.command import LLVMCommand, expand_wildcards

DXPASS_OPT = shutil.which("dxpass-opt", path=sysconfig.get_path("scripts"))
SHADER = "define void @main() {\n  ret void\n}\n"
posix = pytest.mark.skipif(os.name != "posix", reason="it needs a shell, signals or named pipes")
PLUGIN = """
import os, pathlib, signal, time, dxpass

@dxpass.module_pass("stall")
def stall(module, cx):
    pathlib.Path("started").touch()
    if os.environ.get("STALLS"):
        time.sleep(600)

@dxpass.module_pass("signal-at-rename")
def signal_at_rename(module, cx, *, number=0):
    os.replace = lambda *paths: os.kill(os.getpid(), number)

@dxpass.module_pass("flood")
def flood(module, cx):
    for number in range(60):
        cx.error(module, f"fault {number}")
    cx.error(module, "the last", "Rare.Rule")
"""


def invoke(*args, input=None):
    return CliRunner().invoke(opt.main, args, input, catch_exceptions=False)


def shell(line):
    command = ["sh", "-c", line.replace("dxpass-opt", '"$0"'), DXPASS_OPT]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def start_batch(*words):
    Path("in").mkdir()
    for number in range(6):
        Path(f"in/{number}.ll").write_text(SHADER)
    command = [DXPASS_OPT, "-load-pass-plugin=plugin.py", "-passes=stall", "--output-dir=out", "in"]
    batch = subprocess.Popen([*command, *words], stderr=subprocess.PIPE, text=True)
    while not Path("started").exists():
        assert batch.poll() is None, batch.stderr.read()
        time.sleep(0.05)
    return batch


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.ll").write_text(SHADER)
    Path("plugin.py").write_text(PLUGIN)


@posix
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("dxpass-opt <&-", 1, "<stdin>: error: cannot read"),
        ("dxpass-opt a.ll >&-", 1, "<stdout>: error: cannot write"),
        ("dxpass-opt --help >&-", 1, "<stdout>: error: cannot write"),
        ("dxpass-opt a.ll -o b.ll <&- >&- 2>&- && test -s b.ll", 0, ""),
        ("dxpass-opt a.ll -j1 --output-dir out 2>&- && test -s out/a.ll", 0, ""),
        ("dxpass-opt -nothing 2<a.ll", 2, ""),
    ],
)
def test_unusable_standard_streams(line, status, message):
    done = shell(line)
    assert done.returncode == status
    assert done.stderr.startswith(message) and done.stderr.count("\n") == bool(message)


@posix
@pytest.mark.parametrize("redirection", [">", ">>"])
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "link"])
def test_a_named_descriptor_is_written_where_it_stands(name, redirection):
    os.symlink("/dev/stdout", "link")
    shell(f"{{ echo first; dxpass-opt a.ll -o {name}; echo last; }} {redirection} log")
    assert Path("log").read_text() == f"first\n{SHADER}last\n"


@pytest.mark.parametrize("words", [["--output-dir", ""], ["--output-dir="], ["-o", ""]])
def test_an_empty_name_is_a_wrong_command_line(words):
    result = invoke(*words, "a.ll")
    assert result.exit_code == 2 and "is empty" in result.stderr


def test_a_batch_refuses_an_empty_folder_name():
    with pytest.raises(dxpass.DxpassError, match="empty"):
        dxpass.run_batch("verify", "a.ll", "")


@pytest.mark.parametrize("output", ["out/", "out/.", "a.ll/"])
def test_a_folders_name_is_not_a_files(output):
    assert "names a folder" in invoke("a.ll", "-o", output).stderr
    assert sorted(os.listdir()) == ["a.ll", "plugin.py"]


@pytest.mark.parametrize("data", [b"", b"\r\n \n", b"\xef\xbb\xbf"])
def test_an_empty_input_is_called_empty(data):
    result = invoke(input=data)
    assert (result.exit_code, result.stderr) == (1, "<stdin>: error: the input is empty\n")
    assert not dxpass.parse("").functions


@posix
def test_a_batch_does_not_wait_for_a_named_pipe():
    shell("mkdir in out; cp a.ll in; cp a.ll in/b.ll; mkfifo in/pipe.bin out/b.ll")
    done = shell("dxpass-opt -j1 --output-dir out in")
    assert done.stderr.count("a pipe") == 2 and "1 succeeded, 2 failed" in done.stderr


@posix
@pytest.mark.parametrize("number", [1, 15])
def test_a_signal_leaves_no_temporary_file(number):
    done = shell(
        f"dxpass-opt -load-pass-plugin=plugin.py '-passes=signal-at-rename<number={number}>' a.ll -o b.ll"
    )
    assert (done.returncode, done.stderr) == (128 + number, "")
    assert set(os.listdir()) - {"__pycache__"} == {"a.ll", "plugin.py"}


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_workers_end_with_the_batch(monkeypatch, name, status):
    monkeypatch.setenv("STALLS", "1")
    batch = start_batch("-j2")
    batch.send_signal(signal.Signals[name])
    # The pipe ends only when every worker has.
    assert (batch.communicate(timeout=60)[1], batch.returncode) == ("", status)


SCHEDULER = """
import asyncio, distributed
async def serve():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    async with distributed.Scheduler(port=0, **local) as scheduler:
        async with distributed.Worker(scheduler.address, nthreads=1, **local):
            print(scheduler.address, flush=True)
            await scheduler.finished()
asyncio.run(serve())
"""


@posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGSTOP"])
def test_a_batch_outlives_its_scheduler(name):
    pytest.importorskip("distributed")
    with subprocess.Popen(
        [sys.executable, "-c", SCHEDULER],
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "STALLS": "1"},
    ) as scheduler:
        try:
            batch = start_batch("--scheduler", scheduler.stdout.readline().strip())
            scheduler.send_signal(signal.Signals[name])
            messages = batch.communicate(timeout=120)[1].splitlines()
        finally:
            scheduler.kill()
    assert messages[:-1] == ["note: the Dask scheduler does not answer; the rest runs here"]
    assert (batch.returncode, len(os.listdir("out"))) == (0, 6)


def test_brackets_are_no_wildcard(monkeypatch):
    for name in ("blur1.ll", "blur[1].ll"):
        Path(name).touch()
    assert expand_wildcards("blur[1].ll") == expand_wildcards("blur[1].*") == ["blur[1].ll"]
    assert expand_wildcards("blur*.ll") == ["blur1.ll", "blur[1].ll"]
    assert expand_wildcards("none*") == ["none*"]
    monkeypatch.setattr(click.Command, "main", lambda self, **options: options)
    assert LLVMCommand("any").main() == {"windows_expand_args": False}


def test_traces_keep_a_name_on_its_line():
    words = ("-passes=simplify", "-debug-pass-manager", "-opt-bisect-limit=9", "-print-after-all")
    messages = invoke(*words, input=SHADER.replace("main", '"a\\1B[31m\\0Aerror"')).stderr
    assert "on a\\1B[31m\\0Aerror" in messages
    assert "\x1b" not in messages and "\nerror" not in messages


def test_errors_are_capped_for_each_rule():
    lines = invoke("-load-pass-plugin=plugin.py", "-passes=flood", "a.ll").stderr.splitlines()
    assert len(lines) == 52
    assert lines[-2:] == ["a.ll: error: the last [Rare.Rule]", "note: 10 more errors are not shown"]


def test_a_repeated_error_is_given_once():
    twice = dxpass.module_pass("twice")(lambda m, cx: [cx.error(m, "no") for _ in range(2)])
    with pytest.raises(dxpass.DxpassError) as raised:
        dxpass.PassManager("twice", plugins=[twice]).run(dxpass.load("a.ll"))
    assert str(raised.value) == "a.ll: error: no"


def test_graphviz_gets_no_row_that_is_too_long():
    lanes = ", ".join(f"i32 {number}" for number in range(4000))
    source = f"define <4000 x i32> @f() {{\n  ret <4000 x i32> <{lanes}>\n}}"
    invoke("-passes=dot-cfg", "-disable-output", input=source)
    graph = Path("cfg.f.dot").read_text()
    assert max(map(len, re.split(r"\\l", graph))) < 1000
    assert lanes in graph.replace("\\l", "")
