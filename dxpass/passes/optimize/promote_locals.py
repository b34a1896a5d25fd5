"""Scalar replacement of aggregates and mem2reg, as one pass."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.rewrite.locals.promotion import promote_variables


@module_pass("promote-locals")
def promote_locals(module: Module, cx: Context) -> None:
    """Turn local variables into SSA values, member by member.

    That takes constant offsets and an address that goes nowhere else. A static variable counts as
    local if one entry point alone uses it. A number that is read before it is written reads 0.
    """
    promote_variables(module, cx)
