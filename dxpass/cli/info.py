"""The `dxpass-info` command."""

import json

import click

from dxpass import __version__
from dxpass.cli.command import LLVMCommand
from dxpass.cli.info_text import summary_lines
from dxpass.cli.streams import read_input, report, write_output
from dxpass.cli.summary import Data, summary
from dxpass.dxil.flags import FEATURE_KEYS
from dxpass.formats.codec import decode
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, suggestion
from dxpass.pipeline.manager import PassManager

_CAUSES_IN_ERROR = 5


def _feature_names(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> list[str]:
    names = [name.strip() for listed in given for name in listed.split(",") if name.strip()]
    for name in names:
        if name not in FEATURE_KEYS:
            hint = suggestion(name, FEATURE_KEYS) or f"; there are: {', '.join(FEATURE_KEYS)}"
            raise click.BadParameter(f"no feature is called '{name}'{hint}")
    return names


@click.command(
    "dxpass-info",
    cls=LLVMCommand,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=f"Features: {', '.join(FEATURE_KEYS)}.",
)
@click.argument("shader")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every cause.")
@click.option(
    "--forbid",
    multiple=True,
    callback=_feature_names,
    metavar="FEATURES",
    help="Exit with status 1 if the shader uses any of these, as in doubles,int64.",
)
@click.option("--log", metavar="FILE", help="Explain what the instrumented shader logged.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def main(shader: str, as_json: bool, forbid: list[str], log: str | None) -> None:
    """Describe a shader: its stage, signatures, resources, and the features it needs and why.

    clang's IR is described as it is after legalize.
    """
    if log is not None and (as_json or forbid):
        raise click.UsageError("--log takes neither --json nor --forbid")
    module = decode(*read_input(shader), lambda warning: report([warning]))
    if log is not None:
        from dxpass.cli.info_log import Log, explain_log

        messages = explain_log(Log(*read_input(log)), module)
        write_output("-", "".join(f"{message}\n" for message in messages).encode())
        return
    cx = PassManager("when<modern>(legalize)").run(module)
    described = cx.get(summary, module)
    report(cx.diagnostics)
    text = json.dumps(described, indent=2) if as_json else "\n".join(summary_lines(described))
    write_output("-", f"{text}\n".encode())
    used = [feature for feature in described["features"] if feature["name"] in forbid]
    if used:
        raise DxpassError([_forbidden(feature, module.origin) for feature in used])


def _forbidden(feature: Data, origin: str) -> Diagnostic:
    causes = feature["causes"][:_CAUSES_IN_ERROR]
    notes = [": ".join(filter(None, [cause["source"], cause["text"]])) for cause in causes]
    line = next((cause["line"] for cause in causes if cause["line"]), 0)
    message = (
        f"the shader uses the forbidden feature '{feature['name']}' ({feature['description']})"
    )
    return Diagnostic("error", message, Location(origin, line), notes=tuple(notes))
