"""Runs `dxpass-opt` on one shader."""

import os
from collections.abc import Sequence

from dxpass.cli.streams import failures_reported, read_input, report, write_output, write_stderr
from dxpass.formats.codec import decode, encode, filetype_of
from dxpass.pipeline.job import Job
from dxpass.pipeline.manager import Observer


def run_one(job: Job, path: str, output: str, observers: Sequence[Observer] = ()) -> None:
    manager = job.manager()
    module = decode(*read_input(path), lambda warning: report([warning]))
    report(job.apply(manager, module, path, write_stderr, observers))
    if job.filetype is not None:
        write_output(output, encode(module, job.filetype))


def run_if_plain(words: Sequence[str]) -> bool:
    """Handle `-passes=PIPELINE INPUT [-o OUTPUT]`, and tell whether the words were that.

    A build runs this form once for each shader, and importing click would add a third to its time.
    """
    passes = [word for word in words if word.startswith(("-passes=", "--passes="))]
    match [word for word in words if word not in passes]:
        case [path]:
            output = "-"
        case [path, "-o", output] | ["-o", output, path]:
            if words[words.index("-o") + 1] != output:
                return False
        case _:
            return False
    if len(passes) != 1 or path.startswith("-") or os.path.isdir(path):
        return False
    with failures_reported():
        run_one(Job(passes[0].partition("=")[2], filetype_of(output)), path, output)
    return True
