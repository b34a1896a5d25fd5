"""`dxpass-opt --output-dir`: many shaders, in this process, on a process pool or on a cluster."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from dxpass.cli.streams import report, write_stderr
from dxpass.ir.text.spelling import printable
from dxpass.pipeline.batch.plan import plan_batch
from dxpass.pipeline.batch.runner import Outcome, run_tasks
from dxpass.pipeline.batch.worker import order_for
from dxpass.pipeline.job import Job

if TYPE_CHECKING:
    from concurrent.futures import Executor

# A cluster may still be growing, so it is offered at least this many workers' worth of shaders.
_LEAST_CLUSTER_WORKERS = 16


def run_batch_command(
    job: Job, inputs: Sequence[str], output_dir: str, jobs: int | None, scheduler: str | None
) -> list[Outcome]:
    """Reports the outcomes and gives them. Without `jobs`, each processor gets a worker."""
    started = time.perf_counter()
    order = order_for(job)
    tasks = plan_batch(inputs, output_dir, job.filetype)
    workers = min(jobs or os.cpu_count() or 1, len(tasks))
    new_pool = partial(_process_pool, workers)
    executor = None
    if scheduler:
        executor, threads = _cluster(scheduler)
        workers = jobs or max(threads, _LEAST_CLUSTER_WORKERS)
    elif jobs == 1:
        # The collector then sweeps once for each shader, and never what was loaded before.
        gc.disable()
        gc.freeze()
    else:
        executor = new_pool()
    bar = click.progressbar(
        length=len(tasks), show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    )
    try:
        with bar:
            outcomes = run_tasks(order, tasks, executor, workers, lambda _: bar.update(1), new_pool)
    except BaseException:
        _end_workers()
        raise
    finally:
        if executor:
            executor.shutdown(cancel_futures=True)
    _summarize(outcomes, time.perf_counter() - started)
    return outcomes


def _process_pool(workers: int) -> Executor:
    from dxpass.pipeline.batch.pool import process_pool

    return process_pool(workers)


def _cluster(address: str) -> tuple[Executor, int]:
    """An executor on a Dask cluster, and how many threads the cluster has."""
    from dxpass.cli.cluster import Cluster

    cluster = Cluster(address)
    if not cluster.threads:
        write_stderr("note: the cluster has no workers yet; waiting for one\n")
    return cluster, cluster.threads


def _end_workers() -> None:
    """After an interrupt, nobody wants what they are still working on."""
    from multiprocessing import active_children

    for worker in active_children():
        worker.kill()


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
