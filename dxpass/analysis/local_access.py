"""Finds every access to a variable whose address goes nowhere else."""

from __future__ import annotations

from dxpass.analysis.pointers import ADDRESSING, base_of, constant_offset, step_offset
from dxpass.ir.constants import ConstantExpr, ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.layout import DataLayout
from dxpass.ir.values import Value

MEMSET = "llvm.memset"
TRANSFERS = ("llvm.memcpy", "llvm.memmove", MEMSET)


class Accesses:
    """`direct` has the loads and stores and `transfers` the copies and fills, each with its offset.

    `scaffolding` has the address arithmetic and lifetime markers.
    """

    def __init__(self) -> None:
        self.direct: list[tuple[Instruction, int]] = []
        self.transfers: list[tuple[Instruction, int]] = []
        self.scaffolding: list[Instruction] = []


def find_accesses(variable: Value, layout: DataLayout) -> Accesses | None:
    """None if the address escapes, or an offset or length is not constant."""
    found = Accesses()
    pending = [(variable, 0)]
    while pending:
        pointer, start = pending.pop()
        for user in pointer.users:
            for position, operand in enumerate(user.operands):
                offset: int | None = 0
                if operand is not pointer:
                    if not isinstance(operand, ConstantExpr) or operand.users is not pointer.users:
                        continue
                    offset = constant_offset(operand, layout)
                    if offset is None or base_of(operand) is not pointer:
                        return None
                offset = start + (offset or 0)
                if user.opcode in ADDRESSING and (step := step_offset(user, layout)) is not None:
                    found.scaffolding.append(user)
                    pending.append((user, offset + step))
                elif (user.opcode, position) in (("load", 0), ("store", 1)) and not user.flags:
                    found.direct.append((user, offset))
                elif user.intrinsic in LIFETIME_MARKERS:
                    found.scaffolding.append(user)
                elif user.intrinsic in TRANSFERS and _is_plain_transfer(user):
                    found.transfers.append((user, offset))
                else:
                    return None
    return found


def _is_plain_transfer(call: Instruction) -> bool:
    if len(call.args) != 4:
        return False
    _, source, length, volatile = call.args
    return (
        isinstance(length, ConstantInt)
        and isinstance(volatile, ConstantInt)
        and not volatile.value
        and (call.intrinsic != MEMSET or isinstance(source, ConstantInt))
    )
