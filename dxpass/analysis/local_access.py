"""Finds every access to a variable whose address goes nowhere else."""

from __future__ import annotations

from dxpass.ir.constants import ConstantExpr, ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.layout import DataLayout
from dxpass.ir.types import StructType, member_type
from dxpass.ir.values import Value

ADDRESSING = ("getelementptr", "bitcast", "addrspacecast")
MEMSET = "llvm.memset"
TRANSFERS = ("llvm.memcpy", "llvm.memmove", MEMSET)


def base_of(pointer: Value) -> Value:
    """What an address is computed from."""
    while isinstance(pointer, Instruction | ConstantExpr) and pointer.opcode in ADDRESSING:
        pointer = pointer.operands[0]
    return pointer


def step_offset(step: Instruction | ConstantExpr, layout: DataLayout) -> int | None:
    """The bytes that one of the ADDRESSING operations adds; None if that varies."""
    offset, type = 0, step.value_type
    for depth, index in enumerate(step.operands[1:]):
        if not isinstance(index, ConstantInt) or type is None:
            return None
        if depth and isinstance(type, StructType):
            offset += layout.field_offsets(type)[index.value]
            type = type.fields[index.value]
        else:
            type = member_type(type, 0) if depth else type
            offset += index.signed * layout.size_of(type)
    return offset


def constant_offset(pointer: Value, layout: DataLayout) -> int | None:
    """How far an address lies from its base; None if that varies."""
    total = 0
    while isinstance(pointer, Instruction | ConstantExpr) and pointer.opcode in ADDRESSING:
        step = step_offset(pointer, layout)
        if step is None:
            return None
        total += step
        pointer = pointer.operands[0]
    return total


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
