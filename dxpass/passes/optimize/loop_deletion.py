"""Deletes the loops that end without having done anything."""

from __future__ import annotations

from dxpass import Block, Builder, Context, Function, Instruction, function_pass
from dxpass.analysis import Loop, LoopForest, effects_of, loops
from dxpass.ir import ConstantInt, Value
from dxpass.rewrite import simplify_function

# Each loop looks at all the code inside it, so this bound keeps the time linear.
_MOST_LEVELS = 16
# A loop may exist only to feed a later one, and is dead once that has gone.
_MOST_ROUNDS = 4


@function_pass("loop-deletion")
def loop_deletion(function: Function, cx: Context) -> None:
    """Delete loops that write nothing, give no value to later code, and are proved to end.

    A loop that may run forever stays, since it may be waiting for another thread.
    """
    for _ in range(_MOST_ROUNDS):
        forest = cx.get(loops, function)
        dead: list[Loop] = []
        pending = forest.top_level.copy() if forest.is_reducible else []
        while pending:
            loop = pending.pop()
            if loop.height <= _MOST_LEVELS and _is_useless(loop) and _ends(loop, forest):
                dead.append(loop)
            else:
                pending += loop.children
        if not dead:
            return
        for loop in dead:
            _leave_at_once(loop)
        cx.count("loops deleted", len(dead))
        simplify_function(function, cx)


def _is_useless(loop: Loop) -> bool:
    for block in loop.blocks:
        for inst in block:
            if effects_of(inst).writes or any(user not in loop for user in inst.users):
                return False
    targets = {target for _, target in loop.exits}
    return len(targets) == 1 and all(
        len({value for value, source in phi.incoming if source in loop}) == 1
        for phi in targets.pop().phis()
    )


def _ends(loop: Loop, forest: LoopForest) -> bool:
    tree = forest.dominators
    counts = loop.max_trip_count is not None or any(
        _counts_to_a_bound(source, loop)
        for source, _ in loop.exits
        if all(tree.dominates(source, latch) for latch in loop.latches)
    )
    return counts and all(_ends(child, forest) for child in loop.children)


def _counts_to_a_bound(exiting: Block, loop: Loop) -> bool:
    """Whether the block leaves the loop once a counter reaches a bound that does not change."""
    branch = exiting.terminator
    test = branch.operands[0]
    if branch.opcode != "br" or not isinstance(test, Instruction) or test.opcode != "icmp":
        return False
    # Only then does the loop end when the two are equal, as it does for `i < n` and `i != n`.
    holds_for_equals = test.predicate[-2:] in ("eq", "le", "ge")
    leaves_when_equal = holds_for_equals == (branch.targets[0] not in loop)
    for counter, bound in (test.operands, test.operands[::-1]):
        update = _update_of(counter, loop)
        if update is None or bound in loop:
            continue
        step = update.operands[1]
        assert isinstance(step, ConstantInt)
        # An odd step visits every number. A counter that may not wrap cannot go on forever.
        if (step.value % 2 and leaves_when_equal) or (step.value and "nsw" in update.flags):
            return True
    return False


def _update_of(counter: Value, loop: Loop) -> Instruction | None:
    """The `add` of a constant that advances a counter, given the counter before or after it."""
    if isinstance(counter, Instruction) and _adds_constant(counter):
        counter = counter.operands[0]
    if not isinstance(counter, Instruction) or counter not in loop.header.phis():
        return None
    update, *others = {value for value, source in counter.incoming if source in loop}
    if others or not isinstance(update, Instruction) or not _adds_constant(update):
        return None
    return update if update.operands[0] is counter else None


def _adds_constant(inst: Instruction) -> bool:
    return inst.opcode in ("add", "sub") and isinstance(inst.operands[1], ConstantInt)


def _leave_at_once(loop: Loop) -> None:
    """Send the header straight to the exit, which cuts off the rest of the loop."""
    header, target = loop.header, loop.exits[0][1]
    for phi in target.phis():
        result = next(value for value, source in phi.incoming if source in loop)
        phi.set_incoming(
            [*[pair for pair in phi.incoming if pair[1] is not header], (result, header)]
        )
    end = header.terminator
    for successor in dict.fromkeys(end.targets):
        for phi in successor.phis() if successor is not target else ():
            phi.set_incoming([pair for pair in phi.incoming if pair[1] is not header])
    Builder.before(end).jump(target)
    end.erase()
