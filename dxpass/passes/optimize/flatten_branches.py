"""If-conversion: short arms run whichever way their branch goes."""

from __future__ import annotations

from dxpass.analysis.control_flow import block_order
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Block, Function
from dxpass.rewrite.motion import may_speculate, move_before
from dxpass.rewrite.simplification import simplify_function
from dxpass.rewrite.simplification.block_merging import fits_selects, is_arm

# A round flattens one level of a nest.
_MOST_ROUNDS = 3
_SLOW = ("call", "fdiv", "frem")


@function_pass("flatten-branches")
def flatten_branches(function: Function, cx: Context, *, threshold: int = 2) -> None:
    """Turn a branch into selects if its arms hold only a little cheap arithmetic.

    An arm may hold `threshold` instructions, or one for each select. A thread that took the shorter
    arm then runs more instructions than before. [branch] and [flatten] are left to the driver.
    """
    for _ in range(_MOST_ROUNDS if len(function.blocks) > 1 else 0):
        blocks = len(function.blocks)
        chosen = [(block, _cheap_arms(block, threshold)) for block in cx.get(block_order, function)]
        if not any(arms for _, arms in chosen):
            return
        for block, arms in chosen:
            for inst in [inst for arm in arms for inst in _code(arm)]:
                move_before(inst, block.terminator)
        simplify_function(function, cx, speculate=True)
        cx.count("blocks removed", blocks - len(function.blocks))


def _cheap_arms(block: Block, threshold: int) -> list[Block]:
    end = block.terminator
    arms = [target for target in end.targets if is_arm(target) and not target.phis()]
    if end.opcode != "br" or len(end.targets) != 2 or not arms:
        return []
    join, other = (to.successors[0] if to in arms else to for to in end.targets)
    if join is not other:
        return []
    sources = [target if target in arms else block for target in end.targets]
    differing = fits_selects(end, join, sources)
    is_cheap = differing is not None and all(
        len(code) <= max(threshold, len(differing))
        and all(inst.opcode not in _SLOW and may_speculate(inst) for inst in code)
        for code in map(_code, arms)
    )
    return arms if is_cheap else []


def _code(arm: Block) -> list[Instruction]:
    return [inst for inst in arm.instructions()[:-1] if not is_debug_intrinsic(inst.intrinsic)]
