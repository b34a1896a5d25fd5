"""`-verify-behavior`: finds the first pass that changes what a shader computes."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.execute.harness.buffers import Buffer
from dxpass.execute.harness.pipeline_file import read_pipeline
from dxpass.execute.harness.pipeline_run import run_file
from dxpass.execute.harness.results import Rule, differences
from dxpass.execute.options import Options
from dxpass.ir.diagnostics import Diagnostic, DxpassError, diagnose
from dxpass.pipeline.manager import Observer, Unit
from dxpass.pipeline.running import as_dxil
from dxpass.pipeline.steps import Group, PassStep


class VerifyBehavior(Observer):
    """After each top-level step, the buffers must be what the input module left in them.

    They must match bit for bit, unless one of the file's `Results` gives a buffer a tolerance.
    """

    def __init__(self, path: str) -> None:
        self._file = read_pipeline(path)
        self._rules = {result.actual: result.rule for result in self._file.results}

    def start(self, cx: Context) -> None:
        self._warned: set[str] = set()
        self._original = self._run(cx, "-verify-behavior cannot run the shader as it was given")

    def after(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if depth > 0 or cx.module.version == self._version:
            return
        buffers = self._run(cx, f"the shader no longer runs after the pass '{step.text}'")
        notes = [line for name in buffers for line in self._changes(buffers[name])]
        if notes:
            message = f"the pass '{step.text}' changed the shader's results"
            raise DxpassError([diagnose("error", unit, message, notes=notes)])

    def _run(self, cx: Context, failure: str) -> dict[str, Buffer]:
        self._version = cx.module.version
        try:
            outcome = run_file(as_dxil(cx.module), self._file, Options())
        except DxpassError as error:
            error.diagnostics.append(Diagnostic("error", failure))
            raise
        for warning in outcome.warnings:
            if warning.message not in self._warned:
                self._warned.add(warning.message)
                cx.diagnostics.append(warning)
        return outcome.buffers

    def _changes(self, buffer: Buffer) -> list[str]:
        original = self._original[buffer.name]
        lines = differences(buffer, original.data, self._rules.get(buffer.name, Rule()))
        if buffer.counts() != original.counts():
            lines.append(
                f"{buffer.name}'s counter: expected {original.counts()}, got {buffer.counts()}"
            )
        return lines
