"""The general clean-up: rounds of value numbering, dead code elimination and block merging."""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.analysis.control_flow import block_order, dominators
from dxpass.analysis.convergence import loop_bound_instructions
from dxpass.analysis.memory_effects import PurityCache
from dxpass.core.context import Context
from dxpass.ir.module import Function, Global
from dxpass.rewrite.endless_loops import give_loops_exits
from dxpass.rewrite.guarded_breaks import keep_in_loops
from dxpass.rewrite.patterns import Pattern, apply_patterns
from dxpass.rewrite.rejected_constants import hide_rejected_constants
from dxpass.rewrite.required_uses import (
    restore_output_stores,
    restore_resource_uses,
    written_columns,
)
from dxpass.rewrite.simplification.block_merging import remove_needless_blocks
from dxpass.rewrite.simplification.dead_code import remove_dead_code
from dxpass.rewrite.simplification.value_numbering import ValueNumbering
from dxpass.rewrite.symbols import erase_orphans, symbols_used_by

# One round follows a chain of any length. Another is needed only when the blocks or a loop's
# phis have changed; the limit keeps the cost linear.
_MOST_ROUNDS = 8


def simplify_function(
    function: Function, cx: Context, *, patterns: Sequence[Pattern] = (), speculate: bool = False
) -> None:
    """Do the work of the pass `simplify`, as the last step of a pass that changes code.

    It folds what the pass has made constant, erases the blocks that it has cut off, and keeps
    valid DXIL valid. It applies any `patterns` in each of its rounds.

    With `speculate`, a short branch may become selects even where a thread then
    runs more instructions.
    """
    purity, once_used = PurityCache(), symbols_used_by(function)
    bound = loop_bound_instructions(function, cx)
    columns = written_columns(function) if len(function.blocks) > 1 else {}
    has_lost_edges = False
    # A pattern may call an operation that is new to the function, and a later round drop the call.
    declared: list[Global] = []
    _remove_unreachable_blocks(function, cx)
    for _ in range(_MOST_ROUNDS):
        numbering = ValueNumbering(
            cx.get(block_order, function), cx.get(dominators, function), purity
        )
        numbering.run()
        cx.count("instructions folded", numbering.folded + numbering.phis_removed)
        cx.count("values shared", numbering.shared)
        cx.count("branches folded", numbering.branches.count)
        _remove_unreachable_blocks(function, cx)
        cx.count("dead instructions deleted", remove_dead_code(function, purity))
        rewritten = apply_patterns(function, patterns) if patterns else 0
        cx.count("patterns applied", rewritten)
        declared += symbols_used_by(function) if rewritten else ()
        removed = remove_needless_blocks(function, cx.get(block_order, function), speculate)
        cx.count("blocks merged", removed)
        has_lost_edges |= numbering.branches.count > 0
        if not (numbering.branches.count or numbering.phis_removed or removed or rewritten):
            break
    if has_lost_edges:
        cx.count("breaks guarded", keep_in_loops(function, bound, cx))
        give_loops_exits(function, cx.get(block_order, function))
    restore_output_stores(function, columns)
    restore_resource_uses(function, once_used)
    hide_rejected_constants(function, cx)
    erase_orphans(function.module, [*once_used, *declared])


def _remove_unreachable_blocks(function: Function, cx: Context) -> None:
    reachable = set(cx.get(block_order, function))
    if len(reachable) < len(function.blocks):
        cx.count("unreachable blocks deleted", len(function.blocks) - len(reachable))
        function.erase_blocks([block for block in function.blocks if block not in reachable])
