"""The `dxpass-opt` command."""

from __future__ import annotations

import os
import sys
from typing import Any

import click

from dxpass import __version__
from dxpass.cli.command import GENERATED_INPUTS, LLVMCommand
from dxpass.cli.one_shader import run_one
from dxpass.cli.streams import BAD_INPUT, write_output
from dxpass.cli.versions import parse_version
from dxpass.dxil.model.target import parse_triple
from dxpass.formats.codec import EXTENSIONS, FILETYPES, filetype_of
from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.pipeline.job import Job
from dxpass.pipeline.llvm_names import LLVM_NAMES
from dxpass.pipeline.manager import Observer

_WATCHING_OPTIONS = (
    *("print_before", "print_after", "print_before_all", "print_after_all", "print_changed"),
    *("verify_each", "verify_behavior", "time_passes", "stats", "debug_pass_manager"),
    "opt_bisect_limit",
)
_CHANGE_STYLES = ("", "quiet", "diff", "diff-quiet", "cdiff", "cdiff-quiet")


class _OptCommand(LLVMCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The word after -verify-behavior is its file, unless that is an option or a shader."""
        words = list(args)
        for at, (word, following) in enumerate(zip(args, [*args[1:], "-"])):
            if word == "--":
                break
            is_other = (
                following.startswith("-") or os.path.splitext(following)[1].lower() in EXTENSIONS
            )
            if word in ("-verify-behavior", "--verify-behavior") and is_other:
                words[at] = f"{word}={GENERATED_INPUTS}"
        return super().parse_args(ctx, words)

    def unknown_option(self, ctx: click.Context, word: str, known: list[str]) -> list[str]:
        if word.lstrip("-") in LLVM_NAMES:
            return [f"--passes={word.lstrip('-')}"]
        return super().unknown_option(ctx, word, known + list(LLVM_NAMES))


def _triple(ctx: click.Context, param: click.Parameter, text: str | None) -> str:
    if text and parse_triple(text) is None:
        raise click.BadParameter(f"'{text}' is not like dxil-pc-shadermodel6.6-compute")
    return text or ""


@click.command(
    "dxpass-opt", cls=_OptCommand, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option(
    "--passes", "-p", multiple=True, metavar="PIPELINE", help="As in a,function(b),c<x=1>."
)
@click.option("-o", "--output", default="-", metavar="FILE", help="Its extension picks the format.")
@click.option("-S", "--text", "as_text", is_flag=True, help="Write text.")
@click.option("--filetype", type=click.Choice(FILETYPES), help="Text, bitcode or a container.")
@click.option("--disable-output", is_flag=True, help="Write nothing.")
@click.option("--disable-validation", is_flag=True, help="Write without validating.")
@click.option("--Werror", "werror", is_flag=True, help="Make warnings errors.")
@click.option("--sarif", metavar="FILE", help="Also write the diagnostics here, as SARIF 2.1.0.")
@click.option("--pdb", metavar="PATH", help="The input's PDB, or a folder of PDBs.")
@click.option("--write-pdb", metavar="PATH", help="Write a matching PDB to this file or folder/.")
@click.option("--mtriple", callback=_triple, metavar="TRIPLE", help="The stage and shader model.")
@click.option("--shader-model", callback=parse_version, metavar="6.N", help="The model to target.")
@click.option(
    "--validator-version", callback=parse_version, metavar="1.N", help="The one to target."
)
@click.option("--load-pass-plugin", multiple=True, metavar="FILE", help="A Python file of passes.")
@click.option("--print-passes", is_flag=True, help="List the passes and exit.")
@click.option("--print-pipeline-passes", is_flag=True, help="Spell the pipeline out and exit.")
@click.option("--print-before", multiple=True, metavar="PASSES", help="Print the IR before these.")
@click.option("--print-after", multiple=True, metavar="PASSES", help="Print the IR after these.")
@click.option("--print-before-all", is_flag=True, help="Print the IR before every pass.")
@click.option("--print-after-all", is_flag=True, help="Print the IR after every pass.")
@click.option(
    "--print-changed",
    type=click.Choice(_CHANGE_STYLES),
    metavar="[=quiet|diff|diff-quiet|cdiff|cdiff-quiet]",
    help="Print the IR after each pass that changes it.",
)
@click.option("--verify-each", is_flag=True, help="Verify the IR after every pass.")
@click.option(
    "--verify-behavior",
    metavar="YAML",
    help="Run the shader after each named pass; without a file, on generated inputs.",
)
@click.option("--time-passes", is_flag=True, help="Report where the time went.")
@click.option("--stats", is_flag=True, help="Report what the passes counted.")
@click.option("--debug-pass-manager", is_flag=True, help="Log passes and the analysis cache.")
@click.option("--opt-bisect-limit", type=int, metavar="N", help="Run only the first N passes.")
@click.option("--output-dir", metavar="DIR", help="For many inputs: write the same tree here.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes to use for them."
)
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to use for them.")
@click.version_option(__version__, message="%(prog)s %(version)s")
def main(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Run passes on DXIL or on clang's HLSL output: text, bitcode or a container.

    Options take one dash or two. The main job is -passes=legalize,shader-flags.
    """
    filetype = "asm" if options["as_text"] else options["filetype"] or filetype_of(output)
    job = Job(
        ",".join(filter(None, options["passes"])),
        None if options["disable_output"] else filetype,
        options["load_pass_plugin"],
        options["mtriple"],
        options["shader_model"],
        options["validator_version"],
        warnings_as_errors=options["werror"],
        validate=not options["disable_validation"],
        pdb=options["pdb"] or "",
        write_pdb=options["write_pdb"] or "",
    )
    if job.write_pdb and job.filetype != "obj":
        raise click.UsageError("--write-pdb goes with a container: -o FILE.dxil or --filetype=obj")
    if output.lower().endswith(".pdb") and not (options["as_text"] or options["filetype"]):
        raise click.UsageError("-o names the shader; to write a PDB with it, use --write-pdb")
    if options["sarif"] not in (None, "-") and _is_among(options["sarif"], inputs):
        raise click.UsageError("--sarif names an input, which the log would replace")
    if options["print_passes"]:
        from dxpass.cli.pass_list import pass_list

        write_output("-", pass_list(job.plugins).encode())
    elif options["print_pipeline_passes"]:
        write_output("-", f"{job.manager()}\n".encode())
    elif options["output_dir"] is not None:
        _run_many(job, inputs, output, options)
    elif len(inputs) > 1 or options["scheduler"] or any(map(os.path.isdir, inputs)):
        if job.filetype is not None:
            message = "several inputs, a folder and --scheduler need --output-dir"
            raise click.UsageError(f"{message} or -disable-output")
        _run_many(job, inputs, output, options)
    elif job.filetype in ("bc", "obj") and output == "-" and sys.stdout.isatty():
        raise click.UsageError("binary output would garble the terminal; use -o or a pipe")
    else:
        _run_single(job, inputs[0] if inputs else "-", output, options)


def _run_single(job: Job, path: str, output: str, options: dict[str, Any]) -> None:
    sarif = options["sarif"]
    if sarif is not None and job.filetype is not None and _is_among(sarif, (output,)):
        raise click.UsageError("--sarif and the output need different files")
    try:
        warnings = run_one(job, path, output, _observers(options))
    except DxpassError as error:
        try:
            _write_sarif(sarif, error.diagnostics)
        except DxpassError as unwritten:
            error.diagnostics += unwritten.diagnostics
        raise
    _write_sarif(sarif, warnings)


def _is_among(path: str, paths: tuple[str, ...]) -> bool:
    return os.path.realpath(path) in map(os.path.realpath, paths)


def _write_sarif(path: str | None, diagnostics: list[Diagnostic]) -> None:
    if path is not None:
        from dxpass.cli.sarif import write_sarif

        write_sarif(path, diagnostics)


def _run_many(job: Job, inputs: tuple[str, ...], output: str, options: dict[str, Any]) -> None:
    from dxpass.cli.batch import run_batch_command

    if not inputs or "-" in inputs or output != "-":
        raise click.UsageError("--output-dir takes files and folders, and no -o")
    if _observers(options):
        raise click.UsageError("the options that watch passes work on one shader at a time")
    # With nothing to write, no folder is passed over as the one for results.
    folder = os.devnull if options["output_dir"] is None else options["output_dir"]
    outcomes = run_batch_command(job, inputs, folder, options["jobs"], options["scheduler"])
    _write_sarif(options["sarif"], [each for outcome in outcomes for each in outcome.diagnostics])
    sys.exit(0 if all(outcome.ok for outcome in outcomes) else BAD_INPUT)


def _observers(options: dict[str, Any]) -> list[Observer]:
    if all(options[name] in (None, ()) or options[name] is False for name in _WATCHING_OPTIONS):
        return []
    from dxpass.cli.instrumentation import observers_for

    return observers_for(options)
