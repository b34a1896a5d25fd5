"""A pool of local processes that never outlive the one that started them."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

_MOST_WINDOWS_WORKERS = 61


def process_pool(workers: int) -> ProcessPoolExecutor:
    if sys.platform == "win32":
        workers = min(workers, _MOST_WINDOWS_WORKERS)
    return ProcessPoolExecutor(workers, initializer=_start_worker)


def _start_worker() -> None:
    # A forked worker inherits handlers that would print a traceback.
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # The collector then sweeps once for each shader, and never what was loaded before.
    gc.disable()
    gc.freeze()


def _end_with_parent() -> None:
    """A parent that is killed cannot tell its workers, who would keep its pipes open."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
