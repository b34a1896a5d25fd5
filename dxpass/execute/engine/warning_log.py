"""The warnings of a run, and where in the source a message stands."""

from __future__ import annotations

from enum import Enum
from functools import cached_property

from dxpass.dxil.model.source_text import SourceText
from dxpass.ir.diagnostics import Diagnostic, inlining_notes, without_repeats
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module


class Hazard(Enum):
    """What a warning is about. The value ends its message."""

    non_uniform_index = "Run.NonUniformIndex"
    divergent_derivative = "Run.DivergentDerivative"
    resource_race = "Run.ResourceRace"
    groupshared_race = "Run.GroupsharedRace"
    out_of_bounds = "Run.OutOfBounds"
    limit = "Run.Limit"


class WarningLog:
    """It keeps the first warning of each kind for each instruction."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._found: dict[tuple[Instruction, Hazard], Diagnostic] = {}

    @cached_property
    def _source(self) -> SourceText:
        return SourceText(self._module)

    def at(self, severity: str, inst: Instruction, message: str) -> Diagnostic:
        """At the line of HLSL, or without debug info at the line of IR."""
        found = self._source.diagnose(severity, inst, message)
        return found._replace(notes=(*inlining_notes(found.source), *found.notes))

    def has(self, inst: Instruction, hazard: Hazard) -> bool:
        return (inst, hazard) in self._found

    def add(self, inst: Instruction, hazard: Hazard, message: str, *related: Diagnostic) -> None:
        if not self.has(inst, hazard):
            warning = self.at("warning", inst, message)
            self._found[inst, hazard] = warning._replace(code=hazard.value, related=related)

    def merged(self) -> list[Diagnostic]:
        """Copies of a piece of source count as one, though their messages name other threads."""
        firsts: dict[object, Diagnostic] = {}
        found = []
        for each in self._found.values():
            first = firsts.setdefault((each.code, each.source[0]) if each.source else each, each)
            found.append(each._replace(message=first.message))
        return without_repeats(found)
