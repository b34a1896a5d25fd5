"""Copies a loop's iterations. Every copy keeps its exits, so this is right for any count."""

from __future__ import annotations

from dxpass import Block, Instruction
from dxpass.analysis import Loop
from dxpass.ir import Value
from dxpass.passes.optimize.loop_unroll.hints import LOOP, hinted_branches, no_unrolling
from dxpass.rewrite import Cloner

# The values that later code uses, each with its copies, as `repair_ssa` takes them.
Copies = dict[Instruction, list[Instruction]]


def live_out(loop: Loop) -> list[Instruction]:
    """The loop's values that are used after it."""
    values = (inst for block in loop.blocks for inst in block)
    return [inst for inst in values if any(user not in loop for user in inst.users)]


def peel(loop: Loop, count: int) -> Copies:
    """Put copies of the first iterations in front of the loop."""
    entries = [block for block in loop.header.predecessors if block not in loop]
    return _insert_iterations(loop, entries, count)


def repeat_body(loop: Loop, times: int) -> Copies:
    """Make each trip round the loop run this many iterations."""
    hinted, entries = hinted_branches(loop), set(loop.header.predecessors)
    copies = _insert_iterations(loop, loop.latches, times - 1)
    for branch in hinted:
        branch.set_metadata(LOOP, None)
    done = no_unrolling()
    for latch in loop.header.predecessors:
        if latch not in entries:
            latch.terminator.set_metadata(LOOP, done)
    return copies


def _insert_iterations(loop: Loop, sources: list[Block], count: int) -> Copies:
    """Lead the edges from `sources` to the header through a chain of copies of the loop."""
    header, blocks = loop.header, loop.blocks
    escaping = live_out(loop)
    hinted = hinted_branches(loop)
    cloners = [Cloner() for _ in range(count)]
    for cloner in cloners:
        cloner.copy_blocks(blocks, header.function)
        for branch in hinted:
            _instruction(cloner, branch).set_metadata(LOOP, None)
    for target in dict.fromkeys(
        to for block in blocks for to in block.successors if to not in loop
    ):
        for phi in target.phis():
            leaving = [pair for pair in phi.incoming if pair[1] in loop]
            added = [pair for cloner in cloners for pair in _copied(cloner, leaving)]
            phi.set_incoming([*phi.incoming, *added])
    for phi in header.phis():
        carried = [pair for pair in phi.incoming if pair[1] in loop]
        kept = [pair for pair in phi.incoming if pair[1] not in sources]
        arriving = [pair for pair in phi.incoming if pair[1] in sources]
        for cloner in cloners:
            _instruction(cloner, phi).set_incoming(arriving)
            arriving = _copied(cloner, carried)
        phi.set_incoming([*kept, *arriving])
    old_target = header
    for cloner in cloners:
        _redirect(sources, old_target, _block(cloner, header))
        sources = [_block(cloner, latch) for latch in loop.latches]
        old_target = _block(cloner, header)
    _redirect(sources, old_target, header)
    return {inst: [_instruction(cloner, inst) for cloner in cloners] for inst in escaping}


def _redirect(sources: list[Block], old: Block, new: Block) -> None:
    for source in sources:
        source.terminator.set_targets([new if to is old else to for to in source.successors])


def _copied(cloner: Cloner, incoming: list[tuple[Value, Block]]) -> list[tuple[Value, Block]]:
    return [(cloner.value(value), _block(cloner, source)) for value, source in incoming]


def _block(cloner: Cloner, block: Block) -> Block:
    copy = cloner.value(block)
    assert isinstance(copy, Block)
    return copy


def _instruction(cloner: Cloner, inst: Instruction) -> Instruction:
    copy = cloner.value(inst)
    assert isinstance(copy, Instruction)
    return copy
