"""Places a signature's elements in its 32 registers of four columns, to find where they clash."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.semantics import (
    OUTPUTS,
    Interpolation,
    Role,
)
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.validate.shader import Shader

REGISTER_COUNT = 32
# Within a register, a lower rank stands to the left of a higher one.
_RANKS = {Role.user: 0, Role.system: 1, Role.clip: 1, Role.factor: 1, Role.generated: 2}
_NEVER_INDEXED = (Role.system, Role.generated)


class Checked(NamedTuple):
    """The elements up to the first that repeats a semantic, which is `repeated`.

    What follows a repeat would only echo it. `streams` has all but the repeat, by stream.
    """

    elements: list[SignatureElement]
    streams: dict[int, list[SignatureElement]]
    repeated: SignatureElement | None


def indices_of(element: SignatureElement) -> tuple[int, ...]:
    """DXC gives index 0 to a system value that lists none."""
    if element.semantic_indices or element.role is Role.user:
        return element.semantic_indices
    return (0,)


def checked_elements(entry: EntryPoint, signature: int, shader: Shader) -> Checked:
    has_streams = shader.target.stage is Stage.geometry and signature == OUTPUTS
    found = Checked([], {}, None)
    seen: set[tuple[int, str, int]] = set()
    for element in entry.signatures[signature]:
        found.elements.append(element)
        stream = element.stream if has_streams and element.stream < 4 else 0
        keys = {(stream, element.canonical_name.upper(), index) for index in indices_of(element)}
        if len(keys) < len(indices_of(element)) or keys & seen:
            return found._replace(repeated=element)
        seen |= keys
        found.streams.setdefault(stream, []).append(element)
    return found


class Registers:
    def __init__(self, *, min_precision: bool) -> None:
        self._min_precision = min_precision
        self._rows: list[list[SignatureElement]] = [[] for _ in range(REGISTER_COUNT)]

    def place(self, element: SignatureElement) -> tuple[str, str] | None:
        """Add the element, or give the rule that keeps it out and what to change."""
        clash = self.clash(element)
        if clash is None:
            for row in _rows_of(element):
                self._rows[row].append(element)
        return clash

    def clash(self, element: SignatureElement) -> tuple[str, str] | None:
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

    def _row_clash(self, element: SignatureElement, row: int) -> tuple[str, str] | None:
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
        shares = f"it shares row {row} with '{last.canonical_name}'"
        if _mode(last) not in (Interpolation.undefined, _mode(element)):
            return "Meta.InterpModeInOneRow", f"{shares}; interpolate them alike, or move one"
        if self._width(last) not in (0, self._width(element)):
            return "Meta.SignatureDataWidth", f"{shares}; make them equally wide, or move one"
        return None

    def _column_clash(
        self, element: SignatureElement, row: int, column: int
    ) -> tuple[str, str] | None:
        for other in self._rows[row]:
            if column in _columns_of(other):
                return (
                    "Meta.SignatureOverlap",
                    f"it overlaps '{other.canonical_name}' in row {row}; move one",
                )
        for other in self._rows[row]:
            left, right = (element, other) if column < other.start_column else (other, element)
            if _RANKS[left.role] > _RANKS[right.role]:
                cure = f"in row {row}, put '{right.canonical_name}' before '{left.canonical_name}'"
                return "Meta.SignatureIllegalComponentOrder", cure
        return None

    def _width(self, element: SignatureElement) -> int:
        """In bits; 0 for a type that no signature can pack."""
        name = element.component.name
        if name.endswith("16"):
            return 32 if self._min_precision else 16
        return 32 if name.endswith(("32", "I1")) else 0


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
