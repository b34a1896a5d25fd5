"""Operations that need all the threads of a group or quad, in code that only some of them reach."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.analysis.derivatives import needs_whole_quad
from dxpass.analysis.divergence import Scope, uniformity
from dxpass.analysis.divergence.launches import launches
from dxpass.core.context import Context
from dxpass.dxil.operations.barriers import GROUP_SYNC
from dxpass.dxil.operations.traits import Trait
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.validate.lint.findings import Finding, live_operations


def divergent_barriers(module: Module, cx: Context) -> Iterator[Finding]:
    facts = cx.get(uniformity, module).evident
    for call, op in live_operations(module, cx):
        if Trait.barrier in op.traits and _waits_for_the_group(call):
            threads = cx.get(launches, module).threads[call.function]
            is_one_wave = threads.group_size is not None and threads.group_size <= threads.wave
            if not facts.is_uniform(call.parent, Scope.WAVE if is_one_wave else Scope.GROUP):
                message = (
                    "only some threads of a group may reach this barrier, which waits for all; "
                    "move it out of the divergent code"
                )
                yield Finding(call, message, call.parent)


def divergent_derivatives(module: Module, cx: Context) -> Iterator[Finding]:
    facts = cx.get(uniformity, module).evident
    for call, op in live_operations(module, cx):
        if Trait.gradient not in op.traits or facts.is_uniform(call.parent, Scope.QUAD):
            continue
        if not needs_whole_quad(call, op):
            continue
        what, advice = f"the derivatives that {op} takes are", ", or give it gradients or a level"
        if Trait.deriv in op.traits:
            what, advice = "this derivative is", ""
        message = (
            f"{what} undefined where only some lanes of a quad are active; "
            f"move it out of the divergent code{advice}"
        )
        yield Finding(call, message, call.parent)


def _waits_for_the_group(barrier: Instruction) -> bool:
    if barrier.intrinsic:
        return barrier.intrinsic.endswith(".with.group.sync")
    return bool((int_value(barrier.args[-1]) or 0) & GROUP_SYNC)
