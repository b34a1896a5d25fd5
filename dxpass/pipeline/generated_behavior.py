"""`-verify-behavior` without a file: compares the shader before and after each pass."""

from __future__ import annotations

from dxpass.behavior.comparison import compare_modules
from dxpass.behavior.results import EntryComparison, RunComparison
from dxpass.behavior.trials import Settings
from dxpass.core.context import Context
from dxpass.dxil.model.resources import Resource
from dxpass.ir.diagnostics import Diagnostic, DxpassError, diagnose
from dxpass.ir.module import Function, Module
from dxpass.pipeline.manager import Observer, Unit
from dxpass.pipeline.running import as_dxil
from dxpass.pipeline.steps import Group, PassStep


class VerifyGeneratedBehavior(Observer):
    """It knows what passes change on purpose: registers, fixed constants and new resources."""

    def start(self, cx: Context) -> None:
        failure = "-verify-behavior cannot run the shader as it was given"
        self._before = self._snapshot(cx, failure)
        self._least: dict[str, EntryComparison] = {}
        probe = compare_modules(self._before, self._before, Settings(is_probe=True))
        _require_agreement(probe, cx.module, failure)

    def before(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if depth == 0:
            self._fixed: dict[Resource, dict[int, int]] = {}
        if isinstance(step, PassStep) and step.name == "specialize" and cx.module.typed_pointers:
            from dxpass.passes.edit.specialize import fixed_buffers

            settings = {key: str(value) for key, value in step.options.items()}
            for buffer, _, fixed in fixed_buffers(cx.module, cx, settings):
                self._fixed[buffer.resource] = {at: byte.value for at, byte in fixed.items()}

    def after(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        if depth > 0 or cx.module.version == self._version:
            return
        failure = f"the shader no longer runs after the pass '{step.text}'"
        before, self._before = self._before, self._snapshot(cx, failure)
        result = compare_modules(
            before,
            self._before,
            Settings(),
            keeps_ids=step.name == "rebind",
            ignores_new_resources=True,
            reaching=unit.name if isinstance(unit, Function) else None,
            fixed=self._fixed,
        )
        if result.differences:
            raise DxpassError([_change(result, step, unit)])
        # A pass may leave a shader that writes nothing, by fixing a constant.
        if any(entry.verdict == "failed" for entry in result.entries):
            _require_agreement(result, unit, failure)
        for entry in result.entries:
            if entry.verdict == "silent":
                message = (
                    f"the pass '{step.text}' is unchecked in {entry.name}, which wrote nothing"
                )
                cx.diagnostics.append(diagnose("warning", unit, message))
            elif entry.verdict == "agree":
                self._least[entry.name] = min(self._least.get(entry.name, entry), entry, key=_share)

    def finish(self, cx: Context) -> None:
        for name, entry in self._least.items():
            message = (
                f"each pass kept the results of {name}; the inputs reached at least "
                f"{_share(entry):.0%} of its blocks"
            )
            cx.diagnostics.append(diagnose("remark", cx.module, message))

    def _snapshot(self, cx: Context, failure: str) -> Module:
        self._version = cx.module.version
        try:
            return cx.module.clone() if cx.module.typed_pointers else as_dxil(cx.module)
        except DxpassError as error:
            error.diagnostics.append(Diagnostic("error", failure))
            raise


def _share(entry: EntryComparison) -> float:
    return entry.reached[0] / entry.blocks[0]


def _require_agreement(result: RunComparison, unit: Unit, failure: str) -> None:
    if not result.agrees:
        faulty = [entry for entry in result.entries if entry.verdict != "agree"]
        notes = [str(entry._replace(errors=())) for entry in faulty]
        errors = [error for entry in faulty for error in entry.errors]
        raise DxpassError([*errors, diagnose("error", unit, failure, notes=notes)])


def _change(result: RunComparison, step: PassStep | Group, unit: Unit) -> Diagnostic:
    first, faults = result.differences[0], [x.fault for x in result.differences if x.fault]
    replay = f"dxpass-diff --run --trial={first.trial}"
    if first.ids:
        replay += f" --trace={','.join(map(str, first.ids))}"
    if len(result.entries) > 1:
        replay += f" --entry={first.entry}"
    notes = [
        *[f"{each.entry}: {each}".partition("\n")[0] for each in result.differences],
        f"to replay, save the shader as A before the pass and as B after it: {replay} A B",
    ]
    error = diagnose(
        "error", unit, f"the pass '{step.text}' changed the shader's results", notes=notes
    )
    return error._replace(related=tuple(faults))
