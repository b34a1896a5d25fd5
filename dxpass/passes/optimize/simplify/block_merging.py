"""Removes the blocks that add nothing.

Nothing here copies a block or gives a loop another way back, so loops stay reducible and threads
reconverge where they did.
"""

from __future__ import annotations

from dxpass.ir.builder import Builder
from dxpass.ir.constants import Undef
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Block, Function
from dxpass.ir.types import scalar_bits
from dxpass.rewrite.branch_folding import jump_only_to

_HINTS = ("dx.controlflow.hints", "hlsl.controlflow.hint")
# More selects than this cost more than the branch that they would replace.
_MOST_SELECTS = 4
# Each flattened branch rewrites its join's phis, whose length this bounds.
_MOST_JOINED_EDGES = 16


def remove_needless_blocks(function: Function, order: list[Block]) -> int:
    """`order` is reverse postorder, of every block. Returns how many went."""
    merger = _Merger()
    merger.join_chains(order)
    # Inner branches first, so that the branches around them find their arms empty.
    for block in reversed(order):
        if block not in merger.heirs and len(block.successors) == 2 and merger.flatten(block):
            merger.absorb_empty_successors(block)
    if merger.heirs:
        merger.join_chains(order)
        function.set_blocks([block for block in function.blocks if block not in merger.heirs])
        for block in function.blocks:
            merger.mend_phis(block)
    return len(merger.heirs)


class _Merger:
    """`heirs` maps each block that is gone to the one that took its place. Phis learn that late."""

    def __init__(self) -> None:
        self.heirs: dict[Block, Block] = {}

    def _heir(self, block: Block) -> Block:
        passed = []
        while block in self.heirs:
            passed.append(block)
            block = self.heirs[block]
        self.heirs.update(dict.fromkeys(passed, block))
        return block

    def mend_phis(self, block: Block) -> None:
        for phi in block.phis():
            if not self.heirs.keys().isdisjoint(phi.targets):
                phi.set_incoming([(value, self._heir(source)) for value, source in phi.incoming])

    def join_chains(self, order: list[Block]) -> None:
        """From the top down, so that no instruction moves twice."""
        for block in order:
            while block not in self.heirs and (successor := _private_successor(block)):
                self._absorb(block, successor)

    def absorb_empty_successors(self, block: Block) -> None:
        while (successor := _private_successor(block)) and _is_empty_arm(successor):
            self._absorb(block, successor)

    def _absorb(self, block: Block, successor: Block) -> None:
        block.terminator.erase()
        for inst in successor.instructions():
            if inst.opcode == "phi":
                inst.replace_with(inst.operands[0])
            else:
                inst.detach()
                block.insert(inst)
        self.heirs[successor] = block

    def flatten(self, block: Block) -> bool:
        """Turn a branch whose arms do nothing into selects."""
        end = block.terminator
        arms = [target for target in end.targets if _is_empty_arm(target)]
        if not arms or end.opcode != "br" or end.targets[0] is end.targets[1]:
            return False
        join, other = (to.successors[0] if to in arms else to for to in end.targets)
        if join is not other or len(join.users) > _MOST_JOINED_EDGES:
            return False
        self.mend_phis(join)
        sources = [target if target in arms else block for target in end.targets]
        pairs = {phi: [phi.operands[phi.targets.index(b)] for b in sources] for phi in join.phis()}
        differing = [phi.type for phi, (first, second) in pairs.items() if first is not second]
        if differing and any(hint in end.metadata for hint in _HINTS):
            return False
        if len(differing) > _MOST_SELECTS or not all(map(scalar_bits, differing)):
            return False
        builder = Builder.before(end)
        for phi, (first, second) in pairs.items():
            if isinstance(first, Undef) or isinstance(second, Undef) or first is second:
                value = second if isinstance(first, Undef) else first
            else:
                value = builder.select(end.operands[0], first, second)
            others = [pair for pair in phi.incoming if pair[1] not in sources]
            phi.set_incoming([*others, (value, block)])
        for arm in arms:
            self.heirs[arm] = block
            for inst in arm.instructions():
                inst.erase()
        jump_only_to(end, join)
        return True


def _private_successor(block: Block) -> Block | None:
    successors = block.successors
    return successors[0] if len(successors) == 1 and len(successors[0].users) == 1 else None


def _is_empty_arm(block: Block) -> bool:
    end = block.terminator
    inst = block.first
    while inst is not None and is_debug_intrinsic(inst.intrinsic):
        inst = inst.next
    is_plain_jump = len(end.targets) == 1 and "llvm.loop" not in end.metadata
    return inst is end and is_plain_jump and len(block.users) == 1
