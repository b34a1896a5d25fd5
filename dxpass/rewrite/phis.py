"""Phis that choose nothing."""

from __future__ import annotations

from collections.abc import Iterable

from dxpass.ir.constants import Undef, zero
from dxpass.ir.dominance import DominatorTree
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.types import scalar_bits
from dxpass.ir.values import Value


def defined(value: Value) -> Value:
    """Zero for an undefined number or vector, which few instructions of DXIL may read."""
    return zero(value.type) if isinstance(value, Undef) and scalar_bits(value.type) else value


def sole_value(phi: Instruction, tree: DominatorTree[Block]) -> Value | None:
    """The one value that a phi can give, if there is one."""
    found: Value | None = None
    undefined: Value | None = None
    for value in phi.operands:
        if isinstance(value, Undef):
            undefined = value
        elif value is not phi and value is not found:
            if found is not None:
                return None
            found = value
    if found is None:
        return undefined and defined(undefined)
    if undefined and isinstance(found, Instruction):
        is_available = found.block is not phi.block and tree.dominates(found.parent, phi.parent)
        return found if is_available else None
    return found


def remove_trivial_phis(phis: Iterable[Instruction], tree: DominatorTree[Block]) -> int:
    """Also removes the phis that this makes trivial. Returns how many went."""
    pending = list(phis)[::-1]
    count = 0
    while pending:
        phi = pending.pop()
        if phi.block is not None and (value := sole_value(phi, tree)):
            pending += [user for user in phi.users if user.opcode == "phi"]
            phi.replace_with(value)
            count += 1
    return count
