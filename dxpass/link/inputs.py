"""What linking, checking and trimming all do with the modules that they take and give."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable

from dxpass.ir.diagnostics import Diagnostic, DxpassError, DxpassWarning, without_repeats
from dxpass.ir.module import Module
from dxpass.pipeline.manager import PassManager
from dxpass.pipeline.output_checks import check_output

Warn = Callable[[Diagnostic], object]


def warn_in_python(warning: Diagnostic) -> None:
    warnings.warn(DxpassWarning(warning), stacklevel=2)


def run_passes(module: Module, pipeline: str, warn: Warn) -> None:
    for warning in PassManager(pipeline).run(module).diagnostics:
        warn(warning)


def dxil_copy(module: Module, warn: Warn) -> Module:
    """A copy to work on. clang's IR is legalized first."""
    made = module.clone()
    if not made.typed_pointers:
        run_passes(made, "legalize", warn)
    return made


def require_valid(module: Module, note: str) -> None:
    """Raise the validator's errors, with a note on what they mean here."""
    module.must_be_valid = True
    try:
        check_output(module, "obj")
    except DxpassError as error:
        errors = [each for each in error.diagnostics if each.severity == "error"]
        raise DxpassError([*errors, Diagnostic("note", note)]) from None


def settle(findings: Iterable[Diagnostic], warn: Warn) -> None:
    """Raise all the findings if one is an error, and otherwise pass them on as warnings."""
    findings = without_repeats(findings)
    if any(each.severity == "error" for each in findings):
        raise DxpassError(findings)
    for each in findings:
        warn(each)
