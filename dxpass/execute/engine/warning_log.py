"""The warnings of a run, and where in the source a message stands."""

from __future__ import annotations

from collections import Counter
from enum import Enum
from functools import cached_property

from dxpass.dxil.model.source_text import SourceText
from dxpass.ir.diagnostics import Diagnostic, inlining_notes, source_chain, without_repeats
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module

# Without debug info, each copy of an unrolled loop's body is a place of its own.
MOST_OF_A_KIND = 20


class Hazard(Enum):
    """What a warning is about. The value ends its message."""

    non_uniform_index = "Run.NonUniformIndex"
    divergent_derivative = "Run.DivergentDerivative"
    resource_race = "Run.ResourceRace"
    groupshared_race = "Run.GroupsharedRace"
    out_of_bounds = "Run.OutOfBounds"
    misaligned = "Run.Misaligned"
    limit = "Run.Limit"


class WarningLog:
    """It keeps the first warning of each kind for each instruction."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._seen: set[tuple[Instruction, Hazard]] = set()
        self._found: list[Diagnostic] = []
        # The first message for each place in the source.
        self._messages: dict[tuple[object, Hazard], str] = {}
        self._places: Counter[Hazard] = Counter()

    @cached_property
    def _source(self) -> SourceText:
        return SourceText(self._module)

    def at(self, severity: str, inst: Instruction, message: str) -> Diagnostic:
        """At the line of HLSL, or without debug info at the line of IR."""
        found = self._source.diagnose(severity, inst, message)
        return found._replace(notes=(*inlining_notes(found.source), *found.notes))

    def has(self, inst: Instruction, hazard: Hazard) -> bool:
        """Whether it would take no such warning any more."""
        return (inst, hazard) in self._seen or self._is_full(hazard)

    def add(self, inst: Instruction, hazard: Hazard, message: str, *related: Diagnostic) -> None:
        """Copies of a piece of source take the first one's message, so that they merge."""
        if self.has(inst, hazard):
            return
        self._seen.add((inst, hazard))
        key = source_chain(inst)[:1] or inst, hazard
        if key not in self._messages:
            self._places[hazard] += 1
            self._messages[key] = message
        if not self._is_full(hazard):
            warning = self.at("warning", inst, self._messages[key])
            self._found.append(warning._replace(code=hazard.value, related=related))

    def _is_full(self, hazard: Hazard) -> bool:
        return self._places[hazard] > MOST_OF_A_KIND

    def merged(self) -> list[Diagnostic]:
        rest = f"only the first {MOST_OF_A_KIND} warnings of this kind are shown"
        notes = [
            Diagnostic("note", rest, code=each.value) for each in Hazard if self._is_full(each)
        ]
        return without_repeats([*self._found, *notes])
