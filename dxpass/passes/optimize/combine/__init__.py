"""Peephole rewrites that may add instructions, as long as they remove at least as many."""

from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.module import Function
from dxpass.passes.optimize.combine import choices, floats, integers, vectors
from dxpass.rewrite.simplification import simplify_function

_PATTERNS = (*integers.PATTERNS, *floats.PATTERNS, *choices.PATTERNS, *vectors.PATTERNS)


@function_pass("combine")
def combine(function: Function, cx: Context) -> None:
    """Rewrite short sequences of arithmetic, comparisons, selects and shuffles into shorter ones.

    Floating-point algebra needs fast-math flags, and leaves precise operations alone.
    """
    simplify_function(function, cx, patterns=_PATTERNS)
