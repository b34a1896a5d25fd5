"""The tools for changing IR. `docs/toolkit.md` shows them at work."""

from typing import TYPE_CHECKING

from dxpass.lazy import lazy_exports

if TYPE_CHECKING:
    from dxpass.dxil.operations.effects import erase_if_dead as erase_if_dead
    from dxpass.ir.builder import Builder as Builder
    from dxpass.ir.clone import Cloner as Cloner
    from dxpass.ir.clone import clone_function as clone_function
    from dxpass.ir.dominance import erase_unreachable_blocks as erase_unreachable_blocks
    from dxpass.rewrite.cfg import ensure_preheader as ensure_preheader
    from dxpass.rewrite.cfg import split_block as split_block
    from dxpass.rewrite.cfg import split_edge as split_edge
    from dxpass.rewrite.cfg import split_predecessors as split_predecessors
    from dxpass.rewrite.copy_rules import may_copy as may_copy
    from dxpass.rewrite.copy_rules import may_merge as may_merge
    from dxpass.rewrite.folding.constants import fold_constants as fold_constants
    from dxpass.rewrite.motion import may_speculate as may_speculate
    from dxpass.rewrite.motion import move_before as move_before
    from dxpass.rewrite.patterns import Pattern as Pattern
    from dxpass.rewrite.patterns import apply_patterns as apply_patterns
    from dxpass.rewrite.patterns import pattern as pattern
    from dxpass.rewrite.signatures import update_signatures as update_signatures
    from dxpass.rewrite.simplification import simplify_function as simplify_function
    from dxpass.rewrite.ssa_repair import repair_ssa as repair_ssa
    from dxpass.rewrite.stored_flags import refresh_flags as refresh_flags
else:
    __all__, __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "dxil.operations.effects": ["erase_if_dead"],
            "ir.builder": ["Builder"],
            "ir.clone": ["Cloner", "clone_function"],
            "ir.dominance": ["erase_unreachable_blocks"],
            "rewrite.cfg": ["ensure_preheader", "split_block", "split_edge", "split_predecessors"],
            "rewrite.copy_rules": ["may_copy", "may_merge"],
            "rewrite.folding.constants": ["fold_constants"],
            "rewrite.motion": ["may_speculate", "move_before"],
            "rewrite.patterns": ["Pattern", "apply_patterns", "pattern"],
            "rewrite.signatures": ["update_signatures"],
            "rewrite.simplification": ["simplify_function"],
            "rewrite.ssa_repair": ["repair_ssa"],
            "rewrite.stored_flags": ["refresh_flags"],
        },
    )
