"""What the commands share: LLVM-style options, exit statuses and the standard streams."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any

import click

from dxpass.cli import INTERRUPTED
from dxpass.formats.files import read_file, read_stream, write_file
from dxpass.ir.diagnostics import Diagnostic, DxpassError, error_in_file
from dxpass.pipeline.grammar import PipelineError, suggestion

STDIN_NAME = "<stdin>"
BAD_INPUT, BAD_USAGE = 1, 2


class LLVMCommand(click.Command):
    """Long options take one dash or two. DxpassError becomes a message and an exit status."""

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
                words += [word, *rest]
            elif word == "-" or not word.startswith("-"):
                words.append(word)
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
                if equals:
                    words.append(f"{spelled}={value}")
                elif option.metavar and option.metavar.startswith("["):
                    # Its value is optional, so it never takes the next word.
                    words.append(f"{spelled}=")
                else:
                    words += [spelled] if option.is_flag else [spelled, *_next_word(rest)]
        return super().parse_args(ctx, words)

    def unknown_option(self, ctx: click.Context, word: str, known: list[str]) -> list[str]:
        """The words that stand for an option that is not declared."""
        choices = ["-" + name.lstrip("-") for name in known]
        nearest = suggestion("-" + word.lstrip("-").partition("=")[0], choices)
        raise click.UsageError(f"unknown option '{word}'{nearest}", ctx)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DxpassError as error:
            report(error.diagnostics)
            ctx.exit(BAD_USAGE if isinstance(error, PipelineError) else BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except MemoryError:
            report([Diagnostic("error", "out of memory")])
            ctx.exit(BAD_INPUT)


def _next_word(words: Iterable[str]) -> list[str]:
    return [word for _, word in zip(range(1), words)]


def write_stderr(text: str) -> None:
    click.echo(text.encode("utf-8", "backslashreplace").decode(), err=True, nl=False, color=True)


def report(diagnostics: Iterable[Diagnostic]) -> None:
    write_stderr("".join(f"{diagnostic}\n" for diagnostic in diagnostics))


def read_input(path: str) -> tuple[bytes, str]:
    """The bytes of a file or of standard input, and the name to call them by."""
    if path == "-":
        return read_stream(sys.stdin.buffer, STDIN_NAME), STDIN_NAME
    return read_file(path), path


def write_output(path: str, data: bytes) -> None:
    if path != "-":
        write_file(path, data)
        return
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as cause:
        # Python flushes again as it exits, which must not fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise error_in_file("<stdout>", f"cannot write: {cause.strerror}") from cause
