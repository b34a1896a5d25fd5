"""The `dxpass-reduce` command."""

from __future__ import annotations

import gc
import os

import click

from dxpass import __version__
from dxpass.cli.command import LLVMCommand
from dxpass.cli.streams import read_input, report, write_output, write_stderr
from dxpass.formats.codec import EXTENSIONS, USUAL_EXTENSIONS, decode, encode, filetype_in
from dxpass.formats.files import is_replaceable
from dxpass.ir.diagnostics import Diagnostic, DxpassError, error_at
from dxpass.ir.module import Module
from dxpass.reduce.interestingness import InterestingnessTest
from dxpass.reduce.search import Candidate, Reducer, check_valid


@click.command(
    "dxpass-reduce", cls=LLVMCommand, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.argument("shader")
@click.option(
    "--test", "command", required=True, metavar="COMMAND", help="Exits 0 while the fault shows."
)
@click.option("-o", "--output", metavar="FILE", help="By default reduced.ll, .bc or .dxil.")
@click.option("--valid", is_flag=True, help="Try only valid DXIL.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Tests to run at once."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="SECONDS",
    help="For one test. By default ten times as long as the first, and at least 10.",
)
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def main(
    shader: str,
    command: str,
    output: str | None,
    valid: bool,
    jobs: int,
    timeout: float | None,
    quiet: bool,
) -> None:
    """Shrink SHADER for as long as `COMMAND FILE` exits with 0.

    SHADER is DXIL or clang's IR: text, bitcode or a container. The test sees files in the format
    of the output, which always holds the best result so far.
    """
    # Each candidate is a new module, full of cycles.
    gc.enable()
    data, origin = read_input(shader)
    module = decode(data, origin, lambda warning: report([warning]))
    filetype = EXTENSIONS.get(os.path.splitext(output or "")[1].lower()) or filetype_in(data)
    extension = USUAL_EXTENSIONS[filetype]
    destination = output or f"reduced{extension}"
    if valid:
        _require_valid(module)
    start = Candidate(module, encode(module, filetype))
    test = InterestingnessTest(command, f"candidate{extension}", timeout)
    test.check_original(start.data)
    # A pipe or a device can be written only once.
    has_checkpoints = destination != "-" and is_replaceable(destination)

    def on_improved(best: Candidate, reduction: str) -> None:
        if has_checkpoints:
            write_output(destination, best.data)
        if not quiet:
            write_stderr(f"test {test.runs}, {reduction}: {_size(best)}\n")

    on_improved(start, "the input")
    reducer = Reducer(start, filetype, test.judge, on_improved, width=jobs, keep_valid=valid)
    try:
        reducer.run()
    finally:
        write_output(destination, reducer.best.data)
    if not quiet:
        write_stderr(f"done after {test.runs} tests: {_size(reducer.best)}\n")


def _require_valid(module: Module) -> None:
    if not module.typed_pointers:
        raise error_at(module, "--valid needs DXIL, and this is modern IR; run legalize first")
    try:
        check_valid(module)
    except DxpassError as error:
        error.diagnostics.append(Diagnostic("note", "--valid needs an input that is valid"))
        raise


def _size(candidate: Candidate) -> str:
    count = sum(len(function.instructions()) for function in candidate.module.definitions())
    return f"{count} instructions, {len(candidate.data)} bytes"
