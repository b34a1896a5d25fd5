"""The executor's settings. Importing them does not load NumPy."""

from typing import NamedTuple

from dxpass.execute.debug.trace import Trace


class Options(NamedTuple):
    """Without a `wave_size` it is the shader's, or 32.

    `step_limit` counts the instructions that threads run side by side.
    """

    wave_size: int | None = None
    step_limit: int = 5_000_000
    check_races: bool = True
    trap_nan: bool = False
    trace: Trace | None = None
