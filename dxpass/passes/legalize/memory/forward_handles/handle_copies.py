"""Clang 21 copies a resource as plain integers. This gives such copies their handle types back."""

from __future__ import annotations

from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32, int_value, poison
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import Module
from dxpass.ir.types import TargetType, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.addresses import CHOICES, Addresses, byte_step
from dxpass.passes.legalize.memory._storage.pointer_choices import fill_twin, options_of, twin_of
from dxpass.passes.legalize.memory._storage.shapes import Shapes

# The handles that an integer or vector carries, by the byte at which each starts.
Cargo = dict[int, Value]
_HANDLE_BYTES = 4


def retype_handle_copies(module: Module, loads: list[tuple[Instruction, Type]]) -> None:
    """Each load is of numbers, from a variable of the given type that holds handles."""
    addresses = Addresses(module)
    shapes = Shapes(addresses.layout)
    cargo: dict[Value, Cargo] = {}
    for load, variable_type in loads:
        site, pointer = Builder.before(load), load.operands[0]
        found = shapes.of(variable_type).cut(addresses.trace(pointer)[1], _size(load.type))
        for start, type in found:
            if isinstance(type, TargetType):
                address = byte_step(site, pointer, i32(start))
                cargo.setdefault(load, {})[start] = site.load(type, address)
    stores: dict[Instruction, None] = {}
    pending = list(cargo)
    while pending:
        value = pending.pop()
        for user in list(value.users):
            if user.opcode == "store":
                stores[user] = None
            for start, handle in _passed_on(user, cargo[value]).items():
                if start not in cargo.setdefault(user, {}):
                    is_choice = user.opcode in CHOICES
                    cargo[user][start] = twin_of(user, handle.type) if is_choice else handle
                    pending.append(user)
    for value, handles in cargo.items():
        if isinstance(value, Instruction) and value.opcode in CHOICES:
            _fill_twins(value, handles, cargo)
    for store in stores:
        site, (value, pointer) = Builder(store.parent, store.next, store), store.operands
        for start, handle in cargo[value].items():
            site.store(handle, byte_step(site, pointer, i32(start)))
        if len(cargo[value]) * _HANDLE_BYTES == _size(value.type):
            store.erase()
    _erase_carriers([value for value in cargo if isinstance(value, Instruction)])


def _size(type: Type) -> int:
    return scalar_bits(type) * (type.lanes or 1) // 8


def _passed_on(user: Instruction, handles: Cargo) -> Cargo:
    """Which of a value's handles its user's result carries."""
    amount = int_value(user.operands[-1])
    if user.opcode in (*CHOICES, "or", "trunc", "zext", "bitcast", "freeze"):
        shift = 0
    elif user.opcode in ("shl", "lshr") and amount is not None:
        shift = amount // 8 if user.opcode == "shl" else -(amount // 8)
    elif user.opcode == "extractelement" and amount is not None:
        shift = -amount * _size(user.type)
    else:
        return {}
    last = _size(user.type) - _HANDLE_BYTES
    return {at + shift: handle for at, handle in handles.items() if 0 <= at + shift <= last}


def _fill_twins(choice: Instruction, twins: Cargo, cargo: dict[Value, Cargo]) -> None:
    for start, twin in twins.items():
        assert isinstance(twin, Instruction)
        given = [cargo.get(option, {}).get(start) for option in options_of(choice)]
        fill_twin(twin, choice, [handle or poison(twin.type) for handle in given])


def _erase_carriers(carriers: list[Instruction]) -> None:
    """Those that carried nothing else are now used only by each other."""
    spent = dict.fromkeys(carriers)
    pending = [inst for inst in carriers if any(user not in spent for user in inst.users)]
    while pending:
        inst = pending.pop()
        if inst in spent:
            del spent[inst]
            pending += [item for item in inst.operands if isinstance(item, Instruction)]
    operands = [operand for inst in spent for operand in inst.operands]
    erase_all(spent)
    erase_if_dead(*operands)
