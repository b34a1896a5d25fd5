"""The `dxpass-diff` command."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any

import click

from dxpass import __version__
from dxpass.cli.command import LLVMCommand
from dxpass.cli.streams import read_input, report, write_output
from dxpass.diff.comparison import Section, compare
from dxpass.formats.codec import decode
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import printable

DIFFERENT = 1
_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def _thread(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"\d{1,10}(,\d{1,10}){0,2}", text, re.ASCII):
        raise click.BadParameter(f"'{text}' is not a thread such as 5 or 12,7")
    return text


@click.command(
    "dxpass-diff", cls=LLVMCommand, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "-U",
    "--context",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Unchanged lines to show around each change.",
)
@click.option("-q", "--quiet", is_flag=True, help="Print nothing; the exit status tells.")
@click.option("--run", is_flag=True, help="Run both on generated inputs, and compare the results.")
@click.option("--entry", metavar="NAME", default="", help="Run only this function of a library.")
@click.option("--ignore", metavar="NAME", multiple=True, help="Leave out this output or resource.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Generate other inputs.")
@click.option("--trial", type=click.IntRange(0), metavar="N", help="Run only this trial.")
@click.option("--trace", metavar="THREAD", callback=_thread, help="Print its values, with --trial.")
@click.option("--step-limit", type=click.IntRange(1), metavar="N", help="Allow longer runs.")
@click.option("--wave-size", type=int, metavar="N", help="The number of lanes in a wave.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def main(first: str, second: str, context: int, quiet: bool, run: bool, **options: Any) -> None:
    """Show how the shaders A and B differ, whatever their numbering.

    Each is DXIL or clang's IR: text, bitcode or a container. The exit status is 0 if they do not
    differ, and else 1. With --run, it is 0 only if both ran, and wrote the same.
    """
    if first == second == "-":
        raise click.UsageError("only one of the shaders can come from standard input")
    given = {name: value for name, value in options.items() if value not in (None, "", ())}
    if run:
        sys.exit(_run(first, second, given, quiet=quiet))
    if given:
        raise click.UsageError(f"{_option(next(iter(given)))} needs --run")
    sections = compare(_load(first), _load(second))
    if sections and not quiet:
        lines = [printable(line) for section in sections for line in _shown(section, context)]
        if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
            lines = [click.style(line, fg=_COLOURS.get(line[0])) for line in lines]
        write_output("-", "".join(f"{line}\n" for line in lines).encode())
    sys.exit(DIFFERENT if sections else 0)


def _run(first: str, second: str, options: dict[str, Any], *, quiet: bool) -> int:
    from dxpass.pipeline.running import compare_runs

    if "trace" in options and "trial" not in options:
        raise click.UsageError("--trace needs --trial")
    thread = [int(each) for each in options["trace"].split(",")] if "trace" in options else []
    arguments: dict[str, Any] = options | {"trace": thread}
    result = compare_runs(_load(first), _load(second), **arguments)
    lines = [f"note: {note}" for note in result.notes]
    for entry in result.entries:
        for side, trace in zip("AB", entry.traces):
            lines += [f"@@ {side} @@", *(str(trace) or "that thread did not run").split("\n")]
        lines += str(entry._replace(errors=())).split("\n")
        if entry.differences and entry.trials and not entry.traces:
            replay = options | {"trial": entry.differences[0].trial}
            if ids := entry.differences[0].ids:
                replay["trace"] = ",".join(map(str, ids))
            if len(result.entries) > 1:
                replay["entry"] = entry.name
            lines.append(f"to replay: {_command(first, second, replay)}")
    if not quiet:
        write_output("-", "".join(f"{printable(line)}\n" for line in lines).encode())
        report([error for entry in result.entries for error in entry.errors])
    return 0 if result.agrees else DIFFERENT


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def _command(first: str, second: str, options: dict[str, Any]) -> str:
    words = [
        f"{_option(name)}={each}"
        for name, value in options.items()
        for each in (value if isinstance(value, tuple) else [value])
    ]
    return shlex.join(["dxpass-diff", "--run", *words, first, second])


def _load(path: str) -> Module:
    return decode(*read_input(path), lambda warning: report([warning]))


def _shown(section: Section, context: int) -> Iterator[str]:
    yield f"@@ {section.title} @@"
    end = 0
    for changed in [index for index, (mark, _) in enumerate(section.lines) if mark != " "]:
        start = max(end, changed - context)
        if context and 0 < end < start:
            yield "..."
        end = changed + context + 1
        yield from (f"{mark} {text}".rstrip() for mark, text in section.lines[start:end])
