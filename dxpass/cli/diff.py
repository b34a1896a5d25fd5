"""The `dxpass-diff` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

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
@click.version_option(__version__, message="%(prog)s %(version)s")
def main(first: str, second: str, context: int, quiet: bool) -> None:
    """Show how the shaders A and B differ, whatever their numbering.

    Each is DXIL or clang's IR: text, bitcode or a container. The exit status is 0 if they do not
    differ, and else 1.
    """
    if first == second == "-":
        raise click.UsageError("only one of the shaders can come from standard input")
    sections = compare(_load(first), _load(second))
    if sections and not quiet:
        lines = [printable(line) for section in sections for line in _shown(section, context)]
        if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
            lines = [click.style(line, fg=_COLOURS.get(line[0])) for line in lines]
        write_output("-", "".join(f"{line}\n" for line in lines).encode())
    sys.exit(DIFFERENT if sections else 0)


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
