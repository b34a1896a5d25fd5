"""What an instruction may do besides giving its result, in either dialect."""

from dxpass.dxil.clang.intrinsics import Effect, intrinsic_facts
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.traits import Trait
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import PURE
from dxpass.ir.types import VOID

# The one operand that the validator lets be undefined. In a phi or a call, any may be.
MAY_BE_UNDEFINED = {"insertelement": 0, "shufflevector": 1, "store": 0}


def has_side_effects(inst: Instruction) -> bool:
    """Whether it must stay even when its result is unused. Wave operations need not."""
    if inst.opcode in PURE or inst.opcode in ("phi", "alloca"):
        return False
    if inst.opcode == "load":
        return bool(inst.flags)
    if op := op_of(inst):
        return op.effect not in ("rn", "ro") and Trait.wave not in op.traits
    name = inst.intrinsic
    if inst.type is VOID:
        # An intrinsic without a result is there for its effect, even one that dxpass does not know.
        return name != "llvm.donothing"
    return not name or intrinsic_facts(name).effect is Effect.ACTS


def is_lane_dependent(inst: Instruction) -> bool:
    """Whether it depends on which threads reach it together, so that it may not be moved."""
    if inst.callee is None:
        return False
    if op := op_of(inst):
        return op.is_lane_dependent
    name = inst.intrinsic
    return not name or intrinsic_facts(name).is_lane_dependent


def is_pure(inst: Instruction) -> bool:
    """Whether its result follows from its operands alone."""
    if inst.callee is None:
        return inst.opcode in PURE
    if has_side_effects(inst) or is_lane_dependent(inst):
        return False
    op = op_of(inst)
    return op.effect == "rn" if op else intrinsic_facts(inst.intrinsic).effect is Effect.PURE


def erase_if_dead(*roots: object) -> None:
    """Erase those of the roots that are unused and harmless, and what only they used."""
    pending = list(roots)
    while pending:
        inst = pending.pop()
        if isinstance(inst, Instruction) and inst.block is not None and not inst.users:
            if has_side_effects(inst):
                continue
            pending += inst.operands
            inst.erase()
