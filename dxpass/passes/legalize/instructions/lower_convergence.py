"""Says in DXIL's way what LLVM's convergence tokens say about loops."""

from __future__ import annotations

from dxpass.analysis.loop_forest import Loop, LoopForest, loops
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.operations.effects import is_lane_dependent
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import CONVERGENCE_TOKENS
from dxpass.ir.module import Function, Module
from dxpass.ir.types import TOKEN
from dxpass.rewrite.guarded_breaks import keep_in_loops

_HEART = f"{CONVERGENCE_TOKENS}loop"


@module_pass("lower-convergence")
def lower_convergence(module: Module, cx: Context) -> None:
    """Keep each wave operation in the loop that its convergence token names.

    An operation before a `break` or `return` belongs to one iteration, but its block is outside
    the loop. Such a block gets a branch back into the loop that is never taken, on
    `@dx.break.cond` as in DXC. The tokens stay, for drop-hints to remove.
    """
    sensitive = _lane_dependent_functions(module)
    for function in module.definitions():
        if function not in sensitive or len(function.blocks) == 1:
            continue
        forest = cx.get(loops, function)
        tokens = _TokenLoops(forest)
        bound = {
            inst: loop
            for inst in function.instructions()
            if inst.callee in sensitive and (loop := tokens.loop_of_user(inst))
        }
        # A loop on the way out of another belongs to an iteration of that one.
        for loop in postorder(list(bound.values()), tokens.around):
            for heart in tokens.hearts(loop):
                if outer := tokens.loop_of_user(heart):
                    bound[heart] = outer
        cx.count("breaks guarded", keep_in_loops(function, bound, cx))


def _lane_dependent_functions(module: Module) -> set[Function]:
    """clang gives every call a token. These are the callees for which it matters."""
    leaves = [
        function
        for function in module.functions.values()
        if not function.blocks and not function.intrinsic.startswith(CONVERGENCE_TOKENS)
        if any(map(is_lane_dependent, function.calls()))
    ]
    return set(postorder(leaves, lambda callee: [call.function for call in callee.calls()]))


def _token_of(call: Instruction) -> Instruction | None:
    for operand in call.operands[len(call.args) :]:
        if operand.type is TOKEN and isinstance(operand, Instruction):
            return operand
    return None


class _TokenLoops:
    """The loop whose iterations each token tells apart."""

    def __init__(self, forest: LoopForest) -> None:
        self._loops: dict[Instruction | None, Loop | None] = {}
        self._hearts: dict[Loop, list[Instruction]] = {}
        for block in forest.order:
            loop = forest.loop_of(block)
            for token in [inst for inst in block if inst.type is TOKEN]:
                self._loops[token] = loop
                if token.intrinsic != _HEART:
                    continue
                if loop is not None and loop.header is block:
                    self._hearts.setdefault(loop, []).append(token)
                else:
                    # The source's loop never repeats, so its token is as good as its parent.
                    self._loops[token] = self.loop_of_user(token)

    def loop_of_user(self, call: Instruction) -> Loop | None:
        return self._loops.get(_token_of(call))

    def hearts(self, loop: Loop) -> list[Instruction]:
        """The calls in a loop's header that give its token, from the token of the code around."""
        return self._hearts.get(loop, [])

    def around(self, loop: Loop) -> list[Loop]:
        return [outer for heart in self.hearts(loop) if (outer := self.loop_of_user(heart))]
