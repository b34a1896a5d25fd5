"""Loop-invariant code motion."""

from __future__ import annotations

from dxpass import Block, Context, Function, Instruction, function_pass
from dxpass.analysis import Loop, LoopForest, Memory, effects_of, loops
from dxpass.ir import VOID
from dxpass.rewrite import ensure_preheader, may_speculate, move_before

# Each loop looks at all the code inside it, so this bound keeps the time linear.
_MOST_LEVELS = 16
# Another thread may write these, and the loop may be waiting for just that.
_SHARED = Memory.GroupShared | Memory.Resources


@function_pass("licm")
def licm(function: Function, cx: Context, *, speculate: bool = True) -> None:
    """Move what is the same in every iteration in front of its loop.

    Wave operations, derivatives and reads of memory that another thread may write stay. With
    no-speculate, only code that is sure to run moves and no block is added, so no thread runs more
    instructions than before.
    """
    if speculate:
        for loop in list(cx.get(loops, function)):
            if loop.preheader is None and _has_invariants(loop):
                ensure_preheader(loop)
    forest = cx.get(loops, function)
    for loop in reversed(forest):
        if loop.height <= _MOST_LEVELS and (preheader := loop.preheader):
            cx.count("instructions hoisted", _hoist(loop, preheader, forest, speculate))


def _has_invariants(loop: Loop) -> bool:
    if loop.height > _MOST_LEVELS:
        return False
    changing = _changing_memory(loop)
    return any(_is_invariant(inst, loop, changing) for block in loop.blocks for inst in block)


def _hoist(loop: Loop, preheader: Block, forest: LoopForest, speculate: bool) -> int:
    changing, certain = _changing_memory(loop), _blocks_sure_to_run(loop, forest)
    count = 0
    for block in loop.blocks:
        if not speculate and block not in certain:
            continue
        for inst in block:
            if _is_invariant(inst, loop, changing) and (block in certain or may_speculate(inst)):
                move_before(inst, preheader.terminator)
                count += 1
    return count


def _changing_memory(loop: Loop) -> Memory:
    memory = _SHARED
    for block in loop.blocks:
        for inst in block:
            if inst.callee or inst.opcode in ("store", "atomicrmw", "cmpxchg"):
                memory |= effects_of(inst).writes
    return memory


def _blocks_sure_to_run(loop: Loop, forest: LoopForest) -> set[Block]:
    """Those that run at least once whenever the loop is entered."""
    tree, last = forest.dominators, loop.latches[0]
    goes_round = (loop.trip_count or 0) > 1
    exiting = [] if goes_round else [source for source, _ in loop.exits]
    for block in (*loop.latches, *exiting):
        while not tree.dominates(last, block):
            last = tree.parent[last]
    certain = {last}
    while last is not loop.header:
        last = tree.parent[last]
        certain.add(last)
    return certain


def _is_invariant(inst: Instruction, loop: Loop, changing: Memory) -> bool:
    if inst.type is VOID or inst.opcode in ("phi", "alloca"):
        return False
    if any(isinstance(operand, Instruction) and operand in loop for operand in inst.operands):
        return False
    effects = effects_of(inst)
    return not (effects.is_convergent or effects.writes or effects.reads & changing)
