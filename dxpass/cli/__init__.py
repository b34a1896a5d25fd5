"""The commands. Nothing outside this package prints or exits."""

import gc
import os
import signal
import sys
from importlib import import_module

INTERRUPTED = 130


class _Terminated(BaseException):
    """Unwinds the stack on SIGTERM or SIGHUP, as Ctrl-C does, so that clean-up code runs."""


def _terminate(number: int, frame: object) -> None:
    raise _Terminated(128 + number)


def _catch_termination() -> None:
    for number in signal.Signals:
        # A signal that is ignored, as under nohup, stays so.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)


def _fill_closed_streams() -> None:
    """Input and output then fail like any unusable file, and messages are dropped.

    It also keeps a file that is opened later from taking a standard stream's descriptor.
    """
    for name, access, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, access)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="backslashreplace"))


def _launch(command: str) -> None:
    # Imports and one module's IR live until the process ends, so the collector would sweep them
    # again and again, and once more at exit, and find nothing. A batch sweeps by itself.
    gc.disable()
    _fill_closed_streams()
    try:
        _catch_termination()
        import_module(f"dxpass.cli.{command}").main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except _Terminated as stop:
        sys.exit(stop.args[0])
    finally:
        gc.freeze()


def dxpass_opt() -> None:
    _launch("opt")


def dxpass_run() -> None:
    _launch("run")


def dxpass_info() -> None:
    _launch("info")


def dxpass_diff() -> None:
    _launch("diff")


def dxpass_link() -> None:
    _launch("link")


def dxpass_reduce() -> None:
    _launch("reduce")
