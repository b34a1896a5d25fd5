#!/usr/bin/env python3
"""Measure dxpass's commands as ratios taken in one run, so that they carry across machines.

Each figure is the best CPU time (user and system) of several runs, except where it says wall.
It needs a POSIX system and LLVM's `opt`.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
from large_shader import large_shader

import dxpass

KERNELS = Path(__file__).parent / "kernels"
MAIN_JOB = ["dxpass-opt", "-passes=legalize,shader-flags"]
EDITS = ("strip<debug;reflection>", "rebind<space0=space5>")
Command = list[str | Path]


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run_once(command: Command) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"error: this failed: {' '.join(map(str, command))}")
    return Cost(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024
    )


def best(runs: int, *commands: Command) -> list[Cost]:
    """The commands take turns, so that a slow spell of the machine hits all of them."""
    rounds = [[run_once(command) for command in commands] for _ in range(runs)]
    return [Cost(*map(min, zip(*costs))) for costs in zip(*rounds)]


def report(work: str, figure: float, aim: float | None, detail: str) -> None:
    verdict = "" if aim is None else f"aim {aim:<4} {'ok' if figure <= aim else 'OVER'}"
    print(f"{work:<42} {figure:6.2f}  {verdict:<13}  {detail}", flush=True)


class Benchmark:
    def __init__(self, opt: str, scratch: Path) -> None:
        self.opt = opt
        self.scratch = scratch
        self.out = scratch / "out.dxil"

    def batch_of(self, name: str, copies: int = 1) -> Command:
        """The arguments that give `dxpass-opt` this file of every kernel."""
        folder = self.scratch / f"{name}-{copies}"
        folder.mkdir(exist_ok=True)
        for copy in range(copies):
            for path in KERNELS.glob(f"*/{name}"):
                shutil.copyfile(path, folder / f"{path.parent.name}-{copy}{path.suffix}")
        return ["--filetype=obj", "--output-dir", self.scratch / "out", folder]

    def startup(self) -> None:
        ours, click = best(
            30,
            [*MAIN_JOB, KERNELS / "crc32/clang22.ll", "-o", self.out],
            [sys.executable, "-c", "import click"],
        )
        detail = f"{ours.cpu * 1e3:.0f} ms, {click.cpu * 1e3:.0f} ms"
        report("100-line shader / import click", ours.cpu / click.cpu, 2.4, detail)

    def batch(self) -> None:
        kernels = sorted(KERNELS.glob("*/clang22.ll"))
        each: list[Command] = [[self.opt, "-S", kernel] for kernel in kernels]
        ours, *opts = best(7, [*MAIN_JOB, "-j1", *self.batch_of("clang22.ll")], *each)
        mine, theirs = ours.cpu / len(kernels), sum(cost.cpu for cost in opts) / len(kernels)
        detail = f"{mine * 1e3:.1f} ms, {theirs * 1e3:.1f} ms, over {len(kernels)} kernels"
        report("one shader of a batch / opt -S", mine / theirs, 0.7, detail)

    def large(self) -> None:
        path = self.scratch / "large.ll"
        path.write_text(large_shader(100_000))
        opt, text, job = best(
            3, [self.opt, "-S", path], ["dxpass-opt", "-S", path], [*MAIN_JOB, path, "-o", self.out]
        )
        detail = f"{text.cpu:.2f} s, {opt.cpu:.2f} s"
        report("100,000 lines: text in and out / opt -S", text.cpu / opt.cpu, 3, detail)
        report("100,000 lines: main job / opt -S", job.cpu / opt.cpu, 12, f"{job.cpu:.2f} s")
        report("100,000 lines: main job's megabytes", job.megabytes, 250, "")

    def edits(self) -> None:
        command: Command = ["dxpass-opt", "-j1", *self.batch_of("dxc.dxil", 5)]
        count = 5 * len(list(KERNELS.glob("*/dxc.dxil")))
        plain, *edited = best(5, command, *[[*command, f"-passes={edit}"] for edit in EDITS])
        for edit, cost in zip(EDITS, edited):
            detail = f"{cost.cpu / count * 1e3:.1f} ms, {plain.cpu / count * 1e3:.1f} ms each"
            report(f"{edit} / load and save", cost.cpu / plain.cpu, None, detail)

    def parallel(self) -> None:
        inputs = self.batch_of("clang22.ll", 10)
        one, two = best(3, [*MAIN_JOB, "-j1", *inputs], [*MAIN_JOB, "-j2", *inputs])
        detail = f"{two.wall:.2f} s, {one.wall:.2f} s"
        report("-j 2 / -j 1, wall time", two.wall / one.wall, None, detail)


PARTS: dict[str, Callable[[Benchmark], None]] = {
    name: getattr(Benchmark, name) for name in ("startup", "batch", "large", "edits", "parallel")
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--opt", default="opt-22", show_default=True, help="LLVM's opt.")
def main(parts: tuple[str, ...], opt: str) -> None:
    if not shutil.which(opt):
        raise click.UsageError(f"'{opt}' is not on the path; name LLVM's opt with --opt")
    # An installed package has its bytecode compiled already.
    compileall.compile_dir(Path(dxpass.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in parts or PARTS:
            PARTS[name](Benchmark(opt, Path(folder)))


if __name__ == "__main__":
    main()
