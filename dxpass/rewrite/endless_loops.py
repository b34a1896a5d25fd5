"""Loops that have no exit."""

from __future__ import annotations

from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, zero
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.types import VOID


def give_loops_exits(function: Function, order: list[Block]) -> list[Instruction]:
    """The validator rejects a loop with no exit even where it never runs: add one never taken.

    `order` is reverse postorder. Returns a branch of each such loop.
    """
    can_leave: set[Block] = set()
    endless = []

    def spread(ends: list[Block]) -> None:
        can_leave.update(
            postorder(ends, lambda block: [b for b in block.predecessors if b not in can_leave])
        )

    spread([block for block in order if not block.successors])
    for latch in reversed(order):
        if latch in can_leave:
            continue
        # All that comes later can leave by now, so each edge from here leads back.
        header = latch.successors[0]
        guard, leave = function.add_block(), function.add_block()
        end = latch.terminator
        end.set_targets([guard, *end.targets[1:]])
        for phi in header.phis():
            sources = list(phi.targets)
            sources[sources.index(latch)] = guard
            phi.set_incoming(zip(phi.operands, sources))
        Builder(guard, like=end).branch(TRUE, header, leave)
        result = function.value_type.result
        Builder(leave, like=end).ret(None if result is VOID else zero(result))
        spread([latch])
        endless.append(end)
    return endless
