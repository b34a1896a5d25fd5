"""Runs `dxpass-opt` on one shader."""

from collections.abc import Sequence

from dxpass.cli.streams import read_input, report, write_output, write_stderr
from dxpass.ir.diagnostics import Diagnostic
from dxpass.pipeline.job import Job, transform
from dxpass.pipeline.manager import Observer


def run_one(
    job: Job, path: str, output: str, observers: Sequence[Observer] = ()
) -> list[Diagnostic]:
    """Gives the warnings, which it has reported."""
    manager = job.manager()
    data, origin = read_input(path)
    result, warnings = transform(job, manager, data, path, origin, write_stderr, observers)
    report(warnings)
    if result is not None:
        write_output(output, result)
    return warnings
