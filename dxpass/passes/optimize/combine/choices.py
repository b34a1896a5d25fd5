"""Patterns of selects and phis."""

from __future__ import annotations

from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, TRUE, Constant, ConstantFloat, ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import BINARY, COMPARES, NUMERIC_CASTS
from dxpass.ir.types import I1, I8, scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.folding.constants import fold_constants
from dxpass.rewrite.folding.identities import made_by
from dxpass.rewrite.patterns import pattern

_OPERATORS = sorted(BINARY | COMPARES | NUMERIC_CASTS)
# Each user of a wider phi would pay for looking at all its inputs.
_MOST_INPUTS = 64


@pattern("select")
def select_of_truths(inst: Instruction, builder: Builder) -> Value | None:
    condition, if_true, if_false = inst.operands
    if inst.type is not I1:
        return None
    if if_true is FALSE and if_false is TRUE:
        return builder.binary("xor", condition, 1)
    if if_true in (TRUE, condition):
        return builder.binary("or", condition, if_false)
    return builder.binary("and", condition, if_true) if if_false in (FALSE, condition) else None


@pattern("select")
def select_again(inst: Instruction, builder: Builder) -> Value | None:
    """Within an arm of a select, its condition is known."""
    for position in (1, 2):
        inner = made_by(inst.operands[position], "select")
        if inner and inner.operands[0] is inst.operands[0]:
            inst.set_operand(position, inner.operands[position])
            return inst
    test = made_by(inst.operands[0], "icmp")
    if test and test.predicate in ("eq", "ne") and set(test.operands) == set(inst.operands[1:]):
        return inst.operands[2 if test.predicate == "eq" else 1]
    return None


@pattern(*_OPERATORS)
def operate_on_each_constant(inst: Instruction, builder: Builder) -> Value | None:
    """`(c ? 2 : 3) * 4` is `c ? 8 : 12`, and likewise for a phi."""
    choice, *others = [value for value in inst.operands if not isinstance(value, Constant)] or [
        inst
    ]
    if others or len(choice.users) > 1 or not made_by(choice, "select", "phi"):
        return None
    if inst.type.lanes or inst.type is I8:
        return None
    assert isinstance(choice, Instruction)
    inputs = choice.operands[1:] if choice.opcode == "select" else choice.operands
    if len(inputs) > _MOST_INPUTS:
        return None
    results = []
    for value in inputs:
        result = fold_constants(inst, [value if x is choice else x for x in inst.operands])
        if not isinstance(result, ConstantInt | ConstantFloat):
            return None
        results.append(result)
    if choice.opcode == "select":
        return builder.select(choice.operands[0], *results)
    return Builder.before(choice).phi(inst.type, zip(results, choice.targets))


@pattern("select", "phi")
def choose_the_operand(inst: Instruction, builder: Builder) -> Value | None:
    """`c ? a * x : b * x` is `(c ? a : b) * x`, and likewise for a phi."""
    inputs = inst.operands[1:] if inst.opcode == "select" else inst.operands
    if not 1 < len(inputs) <= _MOST_INPUTS:
        return None
    homes = inst.targets or [inst.block] * len(inputs)
    versions = [
        found
        for value, home in zip(inputs, homes)
        if (found := made_by(value, *_OPERATORS)) and found.block is home and len(found.users) == 1
    ]
    if len(set(versions)) < len(inputs) or len(set(map(_operator, versions))) > 1:
        return None
    first = versions[0]
    columns = list(zip(*[version.operands for version in versions]))
    differing = [position for position, column in enumerate(columns) if len(set(column)) > 1]
    if len(differing) != 1 or scalar_bits(columns[differing[0]][0].type) == 8:
        return None
    position, operands = differing[0], list(first.operands)
    column = columns[position]
    # A constant divisor or shift amount is cheaper than a variable one.
    if (
        position
        and first.opcode not in ("add", "fadd", "fmul")
        and any(isinstance(x, Constant) for x in column)
    ):
        return None
    if inst.opcode == "select":
        operands[position] = builder.select(inst.operands[0], *column)
        return builder.insert(first.clone(operands))
    # At the top of a loop, a shared operand may have its value of the next iteration already.
    if any(isinstance(x, Instruction) and x.block is inst.block for x in first.operands):
        return None
    operands[position] = builder.phi(column[0].type, zip(column, inst.targets))
    return Builder.after(inst).insert(first.clone(operands))


def _operator(inst: Instruction) -> tuple[object, ...]:
    marks = frozenset(inst.metadata.keys() - {"dbg"})
    return inst.opcode, inst.predicate, inst.flags, inst.operands[0].type, marks


PATTERNS = (select_of_truths, select_again, operate_on_each_constant, choose_the_operand)
