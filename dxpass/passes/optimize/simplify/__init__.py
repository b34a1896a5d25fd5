"""The general clean-up: a few rounds of the value sweep, dead code and block removal."""

from __future__ import annotations

from dxpass.analysis.behaviour import Behaviours
from dxpass.analysis.control_flow import block_order, dominators
from dxpass.analysis.convergence import loop_bound_instructions
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.module import Function
from dxpass.passes.optimize.simplify.block_merging import remove_needless_blocks
from dxpass.passes.optimize.simplify.dead_code import remove_dead_code
from dxpass.passes.optimize.simplify.value_numbering import ValueSweep
from dxpass.rewrite.endless_loops import give_loops_exits
from dxpass.rewrite.guarded_breaks import keep_in_loops
from dxpass.rewrite.rejected_constants import hide_rejected_constants
from dxpass.rewrite.required_uses import (
    restore_output_stores,
    restore_resource_uses,
    written_columns,
)
from dxpass.rewrite.symbols import erase_orphans, symbols_used_by

# One sweep follows a chain of any length. Another is needed only when the blocks or a loop's
# phis have changed; the limit keeps the cost linear.
_MOST_ROUNDS = 8


@function_pass("simplify")
def simplify(function: Function, cx: Context) -> None:
    """Fold constants and branches, merge equal values and drop dead code.

    Precise arithmetic keeps its results. Wave operations, derivatives and barriers are never moved,
    merged or let out of their loops. Declarations and variables go with their last use. An index
    that turns out to be out of range gets a warning, and stays a variable for the validator's sake.
    """
    kinds, once_used = Behaviours(), symbols_used_by(function)
    bound = loop_bound_instructions(function, cx)
    columns = written_columns(function) if len(function.blocks) > 1 else {}
    has_lost_edges = False
    _remove_unreachable_blocks(function, cx)
    for _ in range(_MOST_ROUNDS):
        sweep = ValueSweep(cx.get(block_order, function), cx.get(dominators, function), kinds)
        sweep.run()
        cx.count("instructions folded", sweep.folded + sweep.phis_removed)
        cx.count("values shared", sweep.shared)
        cx.count("branches folded", sweep.branches.count)
        _remove_unreachable_blocks(function, cx)
        cx.count("dead instructions deleted", remove_dead_code(function, kinds))
        removed = remove_needless_blocks(function, cx.get(block_order, function))
        cx.count("blocks merged", removed)
        has_lost_edges |= sweep.branches.count > 0
        if not (sweep.branches.count or sweep.phis_removed or removed):
            break
    if has_lost_edges:
        cx.count("breaks guarded", keep_in_loops(function, bound, cx))
        give_loops_exits(function, cx.get(block_order, function))
    restore_output_stores(function, columns)
    restore_resource_uses(function, once_used)
    hide_rejected_constants(function, cx)
    erase_orphans(function.module, once_used)


def _remove_unreachable_blocks(function: Function, cx: Context) -> None:
    reachable = set(cx.get(block_order, function))
    if len(reachable) < len(function.blocks):
        cx.count("unreachable blocks deleted", len(function.blocks) - len(reachable))
        function.erase_blocks([block for block in function.blocks if block not in reachable])
