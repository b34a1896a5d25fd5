"""Dead code elimination by mark and sweep, so dead cycles and write-only variables go too."""

from __future__ import annotations

from dxpass.analysis.local_access import TRANSFERS
from dxpass.analysis.memory_effects import Purity, PurityCache
from dxpass.analysis.pointers import base_of
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Function
from dxpass.ir.values import Value


def remove_dead_code(function: Function, purity: PurityCache) -> int:
    """Returns how many instructions went."""
    instructions = function.instructions()
    pending: list[Value] = []
    # A write to an alloca matters only once something else needs the alloca.
    writes: dict[Value, list[Instruction]] = {}
    pinned = Purity.PINNED
    for inst in instructions:
        if purity.of(inst) >= pinned:
            if variable := _written_alloca(inst):
                writes.setdefault(variable, []).append(inst)
            else:
                pending.append(inst)
    dead: dict[Value, Instruction] = dict(zip(instructions, instructions))
    while pending:
        needed = dead.pop(pending.pop(), None)
        if needed is not None:
            pending += needed.operands
            if needed in writes:
                pending += writes[needed]
    erase_all(dead.values())
    return len(dead)


def _written_alloca(inst: Instruction) -> Instruction | None:
    """The alloca that an instruction writes, if it does nothing else."""
    if inst.callee is None:
        position = 1 if inst.opcode == "store" and not inst.flags else None
    elif inst.callee.intrinsic in LIFETIME_MARKERS:
        position = len(inst.args) - 1
    else:
        position = 0 if inst.callee.intrinsic in TRANSFERS else None
    if position is None or not inst.operands:
        return None
    base = base_of(inst.operands[position])
    return base if isinstance(base, Instruction) and base.opcode == "alloca" else None
