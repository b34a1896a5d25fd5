"""Folds branches and removes the blocks that add nothing.

Nothing here copies a block or gives a loop another way back, so loops stay reducible and threads
reconverge where they did.
"""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, ConstantInt, Undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.types import VOID, scalar_bits
from dxpass.passes.cleanup.identities import made_by

_HINTS = ("dx.controlflow.hints", "hlsl.controlflow.hint")
# More selects than this cost more than the branch that they would replace.
_MOST_SELECTS = 4


def _retarget(end: Instruction, kept: Sequence[Block]) -> None:
    """Leave a terminator with only these of its edges, and mend the phis."""
    source = end.parent
    for target in dict.fromkeys(end.targets):
        count = kept.count(target)
        for phi in target.phis():
            own = [pair for pair in phi.incoming if pair[1] is source]
            if len(own) != count:
                others = [pair for pair in phi.incoming if pair[1] is not source]
                phi.set_incoming(others + own[:count])
    end.set_targets(kept)


def _jump_only_to(end: Instruction, target: Block) -> None:
    _retarget(end, [target])
    end.set_operands(())
    metadata = {kind: node for kind, node in end.metadata.items() if kind in ("dbg", "llvm.loop")}
    end.update(opcode="br", metadata=metadata)


def cut_edges(block: Block) -> None:
    """For a block that nothing reaches any more."""
    end = block.terminator
    _retarget(end, [])
    end.erase()
    block.insert(Instruction("unreachable", VOID))


def fold_terminator(end: Instruction) -> bool:
    """Whether it lost an edge."""
    if not end.operands or not end.targets:
        return False
    condition, targets = end.operands[0], end.targets
    if isinstance(condition, ConstantInt) and end.opcode == "switch":
        cases = dict(zip(end.operands[1:], targets[1:]))
        _jump_only_to(end, cases.get(condition, targets[0]))
    elif isinstance(condition, ConstantInt):
        _jump_only_to(end, targets[condition is not TRUE])
    elif isinstance(condition, Undef) or targets.count(targets[0]) == len(targets):
        _jump_only_to(end, targets[-1])
    else:
        negation = made_by(condition, "xor") if end.opcode == "br" else None
        if negation and negation.operands[1] is TRUE:
            end.set_operands(negation.operands[:1])
            end.set_targets(targets[::-1])
        return False
    return True


def remove_needless_blocks(function: Function, order: list[Block]) -> int:
    """`order` is reverse postorder, of every block. Returns how many went."""
    gone: set[Block] = set()
    for block in order:
        while block not in gone and (absorbed := _absorb_successor(block)):
            gone.add(absorbed)
    # Inner branches first, so that the branches around them find their arms empty.
    for block in reversed(order):
        if block not in gone and len(block.successors) == 2 and (arms := _flatten(block)):
            gone.update(arms)
            while absorbed := _absorb_successor(block):
                gone.add(absorbed)
    if gone:
        function.set_blocks([block for block in function.blocks if block not in gone])
    return len(gone)


def _absorb_successor(block: Block) -> Block | None:
    end = block.terminator
    if len(end.targets) != 1 or len(end.targets[0].users) != 1:
        return None
    successor = end.targets[0]
    end.erase()
    for inst in successor.instructions():
        if inst.opcode == "phi":
            inst.replace_with(inst.operands[0])
        else:
            inst.detach()
            block.insert(inst)
    for following in dict.fromkeys(block.successors):
        following.rename_predecessor(successor, block)
    return successor


def _is_empty_arm(block: Block) -> bool:
    end = block.terminator
    inst = block.first
    while inst is not None and inst.intrinsic.startswith("llvm.dbg."):
        inst = inst.next
    is_plain_jump = len(end.targets) == 1 and "llvm.loop" not in end.metadata
    return inst is end and is_plain_jump and len(block.users) == 1


def _flatten(block: Block) -> list[Block]:
    """Turn a branch whose arms do nothing into selects. Returns the arms."""
    end = block.terminator
    arms = [target for target in end.targets if _is_empty_arm(target)]
    if not arms or end.opcode != "br" or end.targets[0] is end.targets[1]:
        return []
    join, other = (to.successors[0] if to in arms else to for to in end.targets)
    if join is not other:
        return []
    sources = [target if target in arms else block for target in end.targets]
    choices = {phi: [phi.operands[phi.targets.index(to)] for to in sources] for phi in join.phis()}
    differing = [phi for phi, (first, second) in choices.items() if first is not second]
    if differing and any(hint in end.metadata for hint in _HINTS):
        return []
    if len(differing) > _MOST_SELECTS or not all(scalar_bits(phi.type) for phi in differing):
        return []
    builder = Builder.before(end)
    for phi, (first, second) in choices.items():
        if isinstance(first, Undef) or isinstance(second, Undef) or first is second:
            value = second if isinstance(first, Undef) else first
        else:
            value = builder.select(end.operands[0], first, second)
        phi.set_incoming(
            [*[pair for pair in phi.incoming if pair[1] not in sources], (value, block)]
        )
    for arm in arms:
        for inst in arm.instructions():
            inst.erase()
    end.set_targets([join])
    _jump_only_to(end, join)
    return arms
