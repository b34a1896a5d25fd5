"""Folds branches whose way is known."""

from __future__ import annotations

from collections import Counter

from dxpass.ir.constants import TRUE, ConstantInt, Undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.types import VOID
from dxpass.rewrite.folding.identities import made_by


def jump_only_to(end: Instruction, target: Block) -> None:
    """The phis of its old successors are the caller's to mend."""
    end.set_targets([target])
    end.set_operands(())
    metadata = {kind: node for kind, node in end.metadata.items() if kind in ("dbg", "llvm.loop")}
    end.update(opcode="br", metadata=metadata)


class BranchFolder:
    """Phis are mended late, so that a block that loses many edges pays for it once."""

    def __init__(self) -> None:
        self.count = 0
        self.stale: dict[Block, None] = {}

    def fold(self, end: Instruction) -> None:
        if not end.operands or not end.targets:
            return
        if target := _known_target(end):
            self.count += 1
            self.stale.update(dict.fromkeys(end.targets))
            jump_only_to(end, target)
        elif end.opcode == "br":
            negation = made_by(end.operands[0], "xor")
            if negation and negation.operands[1] is TRUE:
                end.set_operands(negation.operands[:1])
                end.set_targets(end.targets[::-1])

    def cut_edges(self, block: Block) -> None:
        """For a block that nothing reaches any more."""
        self.stale.update(dict.fromkeys(block.successors))
        block.terminator.erase()
        block.insert(Instruction("unreachable", VOID))

    def mend_phis(self, block: Block) -> None:
        """Drop the entries of the edges that a stale block has lost."""
        del self.stale[block]
        for phi in block.phis():
            edges = Counter(end.parent for end in block.users for to in end.targets if to is block)
            kept = []
            for value, source in phi.incoming:
                if edges[source]:
                    edges[source] -= 1
                    kept.append((value, source))
            phi.set_incoming(kept)


def target_for(end: Instruction, condition: ConstantInt) -> Block:
    """Where a conditional branch or a switch leads if its condition has this value."""
    if end.opcode == "br":
        return end.targets[condition is not TRUE]
    return dict(zip(end.operands[1:], end.targets[1:])).get(condition, end.targets[0])


def _known_target(end: Instruction) -> Block | None:
    condition, targets = end.operands[0], end.targets
    if isinstance(condition, ConstantInt):
        return target_for(end, condition)
    is_any = isinstance(condition, Undef) or targets.count(targets[0]) == len(targets)
    return targets[-1] if is_any else None
