"""`dxpass-reduce`: the reductions, the search and the command."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import dxpass
from dxpass.cli import reduce
from dxpass.formats.codec import encode
from dxpass.ir.verifier import verify
from dxpass.reduce import blocks, instructions, metadata, symbols
from dxpass.reduce.reduction import Reduction
from dxpass.reduce.search import Candidate, Reducer

ROOT = Path(__file__).parents[2]
TONEMAP = ROOT / "examples/tonemap.ll"
INPUTS = ROOT / "test/Inputs/container"
REDUCTIONS = {
    name: member
    for source in (blocks, instructions, metadata, symbols)
    for name, member in vars(source).items()
    if isinstance(member, Reduction)
}
LOOP_AND_SWITCH = """
target triple = "dxilv1.6-unknown-shadermodel6.6-library"
@table = internal constant [2 x i32] [i32 3, i32 4]
define internal i32 @helper(i32 %x) {
  %p = getelementptr [2 x i32], ptr @table, i32 0, i32 %x
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @f(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  switch i32 %i, label %join [ i32 1, label %join  i32 2, label %call  i32 3, label %out ]
call:
  %h = call i32 @helper(i32 %i)
  %r = srem i32 %h, %n
  br label %join
join:
  %step = phi i32 [ 1, %head ], [ 1, %head ], [ %r, %call ]
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %head, label %out
dead:
  br label %out
out:
  %last = phi i32 [ %i, %head ], [ %next, %join ], [ 7, %dead ]
  ret i32 %last
}
"""
posix = pytest.mark.skipif(os.name != "posix", reason="the tests are shell commands")


def reduced(module, is_interesting, filetype="asm", **options):
    def judge(files):
        return [is_interesting(data) for data in files]

    start = Candidate(module, encode(module, filetype))
    reducer = Reducer(start, filetype, judge, lambda *_: None, **options)
    reducer.run()
    return reducer.best


def opcodes(module):
    return [inst.opcode for function in module.definitions() for inst in function.instructions()]


def invoke(*args):
    return CliRunner().invoke(reduce.main, list(map(str, args)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        LOOP_AND_SWITCH.encode(),
        *(ROOT / "examples/lighting.ll", TONEMAP, INPUTS / "hs_isoline.ll"),
        *(INPUTS / "lib_subobjects.ll", INPUTS / "ps_od.ll"),
    ],
    ids=lambda source: getattr(source, "stem", "loop"),
)
def test_any_run_of_targets_can_go_and_leave_the_ir_well_formed(source):
    rng = random.Random(0)
    for _ in range(3):
        module = dxpass.load(source)
        names = [name for name in REDUCTIONS if name != "NAMED"]
        for name in [*rng.sample(names, len(names)), "NAMED"]:
            targets = REDUCTIONS[name].targets(module)
            start = rng.randrange(len(targets) or 1)
            if chosen := targets[start : start + rng.randint(1, 6)]:
                REDUCTIONS[name].apply(module, chosen)
                verify(module)
                dxpass.parse(str(module))


def test_loops_switches_calls_and_globals_go():
    best = reduced(dxpass.parse(LOOP_AND_SWITCH), lambda data: b"srem" in data)
    assert opcodes(best.module) == ["srem", "ret"]
    assert (list(best.module.functions), best.module.variables) == (["f"], {})


def test_five_thousand_lines_end_at_a_handful_in_few_tests():
    lines = ["define float @f(float %r0, i1 %c) {", "j0:"]
    for n in range(1, 626):
        opcode = "frem" if n == 400 else "fadd"
        lines += [f"%m{n} = fmul float %r{n - 1}, 2.0", f"br i1 %c, label %b{n}, label %j{n}"]
        lines += [f"b{n}:", f"%s{n} = {opcode} float %m{n}, 1.0", f"br label %j{n}", f"j{n}:"]
        lines += [f"%p{n} = phi float [ %s{n}, %b{n} ], [ %m{n}, %j{n - 1} ]"]
        lines += [f"%r{n} = fsub float %p{n}, %m{n}"]
    tried = []
    module = dxpass.parse("\n".join([*lines, "ret float %r625", "}"]))
    best = reduced(module, lambda data: tried.append(data) or b"frem" in data)
    assert len(lines) > 5000 and opcodes(best.module) == ["frem", "ret"]
    assert len(tried) < 100


def test_a_fault_that_needs_a_live_value_keeps_a_short_chain():
    def survives_simplify(data):
        module = dxpass.load(data)
        dxpass.PassManager("simplify").run(module)
        return "frem" in opcodes(module)

    chain = [f"%v{n + 1} = {'frem' if n == 9 else 'fmul'} float %v{n}, 3.0" for n in range(20)]
    source = "\n".join(["define float @f(float %v0) {", *chain, "ret float %v20", "}"])
    assert opcodes(reduced(dxpass.parse(source), survives_simplify).module) == ["frem", "ret"]


@pytest.mark.parametrize(
    ("name", "needle", "registers"),
    [("ps_root_signature", "@dx.op.sample", 2), ("lib_subobjects", "@dx.op.cbufferLoadLegacy", 1)],
)
def test_a_container_stays_valid_on_request(name, needle, registers):
    validate = dxpass.PassManager("validate")

    def is_interesting(data):
        module = dxpass.load(data)
        validate.run(module)
        return needle in str(module)

    original = dxpass.load(dxpass.to_bytes(dxpass.load(INPUTS / f"{name}.ll")))
    assert needle in str(original)
    best = dxpass.load(reduced(original, is_interesting, "obj", keep_valid=True).data)
    assert len(best.definitions()) == 1 and len(opcodes(best)) <= 8
    assert len(dxpass.Context(best).get(dxpass.analysis.resource_map, best).resources) == registers


def test_the_result_is_the_same_however_many_tests_run_at_once():
    def is_interesting(data):
        return data.count(b"fmul") >= 2 and b"br i1" in data

    results = {reduced(dxpass.load(TONEMAP), is_interesting, width=n).data for n in (1, 3)}
    assert len(results) == 1


@posix
def test_the_command_shows_progress_and_takes_a_script():
    script = Path("my test.sh")
    script.write_text("#!/bin/sh\ngrep -q 'fdiv fast double' \"$1\"\n")
    script.chmod(0o755)
    result = invoke("--test", script, shutil.copy(TONEMAP, "in.ll"))
    assert result.exit_code == 0
    assert opcodes(dxpass.load("reduced.ll")) == ["fdiv", "ret"]
    assert "!" not in Path("reduced.ll").read_text()
    assert ", instructions: " in result.stderr and "done after" in result.stderr
    assert Path("in.ll").read_bytes() == TONEMAP.read_bytes()


@posix
def test_tests_run_side_by_side():
    # A test passes only if it finds another one at work, or is the first of all.
    Path("meet.sh").write_text(
        "test -e first || exec touch first\ntouch busy.$$; sleep 0.3\n"
        "test $(ls busy.* | wc -l) -gt 1 && touch met\nsleep 0.1; rm busy.$$; exit 1"
    )
    Path("in.ll").write_text(
        "define void @f() {\n%a = add i32 1, 2\n%b = add i32 3, 4\nret void\n}"
    )
    assert invoke("--test", "sh meet.sh", "-j2", "in.ll").exit_code == 0
    assert Path("met").exists()


@posix
def test_a_test_that_hangs_counts_as_a_failure():
    Path("hang.sh").write_text('grep -q add "$1" || sleep 600')
    Path("in.ll").write_text(
        "define void @f() {\n%a = add i32 1, 2\n%b = mul i32 3, 4\nret void\n}"
    )
    assert invoke("--test", "sh hang.sh", "--timeout=1", "in.ll", "-o", "out.ll").exit_code == 0
    assert opcodes(dxpass.load("out.ll")) == ["add", "ret"]


@posix
@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--test", "echo why; false", TONEMAP], "exits with 1 on the input"),
        (["--test", "echo why; false", TONEMAP], "note: why"),
        (["--test", "true", "--valid", ROOT / "examples/lighting.ll"], "run legalize first"),
    ],
)
def test_a_start_that_cannot_work_writes_nothing(args, complaint):
    result = invoke(*args)
    assert (result.exit_code, os.listdir()) == (1, [])
    assert complaint in result.stderr


@posix
def test_an_interrupt_leaves_the_best_result_and_nothing_else():
    Path("scratch").mkdir()
    Path("slow.sh").write_text(
        'grep -q "fdiv fast double" "$1" || exit 1\n'
        'grep -q "br " "$1" || { echo $$ > pid; touch waiting; exec sleep 600; }'
    )
    start = [sys.executable, "-c", "from dxpass.cli import dxpass_reduce; dxpass_reduce()"]
    command = [*start, "--test", "exec sh slow.sh", "--timeout=600", "-q", TONEMAP, "-o", "out.ll"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": os.path.abspath("scratch")}) as run:
        while not Path("waiting").exists():
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGTERM)
    assert (run.returncode, os.listdir("scratch")) == (143, [])
    left = opcodes(dxpass.load("out.ll"))
    assert "fdiv" in left and len(left) < len(opcodes(dxpass.load(TONEMAP)))
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)
