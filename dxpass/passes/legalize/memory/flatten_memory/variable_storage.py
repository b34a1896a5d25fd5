"""Local, static and groupshared variables as storage that keeps its declared type."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.model.target import target_of
from dxpass.ir.builder import Builder, indexed_type
from dxpass.ir.constants import Constant, const_expr
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I1, PointerType, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.interlocked import updated_value
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.pieces import reinterpret
from dxpass.passes.legalize.memory._storage.shapes import (
    Shape,
    Spot,
    choose,
    locate,
    presence,
    width_of,
)
from dxpass.passes.legalize.memory._storage.transfers import Cell


def member_pointer(site: Builder, variable: Value, type: Type, indices: list[Offset]) -> Value:
    """A pointer to a member of a variable of this type."""
    if not indices:
        return variable
    steps = [index.value(site) for index in (Offset(), *indices)]
    constants = [item for item in (variable, *steps) if isinstance(item, Constant)]
    if len(constants) <= len(steps):
        return site.gep(type, variable, steps, ("inbounds",))
    assert isinstance(variable.type, PointerType)
    result = site.module.pointer_to(indexed_type(type, steps), variable.type.addrspace)
    return const_expr("getelementptr", result, constants, type, ("inbounds",))


class VariableStorage:
    """A cell's place is a pointer and its pointee, which may be an integer of another width."""

    def load(self, site: Builder, cell: Cell) -> Value:
        pointer, held = cell.place
        value = site.load(held, pointer, _alignment(held))
        return value if held is cell.type else site.resize(value, cell.type)

    def store(self, site: Builder, cell: Cell, value: Value) -> Instruction:
        pointer, held = cell.place
        value = value if held is cell.type else site.resize(value, held)
        return site.store(value, pointer, _alignment(held))

    def atomic(self, site: Builder, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
        pointer = cell.place[0]
        word = values[0].type
        if pointer.type.addrspace != GROUPSHARED_ADDRSPACE:
            # No other thread can see it.
            old = reinterpret(site, self.load(site, cell), word)
            new = updated_value(site, inst, old, values)
            self.store(site, cell, reinterpret(site, new, cell.type))
            return old
        if scalar_bits(word) not in (32, 64):
            raise error_at(inst, f"DXIL has no atomics on {word}")
        if scalar_bits(word) == 64 and (0, 0) < target_of(site.module).model < (6, 6):
            raise error_at(inst, "a groupshared atomic on 64-bit values needs shader model 6.6")
        pointer = site.cast("bitcast", pointer, site.module.pointer_to(word, GROUPSHARED_ADDRSPACE))
        if inst.opcode == "cmpxchg":
            return site.extract_value(site.cmpxchg(pointer, *values), 0)
        return site.atomic_rmw(inst.predicate, pointer, values[0])


def _alignment(type: Type) -> int:
    return 4 if type.scalar is I1 else width_of(type)


class TypedVariable(VariableStorage):
    """A variable that is reached by the paths of its type, whole vectors included."""

    def __init__(self, variable: Value, type: Type, shape: Shape) -> None:
        self.variable = variable
        self.type = type
        self.shape = shape

    def cells(self, site: Builder, offset: Offset, start: int, type: Type) -> Iterator[Cell]:
        if type.lanes > 1 and (whole := self._whole_vector(site, offset + start, type)):
            yield Cell(start, type, (whole, type))
            return
        width = width_of(type)
        for lane in range(start, start + width * (type.lanes or 1), width):
            for at, found in self.shape.cut(offset + lane, width, whole=True):
                spots = locate(self.shape, offset + (lane + at), site, lambda shape, rest: False)
                present = presence(site, spots)
                spots = [s for s in spots if s.shape.type and s.shape.size == width_of(found)]
                if not spots or any(spot.rest.terms or spot.rest.constant for spot in spots):
                    raise error_at(site.following, f"this offset names no member of {self.type}")
                scalar = spots[0].shape.type or found
                pointer, held = self._pointer(site, spots)
                if held.lanes or not scalar_bits(held):
                    raise error_at(site.following, f"DXIL cannot keep a member of type {held}")
                yield Cell(lane + at, scalar, (pointer, held), present)

    def _whole_vector(self, site: Builder, offset: Offset, type: Type) -> Value | None:
        spots = locate(self.shape, offset, site, lambda shape, _: shape.type is type)
        inside = [spot for spot in spots if spot.shape.type is type]
        if len(inside) != 1 or len(spots) > 1 or inside[0].rest.terms or inside[0].rest.constant:
            return None
        return self._pointer(site, inside)[0]

    def _pointer(self, site: Builder, spots: list[Spot]) -> tuple[Value, Type]:
        held = indexed_type(self.type, [i.value(site) for i in (Offset(), *spots[0].indices)])
        pointers = [member_pointer(site, self.variable, self.type, spot.indices) for spot in spots]
        alike = [site.cast("bitcast", pointer, pointers[0].type) for pointer in pointers]
        return choose(site, zip(spots, alike)), held

    def outermost_pointer(self, site: Builder, offset: Offset) -> Value:
        """A pointer to the largest member that starts at an offset."""
        spots = locate(self.shape, offset, site, lambda _, rest: not (rest.constant or rest.terms))
        spots = [spot for spot in spots if spot.shape.type and not spot.rest.constant]
        if not spots or any(spot.rest.terms for spot in spots):
            raise error_at(site.following, f"this offset names no member of {self.type}")
        return self._pointer(site, spots)[0]
