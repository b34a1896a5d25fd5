"""The PSV0 part, against the module.

It is compared by content and not by bytes, because compilers order its tables as they like.
"""

from itertools import accumulate
from typing import NamedTuple

from dxpass.dxil.binary import Layout, Part
from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.container_state import parts_as_read
from dxpass.dxil.model.dependencies import VIEW_ID_STATE, stored_words, table_count, words_per_mask
from dxpass.dxil.model.signatures import row_count
from dxpass.formats.container.parts.pipeline_state import pipeline_state_part
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.module import Module
from dxpass.validate.packing import indices_of
from dxpass.validate.rule import WARNING, Faults, on_module
from dxpass.validate.shader import Shader

REBUILD = "disassemble the container and write it again"
_ELEMENT = Layout("a signature element", "name indices rows:B start:B columns:B semantic:B rest:4s")
# Where the header has its three counts of elements, and the offset of the entry point's name.
_COUNTS, _ENTRY_NAME = slice(28, 31), slice(48, 52)


class _Decoded(NamedTuple):
    """`sections` has what must match, by its name in messages."""

    sections: dict[str, object]
    dependencies: bytes
    has_unused_items: bool


class _Reader:
    """Raises DxpassError where the part is not well-formed."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._at = 0
        self._unused_strings: set[int] = set()
        self._unused_indices: set[int] = set()

    def decode(self) -> _Decoded:
        header = self._take(self._word()).data
        count = self._word()
        sections: dict[str, object] = {
            "stage's state": header[: _ENTRY_NAME.start] + header[_ENTRY_NAME.stop :],
            "resources": self._take(count * self._word()).data if count else b"",
        }
        if len(header) >= _COUNTS.stop:
            self._read_tables()
            sections["signatures"] = self._elements(sum(header[_COUNTS]))
        if len(header) >= _ENTRY_NAME.stop:
            sections["entry name"] = self._string(int.from_bytes(header[_ENTRY_NAME], "little"))
        has_unused = bool(self._unused_strings or self._unused_indices)
        return _Decoded(sections, self._part.data[self._at :], has_unused)

    def _take(self, size: int) -> Part:
        taken = self._part.slice(self._at, size, "a section")
        self._at += size
        return taken

    def _word(self) -> int:
        return int.from_bytes(self._take(4).data, "little")

    def _read_tables(self) -> None:
        self._strings = strings = self._take(self._word())
        if len(strings.data) % 4 or any(strings.data[-1:]):
            raise strings.error(0, "its strings do not end in a zero at a multiple of 4 bytes")
        texts = strings.data.split(b"\0")
        starts = accumulate([len(text) + 1 for text in texts], initial=0)
        self._unused_strings = {start for start, text in zip(starts, texts) if text}
        self._indices = self._take(4 * self._word())
        self._unused_indices = set(range(len(self._indices.data) // 4))

    def _string(self, at: int) -> bytes:
        self._strings.slice(at, 1, "a name")
        self._unused_strings.discard(at)
        return self._strings.data[at:].partition(b"\0")[0]

    def _elements(self, count: int) -> object:
        stride = self._word() if count else 0
        rows = self._take(count * stride).table(_ELEMENT, 0, count, stride)
        for row in rows:
            first, name = row["indices"], self._string(row["name"])
            row["name"] = b"" if row["semantic"] else name
            row["indices"] = self._indices.words(4 * first, row["rows"], "a run of indices")
            self._unused_indices -= set(range(first, first + row["rows"]))
        return stride, rows


@on_module
def pipeline_state_matches(module: Module, shader: Shader) -> Faults:
    part = next((part for part in parts_as_read(module) if part.name == "PSV0"), None)
    if part is None or shader.target.is_library:
        return
    (entry,) = shader.entries.values()
    expected = _Reader(Part(part.name, pipeline_state_part(module, entry))).decode()
    try:
        found = _Reader(part).decode()
    except DxpassError as malformed:
        cause = malformed.diagnostics[0].message
        yield "Container.ContentInvalid", f"part PSV0 is malformed: {cause}; {REBUILD}"
        return
    if len(found.dependencies) != len(expected.dependencies):
        yield "Container.ContentInvalid", f"part PSV0 has the wrong length; {REBUILD}"
        return
    differing = [name for name, it in expected.sections.items() if found.sections.get(name) != it]
    if found.dependencies != expected.dependencies:
        differing.append("dependencies")
    for name in differing:
        yield "Container.ContentMatches", f"part PSV0 and the module differ in the {name}"
    if differing:
        yield "Container.PartMatches", f"part PSV0 is not this module's; {REBUILD}"
    if found.has_unused_items:
        yield "Container.UnusedItemInTable", f"part PSV0 has unused names or indices; {REBUILD}"


@on_module
def each_row_has_a_semantic_index(module: Module, shader: Shader) -> Faults:
    """The elements share one table of indices, so a wrong count shows as a fault of that table."""
    if shader.target.is_library or shader.target.validator < (1, 1):
        return
    (entry,) = shader.entries.values()
    elements = [x for signature in entry.signatures for x in signature]
    table: list[int] = []
    runs: list[range] = []
    for element in elements:
        rows, indices = element.rows, list(indices_of(element))
        starts = range(len(table) - rows + 1) if rows <= len(indices) else ()
        start = next((at for at in starts if table[at : at + rows] == indices[:rows]), len(table))
        table += indices * (start == len(table))
        runs.append(range(start, start + rows))
    used = {at for run in runs if run.stop <= len(table) for at in run}
    for element, run in zip(elements, runs):
        rows, count = element.rows, len(indices_of(element))
        if rows != count:
            overruns = run.stop > len(table)
            name = "Container.ContentInvalid" if overruns else "Container.ContentMatches"
            has = f"{rows} rows but {count} semantic indices"
            message = f"'{element.canonical_name}' has {has}; match them"
            yield name, message, element.node
            yield "Container.PartMatches", "no valid PSV0 part can be built for these signatures"
            if len(used) < len(table):
                yield "Container.UnusedItemInTable", "PSV0 would hold indices that no row uses"


@on_module
def view_id_state_is_whole(module: Module, shader: Shader) -> Faults:
    """It has a count of input scalars, then for each group of outputs a count and its masks."""
    words, stage = stored_words(module), shader.target.stage
    if not words or stage is Stage.library:
        return
    node = module.named_metadata[VIEW_ID_STATE][0]
    masks = words[0] + bool(shader.flags & Flag.ViewID)
    end = 1
    for _ in range(table_count(stage)):
        outputs = words[end] if end < len(words) else 0
        end += 1 + masks * words_per_mask(outputs)
    if end <= len(words):
        return
    message = f"its counts call for {end} words of !dx.viewIdState, not {len(words)}; fix them"
    (entry,) = shader.entries.values()
    # DXC's assembler copies past the end, which shows when PSV0 has room for the counts.
    if all(count <= 4 * row_count(each) for count, each in zip(words[:2], entry.signatures)):
        yield "Container.ContentMatches", message, node
        yield "Container.PartMatches", "no valid PSV0 part can be built for this state"
    else:
        yield WARNING, message, node
