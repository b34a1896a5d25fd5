"""`dxpass-diff --run`, and `-verify-behavior` without a file."""

import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from executor_shaders import shader_text

from dxpass.cli import diff, opt

EXAMPLES = Path(__file__).parents[2] / "examples"
PLUGIN = """
import dxpass

@dxpass.function_pass("break-it")
def break_it(function, cx):
    for inst in function.instructions():
        if inst.opcode == "xor":
            inst.update(opcode="or")
"""
BODY = "%x = input\n %y = xor i32 %x, 5\n %same = add i32 %y, 0\n emit %same"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write


def call(command, *words):
    result = CliRunner().invoke(command.main, [*map(str, words)], catch_exceptions=False)
    return result.exit_code, result.output


def test_the_status_is_0_only_for_agreement(write):
    same, empty = write("a.ll", shader_text(BODY)), write("empty.ll", shader_text(""))
    status, text = call(diff, "--run", same, same)
    assert status == 0 and "the results agree" in text
    status, text = call(diff, "--run", empty, empty)
    assert status == 1 and "not compared" in text
    assert call(diff, "-run", "-q", same, empty) == (1, "")


def test_the_command_that_it_prints_replays_the_difference(write):
    first = write("first one.ll", shader_text(BODY))
    second = write("b.ll", shader_text(BODY.replace("xor", "or")))
    status, text = call(diff, "--run", "--seed=4", first, second)
    *_, difference, replay = text.splitlines()
    words = shlex.split(replay.removeprefix("to replay: dxpass-diff"))
    again, traced = call(diff, *words)
    assert status == again == 1 and "--seed=4" in words
    assert difference in traced and "@@ A @@" in traced and "@@ B @@" in traced


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--seed=1"], "--seed needs --run"),
        (["--run", "--trace=1"], "--trace needs --trial"),
        (["--run", "--trial=0", "--trace=x"], "is not a thread"),
    ],
)
def test_wrong_options_are_named(words, message):
    status, text = call(diff, *words, "a.ll", "b.ll")
    assert status == 2 and message in text


def test_a_name_to_ignore_must_be_one_of_the_shaders(write):
    path = write("a.ll", shader_text(BODY))
    status, text = call(diff, "--run", "--ignore=Outt", path, path)
    assert status == 1 and "'Outt'" in text and "Out" in text


def verify(passes, *words):
    return call(opt, f"-passes={passes}", "-disable-output", "-verify-behavior", *words)


def test_the_pass_that_changes_a_result_is_named(write):
    plugin = f"-load-pass-plugin={write('plugin.py', PLUGIN)}"
    status, text = verify("simplify,break-it,simplify", write("a.ll", shader_text(BODY)), plugin)
    assert status == 1 and "the pass 'break-it' changed the shader's results" in text
    assert "of 'Out' (u0), in thread" in text and "--trial=" in text


def test_it_follows_what_passes_change_on_purpose():
    passes = "specialize<Quality=0>,simplify,rebind<u0=u4>,instrument<blocks;at=u0:space9>"
    status, text = verify(passes, EXAMPLES / "tonemap.ll")
    assert status == 0 and "each pass kept the results of main" in text


def test_it_follows_nameless_resources_that_swap(write):
    body = f"""{BODY}
  %other = CreateHandle(1, 1, 1, false)
  BufferStore.i32(%other, %at, undef, %x, undef, undef, undef, 1)"""
    text = shader_text(body).replace('!"Out"', '!""').replace("!{!3}", "!{!3, !6}")
    text += '\n!6 = !{i32 1, %Res* undef, !"", i32 0, i32 1, i32 1, i32 11, i1 0, i1 0, i1 0, null}'
    assert verify("rebind<u0=u1;u1=u0>", write("a.ll", text))[0] == 0


def test_a_shader_that_writes_nothing_cannot_be_verified(write):
    status, text = verify("verify", write("a.ll", shader_text("")))
    assert status == 1 and "cannot run the shader as it was given" in text


def test_a_file_may_still_follow_as_a_word_of_its_own():
    status, text = verify("legalize", EXAMPLES / "lighting.yaml", EXAMPLES / "lighting.ll")
    assert (status, text) == (0, "")
