"""Runs the user's test on candidate files."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.pipeline.job import quoted_for_windows

# A candidate may loop for ever. By default a test gets this many times as long as the first took.
_PATIENCE = 10
_LEAST_SECONDS = 10
_LINES_SHOWN = 10


class InterestingnessTest:
    """A shell command, or the path of a program. It gets a file called `file_name` as an argument.

    Each run has a folder of its own, so that a test may write beside the file.
    """

    def __init__(self, command: str, file_name: str, timeout: float | None = None) -> None:
        self._command = _quoted(os.path.abspath(command)) if _is_program(command) else command
        self._file_name = file_name
        self._timeout = timeout
        self.runs = 0

    def check_original(self, data: bytes) -> None:
        """Raises DxpassError, with what the test printed, unless the input is interesting."""
        started = time.monotonic()
        with TemporaryDirectory(prefix="dxpass-") as folder, open(f"{folder}/log", "w+b") as log:
            (status,) = self._run([data], log)
            log.seek(0)
            printed = log.read().decode(errors="replace").splitlines()[-_LINES_SHOWN:]
        if status != 0:
            outcome = "ran out of time" if status is None else f"exits with {status}"
            message = (
                f"the test {outcome} on the input, written as {self._file_name}; "
                "it must exit with 0 for a shader that shows the fault"
            )
            raise DxpassError([Diagnostic("error", message, notes=tuple(printed))])
        if self._timeout is None:
            self._timeout = max(_LEAST_SECONDS, _PATIENCE * (time.monotonic() - started))

    def judge(self, files: Sequence[bytes]) -> list[bool]:
        """Whether each is interesting. The tests run side by side."""
        return [status == 0 for status in self._run(files, subprocess.DEVNULL)]

    def _run(self, files: Sequence[bytes], log: IO[bytes] | int) -> list[int | None]:
        self.runs += len(files)
        with ExitStack() as stack:
            processes = [self._start(data, log, stack) for data in files]
            deadline = None if self._timeout is None else time.monotonic() + self._timeout
            return [_status(process, deadline) for process in processes]

    def _start(
        self, data: bytes, log: IO[bytes] | int, stack: ExitStack
    ) -> subprocess.Popen[bytes]:
        folder = TemporaryDirectory(prefix="dxpass-", ignore_cleanup_errors=True)
        path = Path(stack.enter_context(folder), self._file_name)
        path.write_bytes(data)
        process = subprocess.Popen(
            f"{self._command} {_quoted(str(path))}",
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        stack.callback(_end, process)
        return process


def _is_program(command: str) -> bool:
    return os.path.isfile(command) and os.access(command, os.X_OK)


def _quoted(word: str) -> str:
    return quoted_for_windows(word) if os.name == "nt" else shlex.quote(word)


def _status(process: subprocess.Popen[bytes], deadline: float | None) -> int | None:
    try:
        return process.wait(None if deadline is None else max(0, deadline - time.monotonic()))
    except subprocess.TimeoutExpired:
        return None


def _end(process: subprocess.Popen[bytes]) -> None:
    """End a test that is still running, with the programs that it started."""
    if process.poll() is None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
