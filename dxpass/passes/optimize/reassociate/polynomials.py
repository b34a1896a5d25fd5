"""Reads a tree of additions and multiplications as a sum of terms."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from dxpass.dxil.operations.precision import is_relaxed
from dxpass.ir.constants import ConstantFloat, ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.folding.identities import splat


class Term(NamedTuple):
    """A number times some values. With no values it is the sum's constant."""

    coefficient: float
    factors: tuple[Value, ...]


def is_arithmetic(inst: Instruction) -> bool:
    if inst.opcode in ("fadd", "fsub", "fmul"):
        return is_relaxed(inst)
    if inst.opcode == "shl":
        amount = splat(inst.operands[1])
        return isinstance(amount, ConstantInt) and amount.value < scalar_bits(inst.type)
    return inst.opcode in ("add", "sub", "mul") and scalar_bits(inst.type) > 1


def is_inner(value: Value) -> bool:
    """Whether it is part of a larger expression that is its only use, in the same block."""
    if not isinstance(value, Instruction) or len(value.users) != 1 or not is_arithmetic(value):
        return False
    (user,) = value.users
    return user.block is value.block and is_arithmetic(user) and user.operands.count(value) == 1


def _number(value: Value) -> float | None:
    constant = splat(value)
    if isinstance(constant, ConstantInt):
        return constant.signed
    return constant.value if isinstance(constant, ConstantFloat) else None


def _is_sum(inst: Instruction) -> bool:
    return inst.opcode in ("add", "sub", "fadd", "fsub")


def _is_negation(inst: Instruction) -> bool:
    return inst.opcode in ("sub", "fsub") and _number(inst.operands[0]) == 0


def is_root(inst: Instruction) -> bool:
    """Whether an expression ends here. A sum that is multiplied by a variable is one of its own."""
    if not is_inner(inst):
        return True
    if not _is_sum(inst) or _is_negation(inst):
        return False
    (user,) = inst.users
    return not _is_sum(user) and all(_number(operand) is None for operand in user.operands)


class Expansion:
    """The `terms` of an expression, and the instructions that it is made of."""

    def __init__(self, root: Instruction, *, distribute: bool) -> None:
        """With `distribute`, a constant times a sum becomes a sum of its terms times that."""
        self.absorbed: list[Instruction] = []
        self._root = root
        # Integers wrap, which also keeps a long chain of products from growing without bound.
        self._modulus = 0 if root.opcode[0] == "f" else 1 << scalar_bits(root.type)
        totals: dict[frozenset[tuple[Value, int]], Term] = {}
        pending: list[tuple[float, Value]] = [(1, root)]
        while pending:
            scale, value = pending.pop()
            if self._opens(value) and isinstance(value, Instruction) and _is_sum(value):
                self.absorbed.append(value)
                sign = -1 if value.opcode.endswith("sub") else 1
                pending += [(scale * sign, value.operands[1]), (scale, value.operands[0])]
                continue
            coefficient, factors = self._product(scale, value)
            if distribute and len(factors) == 1 and self._opens(factors[0]):
                pending.append((coefficient, factors[0]))
                continue
            key = frozenset(Counter(factors).items())
            before = totals[key].coefficient if key in totals else 0
            totals[key] = Term(self._wrapped(before + coefficient), factors)
        self.terms = [term for term in totals.values() if term.coefficient]

    def _opens(self, value: Value) -> bool:
        return value is self._root or is_inner(value)

    def _wrapped(self, number: float) -> float:
        half = self._modulus // 2
        return (number + half) % self._modulus - half if half else number

    def _product(self, coefficient: float, product: Value) -> Term:
        factors, pending = [], [product]
        while pending:
            value = pending.pop()
            if (number := _number(value)) is not None:
                coefficient = self._wrapped(coefficient * number)
            elif (
                not isinstance(value, Instruction)
                or not self._opens(value)
                or (_is_sum(value) and not _is_negation(value))
            ):
                factors.append(value)
            else:
                self.absorbed.append(value)
                left, right = value.operands
                if value.opcode == "shl":
                    coefficient = self._wrapped(coefficient * 2 ** int(_number(right) or 0))
                    pending.append(left)
                elif _is_negation(value):
                    coefficient = -coefficient
                    pending.append(right)
                else:
                    pending += [right, left]
        return Term(coefficient, tuple(factors))
