"""A click command that reads its options as LLVM's tools do."""

from __future__ import annotations

from itertools import islice
from typing import Any

import click

from dxpass.cli.streams import failures_reported
from dxpass.ir.diagnostics import suggestion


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
                    words += [spelled] if option.is_flag else [spelled, *islice(rest, 1)]
        return super().parse_args(ctx, words)

    def unknown_option(self, ctx: click.Context, word: str, known: list[str]) -> list[str]:
        """The words that stand for an option that is not declared."""
        choices = ["-" + name.lstrip("-") for name in known]
        nearest = suggestion("-" + word.lstrip("-").partition("=")[0], choices)
        raise click.UsageError(f"unknown option '{word}'{nearest}", ctx)

    def invoke(self, ctx: click.Context) -> Any:
        with failures_reported():
            return super().invoke(ctx)
