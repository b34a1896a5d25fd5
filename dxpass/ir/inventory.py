"""What a function's code holds, without saying where.

Most passes and rules look for something that most functions lack. They ask here first, so one
walk answers them all until the function changes.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from dxpass.ir.instructions import Instruction
from dxpass.ir.types import Type
from dxpass.ir.values import Value

if TYPE_CHECKING:
    from dxpass.ir.module import Function, Module


class Inventory:
    """Each part is gathered when it is first read, and none may be changed. Order is layout order.

    A leaf is an operand that is no instruction: a constant, a global, an argument or metadata.
    """

    def __init__(self, function: Function) -> None:
        self.version = function.version
        self.instructions: list[Instruction] = []
        found = self.instructions
        for block in function.blocks:
            inst = block.first
            while inst is not None:
                found.append(inst)
                inst = inst.next

    @cached_property
    def opcodes(self) -> set[str]:
        return {inst.opcode for inst in self.instructions}

    @cached_property
    def result_types(self) -> set[Type]:
        return {inst.type for inst in self.instructions}

    @cached_property
    def calls(self) -> list[Instruction]:
        return [inst for inst in self.instructions if inst.callee is not None]

    @cached_property
    def with_metadata(self) -> list[Instruction]:
        return [inst for inst in self.instructions if inst.metadata]

    @cached_property
    def call_leaves(self) -> dict[Value, None]:
        return leaves_of(self.calls)

    @cached_property
    def other_leaves(self) -> dict[Value, None]:
        """The leaves of all but calls."""
        return leaves_of([inst for inst in self.instructions if inst.callee is None])

    def leaves(self) -> list[Value]:
        return [*self.call_leaves, *self.other_leaves]

    def types(self) -> set[Type]:
        """The type of every result and operand."""
        return self.result_types | {leaf.type for leaf in self.leaves()}

    def having(self, *opcodes: str) -> list[Instruction]:
        """The instructions with one of these opcodes."""
        wanted = self.opcodes.intersection(opcodes)
        return [inst for inst in self.instructions if inst.opcode in wanted] if wanted else []


def inventory_of(function: Function) -> Inventory:
    """It describes the function as it is now: ask again after an edit."""
    found = function._inventory
    if found is None or found.version != function.version:
        found = function._inventory = Inventory(function)
    return found


def instructions_in(module: Module, *opcodes: str) -> list[Instruction]:
    """The instructions of a module that have one of these opcodes."""
    return [inst for each in module.definitions() for inst in inventory_of(each).having(*opcodes)]


def forget_inventories(unit: Module | Function) -> None:
    """For after code that is not dxpass's own, which may have written to fields directly."""
    for function in [unit] if isinstance(unit, Value) else unit.functions.values():
        function._inventory = None


def leaves_of(users: list[Instruction]) -> dict[Value, None]:
    return {
        value: None
        for user in users
        for value in user.operands
        if not isinstance(value, Instruction)
    }
