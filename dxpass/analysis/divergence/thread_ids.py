"""What the shape of the thread group says about thread IDs and the arithmetic on them."""

from __future__ import annotations

from dxpass.analysis.divergence.graph import Scope
from dxpass.analysis.divergence.launches import Threads
from dxpass.analysis.loop_forest import LoopForest
from dxpass.dxil.operations.intrinsics import operation_behind
from dxpass.dxil.operations.table import Op
from dxpass.dxil.operations.traits import Varies
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.values import Value


def scope_from_group_shape(inst: Instruction, threads: Threads, forest: LoopForest) -> Scope | None:
    """For arithmetic that drops all that tells a group's threads apart, such as `id.x / 64`."""
    if inst.opcode not in ("udiv", "lshr", "and", "icmp"):
        return None
    number = int_value(inst.operands[1])
    thread_id, stride = _strided_from(inst.operands[0], inst, forest)
    if number is None or not isinstance(thread_id, Instruction):
        return None
    op = operation_behind(thread_id)
    extent = extent_of(thread_id, threads) if op and op.varies is Varies.THREAD_ID else None
    # A group's values stay in one aligned run only if a sum that wraps around keeps them there.
    if not extent or stride % extent or (stride and extent.bit_count() != 1):
        return None
    # The result can change only where the operand reaches a multiple of this.
    step = {
        "udiv": number,
        "lshr": 1 << number % 32,
        "and": number & -number,
        **dict.fromkeys(("ult", "uge", "slt", "sge"), number),
        **dict.fromkeys(("ule", "ugt", "sle", "sgt"), number + 1),
    }.get(inst.predicate or inst.opcode)
    if step and (stride or op is Op.ThreadId):
        return None if step % extent else Scope.GROUP
    return Scope.DISPATCH if step and step >= extent else None


def _strided_from(value: Value, user: Instruction, forest: LoopForest) -> tuple[Value, int]:
    """The start and stride of a counter of a loop around `user`; else the value itself and 0."""
    is_sum = isinstance(value, Instruction) and value.opcode == "add"
    phi = value.operands[0] if isinstance(value, Instruction) and is_sum else value
    if isinstance(phi, Instruction) and phi.opcode == "phi" and len(phi.operands) == 2:
        loop = forest.loop_of(phi.parent)
        if loop and loop.header is phi.parent and user in loop:
            start, following = phi.operands[:: -1 if phi.targets[0] in loop else 1]
            if isinstance(following, Instruction) and following.opcode == "add":
                stride = int_value(following.operands[1])
                if stride and following.operands[0] is phi and value in (phi, following):
                    return start, stride
    return value, 0


def is_unique_in_group(value: Value, threads: Threads) -> bool:
    """Whether it is an ID that no two threads of a group, or lanes of a wave, share."""
    op = operation_behind(value) if isinstance(value, Instruction) else None
    if isinstance(value, Instruction) and op and op.varies is Varies.THREAD_ID:
        return op is Op.FlattenedThreadIdInGroup or extent_of(value, threads) == (
            threads.group_size or 0
        )
    return op is Op.WaveGetLaneIndex


def axis_of(thread_id: Instruction) -> int | None:
    if operation_behind(thread_id) is Op.FlattenedThreadIdInGroup or not thread_id.args:
        return None
    axis = int_value(thread_id.args[-1])
    return axis if axis in (0, 1, 2) else None


def extent_of(thread_id: Instruction, threads: Threads) -> int | None:
    """How many values the ID takes within a group."""
    if operation_behind(thread_id) is Op.FlattenedThreadIdInGroup:
        return threads.group_size
    axis = axis_of(thread_id)
    return threads.group[axis] if threads.group and axis is not None else None
