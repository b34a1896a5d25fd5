"""Moves code down to the branch that needs it."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.analysis.control_flow import post_dominators
from dxpass.analysis.divergence import Scope, Uniformity, uniformity
from dxpass.analysis.loop_forest import LoopForest, loops
from dxpass.analysis.memory_effects import Purity, PurityCache
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.effects import is_lane_dependent
from dxpass.ir.builder import Builder
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function, Module
from dxpass.ir.types import scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.motion import move_before

# How far up the dominator tree the search for a common place goes. It keeps the time linear.
_MOST_STEPS = 32


@module_pass("sink")
def sink(module: Module, cx: Context) -> None:
    """Move pure instructions into the branch that uses them, so that other threads skip them.

    A derivative or a wave operation reads its operands in other lanes too. What it depends on moves
    only into a block that the uniformity analysis shows the whole wave to run together.
    """
    shared = {f: _read_across_lanes(f) for f in module.definitions() if len(f.blocks) > 1}
    # No edge changes, so what this says of blocks holds throughout.
    facts = cx.get(uniformity, module) if any(shared.values()) else None
    for function, values in shared.items():
        cx.count("instructions sunk", _sink(function, values, facts, cx))


def _read_across_lanes(function: Function) -> set[Value]:
    readers = filter(is_lane_dependent, function.instructions())
    roots = [x for inst in readers for x in inst.operands if isinstance(x, Instruction)]
    found = postorder(roots, lambda inst: [x for x in inst.operands if isinstance(x, Instruction)])
    return set(found)


def _sink(function: Function, shared: set[Value], facts: Uniformity | None, cx: Context) -> int:
    forest, purity, count = cx.get(loops, function), PurityCache(), 0
    later = cx.get(post_dominators, function)
    for block in reversed(forest.order) if forest.is_reducible else ():
        # Users go first, and each instruction then lands above them.
        for inst in reversed(block.instructions()):
            if purity.of(inst) is not Purity.PURE or not _gives_numbers(inst):
                continue
            target = _lowest_place(inst, forest)
            if target is None or later.post_dominates(target, block):
                continue
            if inst in shared and not (facts and facts.is_uniform(target, Scope.WAVE)):
                continue
            first = Builder.at_start(target).following
            assert first is not None
            move_before(inst, first)
            count += 1
    return count


def _gives_numbers(inst: Instruction) -> bool:
    """Handles stay where drivers expect them, and an evaluated input may take derivatives."""
    op = op_of(inst)
    if op is not None and op.function.startswith("eval"):
        return False
    return (
        scalar_bits(inst.type) > 0 or op is Op.CBufferLoadLegacy or inst.opcode == "getelementptr"
    )


def _lowest_place(inst: Instruction, forest: LoopForest) -> Block | None:
    """The last block of the instruction's loop that dominates all its uses, if it is another."""
    tree, home = forest.dominators, inst.parent
    if any(user.block is home and user.opcode != "phi" for user in inst.users):
        return None
    uses = [block for block in _blocks_that_use(inst) if block in tree]
    if not uses:
        return None
    place, last = (pick(uses, key=lambda block: tree.span(block).start) for pick in (min, max))
    for _ in range(_MOST_STEPS):
        if place is home:
            break
        if tree.dominates(place, last) and forest.loop_of(place) is forest.loop_of(home):
            return place
        place = tree.parent[place]
    return None


def _blocks_that_use(inst: Instruction) -> Iterator[Block]:
    for user in inst.users:
        if user.opcode != "phi":
            yield user.parent
        elif len(user.operands) > _MOST_STEPS:
            # Searching a wide phi for each of its inputs would be quadratic.
            yield inst.parent
        else:
            yield from (source for value, source in user.incoming if value is inst)
