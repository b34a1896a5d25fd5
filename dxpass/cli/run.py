"""The `dxpass-run` command."""

from __future__ import annotations

import os

import click

from dxpass import __version__
from dxpass.cli.command import LLVMCommand
from dxpass.cli.streams import read_input, report, write_output
from dxpass.dxil.sizes import WAVE_SIZES
from dxpass.execute.options import Options
from dxpass.formats.codec import EXTENSIONS, decode
from dxpass.formats.files import decode_text
from dxpass.pipeline.manager import PassManager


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
@click.option("--allow-races", is_flag=True, help="Do not look for groupshared races.")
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
    modules = [decode(*read_input(path), lambda warning: report([warning])) for path in shaders]
    for module in modules:
        if not module.typed_pointers:
            report(PassManager("legalize").run(module).diagnostics)
    outcome = run_file(modules, file, Options(wave_size, step_limit, not allow_races))
    outcome.check()
    report(outcome.warnings)
    if picture is not None and output:
        write_output(output, png(outcome.buffers[picture]))
    elif output or not (quiet or file.results):
        write_output(output or "-", listing(list(outcome.buffers.values())).encode())
