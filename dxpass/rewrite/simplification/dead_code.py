"""Dead code elimination by mark and sweep, so dead cycles and write-only variables go too."""

from __future__ import annotations

from dxpass.analysis.local_access import TRANSFERS
from dxpass.analysis.memory_effects import Purity, PurityCache
from dxpass.analysis.pointers import Bases
from dxpass.ir.dominance import reverse_postorder
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Function
from dxpass.ir.values import Value


def remove_dead_code(function: Function, purity: PurityCache) -> int:
    """Returns how many instructions went. Every block must be reachable."""
    # A write to an alloca matters only once something else needs the alloca.
    writes: dict[Value, list[Instruction]] = {}
    # Going backwards, each user but a phi comes before what it uses, which settles nearly all.
    doubtful = {phi for block in function.blocks for phi in block.phis()}
    for block in reversed(reverse_postorder(function)):
        inst = block.last
        while inst is not None:
            if not doubtful.issuperset(inst.users):
                doubtful.discard(inst)
            elif purity.of(inst) < Purity.PINNED:
                doubtful.add(inst)
            elif variable := _written_alloca(inst, purity.bases):
                doubtful.add(inst)
                writes.setdefault(variable, []).append(inst)
            inst = inst.prev
    needed: list[Value] = [inst for inst in doubtful if not doubtful.issuperset(inst.users)]
    needed += [write for each in writes if each not in doubtful for write in writes[each]]
    while needed:
        value = needed.pop()
        if isinstance(value, Instruction) and value in doubtful:
            doubtful.remove(value)
            needed += value.operands
            needed += writes.get(value, ())
    erase_all(doubtful)
    return len(doubtful)


def _written_alloca(inst: Instruction, bases: Bases) -> Instruction | None:
    """The alloca that an instruction writes, if it does nothing else."""
    if inst.callee is None:
        position = 1 if inst.opcode == "store" and not inst.flags else None
    elif inst.callee.intrinsic in LIFETIME_MARKERS:
        position = len(inst.args) - 1
    else:
        position = 0 if inst.callee.intrinsic in TRANSFERS else None
    if position is None or not inst.operands:
        return None
    base = bases.of(inst.operands[position])
    return base if isinstance(base, Instruction) and base.opcode == "alloca" else None
