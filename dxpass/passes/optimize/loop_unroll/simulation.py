"""Runs a loop on what is constant in it, to learn how often it repeats and what would be left."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from dxpass import Block, Instruction
from dxpass.analysis import Loop, LoopForest
from dxpass.ir import I1, Constant, ConstantInt, Value, const_number, undef
from dxpass.rewrite import fold_constants

_Edge = tuple[Block, Block]
# Many loops may share an array, and each would look at all of its uses.
_MOST_ADDRESSES = 256
# How long a loop is followed when nothing says that it ends.
_MOST_TRIED = 1024


class Unrolled(NamedTuple):
    """`size` counts the instructions that would stay, and `exits` the edges that may be taken."""

    iterations: int
    size: int
    exits: int


def simulate(loop: Loop, forest: LoopForest, most_steps: int, most_size: int) -> Unrolled | None:
    """None unless the loop is sure to end within these limits."""
    blocks = {block: block.instructions() for block in loop.blocks}
    entries = {(source, loop.header) for source in loop.header.predecessors if source not in loop}
    previous = _Iteration(loop, forest, entries)
    locals_ = _indexed_only_here(loop)
    sizes: Counter[Value | None] = Counter()
    varying: set[Value | None] = {None}
    exits = 0
    most = min(most_steps // sum(map(len, blocks.values())), loop.max_trip_count or _MOST_TRIED)
    for iterations in range(1, most + 1):
        current = _Iteration(loop, forest, set())
        current.start_after(previous)
        for block, instructions in blocks.items():
            if block in current.reached:
                current.run(block, instructions)
        for inst in current.left:
            local = locals_.get(inst)
            sizes[local] += 1
            if local and not current.has_constant_indices(inst):
                varying.add(local)
        # An array whose every index turns constant is promoted, and its accesses vanish.
        size = sum(sizes[each] for each in varying)
        exits += sum(target not in loop for _, target in current.edges)
        if size > most_size:
            return None
        if not any((latch, loop.header) in current.edges for latch in loop.latches):
            return Unrolled(iterations, size, exits)
        if not current.has_decided or current.known == previous.known:
            return None
        previous = current
    return None


def _folded(inst: Instruction, operands: list[Value]) -> Constant | None:
    """One operand may decide a test such as `i < 4 && !found`."""
    if inst.opcode == "select" and isinstance(operands[0], ConstantInt):
        chosen = operands[1 if operands[0].value else 2]
        return chosen if isinstance(chosen, ConstantInt) else fold_constants(inst, operands)
    if inst.type is I1 and inst.opcode in ("and", "or"):
        decisive = const_number(I1, inst.opcode == "or")
        if decisive in operands:
            return decisive
    return fold_constants(inst, operands)


def _indexed_only_here(loop: Loop) -> dict[Instruction, Value]:
    """Each access to a local array that has no varying index outside the loop, with that array."""
    addresses = [x for block in loop.blocks for x in block if x.opcode == "getelementptr"]
    accesses = [x for block in loop.blocks for x in block if x.opcode in ("load", "store")]
    addresses += [x for access in accesses if isinstance(x := access.operands[-1], Instruction)]
    arrays = {x.operands[0] for x in addresses if x.opcode == "getelementptr"}
    return {
        inst: array
        for array in arrays
        if isinstance(array, Instruction) and array.opcode == "alloca"
        if len(array.users) <= _MOST_ADDRESSES
        if all(
            x in loop or all(isinstance(i, Constant) for i in x.operands[1:]) for x in array.users
        )
        for address in array.users
        for inst in (address, *address.users)
    }


class _Iteration:
    """`known` has its constant values, `left` its other code, and `edges` those it may take."""

    def __init__(self, loop: Loop, forest: LoopForest, edges: set[_Edge]) -> None:
        self._loop = loop
        self._forest = forest
        self.edges = edges
        self.known: dict[Value, Constant] = {}
        self.reached = {loop.header}
        self.left: list[Instruction] = []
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
                value = _folded(inst, [self.known.get(x, x) for x in inst.operands])
                self.has_decided |= value is not None and inst.type is I1
            elif block is self._loop.header:
                continue
            else:
                # An inner loop is run once, so nothing is known of what it carries round.
                value = None if block is inner.header else self._merged(inst)
            if value is not None:
                self.known[inst] = value
            elif not inst.intrinsic.startswith("llvm.dbg."):
                self.left.append(inst)
        targets = self._targets(instructions[-1])
        self.left += instructions[-1:] if len(targets) > 1 else ()
        self.edges.update((block, target) for target in targets)
        self.reached.update(targets)

    def has_constant_indices(self, inst: Instruction) -> bool:
        indices = inst.operands[1:] if inst.opcode == "getelementptr" else ()
        return all(isinstance(self.known.get(index, index), Constant) for index in indices)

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
