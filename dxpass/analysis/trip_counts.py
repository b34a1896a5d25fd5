"""Counts the iterations of a loop whose exit compares an induction variable with a constant."""

from __future__ import annotations

from math import gcd
from typing import TYPE_CHECKING

from dxpass.ir.constants import TRUE, ConstantInt, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import INVERSE_PREDICATES, SWAPPED_PREDICATES
from dxpass.ir.types import IntType
from dxpass.ir.values import Value

if TYPE_CHECKING:
    from dxpass.analysis.loop_forest import Loop


def iterations_until_exit(loop: Loop, branch: Instruction) -> int | None:
    """The iteration, from 1, in which a branch that runs in every iteration leaves the loop."""
    if branch.opcode != "br" or not branch.operands:
        return None
    condition, exits_if_true = branch.operands[0], branch.targets[0] not in loop
    if isinstance(condition, ConstantInt):
        return 1 if (condition is TRUE) == exits_if_true else None
    if not (isinstance(condition, Instruction) and condition.opcode == "icmp"):
        return None
    (counter, limit), predicate = condition.operands, condition.predicate
    if isinstance(counter, ConstantInt):
        counter, limit, predicate = limit, counter, SWAPPED_PREDICATES[predicate]
    if not exits_if_true:
        predicate = INVERSE_PREDICATES[predicate]
    progression = _progression(loop, counter)
    if progression is None or not isinstance(limit, ConstantInt):
        return None
    assert isinstance(limit.type, IntType)
    steps = _steps_until(predicate, *progression, limit.value, 1 << limit.type.bits)
    return None if steps is None else steps + 1


def _base_and_offset(value: Value) -> tuple[Value, int]:
    offset = 0
    while isinstance(value, Instruction) and value.opcode in ("add", "sub"):
        left, right = value.operands
        if value.opcode == "add" and isinstance(left, ConstantInt):
            left, right = right, left
        if not isinstance(right, ConstantInt):
            break
        offset += right.value if value.opcode == "add" else -right.value
        value = left
    return value, offset


def _progression(loop: Loop, value: Value) -> tuple[int, int] | None:
    """The value in the first iteration and what each further one adds, if both are constants."""
    phi, offset = _base_and_offset(value)
    if not (isinstance(phi, Instruction) and phi.opcode == "phi" and phi.block is loop.header):
        return None
    starts = {int_value(start) for start, source in phi.incoming if source not in loop}
    updates = {_base_and_offset(update) for update, source in phi.incoming if source in loop}
    if len(starts) != 1 or len(updates) != 1:
        return None
    start, (base, step) = starts.pop(), updates.pop()
    return (start + offset, step) if start is not None and base is phi else None


def _steps_until(predicate: str, start: int, step: int, limit: int, modulus: int) -> int | None:
    """The least n for which `start + n * step`, wrapping round, meets the predicate."""
    if predicate[0] == "s":
        # Shifting by half the range turns the signed order into the unsigned one.
        start, limit = start + modulus // 2, (limit + modulus // 2) % modulus
    start, step = start % modulus, step % modulus
    if predicate == "ne":
        return 0 if start != limit else 1 if step else None
    if predicate == "eq":
        common = gcd(step, modulus)
        if (limit - start) % common:
            return None
        period = modulus // common
        return (limit - start) // common * pow(step // common, -1, period) % period
    accepted = {
        "lt": range(limit),
        "le": range(limit + 1),
        "gt": range(limit + 1, modulus),
        "ge": range(limit, modulus),
    }[predicate[1:]]
    if start in accepted:
        return 0
    if not step:
        return None
    if step < modulus // 2:
        steps = -(-((accepted.start - start) % modulus) // step)
    else:
        steps = -(-((start - accepted.stop + 1) % modulus) // (modulus - step))
    # A large step can jump over the accepted range, and the count is then unknown.
    return steps if (start + steps * step) % modulus in accepted else None
