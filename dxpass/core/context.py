"""What a run of passes shares: cached analyses, diagnostics, statistics and printed output."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from dxpass.core.passes import Analysis, R, U
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Place, diagnose
from dxpass.ir.module import Function, Module

# Told "run", "hit" or "invalidate", the analysis's name, and the unit.
AnalysisListener = Callable[[str, str, Module | Function], None]
# A unit, whether only its control flow was read, and its version when it was.
_Stamp = tuple[Module | Function, bool, int]


class _Cached(NamedTuple):
    result: Any
    stamps: set[_Stamp]


def _version(unit: Module | Function, cfg_only: bool) -> int:
    return unit.cfg_version if cfg_only and isinstance(unit, Function) else unit.version


class Context:
    """Serves one module. What passes print goes to `write`, or else collects in `output`."""

    def __init__(self, module: Module, write: Callable[[str], object] | None = None) -> None:
        self.module = module
        self.diagnostics: list[Diagnostic] = []
        self.statistics: Counter[tuple[str, str]] = Counter()
        self.current_pass = ""
        self.analysis_listeners: list[AnalysisListener] = []
        self._printed: list[str] = []
        self._write = write or self._printed.append
        self._cache: dict[tuple[object, object], _Cached] = {}
        self._computing: list[set[_Stamp]] = []

    def get(self, analysis: Analysis[U, R], unit: U) -> R:
        """The analysis's result, computed only if no valid one is cached."""
        cached = self._cache.get((analysis, unit))
        if cached and any(_version(read, cfg) != then for read, cfg, then in cached.stamps):
            self._announce("invalidate", analysis.name, unit)
            cached = None
        self._announce("hit" if cached else "run", analysis.name, unit)
        if cached is None:
            stamps: set[_Stamp] = {(unit, analysis.cfg_only, _version(unit, analysis.cfg_only))}
            self._computing.append(stamps)
            try:
                result = analysis.compute(unit, self)
            finally:
                self._computing.pop()
            # A module's version covers its functions' too.
            whole = {stamp for stamp in stamps if isinstance(stamp[0], Module)}
            cached = self._cache[analysis, unit] = _Cached(result, whole or stamps)
        if self._computing:
            self._computing[-1] |= cached.stamps
        found: R = cached.result
        return found

    def _announce(self, event: str, name: str, unit: Module | Function) -> None:
        for listener in self.analysis_listeners:
            listener(event, name, unit)

    def error(self, place: Place, message: str, code: str = "", notes: Iterable[str] = ()) -> None:
        """Record an error and go on. The run stops when the current pass ends."""
        self.diagnostics.append(diagnose("error", place, message, self.module, code, notes))

    def warning(
        self, place: Place, message: str, code: str = "", notes: Iterable[str] = ()
    ) -> None:
        self.diagnostics.append(diagnose("warning", place, message, self.module, code, notes))

    def remark(self, place: Place, message: str) -> None:
        self.diagnostics.append(diagnose("remark", place, message, self.module))

    def raise_errors(self) -> None:
        """Raise DxpassError if any error has been recorded."""
        if any(diagnostic.severity == "error" for diagnostic in self.diagnostics):
            found, self.diagnostics = self.diagnostics, []
            raise DxpassError(found)

    def count(self, what: str, amount: int = 1) -> None:
        """Add to a statistic of the current pass, as in `cx.count("handles merged")`."""
        if amount:
            self.statistics[self.current_pass, what] += amount

    def print(self, *lines: str) -> None:
        self._write("".join(f"{line}\n" for line in lines))

    @property
    def output(self) -> str:
        return "".join(self._printed)
