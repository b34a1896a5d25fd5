"""Brings instructions back into their loops. `analysis/convergence.py` says why."""

from __future__ import annotations

from collections.abc import Mapping

from dxpass.analysis.convergence import BREAK_FLAG, is_break_flag
from dxpass.analysis.loop_forest import Loop, LoopForest, loops
from dxpass.core.context import Context
from dxpass.dxil.operations.effects import is_lane_dependent
from dxpass.ir.builder import Builder
from dxpass.ir.constants import const_expr, i32, undef, zero
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.types import I32, array_type, scalar_bits
from dxpass.ir.values import Value


def keep_in_loops(function: Function, bound: Mapping[Instruction, Loop], cx: Context) -> int:
    """Add guarded breaks until each instruction is in its loop, and that in the loops around it.

    The loops may be from before an edit; those that have gone since are passed over. Returns how
    many breaks were added.
    """
    if not bound:
        return 0
    forest = cx.get(loops, function)
    homes: dict[Instruction, Loop] = {}
    # For each loop, the instructions before which control must still be able to go round it.
    cuts: dict[Loop, dict[Instruction, None]] = {}
    nested: set[Loop] = set()
    for inst, old in bound.items():
        if inst.block not in forest.position:
            continue
        chain = _surviving(old, forest)
        if chain is not None:
            homes[inst] = chain[1]
        while chain is not None and chain[1] not in nested:
            old, inner = chain
            nested.add(inner)
            chain = _surviving(old.parent, forest)
            if chain is not None and inner.header not in chain[1]:
                cuts.setdefault(chain[1], {})[inner.header.terminator] = None
    for inst, loop in homes.items():
        if inst not in loop and (end := _end_of_stay(inst, homes)):
            cuts.setdefault(loop, {})[end] = None
    return _add_breaks(function, cuts, forest) if cuts else 0


def _surviving(old: Loop | None, forest: LoopForest) -> tuple[Loop, Loop] | None:
    """The innermost of a loop and those around it that still exists, as it was and as it is."""
    while old is not None:
        now = forest.loop_of(old.header)
        if now is not None and now.header is old.header:
            return old, now
        old = old.parent
    return None


def _end_of_stay(inst: Instruction, homes: Mapping[Instruction, Loop]) -> Instruction | None:
    """The rest of the block stays too, up to an operation that belongs after the loop.

    None if a later instruction of the block needs the same loop, and so covers this one.
    """
    end, other = inst, None
    while end.next is not None:
        end = end.next
        if homes.get(end) is homes[inst]:
            return None
        if other is None and is_lane_dependent(end):
            other = end
    return other or end


def _add_breaks(
    function: Function, cuts: Mapping[Loop, Mapping[Instruction, None]], forest: LoopForest
) -> int:
    needed = [
        (cut, loop) for loop, places in cuts.items() for cut in _last_cuts(places, loop, forest)
    ]
    latches = {loop: _add_latch(loop) for loop in cuts}
    leaves = _always_true(function)
    # Where two loops are left at one place, the inner one is left first.
    for cut, loop in sorted(needed, key=lambda pair: -pair[1].depth):
        block = cut.parent
        Builder(block, like=cut).branch(leaves, block.split_before(cut), latches[loop])
        for phi in latches[loop].phis():
            # No thread takes this edge. A pointer or handle must still lead somewhere.
            unused = undef(phi.type) if scalar_bits(phi.type) else next(iter(phi.users))
            phi.set_incoming([*phi.incoming, (unused, block)])
    return len(needed)


def _last_cuts(
    places: Mapping[Instruction, None], loop: Loop, forest: LoopForest
) -> list[Instruction]:
    """A break brings all that leads to it into the loop, so earlier ones are not needed."""
    inside: set[Block] = set()

    def sources(block: Block) -> list[Block]:
        return [each for each in block.predecessors if each not in loop and each not in inside]

    kept = []
    for cut in sorted(places, key=lambda cut: -forest.position[cut.parent]):
        if cut.parent not in inside:
            kept.append(cut)
            inside.update(postorder([cut.parent], sources))
    return kept


def _add_latch(loop: Loop) -> Block:
    """One block for all the ways back. A driver may take a second latch for a second loop."""
    header, sources = loop.header, set(loop.latches)
    latch = header.function.add_block(after=loop.latches[-1])
    builder = Builder(latch, like=loop.latches[-1].terminator)
    back = builder.jump(header)
    for phi in header.phis():
        merged = builder.phi(phi.type, [pair for pair in phi.incoming if pair[1] in sources])
        phi.set_incoming([*[p for p in phi.incoming if p[1] not in sources], (merged, latch)])
    for source in loop.latches:
        end = source.terminator
        end.set_targets([latch if target is header else target for target in end.targets])
        if "llvm.loop" in end.metadata:
            back.set_metadata("llvm.loop", end.metadata["llvm.loop"])
            end.set_metadata("llvm.loop", None)
    return latch


def _always_true(function: Function) -> Value:
    """The test of the flag, in the form that DXC gives it and that drivers know."""
    module, type = function.module, array_type(I32, 1)
    flags = [each for each in module.variables.values() if is_break_flag(each)]
    flag = next((each for each in flags if each.initializer is zero(type)), None)
    if flag is None:
        flag = module.add_variable(BREAK_FLAG, type)
        flag.update(linkage="internal", is_constant=True, initializer=zero(type))
    operands = [flag, i32(0), i32(0)]
    address = const_expr("getelementptr", module.pointer_to(I32), operands, type, ("inbounds",))
    builder = Builder.before(next(i for i in function.blocks[0] if i.opcode != "alloca"))
    return builder.compare("eq", builder.load(I32, address), 0)
