"""Finds every access to a variable whose address goes nowhere else, at any index."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.ir.constants import ConstantExpr
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import GlobalVariable
from dxpass.ir.types import ArrayType
from dxpass.ir.values import Value


class ElementAccesses(NamedTuple):
    loads: list[Instruction]
    stores: list[Instruction]
    markers: list[Instruction]


def element_accesses(variable: GlobalVariable | Instruction) -> ElementAccesses | None:
    """None unless all that it meets is lifetime markers, and plain accesses to single elements."""
    type = variable.value_type
    element = type.element if isinstance(type, ArrayType) else type
    found = ElementAccesses([], [], [])
    # Each pointer, and whether it steps through the variable by whole elements.
    pending: list[tuple[Value, bool]] = [(variable, True)]
    while pending:
        pointer, is_typed = pending.pop()
        for user in pointer.users:
            uses = [x for x in user.operands if x.users is pointer.users]
            address = user.operands[1 if user.opcode == "store" else 0]
            if user.intrinsic in LIFETIME_MARKERS:
                found.markers.append(user)
                continue
            if uses != [address]:
                return None
            by_element = is_typed and (address is pointer or _indexes(address, variable))
            if user.opcode in ("getelementptr", "bitcast"):
                keeps_type = user.opcode == "getelementptr" and user.value_type in (type, element)
                pending.append((user, by_element and keeps_type))
            elif user.flags or not by_element:
                return None
            elif user.opcode == "load" and user.type is element:
                found.loads.append(user)
            elif user.opcode == "store" and user.operands[0].type is element:
                found.stores.append(user)
            else:
                return None
    return found


def _indexes(address: Value, variable: GlobalVariable | Instruction) -> bool:
    return (
        isinstance(address, ConstantExpr)
        and address.operands[0] is variable
        and address.value_type is variable.value_type
    )
