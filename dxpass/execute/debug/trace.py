"""What `--trace` records. Importing it does not load NumPy."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.ir.diagnostics import Diagnostic, Location, suggestion
from dxpass.ir.text.spelling import printable

MAX_STEPS = 100_000
_STAGES = ("compute", "vertex", "hull", "domain", "geometry", "pixel", "amplification", "mesh")
_LINE_WIDTH = 100


class TraceStep(NamedTuple):
    """`name` took `value`, a NumPy scalar or a tuple of them. `text` says so as it is printed."""

    thread: str
    location: Location
    name: str
    value: Any
    text: str


class Trace:
    """Records one thread's values. Pass it as `trace=` to `run`, `run_stage` or `run_pipeline`.

    `ids` is a dispatch thread ID, a pixel's x and y, a ray's index, or the number of a vertex,
    patch or primitive. Those left out are 0. `stage` chooses among the shaders of a draw.
    Afterwards, even if the run failed, print it or read its `steps`.
    """

    def __init__(self, *ids: int, stage: str | None = None) -> None:
        if not 1 <= len(ids) <= 3 or not all(int(each) == each >= 0 for each in ids):
            raise ValueError("a thread is one to three whole numbers, none of them negative")
        if stage is not None and stage.lower() not in _STAGES:
            offer = suggestion(stage.lower(), _STAGES) or f"; they are {', '.join(_STAGES)}"
            raise ValueError(f"there is no stage '{stage}'{offer}")
        self._ids = tuple(map(int, ids))
        self._stage = None if stage is None else Stage[stage.lower()]
        # A list for each time that the thread was started. A pixel may be drawn many times.
        self._runs: list[list[TraceStep]] = []
        self._count = 0

    @property
    def steps(self) -> list[TraceStep]:
        """In the order in which they ran. Each has a `thread`, `location`, `name` and `value`."""
        return [step for run in self._runs for step in run]

    def __str__(self) -> str:
        lines = [line for run in self._runs for line in _lines(run)]
        if self._count > MAX_STEPS:
            lines.append(f"the trace stops after {MAX_STEPS} values")
        return "\n".join(map(printable, lines))


class Recorder:
    """The executor's side of a `Trace`."""

    def __init__(self, trace: Trace) -> None:
        if not isinstance(trace, Trace):
            raise TypeError(f"`trace` takes a dxpass.Trace, not {trace!r}")
        self._trace = trace
        self.ids, self.stage = (*trace._ids, 0, 0)[:3], trace._stage

    @property
    def is_full(self) -> bool:
        return self._trace._count > MAX_STEPS

    def begin(self, *, resumes: bool) -> list[TraceStep]:
        """The list for a thread that starts, or that `resumes` in another shader."""
        if not (resumes and self._trace._runs):
            self._trace._runs.append([])
        return self._trace._runs[-1]

    def add(self, run: list[TraceStep], step: TraceStep) -> None:
        self._trace._count += 1
        if not self.is_full:
            run.append(step)


def trace_warnings(trace: Trace | None) -> list[Diagnostic]:
    """Says so if the thread never ran."""
    if trace is None or trace._runs:
        return []
    stage = "" if trace._stage is None else f"{trace._stage.name}:"
    thread = stage + ",".join(map(str, trace._ids))
    return [Diagnostic("warning", f"there is nothing to trace, as thread {thread} never ran")]


def parse_trace(text: str) -> Trace:
    """From `[STAGE:]X[,Y[,Z]]`."""
    stage, _, ids = text.rpartition(":")
    words = [word.strip() for word in ids.strip(" ()").split(",")]
    if not all(word.isdecimal() for word in words):
        raise ValueError(f"'{text}' is not a thread such as 5, 12,7 or vertex:2")
    return Trace(*map(int, words), stage=stage.strip() or None)


def _lines(run: list[TraceStep]) -> Iterator[str]:
    """Values of one line of source share a line, until it is full or a name comes again."""
    for thread, steps in groupby(run, lambda step: step.thread):
        yield f"{thread}:"
        for location, together in groupby(steps, lambda step: step.location):
            head = f"  {location}: " if location.file else "  "
            line, names = "", set[str]()
            for step in together:
                is_full = len(head + line + step.text) > _LINE_WIDTH or not location.line
                if line and (is_full or step.name in names):
                    yield head + line
                    line, names = "", set()
                line += f", {step.text}" if line else step.text
                names.add(step.name)
            yield head + line
