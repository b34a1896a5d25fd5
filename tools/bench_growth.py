#!/usr/bin/env python3
"""Measure how a command's CPU time and peak memory grow on ten times the input.

Each run is a forked child of a process that has made its imports, so start-up hides nothing.
It exits with 1 if anything grows more than 15 times. It needs a POSIX system.
"""

import gc
import os
import resource
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import click
from awkward_shapes import SHAPES

WORST_RATIO = 15
# A job's input is `clang.ll`, or the output of a job in MAKERS.
JOBS = {
    "legalize": "opt -passes=legalize,shader-flags clang.ll -o shader.dxil",
    "library": "opt -passes=legalize -mtriple=dxil-pc-shadermodel6.6-library clang.ll -o lib.dxil",
    "validate": "opt -passes=validate -disable-output shader.dxil",
    "text": "opt shader.dxil -o out.ll",
    "optimize": "opt -passes=default<O2> shader.dxil -o out.dxil",
    "lint": "opt -passes=lint -disable-output shader.dxil",
    "instrument": "opt -passes=instrument<nan;bounds;blocks> shader.dxil -o out.dxil",
    "rebind": "opt -passes=rebind<space0=space5> shader.dxil -o moved.dxil",
    "info": "info shader.dxil",
    "diff": "diff shader.dxil moved.dxil",
    "link": "link lib.dxil --entry main -o out.dxil",
}
MAKERS = {"shader.dxil": "legalize", "lib.dxil": "library", "moved.dxil": "rebind"}
# dxpass-diff says with 1 that its shaders differ, as these do.
GOOD_STATUS = {"diff": 1}


class Cost(NamedTuple):
    """`failure` is empty if the job did its work."""

    seconds: float
    megabytes: int
    failure: str


def run_here(job: str) -> str:
    """What went wrong, if anything."""
    command, *args = JOBS[job].split()
    with open("messages", "w+") as messages, open(os.devnull, "w") as unread:
        with redirect_stderr(messages), redirect_stdout(unread):
            try:
                import_module(f"dxpass.cli.{command}").main(args)
            except SystemExit as stop:
                if stop.code == GOOD_STATUS.get(job, 0) and not (stop.code and messages.tell()):
                    return ""
        messages.seek(0)
        return messages.readline().strip()[:100] or "it failed"


def run_in_child(job: str, cap: int) -> Cost:
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_CPU, (cap, cap))
            os.write(writer, f"{run_here(job)}\n".encode())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as pipe:
        failure = pipe.read() or "it crashed, or was stopped at the cap"
    usage = os.wait4(child, 0)[2]
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, failure.strip())


def with_makers(jobs: tuple[str, ...]) -> list[str]:
    """The jobs, each after those that write its inputs."""
    needed = set(jobs)
    for job in reversed(JOBS):
        if job in needed:
            needed.update(MAKERS[word] for word in JOBS[job].split() if word in MAKERS)
    return [job for job in JOBS if job in needed]


def measure(text: str, jobs: list[str], cap: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("clang.ll").write_text(text)
        return [run_in_child(job, cap) for job in jobs]


@click.command(help=__doc__)
@click.argument("shapes", nargs=-1, type=click.Choice(list(SHAPES)), metavar="[SHAPE]...")
@click.option("--job", "jobs", multiple=True, type=click.Choice(list(JOBS)), help="Default: all.")
@click.option("--cap", default=30, show_default=True, help="The CPU seconds that one run may take.")
@click.option("--scale", default=1.0, help="Multiply both sizes by this.")
def main(shapes: tuple[str, ...], jobs: tuple[str, ...], cap: int, scale: float) -> None:
    ordered = with_makers(jobs or tuple(JOBS))
    # The commands run with the collector off, too.
    gc.disable()
    for name in shapes or SHAPES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path("clang.ll").write_text(SHAPES[name][1](2))
            for job in ordered:
                run_here(job)
        gc.collect()
    is_too_steep = False
    for name in shapes or SHAPES:
        size, make = round(SHAPES[name][0] * scale), SHAPES[name][1]
        costs = [measure(make(n), ordered, cap) for n in (size, 10 * size)]
        for job, small, large in zip(ordered, *costs):
            time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
            failure = large.failure or small.failure
            is_steep = max(time, memory) > WORST_RATIO or bool(failure)
            is_too_steep |= is_steep
            print(
                f"{'!' if is_steep else ' '} {name:22}{job:11}"
                f"{small.seconds:5.2f} ->{large.seconds:6.2f} s ({time:4.1f})  "
                f"{small.megabytes:3} ->{large.megabytes:4} MB ({memory:3.1f})  {failure}",
                flush=True,
            )
    sys.exit(is_too_steep)


if __name__ == "__main__":
    main()
