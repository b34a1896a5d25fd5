"""Turns what a rule finds into a warning at its line of HLSL, with notes that explain it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dxpass.analysis.divergence import Reason, uniformity
from dxpass.analysis.divergence.launches import launches
from dxpass.core.context import Context
from dxpass.dxil.model.source_text import SourceText
from dxpass.dxil.operations.info import OpInfo
from dxpass.dxil.operations.intrinsics import operation_behind
from dxpass.ir.constants import Constant
from dxpass.ir.diagnostics import Diagnostic, inlining_notes, source_chain
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Module
from dxpass.ir.values import Argument, Value

# A longer explanation keeps its first steps, and its last, which says where the divergence starts.
_MOST_NOTES = 6


class Finding(NamedTuple):
    """`culprit` is the value or block that should have been uniform."""

    inst: Instruction
    message: str
    culprit: Value


def live_operations(module: Module, cx: Context) -> Iterator[tuple[Instruction, OpInfo]]:
    """The operations, in either dialect, of the functions that something can call."""
    live = cx.get(launches, module).threads
    for function in module.definitions():
        for inst in function.instructions() if function in live else ():
            if inst.callee and (op := operation_behind(inst)):
                yield inst, op


class Reporter:
    def __init__(self, module: Module, cx: Context) -> None:
        self._module = module
        self._facts = cx.get(uniformity, module).evident

    @cached_property
    def _text(self) -> SourceText:
        return SourceText(self._module)

    def warning(self, finding: Finding, rule: str) -> Diagnostic:
        reasons = self._facts.why(finding.culprit, most=_MOST_NOTES)
        warning = self._at(finding.inst, "warning", finding.message)
        notes = (*inlining_notes(warning.source), *warning.notes)
        related = tuple(dict.fromkeys(map(self._note, reasons)))
        return warning._replace(code=rule, notes=notes, related=related)

    def _note(self, reason: Reason) -> Diagnostic:
        return self._at(reason.place, "note", reason.text)._replace(notes=())

    def _at(self, place: Value, severity: str, message: str) -> Diagnostic:
        if isinstance(place, Block):
            place = next((inst for inst in place if source_chain(inst)), place)
        assert isinstance(place, Instruction | Block | Argument | Constant)
        return self._text.diagnose(severity, place, message)
