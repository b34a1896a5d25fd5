"""What the source says about unrolling a loop."""

from __future__ import annotations

from typing import NamedTuple

from dxpass import Instruction
from dxpass.analysis import Loop
from dxpass.ir import MDNode, int_value

LOOP = "llvm.loop"
_PREFIX = "llvm.loop.unroll."


class Hint(NamedTuple):
    """`[loop]` forbids unrolling, `[unroll]` asks for it, and `[unroll(n)]` gives a count too."""

    forbids: bool = False
    asks: bool = False
    times: int = 0


def hinted_branches(loop: Loop) -> list[Instruction]:
    """A hint stands on a branch back to the header, or before it if DXC has split that edge."""
    blocks = loop.latches.copy()
    for latch in loop.latches:
        if len(latch.successors) == 1:
            blocks += [
                source
                for source in latch.predecessors
                if source in loop and any(target not in loop for target in source.successors)
            ]
    return [block.terminator for block in blocks if LOOP in block.terminator.metadata]


def hint_of(loop: Loop) -> Hint:
    settings = {
        item.operands[0]: item.operands[-1]
        for branch in hinted_branches(loop)
        for item in branch.metadata[LOOP].operands
        if isinstance(item, MDNode) and item.operands
    }
    times = int_value(settings.get(f"{_PREFIX}count")) or 0
    if f"{_PREFIX}disable" in settings or times == 1:
        return Hint(forbids=True)
    asks = times > 0 or f"{_PREFIX}full" in settings or f"{_PREFIX}enable" in settings
    return Hint(asks=asks, times=times)


def no_unrolling() -> MDNode:
    """The node that `[loop]` gives. A loop's node names itself, to differ from any other's."""
    node = MDNode(distinct=True)
    node.operands = (node, MDNode([f"{_PREFIX}disable"]))
    return node
