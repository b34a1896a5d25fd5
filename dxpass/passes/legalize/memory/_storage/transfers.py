"""Rewrites loads, stores and atomics of any type as accesses to what a storage really holds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from dxpass.dxil.clang.buffer_layout import is_padding, padding_fields
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, Undef, constant_member, int_value, zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout, align_up
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.types import (
    I1,
    I32,
    ArrayType,
    IntType,
    StructType,
    TargetType,
    Type,
    int_type,
    member_type,
    scalar_bits,
    shaped_like,
    vector_type,
)
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.pieces import Piece, Pieces, reinterpret
from dxpass.passes.legalize.memory._storage.shapes import width_of


class Cell:
    """A scalar or vector that a storage moves at once.

    `start` counts from the access's address. `place` is the storage's own business. `present` is
    set if only run time tells whether the cell is there, or is padding.
    """

    __slots__ = ("place", "present", "start", "type")

    def __init__(self, start: int, type: Type, place: Any, present: Value | None = None) -> None:
        self.start = start
        self.type = type
        self.place = place
        self.present = present


class Storage(Protocol):
    def cells(self, site: Builder, offset: Offset, start: int, type: Type) -> Iterable[Cell]:
        """The cells that a scalar or vector overlaps, `start` bytes after `offset`."""

    def load(self, site: Builder, cell: Cell) -> Value: ...

    def store(self, site: Builder, cell: Cell, value: Value) -> Instruction: ...

    def atomic(self, site: Builder, cell: Cell, inst: Instruction, values: list[Value]) -> Value:
        """Do what `inst` does, with these integers as its values, and give what was there."""


def stored_type(type: Type, layout: DataLayout) -> Type:
    """A scalar or vector type, widened to whole bytes as memory holds it."""
    bits = scalar_bits(type)
    if bits % 8 == 0:
        return type
    if type.lanes and layout.size_of(type) < type.lanes * layout.size_of(type.scalar):
        words, rest = divmod(bits * type.lanes, 32)
        whole_words = words > 1 and not rest
        return vector_type(I32, words) if whole_words else int_type(align_up(bits * type.lanes, 8))
    width = layout.size_of(I1) if bits == 1 else width_of(type)
    return shaped_like(type, int_type(8 * width))


def members_of(type: Type, layout: DataLayout) -> Iterable[tuple[int, int]]:
    """The index and start of each member of an aggregate, less padding and empty ones."""
    if isinstance(type, StructType):
        padding = padding_fields(type, layout)
        return [
            (index, at)
            for index, at in enumerate(layout.field_offsets(type))
            if index not in padding and layout.size_of(type.fields[index])
        ]
    assert isinstance(type, ArrayType)
    stride = layout.size_of(type.element)
    return enumerate(range(0, stride * type.count, stride)) if stride else ()


def parts_of(access: Instruction, layout: DataLayout) -> list[tuple[int, Type, tuple[int, ...]]]:
    """Each scalar or vector that an access moves: its start, its type and its member path."""
    whole = access.type if access.opcode == "load" else _moved_value(access).type
    if scalar_bits(whole):
        return [(0, whole, ())]
    if layout.size_of(whole) > 4 * MAX_EXPANSION:
        raise error_at(access, f"{whole} is too large to {access.opcode} at once")

    # The only constant handles are those of resources that are yet to be assigned.
    is_initializer = access.opcode == "store" and isinstance(access.operands[0], Constant)

    def walk(type: Type, start: int, *path: int) -> Iterator[tuple[int, Type, tuple[int, ...]]]:
        if scalar_bits(type):
            yield start, type, path
        elif isinstance(type, StructType | ArrayType):
            for index, at in members_of(type, layout):
                yield from walk(member_type(type, index), start + at, *path, index)
        elif not (is_padding(type) or (is_initializer and isinstance(type, TargetType))):
            raise error_at(access, f"DXIL cannot keep a value of type {type} in memory")

    return list(walk(whole, 0))


def _moved_value(access: Instruction) -> Value:
    return access.operands[0 if access.opcode == "store" else -1]


class Transfers:
    """Collects accesses, to rewrite them together: offsets may depend on each other's results."""

    def __init__(self, layout: DataLayout) -> None:
        self._layout = layout
        self._accesses: list[tuple[Instruction, Storage, Offset]] = []
        self._results: list[tuple[Instruction, Value]] = []
        # What each punned load was put together from, so that a store can skip the detour.
        self._sources: dict[Value, list[Piece]] = {}
        self._guarded: list[tuple[Instruction, Value]] = []

    def add(self, access: Instruction, storage: Storage, offset: Offset) -> None:
        self._accesses.append((access, storage, offset))

    def rewrite(self) -> int:
        """Returns how many accesses there were."""
        for access, storage, offset in self._accesses:
            if access.opcode == "load":
                self._load(access, storage, offset)
        for access, storage, offset in self._accesses:
            if access.opcode == "store":
                self._store(access, storage, offset)
            elif access.opcode != "load":
                self._atomic(access, storage, offset)
        leftovers = [value for pair in self._results for value in pair]
        for old, new in self._results:
            old.replace_uses_with(new)
        for access, _, _ in self._accesses:
            leftovers += access.operands
            access.erase()
        for _, new in self._results:
            forward_members(new)
        erase_if_dead(*leftovers)
        if self._guarded:
            from dxpass.rewrite.branching import guard

            for store, condition in self._guarded:
                guard(store, condition)
        return len(self._accesses)

    def _cells(
        self, site: Builder, storage: Storage, offset: Offset, spans: Iterable[tuple[int, Type]]
    ) -> list[Cell]:
        found = [cell for start, type in spans for cell in storage.cells(site, offset, start, type)]
        if len(found) < 2:
            return found
        return list({(cell.start, cell.type): cell for cell in found}.values())

    def _load(self, load: Instruction, storage: Storage, offset: Offset) -> None:
        site, layout = Builder.before(load), self._layout
        parts = parts_of(load, layout)
        spans = [(start, stored_type(type, layout)) for start, type, _ in parts]
        cells = self._cells(site, storage, offset, spans)
        loaded = [(cell.start, storage.load(site, cell)) for cell in cells]
        pieces = Pieces(site, layout, loaded)
        result: Value = zero(load.type)
        for (start, type, path), (_, stored) in zip(parts, spans):
            value = _narrow(site, pieces.take(start, stored), type)
            result = site.insert_value(result, value, *path) if path else value
        self._results.append((load, result))
        if isinstance(result, Instruction) and not result.name:
            result.name = load.name
        if len(parts) == 1 and spans[0][1] is load.type:
            width = layout.size_of(load.type.scalar) * (load.type.lanes or 1)
            if all(0 <= cell.start <= width - width_of(cell.type) for cell in cells):
                self._skip_detours(load, loaded, pieces)

    def _skip_detours(self, load: Instruction, loaded: list[Piece], pieces: Pieces) -> None:
        """Serve from the cells those who only take a wide integer apart again."""
        if not isinstance(load.type, IntType) or load.type.bits <= 32:
            return
        gaps = not pieces.covers(0, load.type)
        overhangs = any(at + _extent(value.type) > width_of(load.type) for at, value in loaded)
        if not overhangs:
            self._sources[load] = loaded if gaps or len(loaded) > 1 else [(0, load)]
        shifts = [(u, int_value(u.operands[1])) for u in load.users if u.opcode == "lshr"]
        for source, shift in [(load, 0), *shifts]:
            if shift is None or shift % 8:
                continue
            for user in list(source.users):
                takes = user.opcode == "trunc" or (user.opcode == "bitcast" and source is load)
                # A cell may go on past the load's end, where a shift brings in zeros.
                is_inside = not overhangs or shift + scalar_bits(user.type) <= load.type.bits
                if takes and is_inside and scalar_bits(user.type) % 8 == 0:
                    self._results.append((user, pieces.take(shift // 8, user.type)))

    def _store(self, store: Instruction, storage: Storage, offset: Offset) -> None:
        site, layout, value = Builder.before(store), self._layout, store.operands[0]
        if isinstance(value, Undef):
            return
        given = [
            (start, _widen(site, _member(site, value, path), stored_type(type, layout)))
            for start, type, path in parts_of(store, layout)
        ]
        written = Pieces(site, layout, given)
        pieces = Pieces(site, layout, self._sources[value]) if value in self._sources else written
        for cell in self._cells(site, storage, offset, [(at, part.type) for at, part in given]):
            if written.covers(cell.start, cell.type):
                new = pieces.take(cell.start, cell.type)
            else:
                new = written.take(cell.start, cell.type, storage.load(site, cell))
            if not isinstance(new, Undef):
                made = storage.store(site, cell, new)
                if cell.present is not None:
                    self._guarded.append((made, cell.present))

    def _atomic(self, inst: Instruction, storage: Storage, offset: Offset) -> None:
        site, type = Builder.before(inst), inst.operands[-1].type
        cells = self._cells(site, storage, offset, [(0, type)])
        if [(cell.start, _extent(cell.type)) for cell in cells] != [(0, width_of(type))]:
            raise error_at(inst, f"this atomic {type} is not one whole scalar of its variable")
        if type.lanes or not (isinstance(type, IntType) or inst.predicate == "xchg"):
            raise error_at(inst, f"DXIL has no atomic {inst.predicate} on {type}")
        word = int_type(scalar_bits(type))
        values = [reinterpret(site, value, word) for value in inst.operands[1:]]
        result = reinterpret(site, storage.atomic(site, cells[0], inst, values), type)
        if inst.opcode == "cmpxchg":
            swapped = site.compare("eq", result, values[0])
            result = site.insert_value(site.insert_value(zero(inst.type), result, 0), swapped, 1)
        self._results.append((inst, result))


def _extent(type: Type) -> int:
    return width_of(type) * (type.lanes or 1)


def _widen(site: Builder, value: Value, stored: Type) -> Value:
    if stored.lanes not in (0, value.type.lanes):
        return site.cast("bitcast", value, stored)
    if value.type.lanes and not stored.lanes:
        value = site.cast("bitcast", value, int_type(value.type.lanes * scalar_bits(value.type)))
    return value if value.type is stored else site.resize(value, stored)


def _narrow(site: Builder, value: Value, type: Type) -> Value:
    if value.type.lanes not in (0, type.lanes):
        return site.cast("bitcast", value, type)
    if type.lanes and not value.type.lanes:
        bits = site.resize(value, int_type(type.lanes * scalar_bits(type)))
        return site.cast("bitcast", bits, type)
    return value if value.type is type else site.resize(value, type)


def _member(site: Builder, aggregate: Value, path: tuple[int, ...]) -> Value:
    while path and isinstance(aggregate, Constant):
        aggregate, path = constant_member(aggregate, path[0]), path[1:]
    return site.extract_value(aggregate, *path) if path else aggregate


def forward_members(built: Value) -> None:
    """Send the readers of an aggregate's members straight to them."""
    if not isinstance(built.type, (StructType, ArrayType)):
        return
    members = {}
    step = built
    while isinstance(step, Instruction) and step.opcode == "insertvalue":
        members[step.indices] = step.operands[1]
        step = step.operands[0]
    readers = [(user, user.indices) for user in built.users if user.opcode == "extractvalue"]
    for reader, path in readers if members else ():
        if path in members:
            reader.replace_uses_with(members[path])
        readers += [(u, path + u.indices) for u in reader.users if u.opcode == "extractvalue"]
    erase_if_dead(*[reader for reader, _ in readers])
