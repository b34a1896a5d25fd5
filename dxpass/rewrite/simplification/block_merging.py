"""Merges chains of blocks, and turns branches with empty arms into selects.

Nothing here copies a block or gives a loop another way back, so loops stay reducible and threads
reconverge where they did.
"""

from __future__ import annotations

from dxpass.ir.builder import Builder
from dxpass.ir.constants import Undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Block, Function
from dxpass.ir.types import scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.branch_folding import jump_only_to

_HINTS = ("dx.controlflow.hints", "hlsl.controlflow.hint")
# More selects than this cost more than the branch that they would replace.
_MOST_SELECTS = 4
# Each flattened branch rewrites its join's phis, whose length this bounds.
_MOST_JOINED_EDGES = 16


def remove_needless_blocks(function: Function, order: list[Block], speculate: bool) -> int:
    """`order` is reverse postorder, of every block. Returns how many went."""
    merger = _Merger(speculate)
    merger.join_chains(order)
    # Inner branches first, so that the branches around them find their arms empty.
    for block in reversed(order):
        if block not in merger.merged_into and len(block.successors) == 2 and merger.flatten(block):
            merger.absorb_empty_successors(block)
    if merger.merged_into:
        merger.join_chains(order)
        function.set_blocks([block for block in function.blocks if block not in merger.merged_into])
        for block in function.blocks:
            merger.update_phis(block)
    return len(merger.merged_into)


class _Merger:
    """`merged_into` maps a removed block to the one that took its place. Phis are updated last."""

    def __init__(self, speculate: bool) -> None:
        self._speculate = speculate
        self.merged_into: dict[Block, Block] = {}

    def _survivor(self, block: Block) -> Block:
        passed = []
        while block in self.merged_into:
            passed.append(block)
            block = self.merged_into[block]
        self.merged_into.update(dict.fromkeys(passed, block))
        return block

    def update_phis(self, block: Block) -> None:
        for phi in block.phis():
            if not self.merged_into.keys().isdisjoint(phi.targets):
                phi.set_incoming(
                    [(value, self._survivor(source)) for value, source in phi.incoming]
                )

    def join_chains(self, order: list[Block]) -> None:
        """From the top down, so that no instruction moves twice."""
        for block in order:
            while block not in self.merged_into and (successor := _private_successor(block)):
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
        self.merged_into[successor] = block

    def flatten(self, block: Block) -> bool:
        """Turn a branch whose arms do nothing into selects."""
        end = block.terminator
        arms = [target for target in end.targets if _is_empty_arm(target)]
        if not arms or end.opcode != "br" or end.targets[0] is end.targets[1]:
            return False
        join, other = (to.successors[0] if to in arms else to for to in end.targets)
        if join is not other or len(join.users) > _MOST_JOINED_EDGES:
            return False
        self.update_phis(join)
        sources = [target if target in arms else block for target in end.targets]
        differing = fits_selects(end, join, sources)
        if differing is None:
            return False
        # The shortest way runs the branch, and a jump too if both sides have an arm. Afterwards a
        # jump remains unless the join can merge with this block.
        if not self._speculate and len(differing) + (len(join.users) > 2) > len(arms):
            return False
        builder = Builder.before(end)
        for phi in join.phis():
            first, second = _inputs_from(phi, sources)
            if isinstance(first, Undef) or isinstance(second, Undef) or first is second:
                value = second if isinstance(first, Undef) else first
            else:
                value = builder.select(end.operands[0], first, second)
            others = [pair for pair in phi.incoming if pair[1] not in sources]
            phi.set_incoming([*others, (value, block)])
        for arm in arms:
            self.merged_into[arm] = block
            for inst in arm.instructions():
                inst.erase()
        jump_only_to(end, join)
        return True


def fits_selects(end: Instruction, join: Block, sources: list[Block]) -> list[Instruction] | None:
    """The phis that would become selects if a branch's two ways to `join` were one.

    None if they may not.
    """
    if len(join.users) > _MOST_JOINED_EDGES:
        return None
    differing = [phi for phi in join.phis() if len(set(_inputs_from(phi, sources))) > 1]
    if len(differing) > (0 if has_branch_hint(end) else _MOST_SELECTS):
        return None
    return differing if all(scalar_bits(phi.type) for phi in differing) else None


def _inputs_from(phi: Instruction, sources: list[Block]) -> list[Value]:
    return [phi.operands[phi.targets.index(source)] for source in sources]


def has_branch_hint(end: Instruction) -> bool:
    """Whether the source gave it `[branch]` or `[flatten]`."""
    return any(hint in end.metadata for hint in _HINTS)


def _private_successor(block: Block) -> Block | None:
    successors = block.successors
    return successors[0] if len(successors) == 1 and len(successors[0].users) == 1 else None


def is_arm(block: Block) -> bool:
    """Whether one edge leads to it and one plain jump leaves it."""
    end = block.terminator
    return len(end.targets) == 1 and "llvm.loop" not in end.metadata and len(block.users) == 1


def _is_empty_arm(block: Block) -> bool:
    inst = block.first
    while inst is not None and is_debug_intrinsic(inst.intrinsic):
        inst = inst.next
    return inst is block.last and is_arm(block)
