"""Runs the linter as a step of a pipeline. Its rules are in `validate/lint/`."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module


@module_pass("lint")
def lint(
    module: Module,
    cx: Context,
    *,
    DivergentBarrier: bool = True,
    DivergentDerivative: bool = True,
    NonUniformIndex: bool = True,
) -> None:
    """Warn about code that is valid, but that may fail on some GPUs because threads diverge.

    `lint<no-NonUniformIndex>` switches a rule off.
    """
    from dxpass.validate.lint import lint_warnings

    wanted = {
        "Lint.DivergentBarrier": DivergentBarrier,
        "Lint.DivergentDerivative": DivergentDerivative,
        "Lint.NonUniformIndex": NonUniformIndex,
    }
    cx.diagnostics += lint_warnings(module, cx, [rule for rule in wanted if wanted[rule]])
