"""What a run of passes shares: cached analyses, diagnostics, statistics and printed output."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from dxpass.core.passes import Analysis, R, U
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Place, diagnose
from dxpass.ir.module import Function, Module

# Told "run", "hit", "update" or "invalidate", the analysis's name, and the unit.
AnalysisListener = Callable[[str, str, Module | Function], None]
# A unit, the name of one of its change counters, and the counter's value when a result was made.
_Stamp = tuple[Module | Function, str, int]
# Past this many, checking each callee would cost more than recomputing after any edit.
_MOST_CALLEES = 64
_COUNTERS = {"cfg": "cfg_version", "body": "version", "metadata": "metadata_version"}


class _Cached(NamedTuple):
    result: Any
    stamps: set[_Stamp]


def _stamps(analysis: Analysis[Any, Any], unit: Module | Function) -> set[_Stamp]:
    """The counters of all that the analysis may read by itself."""
    counter = _COUNTERS.get(analysis.reads, "")
    if hasattr(unit, counter):
        return {(unit, counter, getattr(unit, counter))}
    if isinstance(unit, Module):
        return {(unit, "version", unit.version)}
    module, reached, definitions = unit.module, {unit}, [unit]
    for caller in definitions:
        for callee in {inst.callee for inst in caller.instructions()} - reached:
            if callee is not None:
                reached.add(callee)
                if callee.blocks:
                    definitions.append(callee)
        if len(definitions) > _MOST_CALLEES:
            return {(module, "version", module.version)}
    stamps: set[_Stamp] = {(function, "version", function.version) for function in reached}
    return stamps | {(module, "metadata_version", module.metadata_version)}


class Context:
    """Serves one module. What passes print goes to `write`, or else collects in `output`."""

    def __init__(self, module: Module, write: Callable[[str], object] | None = None) -> None:
        self.module = module
        # The module's version when the run began.
        self.first_version = module.version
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
        if not isinstance(analysis, Analysis):
            raise TypeError(f"{analysis!r} is not an analysis; declare it with @analysis_pass")
        cached = self._cache.get((analysis, unit))
        if cached and all(getattr(read, counter) == then for read, counter, then in cached.stamps):
            self._announce("hit", analysis.name, unit)
        else:
            cached = self._cache[analysis, unit] = self._compute(analysis, unit, cached)
        if self._computing:
            self._computing[-1] |= cached.stamps
        found: R = cached.result
        return found

    def _compute(self, analysis: Analysis[U, R], unit: U, stale: _Cached | None) -> _Cached:
        stamps = _stamps(analysis, unit)
        self._computing.append(stamps)
        try:
            if stale and analysis.update and analysis.update(stale.result, self):
                self._announce("update", analysis.name, unit)
                result = stale.result
            else:
                if stale:
                    self._announce("invalidate", analysis.name, unit)
                self._announce("run", analysis.name, unit)
                result = analysis.compute(unit, self)
        finally:
            self._computing.pop()
        # A module's version covers every other counter.
        whole = {each for each in stamps if isinstance(each[0], Module) and each[1] == "version"}
        return _Cached(result, whole or stamps)

    def _announce(self, event: str, name: str, unit: Module | Function) -> None:
        for listener in self.analysis_listeners:
            listener(event, name, unit)

    def error(self, place: Place, message: str, code: str = "", notes: Iterable[str] = ()) -> None:
        """Record an error and go on. The run stops when the current pass ends."""
        self.diagnostics.append(diagnose("error", place, message, self.module, code, notes))

    def warning(
        self, place: Place, message: str, code: str = "", notes: Iterable[str] = ()
    ) -> None:
        """Record a warning. `code` names its rule."""
        self.diagnostics.append(diagnose("warning", place, message, self.module, code, notes))

    def remark(self, place: Place, message: str) -> None:
        """Record what a pass did or chose not to do."""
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
        """Write these lines where the run's output goes: for a command, standard error."""
        self._write("".join(f"{line}\n" for line in lines))

    @property
    def output(self) -> str:
        """What passes have printed, if no `write` was given."""
        return "".join(self._printed)
