"""Sends each edge straight to where it is sure to lead."""

from __future__ import annotations

from dxpass.analysis.control_flow import post_dominators
from dxpass.analysis.loop_forest import LoopForest, loops
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.dxil.operations.effects import is_lane_dependent
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Block, Function
from dxpass.ir.values import Value
from dxpass.rewrite.branch_folding import target_for
from dxpass.rewrite.cfg import split_edge
from dxpass.rewrite.copy_rules import may_merge
from dxpass.rewrite.folding.constants import fold_constants
from dxpass.rewrite.simplification import simplify_function
from dxpass.rewrite.simplification.block_merging import has_branch_hint
from dxpass.rewrite.ssa_repair import repair_ssa

# DXC leaves an unrolled loop by one flag for each `break`, and a round resolves one flag.
_MOST_ROUNDS = 8
_MOST_FOLDED = 2
# Moving an edge rewrites its target's phis, and one round may move all of the target's edges.
_MOST_EDGES = 64
_MOST_BLOCKS_SEARCHED = 64


@function_pass("thread-jumps")
def thread_jumps(function: Function, cx: Context) -> None:
    """Bypass empty blocks, and branches whose way follows from the edge that they are reached by.

    No code is copied, a loop keeps its latches, and threads still meet before any wave operation,
    derivative or barrier that they ran together.
    """
    for _ in range(_MOST_ROUNDS if len(function.blocks) > 1 else 0):
        forest = cx.get(loops, function)
        if not forest.is_reducible:
            return
        threader = _Threader(function, forest, cx)
        for block in reversed(forest.order[1:]):
            threader.bypass(block)
        if not threader.count:
            return
        cx.count("edges threaded", threader.count)
        if threader.copies:
            repair_ssa(function, threader.copies)
        simplify_function(function, cx)


class _Threader:
    """`copies` has the values of bypassed blocks that later code uses, for `repair_ssa`."""

    def __init__(self, function: Function, forest: LoopForest, cx: Context) -> None:
        self.count = 0
        self.copies: dict[Instruction, list[Instruction]] = {}
        self._forest = forest
        self._loop_of = forest.loop_of
        convergent = [inst.parent for inst in function.instructions() if is_lane_dependent(inst)]
        self._before_convergent = set(postorder(convergent, lambda block: block.predecessors))
        self._meeting_points = cx.get(post_dominators, function).parent if convergent else None

    def bypass(self, block: Block) -> None:
        """Lead past the block each edge for which all that it computes is known."""
        end, phis = block.terminator, block.phis()
        code = [
            x for x in block.instructions()[len(phis) : -1] if not is_debug_intrinsic(x.intrinsic)
        ]
        is_small = len(code) <= _MOST_FOLDED and len(block.users) <= _MOST_EDGES
        if not end.targets or not is_small or self._is_header(block):
            return
        if end.operands and not (phis and self._may_pass_branch(block)):
            return
        escaping = [inst for inst in (*phis, *code) if not _stays_local(inst, block)]
        if escaping and not (end.operands and all(map(may_merge, escaping))):
            return
        for source in block.predecessors:
            # A branch keeps its last edge, so no definition becomes unreachable. simplify folds it.
            if end.operands and len(block.users) == 1:
                return
            values = _values_from(source, phis, code)
            target = None if values is None else _target(end, values)
            if values is None or not target or not self._may_lead(source, block, target):
                continue
            last = self._define_on_edge(source, block, escaping, values) if escaping else source
            if _redirect(last, block, target, values):
                self.count += 1
                if "llvm.loop" in end.metadata and self._is_header(target):
                    source.terminator.set_metadata("llvm.loop", end.metadata["llvm.loop"])

    def _define_on_edge(
        self, source: Block, block: Block, escaping: list[Instruction], values: dict[Value, Value]
    ) -> Block:
        """A new block on the edge, with a phi for each value that the bypass would lose."""
        between = split_edge(source, block)
        edges = source.successors.count(between)
        for inst in escaping:
            copy = Builder(between).phi(inst.type, [(values[inst], source)] * edges)
            self.copies.setdefault(inst, []).append(copy)
        return between

    def _is_header(self, block: Block) -> bool:
        loop = self._loop_of(block)
        return loop is not None and loop.header is block

    def _may_lead(self, source: Block, block: Block, target: Block) -> bool:
        if len(target.users) > _MOST_EDGES or source not in self._forest.position:
            return False
        if self._is_header(target):
            # More ways in or back would make threads of one iteration run apart.
            is_only_way = len(block.users) == 1 and not block.terminator.operands
            # One branch cannot carry the hints of two loops, and a switch carries none.
            is_plain = source.terminator.opcode == "br"
            return is_only_way and is_plain and self._loop_of(source) is self._loop_of(block)
        # Code that can no longer reach the latch would drop out of its loop, which simplify mends
        # only for the edges that it removes itself.
        loop = self._loop_of(block)
        return self._meeting_points is None or loop is None or target in loop

    def _may_pass_branch(self, block: Block) -> bool:
        """Threads meet at the block and part again. No later code may rely on that meeting."""
        if has_branch_hint(block.terminator) or "llvm.loop" in block.terminator.metadata:
            return False
        if self._meeting_points is None or block not in self._before_convergent:
            return True
        region = dict.fromkeys([block, self._meeting_points[block]])
        pending = list(block.successors)
        for each in pending:
            if each not in region:
                region[each] = None
                if len(region) > _MOST_BLOCKS_SEARCHED or any(map(is_lane_dependent, each)):
                    return False
                pending += each.successors
        return True


def _stays_local(inst: Instruction, block: Block) -> bool:
    """Whether only its block uses it, or a phi on an edge from its block."""
    for user in inst.users:
        if user.opcode != "phi":
            if user.block is not block:
                return False
        elif any(value is inst and source is not block for value, source in user.incoming):
            return False
    return True


def _values_from(
    source: Block, phis: list[Instruction], code: list[Instruction]
) -> dict[Value, Value] | None:
    """What a block's instructions give when it is entered from `source`, if they all fold."""
    values: dict[Value, Value] = {phi: phi.operands[phi.targets.index(source)] for phi in phis}
    for inst in code:
        result = fold_constants(inst, [values.get(operand, operand) for operand in inst.operands])
        if result is None:
            return None
        values[inst] = result
    return values


def _target(end: Instruction, values: dict[Value, Value]) -> Block | None:
    if not end.operands:
        return end.targets[0]
    condition = values.get(end.operands[0])
    return target_for(end, condition) if isinstance(condition, ConstantInt) else None


def _redirect(source: Block, block: Block, target: Block, values: dict[Value, Value]) -> bool:
    """Returns False if `source` leads to `target` already, with other values for its phis."""
    passed = {}
    for phi in target.phis():
        value = phi.operands[phi.targets.index(block)]
        passed[phi] = values.get(value, value)
        if source in phi.targets and phi.operands[phi.targets.index(source)] is not passed[phi]:
            return False
    end = source.terminator
    edges = end.targets.count(block)
    for phi, value in passed.items():
        phi.set_incoming([*phi.incoming, *[(value, source)] * edges])
    for phi in block.phis():
        phi.set_incoming([pair for pair in phi.incoming if pair[1] is not source])
    end.set_targets([target if each is block else each for each in end.targets])
    return True
