#!/usr/bin/env python3
"""Measure dxpass's speed as ratios taken in one run, so that they carry across machines.

Each figure is the best of several runs of CPU time (user and system), except where it says wall.
It needs a POSIX system, LLVM's `opt`, a folder of kernels that each hold a `clang22.ll`, and a
generator of large shaders that takes a shape and a line count.
"""

import argparse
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

import dxpass

MAIN_JOB = ["dxpass-opt", "-passes=legalize,shader-flags"]
SHAPES = ("branches", "resources", "calls")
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


def report(work: str, ratio: float, limit: float, detail: str) -> None:
    verdict = "ok" if ratio <= limit else "OVER"
    print(f"{work:<44} {ratio:6.2f} of {limit:<4} {verdict:<4}  {detail}", flush=True)


def long_vector_shader(lanes: int, steps: int = 40) -> str:
    vector, handle = f"<{lanes} x float>", f'target("dx.RawBuffer", <{lanes} x float>, 1, 0)'
    lines = [
        'target triple = "dxil-pc-shadermodel6.6-compute"',
        'define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {',
        f"%h = call {handle} @llvm.dx.resource.handlefrombinding(",
        "    i32 0, i32 0, i32 1, i32 0, ptr null)",
        f"%p = call ptr @llvm.dx.resource.getpointer({handle} %h, i32 0)",
        f"%v0 = load {vector}, ptr %p",
    ]
    for step in range(steps):
        lines.append(f"%s{step} = call {vector} @llvm.sin({vector} %v{step})")
        lines.append(f"%v{step + 1} = fmul {vector} %s{step}, %v0")
    return "\n".join([*lines, f"store {vector} %v{steps}, ptr %p", "ret void", "}"])


class Benchmark:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args = args
        self.scratch = scratch
        self.out = scratch / "out.dxil"

    def synthetic(self, shape: str, lines: int) -> Path:
        path = self.scratch / f"{shape}-{lines}.ll"
        path.write_bytes(
            subprocess.check_output([sys.executable, self.args.generator, shape, str(lines)])
        )
        return path

    def kernels(self) -> list[Path]:
        found = sorted(self.args.kernels.glob("core-*/clang22.ll"))
        reads = [subprocess.run([self.args.opt, "-S", path], capture_output=True) for path in found]
        return [path for path, done in zip(found, reads) if done.returncode == 0]

    def batch_of(self, kernels: list[Path], copies: int, jobs: int) -> Command:
        folder = self.scratch / f"batch-{copies}"
        folder.mkdir(exist_ok=True)
        for copy in range(copies):
            for path in kernels:
                shutil.copyfile(path, folder / f"{path.parent.name}-{copy}.ll")
        return [
            *MAIN_JOB,
            "--filetype=obj",
            f"-j{jobs}",
            "--output-dir",
            self.scratch / "out",
            folder,
        ]

    def startup(self) -> None:
        shader = min(
            self.kernels(), key=lambda path: abs(path.read_text("utf-8").count("\n") - 101)
        )
        ours, click = best(
            30, [*MAIN_JOB, shader, "-o", self.out], [sys.executable, "-c", "import click"]
        )
        detail = f"{ours.cpu * 1e3:.0f} ms, {click.cpu * 1e3:.0f} ms ({shader.parent.name})"
        report("100-line shader / import click", ours.cpu / click.cpu, 2, detail)

    def batch(self) -> None:
        kernels = self.kernels()
        ours, *opts = best(
            7, self.batch_of(kernels, 1, 1), *[[self.args.opt, "-S", k] for k in kernels]
        )
        mine, theirs = ours.cpu / len(kernels), sum(cost.cpu for cost in opts) / len(kernels)
        detail = f"{mine * 1e3:.1f} ms, {theirs * 1e3:.1f} ms, over {len(kernels)} kernels"
        report("one shader of a batch / opt -S", mine / theirs, 1, detail)

    def large(self) -> None:
        path = self.synthetic("branches", 100_000)
        opt, text, job = best(
            3,
            [self.args.opt, "-S", path],
            ["dxpass-opt", "-S", path],
            [*MAIN_JOB, path, "-o", self.out],
        )
        report(
            "text in and out / opt -S", text.cpu / opt.cpu, 5, f"{text.cpu:.2f} s, {opt.cpu:.2f} s"
        )
        report("main job / opt -S", job.cpu / opt.cpu, 20, f"{job.cpu:.2f} s")
        report("main job's memory / 600 MB", job.megabytes / 600, 1, f"{job.megabytes:.0f} MB")

    def growth(self) -> None:
        pairs = {shape: [self.synthetic(shape, n) for n in (10_000, 100_000)] for shape in SHAPES}
        pairs["vector length"] = [self.scratch / f"lanes-{lanes}.ll" for lanes in (100, 1000)]
        for path, lanes in zip(pairs["vector length"], (100, 1000)):
            path.write_text(long_vector_shader(lanes))
        for name, paths in pairs.items():
            commands: list[Command] = [[*MAIN_JOB, path, "-o", self.out] for path in paths]
            small, large = best(3, *commands)
            detail = f"{large.cpu:.2f} s, {small.cpu:.2f} s"
            report(f"ten times the {name}: time", large.cpu / small.cpu, 12, detail)
            detail = f"{large.megabytes:.0f} MB, {small.megabytes:.0f} MB"
            report(f"ten times the {name}: memory", large.megabytes / small.megabytes, 12, detail)

    def parallel(self) -> None:
        kernels = self.kernels()
        one, two = best(3, self.batch_of(kernels, 10, 1), self.batch_of(kernels, 10, 2))
        detail = f"{two.wall:.2f} s, {one.wall:.2f} s, over {10 * len(kernels)} shaders"
        report("-j 2 / -j 1, wall time", two.wall / one.wall, 0.6, detail)


PARTS: dict[str, Callable[[Benchmark], None]] = {
    part.__name__: part
    for part in (
        Benchmark.startup,
        Benchmark.batch,
        Benchmark.large,
        Benchmark.growth,
        Benchmark.parallel,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", type=Path)
    parser.add_argument("generator", type=Path)
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = parser.parse_args()
    # An installed package has its bytecode compiled already.
    compileall.compile_dir(Path(dxpass.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only or PARTS:
            PARTS[name](Benchmark(arguments, Path(folder)))
