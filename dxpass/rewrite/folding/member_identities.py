"""Identities of the instructions that reach into vectors, structs and arrays."""

from __future__ import annotations

from dxpass.ir.constants import (
    Constant,
    ConstantExpr,
    constant_member,
    constant_members,
    int_value,
    is_zero,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.values import Value
from dxpass.rewrite.folding.identities import Rule, made_by

# Taking every lane out of a long chain of insertions would otherwise cost its length squared.
_LONGEST_CHAIN = 64


def _extract_element(inst: Instruction) -> Value | None:
    vector, index = inst.operands
    lane = int_value(index)
    for _ in range(_LONGEST_CHAIN):
        if lane is None or lane >= vector.type.lanes or isinstance(vector, ConstantExpr):
            return None
        if isinstance(vector, Constant):
            return constant_member(vector, lane)
        if insertion := made_by(vector, "insertelement"):
            vector, element, index = insertion.operands
            if int_value(index) in (lane, None):
                return element if int_value(index) == lane else None
        elif shuffle := made_by(vector, "shufflevector"):
            left, right, mask = shuffle.operands
            assert isinstance(mask, Constant)
            lane = int_value(constant_member(mask, lane))
            vector = left
            if lane is not None and lane >= left.type.lanes:
                vector, lane = right, lane - left.type.lanes
        else:
            break
    return None


def _insert_element(inst: Instruction) -> Value | None:
    """A vector whose lanes are all put back where they came from is that vector."""
    source = made_by(inst.operands[1], "extractelement")
    if source is None or source.operands[0].type is not inst.type:
        return None
    if len(inst.users) == 1 and made_by(next(iter(inst.users)), "insertelement"):
        return None
    whole = source.operands[0]
    missing = set(range(inst.type.lanes))
    link: Value = inst
    while missing and link is not whole:
        insertion = made_by(link, "insertelement")
        element = insertion and made_by(insertion.operands[1], "extractelement")
        if not insertion or not element or element.operands[0] is not whole:
            return None
        lane = int_value(insertion.operands[2])
        if lane not in missing or lane != int_value(element.operands[1]):
            return None
        missing -= {lane}
        link = insertion.operands[0]
    return whole


def _shuffle(inst: Instruction) -> Value | None:
    left, _, mask = inst.operands
    if left.type is not inst.type or not isinstance(mask, Constant):
        return None
    lanes = enumerate(map(int_value, constant_members(mask)))
    return left if all(lane == position for position, lane in lanes) else None


def _extract_value(inst: Instruction) -> Value | None:
    whole, path = inst.operands[0], inst.indices
    while path:
        if isinstance(whole, Instruction):
            if whole.opcode != "insertvalue":
                return None
            inserted = whole.indices
            if inserted == path[: len(inserted)]:
                whole, path = whole.operands[1], path[len(inserted) :]
            elif path == inserted[: len(path)]:
                return None
            else:
                whole = whole.operands[0]
        elif isinstance(whole, Constant) and not isinstance(whole, ConstantExpr):
            whole, path = constant_member(whole, path[0]), path[1:]
        else:
            return None
    return whole


def _address(inst: Instruction) -> Value | None:
    base, *indices = inst.operands
    is_base = base.type is inst.type and all(map(is_zero, indices)) and inst.value_type.depth == 1
    return base if is_base else None


MEMBER_RULES: dict[str, Rule] = {
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "extractvalue": _extract_value,
    "getelementptr": _address,
}
