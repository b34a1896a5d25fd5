"""Takes values apart: the part of splitting that vectors and aggregates share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, ConstantExpr
from dxpass.ir.diagnostics import error_at
from dxpass.ir.dominance import erase_unreachable_blocks
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import Function
from dxpass.ir.types import Type
from dxpass.ir.values import LocalValue, Value


def reachable_instructions(function: Function) -> list[Instruction]:
    """Erase the blocks that cannot run, and list the rest with definitions before their uses."""
    return [inst for block in erase_unreachable_blocks(function) for inst in block.instructions()]


class Splitter:
    """Replaces instructions by one for each part, in an order that puts definitions first.

    A value that stays whole is taken apart where a split instruction reads it, and a split value
    is put together again where something still wants it whole. Parts that nothing uses are dropped.
    """

    def __init__(self, function: Function, names_parts: bool = True) -> None:
        self.function = function
        self.names_parts = names_parts
        self.module = function.module
        self.known: dict[Value, list[Value]] = {}
        # New instructions that may go if they end up unused.
        self.optional: list[Instruction] = []
        self.doomed: dict[Instruction, None] = {}
        self._extracted: list[Instruction] = []
        self._phis: list[tuple[Instruction, list[Instruction]]] = []

    def part_types(self, type: Type) -> Sequence[Type]:
        raise NotImplementedError

    def constant_parts(self, constant: Constant) -> Sequence[Value]:
        raise NotImplementedError

    def extractions(self, value: Value) -> list[Instruction]:
        """Unattached instructions that read each part of a whole value."""
        raise NotImplementedError

    def assemble(self, builder: Builder, type: Type, parts: Sequence[Value]) -> Value:
        raise NotImplementedError

    def split(self, inst: Instruction) -> None:
        """Record the result's parts in `known`, or send its uses elsewhere."""
        raise NotImplementedError

    def keep_debug_values(self) -> None:
        """Called while the split instructions and all their parts still stand."""

    def run(self, wanted: Callable[[Instruction], object]) -> int:
        """Split the instructions that are wanted, and tell how many there were."""
        for inst in reachable_instructions(self.function):
            if inst.block is None or not wanted(inst):
                continue
            self.doomed[inst] = None
            if inst.opcode == "phi":
                self._split_phi(inst)
            else:
                self.split(inst)
        self._finish(list(self.doomed))
        return len(self.doomed)

    def parts(self, value: Value) -> list[Value]:
        found = self.known.get(value)
        if found is None:
            if isinstance(value, ConstantExpr):
                raise error_at(self.function, f"cannot split a constant {value.opcode} expression")
            if isinstance(value, Constant):
                found = list(self.constant_parts(value))
            else:
                made = self.extractions(value)
                self._extracted += made
                found = [*made]
            self.known[value] = found
        return found

    def parts_to_change(self, value: Value) -> list[Value]:
        """A chain of inserts hands one list along, or its cost would be quadratic."""
        found = self.parts(value)
        if isinstance(value, LocalValue) and len(value.users) == 1 and not value.debug_uses:
            return self.known.pop(value)
        return list(found)

    def define(self, inst: Instruction, parts: Sequence[Instruction]) -> None:
        """Put unattached instructions before `inst`, as its parts."""
        insert = inst.parent.insert
        for part in parts:
            insert(part, inst)
        if inst.name and self.names_parts:
            for index, part in enumerate(parts):
                part.name = f"{inst.name}.i{index}"
        self.optional += parts
        self.known[inst] = [*parts]

    def _split_phi(self, phi: Instruction) -> None:
        parts = [phi.clone((), type) for type in self.part_types(phi.type)]
        self.define(phi, parts)
        self._phis.append((phi, parts))

    def _finish(self, doomed: list[Instruction]) -> None:
        for phi, parts in self._phis:
            for part, values in zip(parts, zip(*map(self.parts, phi.operands))):
                part.targets = phi.targets
                part.set_operands(values)
        self.keep_debug_values()
        callees = {inst.callee: None for inst in doomed + self.optional if inst.callee is not None}
        for inst in doomed:
            for operand in inst.operands:
                operand.users.pop(inst, None)
            inst.operands = ()
        for inst in doomed:
            if inst.users:
                whole = self.assemble(Builder.after(inst), inst.type, self.known[inst])
                if isinstance(whole, Instruction):
                    whole.name = inst.name
                inst.replace_uses_with(whole)
            inst.erase()
        self._drop_unused()
        self._place_extractions()
        self.module.erase_uncalled(callees)

    def _drop_unused(self) -> None:
        candidates = self._extracted + self.optional
        unused = set(candidates)
        # Users are mostly made after what they use, so going backwards settles nearly all.
        for inst in reversed(candidates):
            if not unused.issuperset(inst.users):
                unused.discard(inst)
        live = [inst for inst in unused if not unused.issuperset(inst.users)]
        unused.difference_update(live)
        while live and unused:
            for operand in live.pop().operands:
                if operand in unused:
                    assert isinstance(operand, Instruction)
                    unused.remove(operand)
                    live.append(operand)
        if unused:
            erase_all(unused)

    def _place_extractions(self) -> None:
        """Beside its only user if that is in the same block as the whole, else beside the whole."""
        entry, shared = self.function.blocks[0], []
        for extraction in self._extracted:
            if not extraction.users:
                continue
            whole, user = extraction.operands[0], next(iter(extraction.users))
            home = whole.parent if isinstance(whole, Instruction) else entry
            is_sole = len(extraction.users) == 1 and not extraction.debug_uses
            if is_sole and user.block is home and user.opcode != "phi":
                Builder.before(user).insert(extraction, extraction.name)
            else:
                shared.append(extraction)
        for extraction in reversed(shared):
            whole = extraction.operands[0]
            if isinstance(whole, Instruction):
                Builder.after(whole).insert(extraction, extraction.name)
            else:
                Builder(entry, entry.first).insert(extraction, extraction.name)
