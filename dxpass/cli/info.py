"""The `dxpass-info` command."""

import json
import os
from collections.abc import Iterable, Sequence

import click

from dxpass import __version__
from dxpass.cli.command import LLVMCommand
from dxpass.cli.streams import BAD_INPUT, read_input, report, write_output
from dxpass.dxil.flags import FEATURE_KEYS
from dxpass.formats.codec import decode, pdb_for
from dxpass.info.plain import Data
from dxpass.info.summary import summary
from dxpass.info.text import summary_lines
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, error_in_file, suggestion
from dxpass.ir.module import Module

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
@click.argument("inputs", nargs=-1, required=True, metavar="SHADER|FOLDER...")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every cause.")
@click.option(
    "--forbid",
    multiple=True,
    callback=_feature_names,
    metavar="FEATURES",
    help="Exit with status 1 if a shader uses any of these, as in doubles,int64.",
)
@click.option("--pdb", metavar="PATH", help="The shader's PDB, or a folder of PDBs.")
@click.option("--log", metavar="FILE", help="Explain what the instrumented shader logged.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def main(
    inputs: tuple[str, ...], as_json: bool, forbid: list[str], pdb: str | None, log: str | None
) -> None:
    """Describe a shader: its stage, signatures, resources, and the features it needs and why.

    For several shaders or a folder, say which shaders need what. clang's IR is described as it is
    after legalize.
    """
    is_set = len(inputs) > 1 or os.path.isdir(inputs[0])
    if log is not None and (as_json or forbid or is_set):
        raise click.UsageError("--log takes one shader, and neither --json nor --forbid")
    if is_set:
        if "-" in inputs:
            raise click.UsageError("standard input cannot be one of several inputs")
        if not _describe_set(inputs, pdb or "", as_json, forbid):
            raise click.exceptions.Exit(BAD_INPUT)
        return
    module = _load(inputs[0], pdb or "")
    if log is not None:
        from dxpass.cli.info_log import Log, explain_log

        _print(explain_log(Log(*read_input(log)), module))
        return
    described = summary(module, _warn)
    _print([json.dumps(described, indent=2)] if as_json else summary_lines(described))
    if errors := _forbidden_features(described, forbid, module.origin):
        raise DxpassError(errors)


def _describe_set(inputs: Sequence[str], pdb: str, as_json: bool, forbid: list[str]) -> bool:
    """Whether all went well. A shader that cannot be read does not stop the others."""
    from dxpass.info.shader_set import set_lines, set_summary
    from dxpass.pipeline.batch.plan import plan_batch

    shaders, failed, errors = [], [], []
    for task in plan_batch(inputs, os.devnull, None):
        try:
            if task.problem:
                raise error_in_file(task.input, task.problem)
            shaders.append({"path": task.input, **summary(_load(task.input, pdb), _warn)})
            errors += _forbidden_features(shaders[-1], forbid, task.input)
        except DxpassError as error:
            failed.append(task.input)
            errors += error.diagnostics
    overview = set_summary(shaders)
    if as_json:
        _print([json.dumps({"shaders": shaders, "failed": failed, "summary": overview}, indent=2)])
    else:
        _print(set_lines(shaders, overview, len(failed)))
    # One at a time, since a long list of errors would be cut short and hide shaders.
    for diagnostic in errors:
        report([diagnostic])
    return not errors


def _load(path: str, pdb: str) -> Module:
    data, origin = read_input(path)
    found = pdb_for(path, data, pdb, nearby=path != "-")
    return decode(data, origin, _warn, found, needs_code=False)


def _warn(diagnostic: Diagnostic) -> None:
    report([diagnostic])


def _print(lines: Iterable[object]) -> None:
    write_output("-", "".join(f"{line}\n" for line in lines).encode())


def _forbidden_features(described: Data, forbid: list[str], origin: str) -> list[Diagnostic]:
    return [_forbidden(each, origin) for each in described["features"] if each["name"] in forbid]


def _forbidden(feature: Data, origin: str) -> Diagnostic:
    causes = feature["causes"][:_CAUSES_IN_ERROR]
    notes = [": ".join(filter(None, [cause["source"], cause["text"]])) for cause in causes]
    line = next((cause["line"] for cause in causes if cause["line"]), 0)
    message = (
        f"the shader uses the forbidden feature '{feature['name']}' ({feature['description']})"
    )
    return Diagnostic("error", message, Location(origin, line), notes=tuple(notes))
