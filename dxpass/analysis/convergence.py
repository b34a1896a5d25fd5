"""Which code must stay in its loop.

Threads that leave a loop in different iterations meet again after it. A wave operation before a
`break` must see only the threads of one iteration, yet its block cannot reach the loop's header,
so to the control-flow graph it stands after the loop. DXIL settles this with a guarded break: a
branch that always leaves, on a flag that compilers may not fold, whose other edge leads back into
the loop.

A pass that changes loops or branches follows two rules:

- It does not fold, hoist or unswitch a branch for which `is_guarded_break` holds.
- It moves no instruction of `loop_bound_instructions` out of its loop. If folding a branch may do
  so, it takes that map first and gives it to `rewrite.guarded_breaks.keep_in_loops` afterwards.
"""

from __future__ import annotations

from dxpass.analysis.loop_forest import Loop, loops
from dxpass.analysis.pointers import base_of
from dxpass.core.context import Context
from dxpass.dxil.operations.effects import is_lane_dependent
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function, GlobalVariable
from dxpass.ir.values import Value

BREAK_FLAG = "dx.break.cond"


def is_break_flag(variable: Value) -> bool:
    """Whether it is the constant that guarded breaks read. Linking may add a suffix to its name."""
    return isinstance(variable, GlobalVariable) and variable.name.startswith(BREAK_FLAG)


def is_guarded_break(branch: Instruction) -> bool:
    """Whether a terminator is there to keep the blocks before it in a loop."""
    test = branch.operands[0] if branch.opcode == "br" and branch.operands else None
    if not isinstance(test, Instruction) or test.opcode != "icmp":
        return False
    loads = [x for x in test.operands if isinstance(x, Instruction) and x.opcode == "load"]
    return any(is_break_flag(base_of(load.operands[0])) for load in loads)


def loop_bound_instructions(function: Function, cx: Context) -> dict[Instruction, Loop]:
    """The wave operations, derivatives, barriers and calls in loops, each with its innermost."""
    if len(function.blocks) == 1:
        return {}
    found = list(filter(is_lane_dependent, inventory_of(function).calls))
    if not found:
        return {}
    forest = cx.get(loops, function)
    return {inst: loop for inst in found if (loop := forest.loop_of(inst.parent))}
