"""Computes once, before a branch, what both of its arms compute."""

from __future__ import annotations

from dxpass.analysis.control_flow import block_order
from dxpass.analysis.memory_effects import Purity, PurityCache, effects_of
from dxpass.analysis.pointers import base_of
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.dxil.clang.bindings import FROM_HEAP
from dxpass.dxil.operations.calls import op_of
from dxpass.ir.constants import Constant
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, GlobalVariable
from dxpass.rewrite.motion import move_before
from dxpass.rewrite.simplification import simplify_function


@function_pass("hoist-common")
def hoist_common(function: Function, cx: Context) -> None:
    """Move what both arms of a branch compute, or read from a read-only resource, before it."""
    purity, count = PurityCache(), 0
    for block in reversed(cx.get(block_order, function)):
        arms = set(block.successors)
        if len(arms) != 2 or any(len(arm.users) > 1 for arm in arms):
            continue
        first, second = dict.fromkeys(block.successors)
        known = {_key(x): x for x in first if _is_movable(x, purity)}
        for inst in second if known else ():
            # The twin's operands reach the second arm too, so they stand above the branch.
            if twin := known.get(_key(inst)):
                if twin.block is first:
                    move_before(twin, block.terminator)
                inst.replace_with(twin)
                count += 1
    if count:
        cx.count("instructions hoisted", count)
        simplify_function(function, cx)


def _key(inst: Instruction) -> tuple[object, ...]:
    details = inst.callee, inst.predicate, inst.indices, inst.value_type, inst.flags
    return inst.opcode, inst.type, inst.operands, details, frozenset(inst.metadata.keys() - {"dbg"})


def _is_movable(inst: Instruction, purity: PurityCache) -> bool:
    # A resource's index may be uniform within each arm, and not across both.
    if _picks_a_resource(inst) and not all(isinstance(x, Constant) for x in inst.operands):
        return False
    if op_of(inst) is None:
        return purity.of(inst) is Purity.PURE
    # A sample may go too: before the branch, more lanes supply its derivatives.
    effects = effects_of(inst)
    return not (effects.reads or effects.writes)


def _picks_a_resource(inst: Instruction) -> bool:
    if op := op_of(inst):
        return op.function.startswith(("createHandle", "indexNodeHandle"))
    if inst.opcode != "getelementptr" or not inst.function.module.typed_pointers:
        return inst.intrinsic == FROM_HEAP
    # A library's resources are the variables that are only declared, groupshared ones apart.
    base = base_of(inst)
    return isinstance(base, GlobalVariable) and base.initializer is None and not base.type.addrspace
