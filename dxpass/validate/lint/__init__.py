"""Finds code that passes the validator, but that works on one GPU and fails on another."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from dxpass.core.context import Context
from dxpass.ir.diagnostics import Diagnostic, without_repeats
from dxpass.ir.module import Module
from dxpass.validate.lint.control_rules import divergent_barriers, divergent_derivatives
from dxpass.validate.lint.findings import Finding, Reporter
from dxpass.validate.lint.index_rules import non_uniform_indices


class LintRule(NamedTuple):
    summary: str
    find: Callable[[Module, Context], Iterator[Finding]]


RULES = {
    "Lint.DivergentBarrier": LintRule(
        "A barrier waits for the whole group, but only some of its threads may reach it.",
        divergent_barriers,
    ),
    "Lint.DivergentDerivative": LintRule(
        "A derivative is taken where only some lanes of a quad may be active.",
        divergent_derivatives,
    ),
    "Lint.NonUniformIndex": LintRule(
        "A resource's index differs within a wave, but lacks NonUniformResourceIndex.",
        non_uniform_indices,
    ),
}


def lint_warnings(module: Module, cx: Context, rules: Iterable[str]) -> list[Diagnostic]:
    """What these rules find, in the order of the source. The module is left as it is."""
    if has_unpromoted_locals(module):
        from dxpass.rewrite.locals.promotion import promote_variables

        module = module.clone()
        cx = Context(module)
        promote_variables(module, cx)
    reporter = Reporter(module, cx)
    found = [
        reporter.warning(each, name) for name in rules for each in RULES[name].find(module, cx)
    ]
    return without_repeats(sorted(found, key=lambda each: each.location[:3]))


def has_unpromoted_locals(module: Module) -> bool:
    """Unoptimized code keeps its values in memory, where uniformity ignores the stores' order."""
    starts = [function.blocks[0] for function in module.definitions()]
    return not module.typed_pointers and any(
        inst.opcode == "alloca" for block in starts for inst in block
    )
