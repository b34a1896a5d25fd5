"""Shares a batch out to an executor, in parcels of shaders."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from queue import SimpleQueue

from dxpass.ir.diagnostics import DxpassError
from dxpass.pipeline.batch.plan import Task
from dxpass.pipeline.batch.worker import Order, Product, failure, process_all
from dxpass.pipeline.job import Job, Shader

Parcel = list[Task]
_Losses = dict[Task, Exception]

# Enough to keep a worker busy, without holding the whole batch in memory.
_PARCELS_PER_WORKER = 3
# Sending costs a tenth as much as a small shader's work, so small shaders travel together.
_PARCEL_BYTES = 64 << 10
_MOST_IN_PARCEL = 16


def _parcels(tasks: Sequence[Task], window: int) -> Iterator[Parcel]:
    """Large shaders go first and parcels shrink, so that the workers finish together."""
    sizes = {t: os.path.getsize(t.input) if os.path.isfile(t.input) else 0 for t in tasks}
    left = sorted(tasks, key=sizes.__getitem__)
    while left:
        fitting = _PARCEL_BYTES // (sizes[left[-1]] or 1)
        count = max(1, min(fitting, len(left) // window, _MOST_IN_PARCEL))
        yield [left.pop() for _ in range(count)]


class Dispatcher:
    """A dying worker takes other tasks with it, so each lost task is retried alone."""

    def __init__(self, order: Order, executor: Executor, renew: Callable[[], Executor]) -> None:
        self._order = order
        self._executor = executor
        self._renew = renew

    def run(self, tasks: Sequence[Task], workers: int) -> Iterator[tuple[Task, Product]]:
        window = workers * _PARCELS_PER_WORKER
        waiting = deque(_parcels(tasks, window))
        while waiting:
            for task in (yield from self._until_loss(waiting, window)):
                for cause in (yield from self._until_loss(deque([[task]]), 1)).values():
                    message = f"the worker died or failed: {type(cause).__name__}: {cause}"
                    yield task, failure(task.input, message)

    def _until_loss(
        self, waiting: deque[Parcel], window: int
    ) -> Generator[tuple[Task, Product], None, _Losses]:
        """Feed the executor until it loses a parcel, then wait for what it still has."""
        lost: _Losses = {}
        running: dict[Future[list[Product]], Parcel] = {}
        ended: SimpleQueue[Future[list[Product]]] = SimpleQueue()
        while running or (waiting and not lost):
            if waiting and not lost and len(running) < window:
                contents = yield from _read(waiting.popleft(), self._order.job)
                future = self._submit(contents)
                running[future] = list(contents)
                future.add_done_callback(ended.put)
                continue
            future = ended.get()
            parcel = running.pop(future)
            try:
                products = future.result()
            except Exception as cause:
                lost |= dict.fromkeys(parcel, cause)
            else:
                yield from zip(parcel, products)
        if any(isinstance(cause, BrokenExecutor) for cause in lost.values()):
            self._executor.shutdown()
            self._executor = self._renew()
        return lost

    def _submit(self, contents: dict[Task, Shader]) -> Future[list[Product]]:
        """An executor that refuses the work counts as having lost it."""
        try:
            return self._executor.submit(process_all, self._order, list(contents.values()))
        except Exception as cause:
            refused: Future[list[Product]] = Future()
            refused.set_exception(cause)
            return refused


def _read(parcel: Parcel, job: Job) -> Generator[tuple[Task, Product], None, dict[Task, Shader]]:
    """Yields the failures of the tasks that cannot be read, and returns the others' bytes."""
    contents = {}
    for task in parcel:
        try:
            contents[task] = task.read(job)
        except DxpassError as error:
            yield task, Product(None, tuple(error.diagnostics))
    return contents
