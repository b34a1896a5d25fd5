"""Signature packing: which elements may share a register, and where DXC puts each."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.semantics import INPUTS, Interpolation, Role, role_of
from dxpass.dxil.model.signatures import SignatureElement, Signatures
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

REGISTER_COUNT, COLUMN_COUNT = 32, 4
# Clip and cull distances together have two registers at most.
DISTANCE_REGISTERS = 2
# Within a register, a lower rank stands to the left of a higher one.
_RANKS = {Role.user: 0, Role.system: 1, Role.clip: 1, Role.factor: 1, Role.generated: 2}
_NEVER_INDEXED = (Role.system, Role.generated)


class Conflict(Enum):
    rows = auto()
    columns = auto()
    indexing = auto()
    interpolation = auto()
    width = auto()
    overlap = auto()
    order = auto()


class Clash(NamedTuple):
    """Why an element cannot stand where it is: the rule, the row, and what is in its way."""

    conflict: Conflict
    row: int
    other: SignatureElement


class Registers:
    """The registers of one signature, or of one stream, with the elements placed so far."""

    def __init__(self, *, min_precision: bool) -> None:
        self.min_precision = min_precision
        self._rows: list[list[SignatureElement]] = [[] for _ in range(REGISTER_COUNT)]

    def copy(self) -> "Registers":
        twin = Registers(min_precision=self.min_precision)
        twin._rows = [list(row) for row in self._rows]
        return twin

    def add(self, element: SignatureElement) -> None:
        for row in _rows_of(element):
            self._rows[row].append(element)

    def find_room(
        self, element: SignatureElement, rows: range = range(REGISTER_COUNT)
    ) -> SignatureElement | None:
        """The element at the first place within these rows where it can stand."""
        # An array of tessellation factors takes the last column, which leaves the most room.
        first_column = COLUMN_COUNT - 1 if _is_factor_array(element) else 0
        for row in range(rows.start, rows.stop - element.rows + 1):
            for column in range(first_column, COLUMN_COUNT - element.columns + 1):
                placed = element._replace(start_row=row, start_column=column)
                if self.clash(placed) is None:
                    return placed
        return None

    def clash(self, element: SignatureElement) -> Clash | None:
        rows, columns = _rows_of(element), _columns_of(element)
        if rows.start < 0 or rows.stop > REGISTER_COUNT:
            return Clash(Conflict.rows, rows.start, element)
        for row in rows:
            if self._rows[row] and (conflict := self._row_conflict(element, row)):
                return Clash(conflict, row, self._rows[row][-1])
        if columns.start < 0 or columns.stop > COLUMN_COUNT:
            return Clash(Conflict.columns, rows.start, element)
        for row in rows:
            for column in columns:
                if clash := self._column_clash(element, row, column):
                    return clash
        return None

    def _row_conflict(self, element: SignatureElement, row: int) -> Conflict | None:
        others = self._rows[row]
        mine = _reach(element, row)
        theirs = set().union(*(_reach(other, row) for other in others))
        fixed = any(other.role in (*_NEVER_INDEXED, Role.factor) for other in others)
        if (
            (theirs and element.role in _NEVER_INDEXED)
            or (fixed and mine - theirs)
            or (element.role is Role.factor and theirs - mine)
        ):
            return Conflict.indexing
        if _mode(others[-1]) not in (Interpolation.undefined, _mode(element)):
            return Conflict.interpolation
        if self._width(others[-1]) not in (0, self._width(element)):
            return Conflict.width
        return None

    def _column_clash(self, element: SignatureElement, row: int, column: int) -> Clash | None:
        for other in self._rows[row]:
            if column in _columns_of(other):
                return Clash(Conflict.overlap, row, other)
        for other in self._rows[row]:
            left, right = (element, other) if column < other.start_column else (other, element)
            if _RANKS[left.role] > _RANKS[right.role]:
                return Clash(Conflict.order, row, other)
        return None

    def _width(self, element: SignatureElement) -> int:
        """In bits; 0 for a type that no signature can pack."""
        name = element.component.name
        if name.endswith("16"):
            return 32 if self.min_precision else 16
        return 32 if name.endswith(("32", "I1")) else 0


def packed_signatures(
    module: Module, stage: Stage, signatures: Signatures, *, min_precision: bool, optimized: bool
) -> Signatures:
    """The signatures with every element placed afresh, and numbered by its position."""
    packed = []
    for kind, stated in enumerate(signatures):
        elements = [
            each._replace(
                id=at, role=role_of(stage, kind, each.semantic), start_row=-1, start_column=-1
            )
            for at, each in enumerate(stated)
        ]
        for stream in {each.stream for each in elements}:
            packer = _Packer(module, elements, Registers(min_precision=min_precision))
            wanted = [x for x in elements if x.stream == stream and x.role.takes_a_register]
            if (stage, kind) == (Stage.vertex, INPUTS):
                packer.stack(wanted)
            elif any(each.role is Role.target for each in wanted):
                packer.by_index(wanted)
            elif optimized:
                packer.largest_first(wanted)
            else:
                packer.in_order(wanted)
        packed.append(tuple(elements))
    return Signatures(*packed)


class _Packer:
    """Each strategy puts the elements that it places back into `elements`, by their IDs."""

    def __init__(
        self, module: Module, elements: list[SignatureElement], registers: Registers
    ) -> None:
        self._module = module
        self._elements = elements
        self._registers = registers
        # The distances are first packed among themselves, in rows 0 and 1 of these.
        self._distances = Registers(min_precision=registers.min_precision)
        self._distance_rows: list[int] = []

    def stack(self, elements: Iterable[SignatureElement]) -> None:
        """The input assembler gives each element rows of its own."""
        row = 0
        for element in elements:
            self._move(element, row, 0)
            row += element.rows

    def by_index(self, targets: Iterable[SignatureElement]) -> None:
        for target in targets:
            self._move(target, next(iter(target.semantic_indices), 0), 0)

    def in_order(self, elements: Iterable[SignatureElement]) -> None:
        """Prefix-stable: first fit, so that adding an element moves none before it."""
        for element in elements:
            if element.role is Role.clip:
                self._in_reserved_rows(element)
            else:
                self._first_fit(element)

    def largest_first(self, elements: Iterable[SignatureElement]) -> None:
        """Optimized: first fit, with the elements that are hardest to place first."""
        ordered = sorted(elements, key=lambda x: (_turn(x), x.interpolation, -x.rows, -x.columns))
        for element in ordered:
            if element.role not in (Role.clip, Role.generated):
                self._first_fit(element)
        distances = [each for each in ordered if each.role is Role.clip]
        if any(each.rows > 1 for each in distances):
            self._in_adjacent_rows(distances)
        else:
            self._as_whole_rows(distances)
        for element in ordered:
            if element.role is Role.generated:
                self._first_fit(element)

    def _first_fit(self, element: SignatureElement) -> None:
        self._elements[element.id] = self._take(self._registers, element)

    def _in_reserved_rows(self, distance: SignatureElement) -> None:
        """Later distances must find room, so each row that one takes is kept for them."""
        local = self._take(self._distances, distance, range(DISTANCE_REGISTERS))
        reserved = self._distance_rows
        missing = local.start_row + local.rows - len(reserved)
        if missing > 0:
            block = distance._replace(rows=missing, columns=COLUMN_COUNT)
            reserved += _rows_of(self._take(self._registers, block))
        if distance.rows > 1 and reserved[1] != reserved[0] + 1:
            raise self._no_room(distance)
        self._move(distance, reserved[local.start_row], local.start_column)

    def _as_whole_rows(self, distances: Iterable[SignatureElement]) -> None:
        """The distances that would share a row move as one element."""
        local = [self._take(self._distances, x, range(DISTANCE_REGISTERS)) for x in distances]
        for row in range(DISTANCE_REGISTERS):
            if members := [each for each in local if each.start_row == row]:
                block = members[0]._replace(columns=sum(each.columns for each in members))
                placed = self._take(self._registers, block)
                for each in members:
                    self._move(each, placed.start_row, placed.start_column + each.start_column)

    def _in_adjacent_rows(self, distances: Sequence[SignatureElement]) -> None:
        for row in range(REGISTER_COUNT - 1):
            trial, found = self._registers.copy(), []
            for distance in distances:
                if placed := trial.find_room(distance, range(row, row + DISTANCE_REGISTERS)):
                    trial.add(placed)
                    found.append(placed)
            if len(found) == len(distances):
                self._registers = trial
                for placed in found:
                    self._elements[placed.id] = placed
                return
        raise self._no_room(distances[0])

    def _take(
        self, registers: Registers, element: SignatureElement, rows: range = range(REGISTER_COUNT)
    ) -> SignatureElement:
        placed = registers.find_room(element, rows)
        if placed is None:
            raise self._no_room(element)
        registers.add(placed)
        return placed

    def _move(self, element: SignatureElement, row: int, column: int) -> None:
        if row + element.rows > REGISTER_COUNT:
            raise self._no_room(element)
        self._elements[element.id] = element._replace(start_row=row, start_column=column)

    def _no_room(self, element: SignatureElement) -> Exception:
        room = f"the signature's {REGISTER_COUNT} registers"
        if element.role is Role.clip:
            room = f"the {DISTANCE_REGISTERS} registers that clip and cull distances share"
        message = f"there is no room for '{element.name}' in {room}"
        return error_at(element.node or self._module, message, self._module)


def _turn(element: SignatureElement) -> int:
    """Optimized packing takes whole registers, factor arrays, user values, then system values."""
    if element.columns == COLUMN_COUNT and element.role in (Role.user, Role.system):
        return 0
    if _is_factor_array(element):
        return 1
    return 2 if element.role is Role.user else 3


def _is_factor_array(element: SignatureElement) -> bool:
    return element.role is Role.factor and element.rows > 1


def _mode(element: SignatureElement) -> int:
    """Every invalid mode is the same one."""
    return min(element.interpolation, len(Interpolation))


def _rows_of(element: SignatureElement) -> range:
    return range(element.start_row, element.start_row + element.rows)


def _columns_of(element: SignatureElement) -> range:
    return range(element.start_column, element.start_column + element.columns)


def _reach(element: SignatureElement, row: int) -> set[int]:
    """The rows beside `row` that an index into the element can reach."""
    return {beside for beside in (row - 1, row + 1) if beside in _rows_of(element)}
