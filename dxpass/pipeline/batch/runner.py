"""Runs one job on many shaders. This process reads and writes the files; workers get bytes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from dxpass.formats.files import make_folder, write_file
from dxpass.ir.diagnostics import Diagnostic, DxpassError, raise_warnings
from dxpass.pipeline.batch.plan import Task, plan_batch
from dxpass.pipeline.batch.shared_signatures import SharedSignatures
from dxpass.pipeline.batch.worker import Order, Product, order_for, process
from dxpass.pipeline.job import Job

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Path = str | os.PathLike[str]


class Outcome(NamedTuple):
    """`output` is the file that was written, if any. `printed` is what the passes printed."""

    input: str
    output: str | None
    diagnostics: tuple[Diagnostic, ...]
    printed: str

    @property
    def ok(self) -> bool:
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)


def run_batch(
    job: Job | str,
    inputs: _Path | Iterable[_Path],
    output_dir: _Path,
    executor: Executor | None = None,
    *,
    workers: int | None = None,
    on_outcome: Callable[[Outcome], object] | None = None,
) -> list[Outcome]:
    """Run a job, or a pipeline that writes containers, on files and folders of shaders.

    Without an executor it runs in this thread. `workers` is how many the executor has, if not
    one for each processor. `on_outcome` hears of each shader as it ends; the result is in the
    order of the inputs. Only a wrong pipeline or plugin, or an empty `output_dir`, raises
    DxpassError.
    """
    order = order_for(Job(job) if isinstance(job, str) else job)
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    tasks = plan_batch(
        [os.fspath(path) for path in paths], os.fspath(output_dir), order.job.filetype
    )
    return run_tasks(order, tasks, executor, workers or os.cpu_count() or 1, on_outcome)


def run_tasks(
    order: Order,
    tasks: Sequence[Task],
    executor: Executor | None,
    workers: int,
    on_outcome: Callable[[Outcome], object] | None,
    new_executor: Callable[[], Executor] | None = None,
) -> list[Outcome]:
    """An executor that breaks gives way to one from `new_executor`, or to a local process pool."""
    outcomes: dict[Task, Outcome] = {}
    with ExitStack() as replacements:
        if executor is None:
            products: Iterable[tuple[Task, Product]] = ((t, _run_here(order, t)) for t in tasks)
        else:
            from dxpass.pipeline.batch.dispatch import Dispatcher

            def renew() -> Executor:
                new = (new_executor or _local_pool)()
                # An interrupt does not wait for the shaders that are under way.
                replacements.push(lambda failure, *_: new.shutdown(wait=failure is None))
                return new

            products = Dispatcher(order, executor, renew).run(tasks, workers)
        shared = SharedSignatures()
        for task, product in products:
            splits = shared.splits(task.input, product.signatures)
            outcomes[task] = _deliver(task, _with_warnings(product, splits, order.job), order.job)
            if on_outcome:
                on_outcome(outcomes[task])
    return [outcomes[task] for task in tasks]


def _local_pool() -> Executor:
    from dxpass.pipeline.batch.pool import process_pool

    return process_pool(os.cpu_count() or 1)


def _run_here(order: Order, task: Task) -> Product:
    try:
        return process(order, task.read(order.job))
    except DxpassError as error:
        return Product(None, tuple(error.diagnostics))


def _with_warnings(product: Product, warnings: list[Diagnostic], job: Job) -> Product:
    try:
        if job.warnings_as_errors:
            raise_warnings(warnings)
    except DxpassError as error:
        return product._replace(data=None, diagnostics=(*product.diagnostics, *error.diagnostics))
    return product._replace(diagnostics=(*product.diagnostics, *warnings))


def _deliver(task: Task, product: Product, job: Job) -> Outcome:
    diagnostics, written = product.diagnostics, None
    if task.output is not None and product.data is not None:
        try:
            make_folder(os.path.dirname(task.output) or os.curdir)
            if product.pdb:
                from dxpass.formats.pdb.files import store_pdb

                store_pdb(job.write_pdb, product.pdb, task.output)
            write_file(task.output, product.data)
            written = task.output
        except DxpassError as error:
            diagnostics += tuple(error.diagnostics)
    return Outcome(task.input, written, diagnostics, product.printed)
