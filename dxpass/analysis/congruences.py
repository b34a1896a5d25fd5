"""Finds what an integer is known to be modulo something, as byte offsets need."""

from __future__ import annotations

from math import gcd

from dxpass.ir.constants import ConstantInt, Undef
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.values import Value

# A modulus and a residue. A modulus of 0 means exactly the residue.
Congruence = tuple[int, int]
_ANYTHING = (1, 0)
_FOLLOWED = frozenset({"phi", "select", "add", "sub", "mul", "shl", "and", "or", "xor"})
_LARGEST = 1 << 31


class Congruences:
    def __init__(self) -> None:
        self._known: dict[Value, Congruence] = {}

    def of(self, value: Value) -> Congruence:
        """Loops start from their first values and are widened until nothing changes."""
        fresh = dict.fromkeys(postorder([value], self._unknown_inputs))
        pending = [item for item in reversed(fresh) if item not in self._known]
        while pending:
            item = pending.pop()
            before = self._known.get(item)
            found = _either(before, self._evaluate(item))
            if found is not None and found != before:
                self._known[item] = found
                pending += [user for user in item.users if user in fresh and user in self._known]
                pending += [user for user in item.users if user in fresh and before is None]
        return self._known.get(value, _ANYTHING)

    def _unknown_inputs(self, value: Value) -> list[Value]:
        return [item for item in _inputs(value) if item not in self._known]

    def _evaluate(self, value: Value) -> Congruence | None:
        """None while nothing is known of the inputs, and for an undefined value."""
        if isinstance(value, ConstantInt):
            return 0, value.signed
        inputs = [self._known.get(item) for item in _inputs(value)]
        if not isinstance(value, Instruction) or not inputs:
            return None if isinstance(value, Undef) else _ANYTHING
        if value.opcode in ("phi", "select"):
            found = None
            for item in inputs:
                found = _either(found, item)
            return found
        left, right = inputs
        if left is None or right is None:
            return None
        modulus, residue = _arithmetic(value, left, right)
        if "nsw" not in value.flags and modulus:
            # Wrapping keeps only the factors of two.
            modulus &= -modulus
        return (modulus, residue) if max(modulus, abs(residue)) < _LARGEST else _ANYTHING


def _inputs(value: Value) -> tuple[Value, ...]:
    if not isinstance(value, Instruction) or value.opcode not in _FOLLOWED:
        return ()
    return value.operands[1:] if value.opcode == "select" else value.operands


def _either(left: Congruence | None, right: Congruence | None) -> Congruence | None:
    found = left or right
    if found is None:
        return None
    modulus = gcd(left[0], right[0], left[1] - right[1]) if left and right else found[0]
    return modulus, found[1] % modulus if modulus else found[1]


def _arithmetic(inst: Instruction, left: Congruence, right: Congruence) -> Congruence:
    opcode = inst.opcode
    if opcode == "shl":
        if right[0] or not 0 <= right[1] < 31:
            return _clear_low_bits(left), 0
        opcode, right = "mul", (0, 1 << right[1])
    if opcode == "mul":
        return gcd(left[0] * right[0], left[0] * right[1], left[1] * right[0]), left[1] * right[1]
    if opcode == "sub":
        return gcd(left[0], right[0]), left[1] - right[1]
    if opcode == "add" or "disjoint" in inst.flags:
        return gcd(left[0], right[0]), left[1] + right[1]
    keep = max if opcode == "and" else min
    return keep(_clear_low_bits(left), _clear_low_bits(right)), 0


def _clear_low_bits(known: Congruence) -> int:
    """The largest power of two that is known to divide the value."""
    divisor = gcd(*known) or _LARGEST >> 1
    return divisor & -divisor
