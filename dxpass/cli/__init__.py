"""The commands. Nothing outside this package prints or exits."""

import gc
import sys
from importlib import import_module

INTERRUPTED = 130


def _launch(command: str) -> None:
    # Imports and one module's IR live until the process ends, so the collector would sweep them
    # again and again, and once more at exit, and find nothing. A batch sweeps by itself.
    gc.disable()
    try:
        import_module(f"dxpass.cli.{command}").main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()


def dxpass_opt() -> None:
    _launch("opt")


def dxpass_run() -> None:
    _launch("run")


def dxpass_info() -> None:
    _launch("info")
