"""Inlining. `rewrite/inline_policy.py` chooses the calls, and `rewrite/inliner.py` copies."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.rewrite.inline_policy import inline_module


@module_pass("inline")
def inline(module: Module, cx: Context) -> None:
    """Replace calls by their callees' bodies, and delete the internal functions left unused.

    A `noinline` function stays a function if the target allows its signature. Recursion that an
    entry point or export can reach is an error.
    """
    inline_module(module, cx)
