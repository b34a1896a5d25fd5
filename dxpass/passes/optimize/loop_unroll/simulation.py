"""Runs a loop on what is constant in it, to learn how often it repeats and what would be left."""

from __future__ import annotations

from typing import NamedTuple

from dxpass import Block, Instruction
from dxpass.analysis import Loop, LoopForest
from dxpass.ir import Constant, ConstantInt, Value, undef
from dxpass.rewrite import fold_constants

_Edge = tuple[Block, Block]


class Unrolled(NamedTuple):
    """`size` counts the instructions that do not fold, and `exits` the edges that may be taken."""

    iterations: int
    size: int
    exits: int


def simulate(loop: Loop, forest: LoopForest, most_steps: int, most_size: int) -> Unrolled | None:
    """None unless the loop is sure to end within these limits."""
    blocks = {block: block.instructions() for block in loop.blocks}
    entries = {(source, loop.header) for source in loop.header.predecessors if source not in loop}
    previous = _Iteration(loop, forest, entries)
    size = exits = 0
    for iterations in range(1, most_steps // sum(map(len, blocks.values())) + 1):
        current = _Iteration(loop, forest, set())
        current.start_after(previous)
        for block, instructions in blocks.items():
            if block in current.reached:
                current.run(block, instructions)
        size += current.size
        exits += sum(target not in loop for _, target in current.edges)
        if size > most_size:
            return None
        if not any((latch, loop.header) in current.edges for latch in loop.latches):
            return Unrolled(iterations, size, exits)
        if not current.has_decided or current.known == previous.known:
            return None
        previous = current
    return None


class _Iteration:
    """`known` has the values that are constant in it, and `edges` the edges that it may take."""

    def __init__(self, loop: Loop, forest: LoopForest, edges: set[_Edge]) -> None:
        self._loop = loop
        self._forest = forest
        self.edges = edges
        self.known: dict[Value, Constant] = {}
        self.reached = {loop.header}
        self.size = 0
        self.has_decided = False

    def start_after(self, previous: _Iteration) -> None:
        for phi in self._loop.header.phis():
            if value := previous._merged(phi):
                self.known[phi] = value

    def run(self, block: Block, instructions: list[Instruction]) -> None:
        inner = self._forest.loop_of(block)
        assert inner is not None
        for inst in instructions[:-1]:
            if inst.opcode != "phi":
                value = fold_constants(inst, [self.known.get(x, x) for x in inst.operands])
            elif block is self._loop.header:
                continue
            else:
                # An inner loop is run once, so nothing is known of what it carries round.
                value = None if block is inner.header else self._merged(inst)
            if value is not None:
                self.known[inst] = value
            elif not inst.intrinsic.startswith("llvm.dbg."):
                self.size += 1
        targets = self._targets(instructions[-1])
        self.size += len(targets) > 1
        self.edges.update((block, target) for target in targets)
        self.reached.update(targets)

    def _merged(self, phi: Instruction) -> Constant | None:
        value, *others = {
            self.known.get(value, value)
            for value, source in phi.incoming
            if (source, phi.block) in self.edges
        } or {phi}
        is_known = not others and value is not undef(phi.type)
        return value if is_known and isinstance(value, Constant) else None

    def _targets(self, end: Instruction) -> tuple[Block, ...]:
        condition = self.known.get(end.operands[0], end.operands[0]) if end.operands else None
        if not isinstance(condition, ConstantInt):
            return end.targets
        self.has_decided = True
        if end.opcode == "br":
            return (end.targets[0 if condition.value else 1],)
        return (dict(zip(end.operands[1:], end.targets[1:])).get(condition, end.targets[0]),)
