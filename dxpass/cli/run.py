"""The `dxpass-run` command."""

from __future__ import annotations

import os
from collections.abc import Callable

import click

from dxpass import __version__
from dxpass.cli.command import LLVMCommand
from dxpass.cli.streams import read_input, report, write_output, write_stderr
from dxpass.dxil.sizes import WAVE_SIZES
from dxpass.execute.debug.trace import Trace, parse_trace, trace_warnings
from dxpass.execute.options import Options
from dxpass.formats.codec import EXTENSIONS, decode, pdb_for
from dxpass.formats.files import decode_text
from dxpass.ir.diagnostics import Diagnostic, raise_warnings
from dxpass.ir.module import Module
from dxpass.pipeline.manager import PassManager


def _trace(context: click.Context, option: click.Parameter, text: str | None) -> Trace | None:
    try:
        return None if text is None else parse_trace(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _load(path: str, pdb: str, warn: Callable[[Diagnostic], None]) -> Module:
    """A PDB gives a stripped shader its lines and variables back."""
    data, origin = read_input(path)
    found = pdb_for(path, data, pdb, nearby=path != "-")
    return decode(data, origin, warn, found)


@click.command(
    "dxpass-run", cls=LLVMCommand, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.argument("pipeline")
@click.argument("shaders", metavar="SHADER...", nargs=-1, required=True)
@click.option(
    "-o",
    "output",
    metavar="FILE",
    help="Write the buffers here, even with Results, or the picture.",
)
@click.option("-r", "picture", metavar="BUFFER", help="Write this buffer as a PNG picture.")
@click.option("--quiet", is_flag=True, help="Do not print the buffers.")
@click.option(
    "--wave-size", type=click.Choice(WAVE_SIZES), help="The default is the shader's, or 32."
)
@click.option(
    "--step-limit",
    type=click.IntRange(1),
    default=Options().step_limit,
    show_default=True,
    help="The instructions to run before giving up.",
)
@click.option("--allow-races", is_flag=True, help="Do not look for races.")
@click.option("--trap-nan", is_flag=True, help="Stop where a NaN or an infinity is first made.")
@click.option(
    "--trace",
    metavar="THREAD",
    callback=_trace,
    help="Print the values of one thread or pixel, such as 5 or 12,7 or vertex:2.",
)
@click.option("--pdb", metavar="PATH", help="The shader's PDB, or a folder of PDBs.")
@click.option("--Werror", "warnings_are_errors", is_flag=True, help="Fail if there is a warning.")
# The offloader takes these. Checks of that kind are always on here.
@click.option("--validation-layer", "--debug-layer", is_flag=True, hidden=True, expose_value=False)
@click.version_option(__version__, message="%(prog)s %(version)s")
def main(
    pipeline: str,
    shaders: tuple[str, ...],
    output: str | None,
    picture: str | None,
    quiet: bool,
    wave_size: int | None,
    step_limit: int,
    allow_races: bool,
    trap_nan: bool,
    trace: Trace | None,
    pdb: str | None,
    warnings_are_errors: bool,
) -> None:
    """Run shaders on the CPU, as the PIPELINE file says.

    The file has the format of llvm/offload-test-suite. Its Results are checked; without any, the
    buffers are printed. SHADER is DXIL or clang's IR: text, bitcode or a container. Give one for
    each of the file's Shaders, in its order, or one library that has them all.
    """
    # Starting a pool of threads for linear algebra takes longer than most shaders do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from dxpass.execute.harness.buffer_listing import listing
    from dxpass.execute.harness.images import find_picture, png
    from dxpass.execute.harness.pipeline_file import parse_pipeline_file
    from dxpass.execute.harness.pipeline_run import run_file

    if picture is not None and not output:
        raise click.UsageError("-r needs -o, which names the PNG file")
    data, origin = read_input(pipeline)
    if os.path.splitext(pipeline)[1].lower() in EXTENSIONS:
        raise click.UsageError(f"'{pipeline}' is a shader; the pipeline file comes first")
    file = parse_pipeline_file(decode_text(data, origin), origin)
    if picture is not None:
        find_picture(file.buffers, picture)

    def warn(*found: Diagnostic) -> None:
        if warnings_are_errors:
            raise_warnings(list(found))
        report(found)

    modules = [_load(path, pdb or "", warn) for path in shaders]
    for module in modules:
        if not module.typed_pointers:
            warn(*PassManager("legalize").run(module).diagnostics)
    options = Options(wave_size, step_limit, not allow_races, trap_nan, trace)
    try:
        outcome = run_file(modules, file, options)
    finally:
        # What led up to an error is the most telling part of a trace.
        if trace and (text := str(trace)):
            write_stderr(f"{text}\n")
    outcome.warnings.extend(trace_warnings(trace))
    outcome.check()
    warn(*outcome.warnings)
    if picture is not None and output:
        write_output(output, png(outcome.buffers[picture]))
    elif output or not (quiet or file.results):
        write_output(output or "-", listing(list(outcome.buffers.values())).encode())
