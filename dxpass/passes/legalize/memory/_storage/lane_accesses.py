"""Clang reaches some lanes of a vector by moving all of it, which races with other threads."""

from __future__ import annotations

from dxpass.dxil.operations.effects import erase_if_dead, has_side_effects
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, constant_members, i32, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import scalar_bits
from dxpass.ir.values import Value

# How far apart a load and the instruction that it is merged with may be.
_REACH = 32
_LANE_BITS = (16, 32, 64)


def narrow_load(load: Instruction) -> None:
    """If one lane of a loaded vector is used, which run time picks, load only that lane."""
    user = next(iter(load.users)) if len(load.users) == 1 else None
    if user is None or user.opcode != "extractelement" or isinstance(user.operands[1], Constant):
        return
    if scalar_bits(load.type) in _LANE_BITS and _follows_closely(load, user):
        builder = Builder.before(user)
        lane = builder.gep(user.type, load.operands[0], [user.operands[1]])
        user.replace_with(builder.load(user.type, lane))
        load.erase()


def narrow_store(store: Instruction) -> None:
    """If a store puts back most of a vector that was just loaded, store only the other lanes."""
    value, pointer = store.operands
    if not isinstance(value, Instruction) or scalar_bits(value.type) not in _LANE_BITS:
        return
    builder = Builder.before(store)
    lanes: list[tuple[Value, Value]]
    if value.opcode == "insertelement" and _is_current(value.operands[0], store):
        lanes = [(value.operands[2], value.operands[1])]
    elif changes := _shuffled_lanes(value, store):
        lanes = [(i32(lane), builder.extract_element(value, lane)) for lane in changes]
    else:
        return
    for lane, scalar in lanes:
        builder.store(scalar, builder.gep(scalar.type, pointer, [lane]))
    store.erase()
    erase_if_dead(value)


def _shuffled_lanes(value: Instruction, store: Instruction) -> list[int]:
    """The lanes that a shuffle changes, if it keeps any of what memory holds."""
    if value.opcode != "shufflevector" or not isinstance(value.operands[2], Constant):
        return []
    mask = [int_value(lane) for lane in constant_members(value.operands[2])]
    for side, vector in enumerate(value.operands[:2]):
        if _is_current(vector, store):
            changes = [lane for lane, taken in enumerate(mask) if taken != side * len(mask) + lane]
            return changes if len(changes) < len(mask) else []
    return []


def _is_current(vector: Value, store: Instruction) -> bool:
    """Whether it was loaded from the store's address, with nothing written since."""
    value, pointer = store.operands
    if not isinstance(vector, Instruction) or vector.opcode != "load":
        return False
    same = vector.operands[0] is pointer and vector.type is value.type
    return same and _follows_closely(vector, store)


def _follows_closely(load: Instruction, user: Instruction) -> bool:
    earlier = user.prev
    for _ in range(_REACH):
        if earlier is None or earlier is load or has_side_effects(earlier):
            break
        earlier = earlier.prev
    return earlier is load
