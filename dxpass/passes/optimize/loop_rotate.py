"""Turns `while` loops into `do`-`while` loops."""

from __future__ import annotations

from dxpass import Block, Context, Function, Instruction, function_pass
from dxpass.analysis import Loop, effects_of, loops
from dxpass.rewrite import Cloner, may_copy, may_merge, repair_ssa, simplify_function, split_edge

_MOST_COPIED = 16
_LOOP = "llvm.loop"


@function_pass("loop-rotate")
def loop_rotate(function: Function, cx: Context) -> None:
    """Move the test at the top of a loop to its end, and put a copy in front of the loop.

    That saves a jump in each iteration, and makes the body sure to run, so licm can hoist from it.
    A test that holds a wave operation, a derivative or a barrier is not copied.
    """
    forest = cx.get(loops, function)
    chosen = [loop for loop in forest if _should_rotate(loop)] if forest.is_reducible else []
    if not chosen:
        return
    copies: dict[Instruction, list[Instruction]] = {}
    for loop in chosen:
        copies |= _rotate(loop)
    repair_ssa(function, copies)
    cx.count("loops rotated", len(chosen))
    simplify_function(function, cx)
    function.set_blocks(cx.get(loops, function).order)


def _should_rotate(loop: Loop) -> bool:
    header, (latch, *others) = loop.header, loop.latches
    inside = [target for target in header.successors if target in loop]
    if others or len(latch.successors) > 1 or header.terminator.opcode != "br":
        return False
    # The body's first block becomes the header, so it must not be an inner loop's already.
    if len(header.successors) != 2 or len(inside) != 1 or len(inside[0].users) > 1:
        return False
    # A latch that only jumps back belongs to a loop that is tested at its end.
    if _size(latch) == 1 and all(_exits(source, loop) for source in latch.predecessors):
        return False
    return _size(header) <= _MOST_COPIED and all(
        may_copy(inst)
        and not effects_of(inst).is_convergent
        and (may_merge(inst) or not _is_used_elsewhere(inst))
        for inst in header
    )


def _size(block: Block) -> int:
    return sum(
        inst.opcode != "phi" and not inst.intrinsic.startswith("llvm.dbg.") for inst in block
    )


def _exits(block: Block, loop: Loop) -> bool:
    return any(target not in loop for target in block.successors)


def _is_used_elsewhere(inst: Instruction) -> bool:
    return any(user.block is not inst.block or user.opcode == "phi" for user in inst.users)


def _rotate(loop: Loop) -> dict[Instruction, list[Instruction]]:
    """Returns the header's values that now have two definitions."""
    header, (latch,) = loop.header, loop.latches
    body = next(target for target in header.successors if target in loop)
    escaping = list(filter(_is_used_elsewhere, header))
    cloner = Cloner()
    (guard,) = cloner.copy_blocks([header], header.function)
    twins = dict(zip(header.instructions(), guard.instructions()))
    for phi in header.phis():
        twins[phi].set_incoming([pair for pair in phi.incoming if pair[1] is not latch])
        phi.set_incoming([pair for pair in phi.incoming if pair[1] is latch])
    for target in header.successors:
        for phi in target.phis():
            value = phi.operands[phi.targets.index(header)]
            phi.set_incoming([*phi.incoming, (cloner.value(value), guard)])
    for source in header.predecessors:
        if source is not latch:
            source.terminator.set_targets(
                [guard if to is header else to for to in source.successors]
            )
    guard.terminator.set_metadata(_LOOP, None)
    if hint := latch.terminator.metadata.get(_LOOP):
        latch.terminator.set_metadata(_LOOP, None)
        header.terminator.set_metadata(_LOOP, hint)
    split_edge(guard, body)
    return {inst: [twins[inst]] for inst in escaping}
