"""Regroups sums and products where that saves instructions."""

from __future__ import annotations

from dxpass.analysis.loop_forest import loops
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import Function
from dxpass.passes.optimize.reassociate.emission import Emitter
from dxpass.passes.optimize.reassociate.polynomials import (
    Expansion,
    is_arithmetic,
    is_inner,
    is_root,
)
from dxpass.passes.optimize.reassociate.shared_pairs import share_pairs
from dxpass.rewrite.simplification import simplify_function

# A pair that has become one value may be part of a further pair.
_MOST_ROUNDS = 3


@function_pass("reassociate")
def reassociate(function: Function, cx: Context) -> None:
    """Gather the constants, like terms and common factors of each sum of products.

    Operands are also paired so that several sums or products can share the pair, or licm hoist it.
    It changes floating-point code only under fast-math flags, and never makes it longer.
    """
    forest = cx.get(loops, function)
    for _ in range(_MOST_ROUNDS):
        saved = regrouped = 0
        for block in forest.order:
            roots = [inst for inst in block if inst.users and is_arithmetic(inst)]
            saved += sum(_shorten(inst) for inst in roots if inst.users and is_root(inst))
            regrouped += share_pairs(block, forest.loop_of(block))
        if not (saved or regrouped):
            return
        cx.count("instructions saved", saved)
        cx.count("chains regrouped", regrouped)
        simplify_function(function, cx)
        forest = cx.get(loops, function)


def _shorten(root: Instruction) -> int:
    """Build the expression anew, and keep whichever is shorter. Returns the instructions saved."""
    if not any(map(is_inner, root.operands)):
        return 0
    for distribute in (True, False):
        expansion, emitter = Expansion(root, distribute=distribute), Emitter(root)
        result = emitter.emit(expansion.terms)
        saved = len(expansion.absorbed) - len(emitter.built)
        if saved > 0 and emitter.is_faithful:
            root.replace_uses_with(result)
            erase_all(expansion.absorbed)
            return saved
        erase_all(emitter.built)
    return 0
