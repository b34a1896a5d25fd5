"""Runs `dxpass-opt` on one shader."""

from collections.abc import Sequence

from dxpass.cli.streams import read_input, report, write_output, write_stderr
from dxpass.ir.diagnostics import Diagnostic
from dxpass.pipeline.job import Job, shader_for, transform
from dxpass.pipeline.manager import Observer


def run_one(
    job: Job, path: str, output: str, observers: Sequence[Observer] = ()
) -> list[Diagnostic]:
    """Gives the warnings, which it has reported."""
    manager = job.manager()
    shader = shader_for(job, path, *read_input(path))
    result, pdb, warnings = transform(job, manager, shader, write_stderr, observers)
    report(warnings)
    if pdb:
        from dxpass.formats.pdb.files import store_pdb

        store_pdb(job.write_pdb, pdb, output)
    if result is not None:
        write_output(output, result)
    return warnings
