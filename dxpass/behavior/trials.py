"""Compares two entry points, trial after trial."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from dxpass.behavior.callees import CALLS
from dxpass.behavior.mismatches import Mismatches, find_mismatches
from dxpass.behavior.numbers import STYLES
from dxpass.behavior.results import EntryComparison, RunDifference
from dxpass.behavior.subject import Labels, Observation, Subject
from dxpass.behavior.trial import PLAIN_ROUNDS, Choices, Trial
from dxpass.dxil.enums import Stage
from dxpass.dxil.operations.families import GROUP_STAGES
from dxpass.execute.debug.trace import Trace
from dxpass.execute.engine.lanes import Array, unsigned
from dxpass.execute.stages.base import PATCH
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.module import Block

STEP_LIMIT = 500_000
# More trials than the usual run only while some blocks have not been reached.
USUAL_TRIALS, MOST_TRIALS = 2 * len(STYLES), 8 * len(STYLES)
UNDEFINED_ROUNDS, ROUNDING_ROUNDS = 12, 14
# Inputs that take this share of the step limit are given up for others, if others end sooner.
_FIRST_SHARE = 10
_FEWEST_TRIALS, _SHOWN_OUTPUTS = 6, 8
# The style that ends the most loops.
_TAMEST = 6


class Settings(NamedTuple):
    """`trial` runs that trial alone, and `trace` follows the thread with these IDs in it.

    `ignored` has the keys of outputs and the labels of resources. `fixed` is as in `Trial`.
    With `is_probe`, the first trial that writes something is enough.
    """

    seed: int = 0
    trial: int | None = None
    step_limit: int = STEP_LIMIT
    ignored: frozenset[str] = frozenset()
    fixed: Mapping[str, Mapping[int, int]] = MappingProxyType({})
    trace: tuple[int, ...] = ()
    is_probe: bool = False


class Trials:
    """The first shader is the reference: what is undefined in it may be anything in the second."""

    def __init__(
        self, name: str, subjects: tuple[Subject, Subject], labels: list[Labels], settings: Settings
    ) -> None:
        self._name, self._subjects, self._labels, self._settings = name, subjects, labels, settings
        self._reached: tuple[set[Block], set[Block]] = set(), set()
        self._instructions = [0, 0]
        self._traces: dict[int, Trace] = {}
        self._compared = self._steps = 0
        self._has_written = self._is_racy = False
        self._error: DxpassError | None = None

    def run(self) -> EntryComparison:
        differences: list[RunDifference] = []
        for number, limit in self._schedule():
            if differences := self._compare(
                Trial(self._settings.seed, number, self._settings.fixed), limit
            ):
                break
            if self._has_written and self._settings.is_probe:
                break
        result = EntryComparison(
            self._name,
            "differ" if differences else "agree",
            self._compared,
            (len(self._reached[0]), len(self._reached[1])),
            (len(self._subjects[0].blocks), len(self._subjects[1].blocks)),
            (self._instructions[0], self._instructions[1]),
            tuple(differences),
            traces=tuple(self._traces.values()),
        )
        if differences or self._has_written:
            return result
        if self._error and not self._compared:
            return result._replace(verdict="failed", errors=tuple(self._error.diagnostics))
        can_write = any(subject.can_write for subject in self._subjects)
        return result._replace(verdict="silent" if can_write else "empty")

    def _schedule(self) -> Iterator[tuple[int, int]]:
        """Each trial, with the first shader's step limit. Steps also bound the work in all."""
        first, limit = self._subjects[0], self._settings.step_limit
        if self._settings.trial is not None:
            yield self._settings.trial, limit
            return
        can_write = any(subject.can_write for subject in self._subjects)
        for number in range(MOST_TRIALS):
            is_covered = len(self._reached[0]) == len(first.blocks) and self._has_written
            is_long = self._steps > limit // 4 and self._compared >= _FEWEST_TRIALS
            if is_covered and (self._compared >= USUAL_TRIALS or is_long):
                break
            if self._steps > limit or (number and not can_write and self._compared):
                break
            yield number, limit // _FIRST_SHARE + 20 * len(first.instructions)
        if not self._has_written and self._steps > limit:
            yield _TAMEST, limit

    def _observe(self, side: int, trial: Trial, choices: Choices, limit: int) -> Observation:
        plan, trace = self._subjects[0].plan, None
        if self._settings.trace and not (choices.undefined or choices.rounding):
            trace = self._traces[side] = Trace(*self._settings.trace)
        return self._subjects[side].observe(
            trial, plan, self._labels[side], choices, limit, is_racy=self._is_racy, trace=trace
        )

    def _compare(self, trial: Trial, limit: int) -> list[RunDifference]:
        self._is_racy = False
        first = self._observe(0, trial, Choices(), limit)
        if first.is_racy:
            self._is_racy = True
            first = self._observe(0, trial, Choices(), limit) if first.error else first
        self._steps += first.run.steps
        if first.error:
            self._error = first.error
            return []
        limit = max(self._settings.step_limit, 4 * first.run.steps)
        second = self._observe(1, trial, Choices(is_lenient=first.run.has_strayed), limit)
        self._steps += second.run.steps
        differences = self._fault(first, second) if second.error else self._unequal(first, second)
        if differences is None:
            self._error = second.error or self._error
            return []
        self._compared += 1
        self._has_written |= self._subjects[0].has_written(first)
        for side, seen in enumerate((first, second)):
            self._reached[side].update(seen.report.reached)
            self._instructions[side] += seen.report.lane_instructions
        return differences

    def _undefined_runs(self, first: Observation, *, with_races: bool) -> Iterator[Observation]:
        races, has_effect = first.races() if with_races else None, False
        for round in range(1, UNDEFINED_ROUNDS + 1):
            seen = self._again(0, first, Choices(undefined=round, races=races))
            yield seen
            if not seen.run.is_open:
                return
            # Round 1 also changes the outputs that nothing writes.
            if round > 1 and not has_effect:
                has_effect = bool(seen.error or find_mismatches(first, seen, frozenset()))
            # Most shaders have undefined values that reach no output.
            if round >= PLAIN_ROUNDS and not has_effect:
                return

    def _rounding_runs(self, side: int, usual: Observation) -> Iterator[Observation]:
        for round in range(
            1, 1 + (ROUNDING_ROUNDS if True in self._subjects[side].rounding else 2)
        ):
            yield self._again(side, usual, Choices(rounding=round))

    def _again(self, side: int, usual: Observation, choices: Choices) -> Observation:
        return self._observe(side, usual.run.trial, choices, 2 * usual.run.steps + 2000)

    def _fault(self, first: Observation, second: Observation) -> list[RunDifference] | None:
        """None if the first shader could have faulted too."""
        assert second.error is not None
        has_races = any(each.writes.shared.any() for each in first.written.values())
        for runs in (
            self._undefined_runs(first, with_races=has_races or self._is_racy),
            self._rounding_runs(0, first),
        ):
            for seen in runs:
                if seen.error or seen.run.has_strayed > first.run.has_strayed:
                    self._error = seen.error
                    return None
        fault, trial = second.error.diagnostics[0], first.run.trial.number
        return [RunDifference(self._name, "", "", (), "", "", trial, fault=fault)]

    def _unequal(self, first: Observation, second: Observation) -> list[RunDifference] | None:
        """None if the results depend so much on what is undefined that nothing can be said."""
        found = find_mismatches(first, second, self._settings.ignored)
        # If threads touched memory in the same order, every race ended in the same way.
        is_reordered = first.run.order != second.run.order
        for each in found if is_reordered else ():
            each.excuse_races()
        if not _remaining(found):
            return []
        has_finished = False
        for seen in self._undefined_runs(first, with_races=is_reordered):
            has_finished |= not seen.error
            for each in () if seen.error else found:
                each.excuse_undefined(seen)
            if not _remaining(found):
                return []
        if not has_finished:
            self._error = seen.error
            return None
        # The first shader may be the one whose constants were folded.
        own, other = (subject.rounding for subject in self._subjects)
        for side in range(2 if other[True] > own[True] and not own[False] else 1):
            for seen in self._rounding_runs(side, (first, second)[side]):
                for each in () if seen.error else found:
                    each.excuse_rounding(seen, of_first=side == 0)
                if not _remaining(found):
                    return []
        return [self._difference(each) for each in _remaining(found)[:_SHOWN_OUTPUTS]]

    def _difference(self, found: Mismatches) -> RunDifference:
        output, thread, index = found.describe()
        run = found.first.run
        if thread is None:
            thread = self._thread_of(output, index, found.first)
        expected, actual = (
            _spelled(values[:1]) if found.is_written(seen) else "nothing"
            for values, seen in ((found.expected, found.first), (found.found, found.second))
        )
        name, ids = (run if thread < run.thread_count else found.second.run).thread(thread)
        if index and not output.startswith(CALLS) and self._subjects[0].entry.stage in GROUP_STAGES:
            name = name.partition(" of ")[2]
        others = len(found.places) - 1
        return RunDifference(
            self._name, output, name, ids, expected, actual, run.trial.number, others
        )

    def _thread_of(self, output: str, index: tuple[int, ...], seen: Observation) -> int:
        """The thread that made a stage's output; for a group, its first."""
        entry, batches = self._subjects[0].entry, seen.run.batches
        if output.startswith(CALLS):
            return index[0]
        if entry.stage is Stage.hull:
            if output.startswith(PATCH):
                return batches[-1][0] + index[0]
            return index[0] * entry.hull.output_points + index[1]
        if entry.stage is Stage.geometry:
            return index[0] * max(1, entry.geometry.instances) + index[1]
        is_grouped = entry.stage in GROUP_STAGES
        return index[0] * (batches[0][1].launch.group_size if is_grouped else 1)


def _remaining(found: list[Mismatches]) -> list[Mismatches]:
    return [each for each in found if len(each.places)]


def _spelled(value: Array) -> str:
    number = value[0]
    if value.dtype.kind in "fb" or 0 <= number < 1 << 16:
        return str(number)
    return f"{number} ({int(unsigned(np.ascontiguousarray(value))[0]):#x})"
