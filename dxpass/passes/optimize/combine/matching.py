"""Tests for the shapes of operands."""

from __future__ import annotations

from dxpass.dxil.operations.precision import is_relaxed
from dxpass.ir.constants import TRUE, ConstantFloat, ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I1
from dxpass.ir.values import Value
from dxpass.rewrite.folding.identities import made_by, splat


def single_use(value: Value, *opcodes: str) -> Instruction | None:
    """An instruction with one of these opcodes that dies along with its only user.

    The two are in one block, so a pattern cannot pull work into a loop.
    """
    inst = made_by(value, *opcodes) if len(value.users) == 1 else None
    return inst if inst and next(iter(inst.users)).block is inst.block else None


def integer(value: Value) -> ConstantInt | None:
    number = splat(value)
    return number if isinstance(number, ConstantInt) else None


def real(value: Value) -> float | None:
    number = splat(value)
    return number.value if isinstance(number, ConstantFloat) else None


def negated(value: Value) -> Value | None:
    """The `x` of a relaxed floating-point `-x`."""
    inst = made_by(value, "fsub")
    return inst.operands[1] if inst and real(inst.operands[0]) == 0 and is_relaxed(inst) else None


def inverted(value: Value) -> Value | None:
    """The `x` of `!x`."""
    inst = made_by(value, "xor")
    return inst.operands[0] if inst and splat(inst.operands[1]) is TRUE else None


def widened_bool(value: Value) -> Value | None:
    """The `i1` that a `zext` makes 0 or 1 of."""
    inst = made_by(value, "zext")
    return inst.operands[0] if inst and inst.operands[0].type.scalar is I1 else None
