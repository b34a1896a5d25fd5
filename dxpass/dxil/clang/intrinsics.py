"""What clang's intrinsics do besides giving a result, and which shader flags they will set.

How each becomes DXIL operations is in `rewrite/expansions/`, and for resources in the passes that
lower them.
"""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from dxpass.dxil.flags import Flag
from dxpass.ir.intrinsics import CONVERGENCE_TOKENS, DEBUG_PREFIX


class Effect(Enum):
    PURE = auto()
    READS = auto()
    ACTS = auto()


class IntrinsicFacts(NamedTuple):
    """`flags` holds only the shader flags that do not depend on the arguments."""

    effect: Effect = Effect.PURE
    is_lane_dependent: bool = False
    flags: int = 0


_READS, _ACTS = IntrinsicFacts(Effect.READS), IntrinsicFacts(Effect.ACTS)
_WAVE = IntrinsicFacts(is_lane_dependent=True, flags=Flag.WaveOps)
_DERIVATIVE = IntrinsicFacts(is_lane_dependent=True, flags=Flag.UsesDerivatives)
_BARRIER = IntrinsicFacts(Effect.ACTS, is_lane_dependent=True)

# By the start of the name. An intrinsic that is not listed is pure.
_FACTS: dict[tuple[str, ...], IntrinsicFacts] = {
    (DEBUG_PREFIX, "llvm.lifetime.", "llvm.mem", "llvm.stack", "llvm.invariant."): _ACTS,
    ("llvm.assume", "llvm.trap", "llvm.debugtrap", "llvm.sideeffect"): _ACTS,
    ("llvm.experimental.noalias",): _ACTS,
    (CONVERGENCE_TOKENS,): IntrinsicFacts(is_lane_dependent=True),
    ("llvm.dx.discard", "llvm.dx.store.", "llvm.dx.interlocked."): _ACTS,
    ("llvm.dx.resource.store", "llvm.dx.resource.updatecounter", "llvm.dx.resource.atomic"): _ACTS,
    # In clang's IR, these are a resource's only declaration.
    ("llvm.dx.resource.handlefrombinding", "llvm.dx.resource.handlefromimplicitbinding"): _ACTS,
    ("llvm.dx.resource.load", "llvm.dx.resource.gather"): _READS,
    ("llvm.dx.resource.sample",): IntrinsicFacts(Effect.READS, is_lane_dependent=True),
    ("llvm.dx.resource.calculate.lod", "llvm.dx.ddx", "llvm.dx.ddy"): _DERIVATIVE,
    ("llvm.dx.wave.", "llvm.dx.quad."): _WAVE,
    ("llvm.dx.view.id",): IntrinsicFacts(flags=Flag.ViewID),
    ("llvm.dx.inner.coverage",): IntrinsicFacts(flags=Flag.InnerCoverage),
    ("llvm.dx.start.",): IntrinsicFacts(flags=Flag.ExtendedCommandInfo),
}


@lru_cache(maxsize=1024)
def intrinsic_facts(name: str) -> IntrinsicFacts:
    """For a name without type suffixes."""
    if ".barrier" in name:
        return _BARRIER
    found = (facts for prefixes, facts in _FACTS.items() if name.startswith(prefixes))
    return next(found, IntrinsicFacts())
