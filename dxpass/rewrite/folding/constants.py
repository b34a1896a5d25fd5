"""Evaluates an instruction whose operands are all constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dxpass.analysis.convergence import is_break_flag
from dxpass.analysis.pointers import base_of, constant_offset
from dxpass.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpr,
    ConstantInt,
    Undef,
    const_aggregate,
    const_expr,
    constant_member,
    constant_members,
    int_value,
    is_zero,
    undef,
    zero,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import GlobalVariable
from dxpass.ir.opcodes import BINARY, COMPARES, NUMERIC_CASTS
from dxpass.ir.types import StructType, Type, member_count, member_type, scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.folding.arithmetic import fold_numbers
from dxpass.rewrite.rejected_constants import is_out_of_bounds

_LANEWISE = BINARY | COMPARES | NUMERIC_CASTS | {"bitcast", "fneg"}


def fold_constants(inst: Instruction, values: Sequence[Value] | None = None) -> Constant | None:
    """What an instruction gives for constant operands: its own, or `values` in their place.

    None if an operand is no constant, or if the result depends on memory or on the GPU.
    """
    given = inst.operands if values is None else values
    operands = [operand for operand in given if isinstance(operand, Constant)]
    if len(operands) < len(given):
        return None
    if inst.opcode in _LANEWISE:
        return _by_lane(inst.type, operands, lambda lane: fold_numbers(inst, lane))
    folder = _FOLDERS.get(inst.opcode)
    return folder(inst, operands) if folder else None


def _by_lane(
    type: Type, operands: Sequence[Constant], fold: Callable[[Sequence[Constant]], Constant | None]
) -> Constant | None:
    """An undefined number may be any number: it counts as zero."""
    if any(
        operand.type.lanes != type.lanes or isinstance(operand, ConstantExpr)
        for operand in operands
    ):
        return None
    lanes = zip(*map(constant_members, operands)) if type.lanes else [tuple(operands)]
    results = []
    for lane in lanes:
        result = fold([zero(item.type) if isinstance(item, Undef) else item for item in lane])
        if result is None:
            return None
        results.append(result)
    return const_aggregate(type, results) if type.lanes else results[0]


def _call(call: Instruction, operands: list[Constant]) -> Constant | None:
    if not scalar_bits(call.type):
        return None
    from dxpass.rewrite.folding.operations import fold_op, foldable_call

    found = foldable_call(call)
    if found is None or not found[1]:
        return None
    op, args = found
    return _by_lane(call.type, operands[-len(args) :], lambda lane: fold_op(call, op, lane))


def _insert_element(inst: Instruction, operands: list[Constant]) -> Constant | None:
    vector, element, index = operands
    lane = int_value(index)
    if lane is None or lane >= inst.type.lanes or isinstance(vector, ConstantExpr):
        return None
    members = list(constant_members(vector))
    members[lane] = element
    return const_aggregate(inst.type, members)


def _shuffle(inst: Instruction, operands: list[Constant]) -> Constant | None:
    if any(isinstance(operand, ConstantExpr) for operand in operands):
        return None
    left, right, mask = map(constant_members, operands)
    lanes = [*left, *right]
    unknown = undef(inst.type.scalar)
    picked = [lanes[lane.value] if isinstance(lane, ConstantInt) else unknown for lane in mask]
    return const_aggregate(inst.type, picked)


def _address(inst: Instruction, operands: list[Constant]) -> Constant | None:
    base = operands[0]
    if not isinstance(base, GlobalVariable) or base.value_type is not inst.value_type:
        return None
    if not all(isinstance(index, ConstantInt) for index in operands[1:]):
        return None
    if is_out_of_bounds(inst):
        return None
    # Only the addresses of numbers: a resource's address may be marked non-uniform.
    flags = ("inbounds",) if "inbounds" in inst.flags else ()
    is_plain = not inst.metadata.keys() - {"dbg"}
    return (
        const_expr(inst.opcode, inst.type, operands, inst.value_type, flags) if is_plain else None
    )


def _load(load: Instruction, operands: list[Constant]) -> Constant | None:
    variable = base_of(operands[0])
    if not isinstance(variable, GlobalVariable) or not variable.is_constant or load.flags:
        return None
    if variable.initializer is None or is_break_flag(variable) or not scalar_bits(load.type):
        return None
    layout = DataLayout.of(variable.module)
    offset, held = constant_offset(operands[0], layout), variable.initializer
    if offset is None or not 0 <= offset < layout.size_of(held.type):
        return None
    while isinstance(held, ConstantAggregate) and (offset or held.type is not load.type):
        if isinstance(held.type, StructType):
            starts = layout.field_offsets(held.type)
            index = sum(start <= offset for start in starts) - 1
            offset -= starts[index]
        else:
            index, offset = divmod(offset, layout.size_of(member_type(held.type, 0)) or 1)
        if index >= member_count(held.type):
            return None
        held = constant_member(held, index)
    if is_zero(held) and offset + layout.size_of(load.type) <= layout.size_of(held.type):
        return zero(load.type)
    return held if held.type is load.type and not offset else None


def _select(inst: Instruction, operands: list[Constant]) -> Constant | None:
    condition = int_value(operands[0])
    return None if condition is None else operands[1 if condition else 2]


_FOLDERS: dict[str, Callable[[Instruction, list[Constant]], Constant | None]] = {
    "call": _call,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "getelementptr": _address,
    "load": _load,
    "select": _select,
}
