"""Places a signature's elements in its 32 registers of four columns, to find where they clash."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.semantics import OUTPUTS, Element, Interpolation, Role, elements_of
from dxpass.validate.shader import Shader

REGISTER_COUNT = 32
# Within a register, a lower rank stands to the left of a higher one.
_RANKS = {Role.user: 0, Role.system: 1, Role.clip: 1, Role.factor: 1, Role.generated: 2}
_NEVER_INDEXED = (Role.system, Role.generated)


class Checked(NamedTuple):
    """The elements up to the first that repeats a semantic, which is `repeated`.

    What follows a repeat would only echo it. `streams` has all but the repeat, by stream.
    """

    elements: list[Element]
    streams: dict[int, list[Element]]
    repeated: Element | None


def checked_elements(entry: EntryPoint, signature: int, shader: Shader) -> Checked:
    has_streams = shader.target.stage is Stage.geometry and signature == OUTPUTS
    found = Checked([], {}, None)
    seen: set[tuple[int, str, int]] = set()
    for element in elements_of(entry, signature):
        found.elements.append(element)
        stream = element.stated.stream if has_streams and element.stated.stream < 4 else 0
        keys = {(stream, element.name.upper(), index) for index in element.indices}
        if len(keys) < len(element.indices) or keys & seen:
            return found._replace(repeated=element)
        seen |= keys
        found.streams.setdefault(stream, []).append(element)
    return found


class Registers:
    def __init__(self, *, min_precision: bool) -> None:
        self._min_precision = min_precision
        self._rows: list[list[Element]] = [[] for _ in range(REGISTER_COUNT)]

    def place(self, element: Element) -> tuple[str, str] | None:
        """Add the element, or give the rule that keeps it out and what to change."""
        clash = self.clash(element)
        if clash is None:
            for row in _rows_of(element):
                self._rows[row].append(element)
        return clash

    def clash(self, element: Element) -> tuple[str, str] | None:
        rows, columns = _rows_of(element), _columns_of(element)
        if rows.start < 0 or rows.stop > REGISTER_COUNT:
            return "Meta.SignatureOutOfRange", f"keep it within rows 0 to {REGISTER_COUNT - 1}"
        for row in rows:
            if clash := self._row_clash(element, row):
                return clash
        if columns.start < 0 or columns.stop > 4:
            return "Meta.SignatureOutOfRange", "keep it within columns 0 to 3"
        for row in rows:
            for column in columns:
                if clash := self._column_clash(element, row, column):
                    return clash
        return None

    def _row_clash(self, element: Element, row: int) -> tuple[str, str] | None:
        others = self._rows[row]
        if not others:
            return None
        last = others[-1]
        mine = _reach(element, row)
        theirs = set().union(*(_reach(other, row) for other in others))
        fixed = any(other.role in (*_NEVER_INDEXED, Role.factor) for other in others)
        if (
            (theirs and element.role in _NEVER_INDEXED)
            or (fixed and mine - theirs)
            or (element.role is Role.factor and theirs - mine)
        ):
            cure = f"an array and a system value share row {row}; move one"
            return "Meta.SignatureIndexConflict", cure
        shares = f"it shares row {row} with '{last.name}'"
        if _mode(last) not in (Interpolation.UNDEFINED, _mode(element)):
            return "Meta.InterpModeInOneRow", f"{shares}; interpolate them alike, or move one"
        if self._width(last) not in (0, self._width(element)):
            return "Meta.SignatureDataWidth", f"{shares}; make them equally wide, or move one"
        return None

    def _column_clash(self, element: Element, row: int, column: int) -> tuple[str, str] | None:
        for other in self._rows[row]:
            if column in _columns_of(other):
                return "Meta.SignatureOverlap", f"it overlaps '{other.name}' in row {row}; move one"
        for other in self._rows[row]:
            left, right = (
                (element, other) if column < other.stated.start_column else (other, element)
            )
            if _RANKS[left.role] > _RANKS[right.role]:
                cure = f"in row {row}, put '{right.name}' before '{left.name}'"
                return "Meta.SignatureIllegalComponentOrder", cure
        return None

    def _width(self, element: Element) -> int:
        """In bits; 0 for a type that no signature can pack."""
        name = element.stated.component.name
        if name.endswith("16"):
            return 32 if self._min_precision else 16
        return 32 if name.endswith(("32", "I1")) else 0


def _mode(element: Element) -> int:
    """Every invalid mode is the same one."""
    return min(element.stated.interpolation, Interpolation.LINEAR.stop)


def _rows_of(element: Element) -> range:
    return range(element.stated.start_row, element.stated.start_row + element.stated.rows)


def _columns_of(element: Element) -> range:
    return range(element.stated.start_column, element.stated.start_column + element.stated.columns)


def _reach(element: Element, row: int) -> set[int]:
    """The rows beside `row` that an index into the element can reach."""
    return {beside for beside in (row - 1, row + 1) if beside in _rows_of(element)}
