"""Which floating-point calls a driver must compute as written."""

from dxpass.dxil.clang.intrinsics import Effect, intrinsic_facts
from dxpass.dxil.flags import Flag
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import FloatType

PRECISE = "dx.precise"
# LLVM 3.7's `fast` stands for all of these.
_FREEDOMS = frozenset({"reassoc", "nnan", "ninf", "nsz", "arcp"})


def is_fast(flags: tuple[str, ...]) -> bool:
    """Whether modern fast-math flags allow all that DXIL's `fast` does."""
    return "fast" in flags or _FREEDOMS.issubset(flags)


def is_relaxed(inst: Instruction) -> bool:
    """Whether a floating-point operator may be rewritten by the algebra of real numbers."""
    return is_fast(inst.flags) and PRECISE not in inst.metadata


def is_precise(inst: Instruction) -> bool:
    """The dialects have opposite defaults.

    A DXIL operation is fast unless it is marked `!dx.precise`. In modern IR, an intrinsic that
    gives floating-point numbers is strict unless its call has fast-math flags.
    """
    if PRECISE in inst.metadata:
        return True
    if not inst.intrinsic or inst.function.module.typed_pointers:
        return False
    # A load has no rounding to keep, and a wave's sum has no fixed order.
    facts = intrinsic_facts(inst.intrinsic)
    if facts.effect is not Effect.PURE or facts.flags & Flag.WaveOps:
        return False
    results = (inst.type, *inst.type.parts)
    gives_floats = any(isinstance(type.scalar, FloatType) for type in results)
    return gives_floats and not is_fast(inst.flags)
