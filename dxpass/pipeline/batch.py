"""Runs one job on many shaders. This process reads and writes the files; workers get bytes."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from dxpass.formats.files import read_file, write_file
from dxpass.ir.diagnostics import Diagnostic, DxpassError, error_in_file
from dxpass.pipeline.batch_plan import Task, plan_batch
from dxpass.pipeline.batch_worker import Order, Product, failure, order_for, process
from dxpass.pipeline.job import Job

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_Path = str | os.PathLike[str]
# Enough to keep a worker busy, without holding the whole batch in memory.
_TASKS_PER_WORKER = 4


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
    order of the inputs. Only a wrong pipeline or plugin raises DxpassError.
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
            renew = new_executor or _local_pool
            dispatcher = _Dispatcher(order, executor, lambda: replacements.enter_context(renew()))
            products = dispatcher.run(tasks, workers * _TASKS_PER_WORKER)
        for task, product in products:
            outcomes[task] = _deliver(task, product)
            if on_outcome:
                on_outcome(outcomes[task])
    return [outcomes[task] for task in tasks]


def _local_pool() -> Executor:
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor()


def _read(task: Task) -> bytes:
    if task.problem:
        raise error_in_file(task.input, task.problem)
    return read_file(task.input)


def _run_here(order: Order, task: Task) -> Product:
    try:
        return process(order, task.input, _read(task))
    except DxpassError as error:
        return Product(None, tuple(error.diagnostics))


def _deliver(task: Task, product: Product) -> Outcome:
    diagnostics, written = product.diagnostics, None
    if task.output is not None and product.data is not None:
        try:
            os.makedirs(os.path.dirname(task.output) or os.curdir, exist_ok=True)
            write_file(task.output, product.data)
            written = task.output
        except OSError as cause:
            message = f"cannot make the folder for this file: {cause.strerror}"
            diagnostics += failure(task.output, message).diagnostics
        except DxpassError as error:
            diagnostics += tuple(error.diagnostics)
    return Outcome(task.input, written, diagnostics, product.printed)


def _size(task: Task) -> int:
    return os.path.getsize(task.input) if os.path.isfile(task.input) else 0


class _Dispatcher:
    """A dying worker takes other tasks with it, so each lost task is retried alone."""

    def __init__(self, order: Order, executor: Executor, renew: Callable[[], Executor]) -> None:
        self._order = order
        self._executor = executor
        self._renew = renew

    def run(self, tasks: Sequence[Task], window: int) -> Iterator[tuple[Task, Product]]:
        # Large shaders go first, so that none is left running alone at the end.
        waiting = deque(sorted(tasks, key=_size, reverse=True))
        while waiting:
            lost: list[tuple[Task, BaseException]] = []
            yield from self._until_loss(waiting, window, lost)
            for task, _ in lost:
                lost_again: list[tuple[Task, BaseException]] = []
                yield from self._until_loss(deque([task]), 1, lost_again)
                for _, cause in lost_again:
                    message = f"the worker died or failed: {type(cause).__name__}: {cause}"
                    yield task, failure(task.input, message)

    def _until_loss(
        self, waiting: deque[Task], window: int, lost: list[tuple[Task, BaseException]]
    ) -> Iterator[tuple[Task, Product]]:
        """Feed the executor until it loses a task, then wait for what it still has."""
        from concurrent.futures import BrokenExecutor
        from queue import SimpleQueue

        running: dict[Future[Product], Task] = {}
        ended: SimpleQueue[Future[Product]] = SimpleQueue()
        while running or (waiting and not lost):
            feeding = bool(waiting) and not lost and len(running) < window
            future = None if feeding else ended.get()
            task = waiting.popleft() if future is None else running.pop(future)
            try:
                if future is None:
                    future = self._executor.submit(process, self._order, task.input, _read(task))
                    running[future] = task
                    future.add_done_callback(ended.put)
                else:
                    yield task, future.result()
            except DxpassError as error:
                yield task, Product(None, tuple(error.diagnostics))
            except Exception as cause:
                lost.append((task, cause))
        if any(isinstance(cause, BrokenExecutor) for _, cause in lost):
            self._executor.shutdown()
            self._executor = self._renew()
