"""What the branches that lead to a block say about the values in it."""

from __future__ import annotations

from collections import Counter

from dxpass.analysis.convergence import is_guarded_break
from dxpass.ir.constants import FALSE, TRUE, Constant, ConstantInt
from dxpass.ir.dominance import BlockDominators
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.opcodes import INVERSE_PREDICATES, SWAPPED_PREDICATES
from dxpass.ir.scoped_tables import ScopedWalk
from dxpass.ir.types import I1, IntType
from dxpass.ir.values import Value

# How far the parts of a condition such as `a && b && c` are followed.
_MOST_PARTS = 16


def apply_branch_conditions(tree: BlockDominators) -> int:
    """Returns how many uses became constants."""
    walk = ScopedWalk(tree)
    facts, count = _Facts(walk), 0
    cases: dict[Instruction, dict[Block, Value]] = {}
    for block in walk:
        end = next(iter(block.users)) if len(block.users) == 1 else None
        if end is not None and end.opcode == "switch":
            if end not in cases:
                cases[end] = _sole_cases(end)
            if block in cases[end]:
                facts.learn_equal(end.operands[0], cases[end][block])
        elif end is not None and len(set(end.targets)) == 2 and not is_guarded_break(end):
            facts.learn(end.operands[0], end.targets[0] is block)
        if facts.is_empty():
            continue
        for inst in block.instructions():
            if inst.opcode == "phi":
                continue
            operands = tuple([facts.value_of(operand) for operand in inst.operands])
            if operands != inst.operands and not is_guarded_break(inst):
                inst.set_operands(operands)
                count += 1
            if inst.opcode == "icmp" and inst.users and (holds := facts.decide(inst)) is not None:
                inst.replace_uses_with(TRUE if holds else FALSE)
                count += 1
    return count


def _sole_cases(switch: Instruction) -> dict[Block, Value]:
    edges = Counter(switch.targets)
    pairs = zip(switch.targets[1:], switch.operands[1:])
    return {target: case for target, case in pairs if edges[target] == 1}


class _Facts:
    """What holds in the current block."""

    def __init__(self, walk: ScopedWalk) -> None:
        self._walk = walk
        self._constants: dict[Value, Value] = {}
        self._comparisons: dict[tuple[str, Value, Value], bool] = {}
        # By the value and whether it is read as signed.
        self._ranges: dict[tuple[Value, bool], range] = {}

    def is_empty(self) -> bool:
        return not self._constants

    def value_of(self, value: Value) -> Value:
        return self._constants.get(value, value)

    def learn_equal(self, value: Value, constant: Value) -> None:
        if not isinstance(value, Constant):
            self._walk.set(self._constants, value, constant)

    def learn(self, condition: Value, holds: bool) -> None:
        parts = [condition]
        for part in parts:
            self.learn_equal(part, TRUE if holds else FALSE)
            if not isinstance(part, Instruction) or part.type is not I1:
                continue
            if part.opcode == ("and" if holds else "or") and len(parts) < _MOST_PARTS:
                parts += part.operands
            elif part.opcode == "icmp":
                predicate = part.predicate if holds else INVERSE_PREDICATES[part.predicate]
                self._learn_comparison(predicate, *part.operands)

    def _learn_comparison(self, predicate: str, left: Value, right: Value) -> None:
        for key in (predicate, left, right), (SWAPPED_PREDICATES[predicate], right, left):
            self._walk.set(self._comparisons, key, True)
            self._walk.set(self._comparisons, (INVERSE_PREDICATES[key[0]], *key[1:]), False)
        if not isinstance(right, ConstantInt) or predicate == "ne":
            return
        if predicate == "eq":
            self.learn_equal(left, right)
            return
        key_of_range, accepted = (left, predicate[0] == "s"), _accepted(predicate, right)
        old = self._ranges.get(key_of_range, accepted)
        self._walk.set(self._ranges, key_of_range, _common(old, accepted))

    def decide(self, compare: Instruction) -> bool | None:
        (left, right), predicate = compare.operands, compare.predicate
        known = self._comparisons.get((predicate, left, right))
        if known is not None or not isinstance(right, ConstantInt):
            return known
        for signed in (False, True):
            possible = self._ranges.get((left, signed))
            if not possible:
                continue
            if predicate in ("eq", "ne"):
                if (right.signed if signed else right.value) not in possible:
                    return predicate == "ne"
            elif signed == (predicate[0] == "s"):
                both = _common(possible, _accepted(predicate, right))
                return True if both == possible else None if both else False
        return None


def _accepted(predicate: str, limit: ConstantInt) -> range:
    """The numbers that stand in this order to the limit."""
    assert isinstance(limit.type, IntType)
    count = limit.type.mask + 1
    start, number = (-count // 2, limit.signed) if predicate[0] == "s" else (0, limit.value)
    boundary = number + (predicate[1:] in ("le", "gt"))
    return range(start, boundary) if predicate[1] == "l" else range(boundary, start + count)


def _common(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))
