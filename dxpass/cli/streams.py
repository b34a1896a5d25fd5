"""The standard streams and exit statuses, as every command uses them."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from dxpass.cli import INTERRUPTED
from dxpass.formats.files import read_file, read_stream, write_file
from dxpass.ir.diagnostics import Diagnostic, DxpassError, error_in_file, without_repeats
from dxpass.pipeline.grammar import PipelineError

STDIN_NAME = "<stdin>"
BAD_INPUT, BAD_USAGE = 1, 2
_MOST_ERRORS = 50


@contextmanager
def failures_reported() -> Iterator[None]:
    """Turn a failure into its message and an exit status."""
    try:
        yield
    except DxpassError as error:
        report(error.diagnostics)
        sys.exit(BAD_USAGE if isinstance(error, PipelineError) else BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except MemoryError:
        report([Diagnostic("error", "out of memory")])
        sys.exit(BAD_INPUT)


def write_stderr(text: str) -> None:
    """If nobody reads the messages any more, the work still goes on."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        _discard(sys.stderr.fileno())


def report(diagnostics: Iterable[Diagnostic]) -> None:
    """Errors are capped for each rule apart, so that a flood of one hides no other."""
    lines = []
    errors: Counter[str] = Counter()
    for diagnostic in without_repeats(diagnostics):
        if diagnostic.severity == "error":
            errors[diagnostic.code] += 1
            if errors[diagnostic.code] > _MOST_ERRORS:
                continue
        lines.append(f"{diagnostic}\n")
    for code, count in errors.items():
        if count > _MOST_ERRORS:
            rest = f"{count - _MOST_ERRORS} more errors are not shown"
            lines.append(f"{Diagnostic('note', rest, code=code)}\n")
    write_stderr("".join(lines))


def read_input(path: str) -> tuple[bytes, str]:
    """The bytes of a file or of standard input, and the name to call them by."""
    if path != "-":
        return read_file(path), path
    try:
        return read_stream(sys.stdin.buffer, STDIN_NAME), STDIN_NAME
    except OSError as cause:
        raise error_in_file(STDIN_NAME, f"cannot read: {cause.strerror}") from cause


def write_output(path: str, data: bytes) -> None:
    if path != "-":
        write_file(path, data)
        return
    with writing_stdout():
        # An unbuffered stream may take only a part at a time.
        rest = memoryview(data)
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()


@contextmanager
def writing_stdout() -> Iterator[None]:
    try:
        yield
    except OSError as cause:
        _discard(sys.stdout.fileno())
        raise error_in_file("<stdout>", f"cannot write: {cause.strerror}") from cause


def _discard(descriptor: int) -> None:
    """Python flushes its streams again as it exits, which must not fail a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
