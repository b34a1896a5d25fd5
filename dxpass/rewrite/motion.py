"""Moves instructions to other blocks."""

from __future__ import annotations

from dxpass.dxil.operations.effects import is_pure
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import DIVISIONS
from dxpass.ir.types import scalar_bits


def move_before(inst: Instruction, place: Instruction) -> None:
    """Move an instruction. The caller sees to it that definitions still dominate their uses."""
    inst.detach()
    place.parent.insert(inst, place)


def may_speculate(inst: Instruction) -> bool:
    """Whether it may run where it would not have. A branch may guard an index or a divisor."""
    if inst.opcode in DIVISIONS or not is_pure(inst):
        return False
    # An `i8` names a column of an input, whose row is an index.
    widths = [scalar_bits(value.type) for value in (inst, *inst.operands)]
    return inst.opcode == "extractvalue" or not (0 in widths or 8 in widths)
