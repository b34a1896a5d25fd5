"""Unrolls loops.

`simulation` finds how often a loop repeats. `copying` puts that many copies in front of it, and
folding their branches then leaves the loop itself unreachable.
"""

from __future__ import annotations

from dxpass import Context, Function, Instruction, function_pass
from dxpass.analysis import Loop, LoopForest, loops
from dxpass.dxil import op_of, target_of
from dxpass.passes.optimize.loop_unroll.copying import Copies, live_out, peel, repeat_body
from dxpass.passes.optimize.loop_unroll.hints import hint_of
from dxpass.passes.optimize.loop_unroll.simulation import simulate
from dxpass.rewrite import may_copy, may_merge, repair_ssa, simplify_function

# A round unrolls one level of a nest.
_MOST_LEVELS = 12
# The instructions that may be copied for one loop with no hint, and for all hints of a function.
_MOST_COPIED_UNASKED = 2048
_MOST_COPIED = 1 << 18


@function_pass("loop-unroll")
def loop_unroll(
    function: Function,
    cx: Context,
    *,
    threshold: int = 150,
    hints: bool = True,
    warnings: bool = True,
) -> None:
    """Unroll the loops that repeat a known number of times, if that is asked for or cheap.

    A loop with [unroll] is unrolled fully, or gets a warning. One with [unroll(n)] that may repeat
    more often gets n copies of its body. One with [loop] stays. Any other is unrolled if its copies
    cost at most `threshold`, or are no larger than the loop. A loop whose counter gives a texel
    offset is unrolled where the shader model needs constant offsets. That is all that
    loop-unroll<threshold=0;no-hints> does.
    """
    unroller = _Unroller(cx, threshold, hints)
    for _ in range(_MOST_LEVELS):
        copies = unroller.unroll_one_level(cx.get(loops, function))
        if copies is None:
            break
        repair_ssa(function, copies)
        simplify_function(function, cx)
        function.set_blocks(cx.get(loops, function).order)
    for loop in cx.get(loops, function) if hints and warnings else ():
        if loop.height <= _MOST_LEVELS and hint_of(loop).asks:
            cx.warning(loop.latches[0].terminator, f"this loop is not unrolled: {_obstacle(loop)}")


def _obstacle(loop: Loop) -> str:
    for inst in (inst for block in loop.blocks for inst in block):
        if not may_copy(inst):
            advice = "" if op_of(inst) else "; run legalize first"
            return f"its {op_of(inst) or 'convergence token'} cannot be copied{advice}"
    if loop.max_trip_count and not all(map(may_merge, live_out(loop))):
        return "it has several exits, and later code uses a handle or a load's result from it"
    return "its trip count is not constant, or is too large"


class _Unroller:
    def __init__(self, cx: Context, threshold: int, obeys_hints: bool) -> None:
        self._cx = cx
        self._threshold = threshold
        self._obeys_hints = obeys_hints
        self._budget = _MOST_COPIED

    def unroll_one_level(self, forest: LoopForest) -> Copies | None:
        """Inner loops go first, and those around them wait a round. None if none went."""
        if not forest.is_reducible:
            return None
        waiting: set[Loop | None] = set()
        plans = []
        offsets = _variable_offsets(forest) if forest else set()
        for loop in reversed(forest):
            if loop not in waiting:
                plan = self._plan(loop, forest, offsets) if loop.height <= _MOST_LEVELS else None
                if plan is None:
                    continue
                plans.append((loop, *plan))
            waiting.add(loop.parent)
        copies: Copies = {}
        for loop, count, is_complete in plans:
            copies |= peel(loop, count) if is_complete else repeat_body(loop, count)
            self._cx.count("loops unrolled" if is_complete else "loops partly unrolled")
        return copies if plans else None

    def _plan(
        self, loop: Loop, forest: LoopForest, offsets: set[Instruction]
    ) -> tuple[int, bool] | None:
        """How many copies to make, and whether those are all of the loop's iterations."""
        hint = hint_of(loop)
        is_needed = not offsets.isdisjoint(loop.header.phis())
        is_asked = is_needed or (hint.asks and self._obeys_hints)
        if (hint.forbids and not is_needed) or not (is_asked or self._threshold):
            return None
        body = [inst for block in loop.blocks for inst in block]
        if not all(map(may_copy, body)):
            return None
        can_merge = all(map(may_merge, live_out(loop)))
        if is_asked:
            found = simulate(loop, forest, self._budget, self._budget)
        else:
            found = simulate(loop, forest, _MOST_COPIED_UNASKED, max(self._threshold, len(body)))
        if found and (can_merge or found.exits == 1):
            if is_asked and (is_needed or not 0 < hint.times < found.iterations):
                self._budget -= found.iterations * len(body)
                return found.iterations, True
            # Threads wait at each barrier, so copies of one save next to nothing.
            has_barrier = any((op := op_of(inst)) and "barrier" in op.traits for inst in body)
            is_cheap = not has_barrier and found.iterations * _cost(body) <= self._threshold
            if not is_asked and (is_cheap or found.size <= len(body)):
                return found.iterations, True
        if is_asked and can_merge and 0 < hint.times * len(body) <= self._budget:
            self._budget -= hint.times * len(body)
            return hint.times, False
        return None


def _cost(body: list[Instruction]) -> int:
    """An iteration's cost without its test and branch. A call costs more the more it takes."""
    cost = 0
    for inst in body:
        if inst.callee is None:
            cost += inst.opcode not in ("phi", "bitcast")
        elif not inst.intrinsic.startswith(("llvm.dbg.", "llvm.lifetime.")):
            cost += 1 + len(inst.operands)
    return max(1, cost - 2)


def _variable_offsets(forest: LoopForest) -> set[Instruction]:
    """All that is computed on the way to a texel offset that the target needs as a constant."""
    module = forest.order[0].function.module
    # A gather, which has two offsets and not three, may always compute them.
    pending = [
        op.arg(inst, f"offset{axis}")
        for block in forest.order
        for inst in block
        if (op := op_of(inst)) and "offset2" in op.positions
        for axis in range(3)
    ]
    found: set[Instruction] = set()
    if pending and target_of(module).model < (6, 7):
        for value in pending:
            if isinstance(value, Instruction) and value not in found:
                found.add(value)
                pending += value.operands
                # An offset may come from a local array, which another loop has filled.
                if value.opcode in ("alloca", "getelementptr"):
                    pending += [user for user in value.users if user.opcode != "load"]
    return found
