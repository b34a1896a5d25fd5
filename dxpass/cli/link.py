"""The `dxpass-link` command."""

from __future__ import annotations

import os
from typing import Any

import click

import dxpass
from dxpass.cli.command import LLVMCommand
from dxpass.cli.streams import read_input, report, write_output
from dxpass.cli.versions import parse_version
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.target import ANY_MODEL, Version
from dxpass.formats.codec import (
    FILETYPES,
    USUAL_EXTENSIONS,
    decode,
    encode_with_pdb,
    filetype_in,
    filetype_of,
)
from dxpass.formats.files import PdbFile, make_folder
from dxpass.ir.diagnostics import Diagnostic, DxpassError, error_in_file, raise_warnings
from dxpass.ir.module import Module
from dxpass.link.inputs import Warn
from dxpass.pipeline.job import Job, shader_for

_LINKING = ("output", "entry", "export", "export_shaders", "shader_model", "validator_version")
_WRITING = ("as_text", "filetype", "pdb", "write_pdb")
# The options that each job takes, besides those of all three.
_OPTIONS = {"link": (*_LINKING, *_WRITING), "check": (), "trim": ("output_dir", "keep", *_WRITING)}


def _shader_model(ctx: click.Context, param: click.Parameter, text: str | None) -> Version | None:
    return ANY_MODEL if text in ("6.x", "6_x") else parse_version(ctx, param, text)


@click.command(
    "dxpass-link", cls=LLVMCommand, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", metavar="FILE", help="Its extension picks the format.")
@click.option("--entry", metavar="NAME", help="Link this one shader instead of a library.")
@click.option("--export", multiple=True, metavar="NAME", help="Keep only these; NEW=NAME renames.")
@click.option("--export-shaders", is_flag=True, help="Keep every shader, and no other function.")
@click.option("--shader-model", callback=_shader_model, metavar="6.N", help="The model to target.")
@click.option(
    "--validator-version", callback=parse_version, metavar="1.N", help="The one to target."
)
@click.option("--check", is_flag=True, help="Would Direct3D take these stages as one pipeline?")
@click.option("--trim", is_flag=True, help="Drop the outputs that no later stage reads.")
@click.option("--output-dir", metavar="DIR", help="Where --trim writes the stages.")
@click.option("--keep", multiple=True, metavar="SEMANTIC", help="An output that is streamed out.")
@click.option("-S", "--text", "as_text", is_flag=True, help="Write text.")
@click.option("--filetype", type=click.Choice(FILETYPES), help="Text, bitcode or a container.")
@click.option("--pdb", metavar="DIR", help="The folder with the inputs' PDBs.")
@click.option("--write-pdb", metavar="PATH", help="Write a matching PDB to this file or folder/.")
@click.option("--Werror", "werror", is_flag=True, help="Make warnings errors.")
@click.version_option(dxpass.__version__, message="%(prog)s %(version)s")
def main(inputs: tuple[str, ...], check: bool, trim: bool, werror: bool, **options: Any) -> None:
    """Link libraries into a library or a shader, or check or trim the stages of a pipeline.

    An input is DXIL or clang's IR: text, bitcode or a container. Stages may come in any order.
    """
    job = "check" if check else "trim" if trim else "link"
    _refuse_wrong_options(job, check and trim, inputs, options)
    warnings: list[Diagnostic] = []
    try:
        outputs = _outputs(job, inputs, options, warnings.append)
    except DxpassError as error:
        error.diagnostics[:0] = warnings
        raise
    if werror:
        raise_warnings(warnings)
    report(warnings)
    if trim:
        make_folder(options["output_dir"])
    for path, (data, pdb) in outputs.items():
        if pdb:
            from dxpass.formats.pdb.files import store_pdb

            store_pdb(options["write_pdb"], pdb, path)
        write_output(path, data)


def _outputs(
    job: str, inputs: tuple[str, ...], options: dict[str, Any], warn: Warn
) -> dict[str, tuple[bytes, PdbFile | None]]:
    """Every file is ready before the first is written."""
    filetype = "asm" if options["as_text"] else options["filetype"]
    pdbs = Job("", pdb=options["pdb"] or "", write_pdb=options["write_pdb"] or "")
    shaders = [shader_for(pdbs, path, *read_input(path)) for path in inputs]
    modules = [decode(each.data, each.origin, warn, each.pdb) for each in shaders]
    if job == "check":
        dxpass.check_pipeline(modules, on_warning=warn)
        return {}
    if job == "link":
        path = options["output"] or "-"
        linked = _linked(modules, options, warn)
        return {path: encode_with_pdb(linked, filetype or filetype_of(path), pdbs.write_pdb, warn)}
    paths = _trimmed_paths(inputs, options["output_dir"], filetype)
    trimmed = dxpass.trim_pipeline(modules, keep=options["keep"], on_warning=warn)
    return {
        path: encode_with_pdb(module, filetype or filetype_in(old.data), pdbs.write_pdb, warn)
        for path, module, old in zip(paths, trimmed, shaders)
    }


def _refuse_wrong_options(
    job: str, has_two_jobs: bool, inputs: tuple[str, ...], options: dict[str, Any]
) -> None:
    if has_two_jobs:
        raise click.UsageError("give --check or --trim; --trim checks the stages too")
    for param in main.params:
        if options.get(param.name or "") and param.name not in _OPTIONS[job]:
            wanted = "is only for --trim" if job == "link" else f"does not go with --{job}"
            raise click.UsageError(f"{param.opts[0]} {wanted}")
    if options["entry"] is not None and (options["export"] or options["export_shaders"]):
        raise click.UsageError("--entry links one shader, which exports nothing else")
    if options["entry"] is not None and options["shader_model"] == ANY_MODEL:
        raise click.UsageError("shader model 6.x is only for libraries, not for --entry")
    if job == "trim" and not options["output_dir"]:
        raise click.UsageError("--trim needs --output-dir")
    place = options["write_pdb"]
    if job == "trim" and place and os.path.basename(place) and not os.path.isdir(place):
        raise click.UsageError("each stage gets a PDB, so --write-pdb needs a folder, as in pdbs/")
    if (options["output"] or "").lower().endswith(".pdb"):
        raise click.UsageError("-o names the shader; to write a PDB with it, use --write-pdb")
    if job == "trim" and "-" in inputs:
        raise click.UsageError("--trim names its results after its inputs, so those must be files")


def _linked(libraries: list[Module], options: dict[str, Any], warn: Warn) -> Module:
    exports = list(options["export"])
    if options["export_shaders"]:
        exports += [x.function.name for each in libraries for x in entry_points(each) if x.function]
    return dxpass.link_libraries(
        libraries,
        options["entry"],
        exports=exports if exports or options["export_shaders"] else None,
        shader_model=options["shader_model"],
        validator_version=options["validator_version"],
        on_warning=warn,
    )


def _trimmed_paths(inputs: tuple[str, ...], folder: str, filetype: str | None) -> list[str]:
    owners: dict[str, str] = {}
    paths = []
    for path in inputs:
        name = os.path.basename(path)
        if filetype and filetype != filetype_of(name):
            name = os.path.splitext(name)[0] + USUAL_EXTENSIONS[filetype]
        other = owners.setdefault(name.casefold(), path)
        if other != path:
            raise error_in_file(path, f"its result and that of {other} would both be named {name}")
        paths.append(os.path.join(folder, name))
    return paths
