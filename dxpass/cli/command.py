"""A click command that reads its options as LLVM's tools do."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import click

from dxpass.cli.streams import failures_reported, write_stderr, writing_stdout
from dxpass.ir.diagnostics import suggestion

# An unset shell variable gives an empty value, which must not pass for the current folder.
_NEVER_EMPTY = ("FILE", "DIR", "PATH", "ADDRESS", "YAML", "COMMAND")
# The value of a -verify-behavior that names no file. No path has this character.
GENERATED_INPUTS = "\0"


class LLVMCommand(click.Command):
    """Long options take one dash or two. DxpassError becomes a message and an exit status."""

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click would expand `[1]`, `~` and `%NAME%`, even in the values of options.
        return super().main(*args, windows_expand_args=False, **options)

    def make_context(self, *args: Any, **options: Any) -> click.Context:
        # --help and --version print while the words are parsed.
        with _usage_reported(), failures_reported(), writing_stdout():
            return super().make_context(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {
            name: param
            for param in self.get_params(ctx)
            if isinstance(param, click.Option)
            for name in param.opts
        }
        words: list[str] = []
        rest = iter(args)
        for word in rest:
            if word == "--":
                words += [word, *[path for each in rest for path in _inputs(each)]]
            elif word == "-" or not word.startswith("-"):
                words += _inputs(word)
            else:
                name, equals, value = word.lstrip("-").partition("=")
                if f"-{name[:1]}" in options and name[1:].isdigit():
                    name, equals, value = name[0], "=", name[1:]
                option = options.get(f"-{name}" if len(name) == 1 else f"--{name}")
                if option is None:
                    words += self.unknown_option(ctx, word, list(options))
                    continue
                # click finds a short name by way of an error, which costs it slow imports.
                spelled = max(option.opts, key=len)
                # An optional value is never taken from the next word.
                is_attached = equals or (option.metavar or "").startswith("[")
                if is_attached:
                    given = [value]
                elif option.is_flag:
                    given = []
                else:
                    given = list(islice(rest, 1))
                if given == [""] and option.metavar in _NEVER_EMPTY:
                    raise click.UsageError(f"the value of {spelled} is empty", ctx)
                if is_attached and spelled.startswith("--"):
                    words.append(f"{spelled}={value}")
                else:
                    words += [spelled, *given]
        return super().parse_args(ctx, words)

    def unknown_option(self, ctx: click.Context, word: str, known: list[str]) -> list[str]:
        """The words that stand for an option that is not declared."""
        choices = ["-" + name.lstrip("-") for name in known]
        nearest = suggestion("-" + word.lstrip("-").partition("=")[0], choices)
        raise click.UsageError(f"unknown option '{word}'{nearest}", ctx)

    def invoke(self, ctx: click.Context) -> Any:
        with _usage_reported(), failures_reported():
            return super().invoke(ctx)


@contextmanager
def _usage_reported() -> Iterator[None]:
    """As click does it, but standard error may be closed or full."""
    try:
        yield
    except click.ClickException as error:
        text = io.StringIO()
        error.show(text)
        write_stderr(text.getvalue())
        sys.exit(error.exit_code)


def _inputs(word: str) -> list[str]:
    """Windows' shells leave wildcards to the program."""
    return expand_wildcards(word) if os.name == "nt" else [word]


def expand_wildcards(word: str) -> list[str]:
    """Only `*` and `?` count, which no file name on Windows can hold."""
    from glob import glob

    return sorted(glob(word.replace("[", "[[]"), recursive=True)) or [word]
