"""The observers behind `-print-*`, `-verify-each`, `-time-passes` and their kin."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection

from dxpass.core.context import Context
from dxpass.ir.diagnostics import error_at
from dxpass.ir.edit_audit import EditAudit
from dxpass.ir.module import Function
from dxpass.ir.text.spelling import printable
from dxpass.pipeline.manager import Observer, Unit
from dxpass.pipeline.steps import Group, PassStep

_DIFF_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m"}
_VERBS = {"run": "Running", "hit": "Reusing", "update": "Updating", "invalidate": "Invalidating"}
_RULE = "===" + "-" * 73 + "==="


def _unit_name(unit: Unit) -> str:
    return printable(unit.name) if isinstance(unit, Function) else "[module]"


def _unit_text(unit: Unit) -> str:
    return str(unit).rstrip("\n")


def _banner(when: str, step: PassStep | Group, unit: Unit, remark: str = "") -> str:
    return f"; *** IR Dump {when} {step.name} on {_unit_name(unit)}{remark} ***"


class PrintAround(Observer):
    """Prints the IR before and after the named steps. The name `*` stands for every pass."""

    def __init__(self, before: Collection[str], after: Collection[str]) -> None:
        self._names = {"Before": before, "After": after}

    def before(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        self._print("Before", step, unit, cx)

    def after(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        self._print("After", step, unit, cx)

    def failed(self, step: PassStep, unit: Unit, cx: Context) -> None:
        self._print("After", step, unit, cx)

    def _print(self, when: str, step: PassStep | Group, unit: Unit, cx: Context) -> None:
        names = self._names[when]
        if step.name in names or ("*" in names and isinstance(step, PassStep)):
            cx.print(_banner(when, step, unit), _unit_text(unit))


class PrintChanged(Observer):
    """Compares a unit's text before and after each pass."""

    def __init__(self, *, diff: bool, quiet: bool, colour: bool) -> None:
        self._diff, self._quiet, self._colour = diff, quiet, colour

    def start(self, cx: Context) -> None:
        if not self._quiet:
            cx.print("; *** IR Dump At Start ***", _unit_text(cx.module))

    def before(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if isinstance(step, PassStep):
            self._text = _unit_text(unit)

    def failed(self, step: PassStep, unit: Unit, cx: Context) -> None:
        self.after(step, unit, 0, cx)

    def after(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if isinstance(step, Group):
            return
        text = _unit_text(unit)
        if text != self._text:
            cx.print(_banner("After", step, unit), *(self._changes(text) if self._diff else [text]))
        elif not self._quiet:
            cx.print(_banner("After", step, unit, " omitted because no change"))

    def _changes(self, text: str) -> list[str]:
        from difflib import unified_diff

        lines = list(unified_diff(self._text.split("\n"), text.split("\n"), lineterm=""))[2:]
        colours = _DIFF_COLOURS if self._colour else {}
        return [
            f"{colours[line[0]]}{line}\x1b[0m" if line[0] in colours else line for line in lines
        ]


class VerifyEach(Observer):
    """Verifies after each pass, and catches edits that bypass the IR's change counters."""

    needs_verified_ir = True

    def before(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if isinstance(step, PassStep):
            self._audit = EditAudit(unit, each_instruction=not step.definition.is_builtin)

    def after(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if isinstance(step, PassStep) and (place := self._audit.unrecorded_edit()):
            raise error_at(
                place,
                f"the pass '{step.name}' wrote to the IR's fields directly, so analyses would go "
                "stale; use the set_* and update methods",
            )


class TimePasses(Observer):
    def start(self, cx: Context) -> None:
        self._seconds: dict[str, float] = {}
        self._events: Counter[tuple[str, str]] = Counter()
        cx.analysis_listeners.append(lambda event, name, _: self._events.update([(name, event)]))

    def before(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        self._started = time.perf_counter()

    def after(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if isinstance(step, PassStep):
            spent = time.perf_counter() - self._started
            self._seconds[step.name] = self._seconds.get(step.name, 0) + spent

    def finish(self, cx: Context) -> None:
        total = sum(self._seconds.values())
        cx.print(_RULE, "Pass execution timing report".center(79).rstrip(), _RULE)
        cx.print(f"  Total Execution Time: {total:.4f} seconds", "")
        cx.print("   ---Wall Time---  --- Name ---")
        for name, seconds in sorted(self._seconds.items(), key=lambda item: -item[1]):
            cx.print(f"  {seconds:7.4f} ({seconds / (total or 1):6.1%})  {name}")
        cx.print("", "  Computed  Reused  --- Analysis ---")
        for name in sorted({name for name, _ in self._events}):
            reused = self._events[name, "hit"] + self._events[name, "update"]
            cx.print(f"  {self._events[name, 'run']:8}  {reused:6}  {name}")


class PrintStatistics(Observer):
    def finish(self, cx: Context) -> None:
        cx.print(_RULE, "... Statistics Collected ...".center(79).rstrip(), _RULE, "")
        for (name, what), count in sorted(cx.statistics.items()):
            cx.print(f"{count:7} {name} - {what}")


class DebugPassManager(Observer):
    def start(self, cx: Context) -> None:
        cx.analysis_listeners.append(
            lambda event, name, on: cx.print(
                f"{_VERBS[event]} analysis: {name} on {_unit_name(on)}"
            )
        )

    def before(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        kind = "pipeline" if isinstance(step, Group) else "pass"
        cx.print(f"Running {kind}: {step.name} on {_unit_name(unit)}")


class Bisect(Observer):
    """Runs only the first `limit` passes; all of them if it is negative."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._count = 0

    def allows(self, step: PassStep, unit: Unit, cx: Context) -> bool:
        self._count += 1
        allowed = self._limit < 0 or self._count <= self._limit
        verb = "running" if allowed else "NOT running"
        cx.print(f"BISECT: {verb} pass ({self._count}) {step.name} on {_unit_name(unit)}")
        return allowed
