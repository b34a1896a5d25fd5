"""Constant propagation through branches and loops."""

from dxpass.analysis.control_flow import dominators
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.module import Function
from dxpass.passes.optimize.propagate_constants.branch_conditions import apply_branch_conditions
from dxpass.passes.optimize.propagate_constants.sparse_solver import constant_phis
from dxpass.rewrite.simplification import simplify_function


@function_pass("propagate-constants")
def propagate_constants(function: Function, cx: Context) -> None:
    """Fold the values that are constant on every path that can run, or under a branch.

    After `if (x == 3)`, x is 3, and after `if (x < 4)`, `x < 8` is true.
    """
    if len(function.blocks) == 1:
        return
    constants = constant_phis(function)
    for phi, constant in constants.items():
        phi.replace_with(constant)
    count = len(constants) + apply_branch_conditions(cx.get(dominators, function))
    if count:
        cx.count("values found constant", count)
        simplify_function(function, cx)
