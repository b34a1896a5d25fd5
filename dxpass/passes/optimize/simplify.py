"""The general clean-up. `rewrite/simplification/` does the work."""

from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.module import Function
from dxpass.rewrite.simplification import simplify_function


@function_pass("simplify")
def simplify(function: Function, cx: Context, *, speculate: bool = True) -> None:
    """Fold constants and branches, merge equal values and drop dead code.

    Precise arithmetic keeps its results. Wave operations, derivatives and barriers are never moved,
    merged or let out of their loops. Declarations and variables go with their last use. An index
    that turns out to be out of range gets a warning, and stays a variable for the validator's sake.
    With no-speculate, a branch becomes selects only if no thread then runs more instructions.
    """
    simplify_function(function, cx, speculate=speculate)
