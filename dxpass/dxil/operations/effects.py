"""What an instruction may do besides giving its result, in either dialect."""

from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.traits import Trait
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import PURE

# Intrinsics that act, and those that read memory, by the start of their names. Others are pure.
_ACTING = (
    *("llvm.lifetime.", "llvm.mem", "llvm.dbg.", "llvm.assume", "llvm.trap", "llvm.debugtrap"),
    *("llvm.experimental.noalias", "llvm.invariant.", "llvm.sideeffect", "llvm.stack"),
    *("llvm.dx.discard", "llvm.dx.store.", "llvm.dx.interlocked.", "llvm.dx.resource.store"),
    *("llvm.dx.resource.updatecounter", "llvm.dx.resource.atomic"),
    # In clang's IR, these are a resource's only declaration.
    *("llvm.dx.resource.handlefrombinding", "llvm.dx.resource.handlefromimplicitbinding"),
)
_READING = ("llvm.dx.resource.load", "llvm.dx.resource.sample", "llvm.dx.resource.gather")
_LANE_DEPENDENT = (
    *("llvm.dx.wave.", "llvm.dx.quad.", "llvm.dx.ddx", "llvm.dx.ddy"),
    *("llvm.dx.resource.sample", "llvm.dx.resource.calculate.lod", "llvm.experimental.convergence"),
)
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
    return not name or name.startswith(_ACTING) or ".barrier" in name


def is_lane_dependent(inst: Instruction) -> bool:
    """Whether it depends on which threads reach it together, so that it may not be moved."""
    if inst.callee is None:
        return False
    if op := op_of(inst):
        return op.is_lane_dependent
    name = inst.intrinsic
    return not name or name.startswith(_LANE_DEPENDENT) or ".barrier" in name


def is_pure(inst: Instruction) -> bool:
    """Whether its result follows from its operands alone."""
    if inst.callee is None:
        return inst.opcode in PURE
    if has_side_effects(inst) or is_lane_dependent(inst):
        return False
    op = op_of(inst)
    return op.effect == "rn" if op else not inst.intrinsic.startswith(_READING)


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
