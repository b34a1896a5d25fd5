"""`dxpass-opt --output-dir`: many shaders, in this process, on a process pool or on a cluster."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

import click

from dxpass.cli.streams import BAD_INPUT, report, write_stderr
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.text.spelling import printable
from dxpass.pipeline.batch.plan import plan_batch
from dxpass.pipeline.batch.runner import Outcome, run_tasks
from dxpass.pipeline.batch.worker import order_for
from dxpass.pipeline.job import Job

if TYPE_CHECKING:
    from concurrent.futures import Executor

_CONNECT_SECONDS = 10
# A cluster may still be growing, so it is offered at least this many workers' worth of shaders.
_LEAST_CLUSTER_WORKERS = 16
_MOST_WINDOWS_WORKERS = 61


def run_batch_command(
    job: Job, inputs: Sequence[str], output_dir: str, jobs: int | None, scheduler: str | None
) -> int:
    """The exit status. Without `jobs`, there is a worker for each processor."""
    started = time.perf_counter()
    order = order_for(job)
    tasks = plan_batch(inputs, output_dir, job.filetype)
    workers = min(jobs or os.cpu_count() or 1, len(tasks))
    with ExitStack() as stack:
        new_pool = partial(_process_pool, workers, stack)
        executor = None
        if scheduler:
            executor, threads = _cluster(scheduler, stack)
            workers = jobs or max(threads, _LEAST_CLUSTER_WORKERS)
        elif jobs == 1:
            _spare_the_collector()
        else:
            executor = new_pool()
        bar = stack.enter_context(
            click.progressbar(
                length=len(tasks), show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
            )
        )
        outcomes = run_tasks(order, tasks, executor, workers, lambda _: bar.update(1), new_pool)
    _summarize(outcomes, time.perf_counter() - started)
    return 0 if all(outcome.ok for outcome in outcomes) else BAD_INPUT


def _spare_the_collector() -> None:
    """It then sweeps once for each shader, and never what was loaded before."""
    gc.disable()
    gc.freeze()


def _start_worker() -> None:
    # Ctrl-C ends a worker without a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _spare_the_collector()


def _process_pool(workers: int, stack: ExitStack) -> Executor:
    from concurrent.futures import ProcessPoolExecutor

    if sys.platform == "win32":
        workers = min(workers, _MOST_WINDOWS_WORKERS)
    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    stack.callback(pool.shutdown, cancel_futures=True)
    return pool


def _cluster(address: str, stack: ExitStack) -> tuple[Executor, int]:
    """An executor on a Dask cluster, and how many threads the cluster has."""
    try:
        from distributed import Client
    except ImportError as cause:
        raise DxpassError("--scheduler needs Dask: pip install 'dxpass[cluster]'") from cause
    try:
        client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS))
    except (OSError, ValueError) as cause:
        raise DxpassError(f"cannot reach a Dask scheduler at {address}: {cause}") from cause
    threads = sum(client.nthreads().values())
    if not threads:
        write_stderr("note: the cluster has no workers yet; waiting for one\n")
    return client.get_executor(pure=False), threads


def _summarize(outcomes: list[Outcome], seconds: float) -> None:
    """In the order of the inputs, however the work was shared out."""
    for outcome in outcomes:
        if outcome.printed:
            write_stderr(f"; {printable(outcome.input)}\n{outcome.printed}")
        if outcome.diagnostics:
            report(outcome.diagnostics)
    failed = [outcome for outcome in outcomes if not outcome.ok]
    lines = [f"failed: {printable(outcome.input)}" for outcome in failed]
    lines.append(
        f"{len(outcomes) - len(failed)} succeeded, {len(failed)} failed in {seconds:.1f} s"
    )
    write_stderr("\n".join(lines) + "\n")
