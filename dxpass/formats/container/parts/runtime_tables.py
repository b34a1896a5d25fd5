"""The form of RDAT: tables of records, which point into pools of strings, indices and bytes."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

from dxpass.dxil.binary import Fields, Layout, Part, pack_words, padded
from dxpass.ir.text.spelling import from_bytes, to_bytes

NULL = 0xFFFFFFFF
_FORMAT = 0x10
_HEADER = Layout("RDAT's header", "format sections")
_SECTION = Layout("an RDAT section's header", "type size")
_ROWS = Layout("an RDAT table's header", "count stride")
_STRINGS, _INDICES, _BYTES = 1, 2, 5


class Table(NamedTuple):
    section: int
    layout: Layout


def _table(section: int, fields: str) -> Table:
    return Table(section, Layout("an RDAT record", fields))


_FUNCTION_FIELDS = (
    "name unmangled resources dependencies stage payload attributes features:Q stages min_target"
)
RESOURCES = _table(3, "resource_class kind id space lower upper name flags")
OLD_FUNCTIONS = _table(4, _FUNCTION_FIELDS)
FUNCTIONS = _table(4, f"{_FUNCTION_FIELDS} min_lanes:B max_lanes:B flags:H details")
SUBOBJECTS = _table(6, "kind name body:16s")
NODE_IDS = _table(7, "name index")
NODE_PORT_ATTRIBUTES = _table(8, "kind value")
NODE_ATTRIBUTES = _table(9, "kind value")
NODE_PORTS = _table(10, "flags attributes")
NODES = _table(11, "launch groupshared attributes outputs inputs")
# Only preview shader models have the rest. DXC leaves their dependency masks empty.
ELEMENTS = _table(
    13, "name indices semantic:B component:B interpolation:B start_row:B columns:B masks:B unused:H"
)
STAGE_TABLES = {
    "vertex": _table(14, "inputs outputs masks:8s"),
    "pixel": _table(15, "inputs outputs"),
    "hull": _table(
        16,
        "inputs outputs patch_constants masks:32s "
        "input_points:B output_points:B domain:B primitive:B",
    ),
    "domain": _table(
        17, "inputs outputs patch_constants masks:24s input_points:B domain:B unused:H"
    ),
    "geometry": _table(
        18, "inputs outputs masks:16s primitive:B topology:B max_vertices:B output_streams:B"
    ),
    "compute": _table(19, "threads groupshared"),
    "mesh": _table(
        20,
        "outputs patch_constants masks:16s threads groupshared view_groupshared payload_bytes "
        "max_vertices:H max_primitives:H topology:B unused:3s",
    ),
    "amplification": _table(21, "threads groupshared payload_bytes"),
}
_SECTION_ORDER = (_STRINGS, 3, 4, _INDICES, _BYTES, 6, 7, 9, 8, *range(10, 22))


class TableWriter:
    """Each method adds an item, unless an equal one is there, and gives its reference."""

    def __init__(self, *, share_records: bool) -> None:
        self._share_records = share_records
        self._sections = {section: bytearray() for section in _SECTION_ORDER}
        self._strides: dict[int, int] = {}
        self._known: dict[tuple[int, bytes], int] = {}
        self.string("")

    def string(self, text: str) -> int:
        return self._add(_STRINGS, to_bytes(text) + b"\0")

    def array(self, words: Iterable[int]) -> int:
        items = list(words)
        return self._add(_INDICES, pack_words([len(items), *items])) // 4

    def blob(self, data: bytes) -> int:
        return self._add(_BYTES, data)

    def record(self, table: Table, **values: Any) -> int:
        row = table.layout.pack(**values)
        self._strides[table.section] = len(row)
        if not self._share_records:
            self._known.pop((table.section, row), None)
        return self._add(table.section, row) // len(row)

    def pack(self) -> bytes:
        chunks = []
        for section, content in self._sections.items():
            data = padded(bytes(content))
            if stride := self._strides.get(section):
                data = _ROWS.pack(count=len(content) // stride, stride=stride) + data
            if data:
                chunks.append(_SECTION.pack(type=section, size=len(data)) + data)
        *offsets, _ = accumulate(map(len, chunks), initial=_HEADER.size + 4 * len(chunks))
        header = _HEADER.pack(format=_FORMAT, sections=len(chunks))
        return b"".join([header, pack_words(offsets), *chunks])

    def _add(self, section: int, data: bytes) -> int:
        if (section, data) not in self._known:
            self._known[section, data] = len(self._sections[section])
            self._sections[section] += data
        return self._known[section, data]


class TableReader:
    """Follows the references that a TableWriter gave."""

    def __init__(self, part: Part) -> None:
        self._part = part
        # References may share their targets, so the size of the part does not bound the work.
        self._budget = 64 * len(part.data)
        offsets = part.words(_HEADER.size, part.read(_HEADER)["sections"], "RDAT's directory")
        self._places = {part.read(_SECTION, offset)["type"]: offset for offset in offsets}
        self._sections: dict[int, Part] = {}

    def string(self, reference: int) -> str:
        pool = self._section(_STRINGS)
        end = pool.data.find(b"\0", reference)
        if end < 0:
            raise pool.error(reference, "a string runs past the end of RDAT's strings")
        return from_bytes(self._read(pool, reference, end - reference, "a string"))

    def array(self, reference: int) -> tuple[int, ...]:
        if reference == NULL:
            return ()
        pool = self._section(_INDICES)
        (count,) = pool.words(4 * reference, 1, "an array's length")
        self._read(pool, 4 * reference + 4, 4 * count, "an array")
        return pool.words(4 * reference + 4, count, "an array")

    def blob(self, reference: int, size: int) -> bytes:
        return self._read(self._section(_BYTES), reference, size, "a subobject's data")

    def records(self, table: Table) -> list[Fields]:
        if table.section not in self._places:
            return []
        section = self._section(table.section)
        header = section.read(_ROWS)
        return section.table(table.layout, _ROWS.size, header["count"], header["stride"])

    def _read(self, pool: Part, at: int, size: int, what: str) -> bytes:
        data = pool.slice(at, size, what).data
        self._budget -= size
        if self._budget < 0:
            raise pool.error(at, "RDAT refers to the same data too many times")
        return data

    def _section(self, section: int) -> Part:
        if section not in self._places:
            raise self._part.error(0, f"RDAT refers to its section {section}, which is missing")
        if section not in self._sections:
            at = self._places[section]
            size = self._part.read(_SECTION, at)["size"]
            self._sections[section] = self._part.slice(at + _SECTION.size, size, "an RDAT section")
        return self._sections[section]
