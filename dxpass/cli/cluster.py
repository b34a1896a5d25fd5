"""A Dask cluster as an executor that notices when its scheduler is gone."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from typing import Any

from dxpass.cli.streams import write_stderr
from dxpass.ir.diagnostics import DxpassError

_ANSWER_SECONDS = 10
_CLOSE_SECONDS = 2
_SECONDS_BETWEEN_CHECKS = 1


class Cluster(Executor):
    """Dask's own executor leaves its futures pending for ever once the scheduler stops."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as cause:
            raise DxpassError("--scheduler needs Dask: pip install 'dxpass[cluster]'") from cause
        # Dask logs a traceback for each failure that is reported here in a line.
        for name in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_ANSWER_SECONDS)
            self.threads: int = sum(self._client.nthreads().values())
        except (OSError, ValueError) as cause:
            raise DxpassError(f"cannot reach a Dask scheduler at {address}: {cause}") from cause
        self._executor = self._client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._lock = threading.Lock()
        self._ended = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        with self._lock:
            if self._ended.is_set():
                raise BrokenExecutor("the Dask scheduler is gone")
            self._pending.add(future)
        try:
            remote = self._executor.submit(function, *args, **kwargs)
        except Exception:
            self._give_up()
        else:
            remote.add_done_callback(lambda done: self._forward(done, future))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._ended.set()
        with suppress(OSError):
            self._client.close(timeout=_CLOSE_SECONDS)

    def _forward(self, remote: Future[Any], future: Future[Any]) -> None:
        # Dask cancels what is under way when it loses the connection.
        if remote.cancelled() or self._client.status != "running":
            self._give_up()
        with self._lock:
            if future not in self._pending:
                return
            self._pending.remove(future)
        if failure := remote.exception():
            future.set_exception(failure)
        else:
            future.set_result(remote.result())

    def _watch(self) -> None:
        while not self._ended.wait(_SECONDS_BETWEEN_CHECKS):
            try:
                self._client.sync(self._client.scheduler.ncores, callback_timeout=_ANSWER_SECONDS)
            except Exception:
                self._give_up()

    def _give_up(self) -> None:
        with self._lock:
            if not self._ended.is_set():
                write_stderr("note: the Dask scheduler does not answer; the rest runs here\n")
            self._ended.set()
            lost, self._pending = self._pending, set()
        for future in lost:
            future.set_exception(BrokenExecutor("the Dask scheduler is gone"))
