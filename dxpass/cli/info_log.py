"""`dxpass-info --log`: turns the bytes that an instrumented shader logged into messages."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.source_text import SourceText
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.table import OPS_BY_CODE
from dxpass.ir.constants import int_value
from dxpass.ir.diagnostics import (
    Diagnostic,
    DxpassError,
    Location,
    error_in_file,
    inlining_notes,
    own_line,
    source_chain,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.passes.instrument.log_layout import (
    ARITHMETIC,
    ARITHMETIC_BASE,
    MAGIC,
    MOST_RECORDS,
    RECORD_SIZE,
    UNKNOWN,
    VERSION,
    WORD,
    Fault,
    Header,
    Option,
    Record,
    resource_subject,
)
from dxpass.passes.instrument.log_writer import header_stores
from dxpass.pipeline.manager import PassManager

_HEADER_SIZE = WORD * len(Header._fields)
_INDEX_MESSAGES = {
    Fault.ELEMENT: "index {0} is out of range for {name}, which has {1} elements",
    Fault.BYTE: "the {2} bytes at offset {0} are out of range for {name}, which has {1} bytes",
    Fault.CBUFFER_ROW: "row {0} is out of range for {name}, which has {1} rows of 16 bytes",
    Fault.DESCRIPTOR: "index {0} is out of range for {name}, an array of {1} resources",
    Fault.LOCAL_ARRAY: "index {0} is out of range for an array of {1} elements",
    Fault.GROUPSHARED_ARRAY: "index {0} is out of range for a groupshared array of {1} elements",
}


class Log:
    """Raises DxpassError if the bytes are not a whole, consistent log. Records may be cut off."""

    def __init__(self, data: bytes, origin: str) -> None:
        self._data, self.origin = data, origin
        self.header = header = self._read_header()
        self.block_counts = self._words(header.block_offset(0), header.blocks)
        self.check_counts = self._words(header.check_offset(0), header.checks)
        failed = sum(map(bool, self.check_counts))
        if header.faults != failed:
            what = f"it counts {header.faults} failed checks, but lists {failed}"
            raise self._damaged(what, Header.offset_of("faults"))
        room = min(header.capacity, (len(data) - header.record_offset(0)) // RECORD_SIZE)
        self.records: dict[int, Record] = {}
        for offset in map(header.record_offset, range(min(failed, room))):
            record = Record(*self._words(offset, len(Record._fields)))
            has_failed = record.check < header.checks and self.check_counts[record.check]
            if not has_failed or record.check in self.records or record.fault not in list(Fault):
                raise self._damaged("this record belongs to no failed check", offset)
            self.records[record.check] = record

    def _read_header(self) -> Header:
        data, origin = self._data, self.origin
        if data and not any(data):
            message = "the log is all zeros: the shader did not run, or the buffer was not bound"
            raise error_in_file(origin, message)
        if data[:WORD] != MAGIC.to_bytes(WORD, "little"):
            raise error_in_file(
                origin, "this is not an instrumented shader's log, which starts DXPL"
            )
        self._require_length(_HEADER_SIZE)
        header = Header(*self._words(0, len(Header._fields)))
        if header.version != VERSION:
            message = f"the log has version {header.version}, and this dxpass reads {VERSION}"
            raise error_in_file(origin, message, Header.offset_of("version"))
        if header.writers != 1:
            what = "it was not cleared to zeros before the run, or different shaders shared it"
            raise self._damaged(what, Header.offset_of("writers"))
        if not 0 < header.options <= sum(Option) or header.capacity > MOST_RECORDS:
            raise self._damaged("its options are impossible", Header.offset_of("options"))
        self._require_length(header.record_offset(0), f"; the shader writes {header.size}")
        return header

    def _require_length(self, size: int, advice: str = "") -> None:
        if len(self._data) < size:
            message = f"the log is cut short at {len(self._data)} bytes{advice}"
            raise error_in_file(self.origin, message)

    def _words(self, offset: int, count: int) -> tuple[int, ...]:
        return struct.unpack_from(f"<{count}I", self._data, offset)

    def _damaged(self, what: str, offset: int) -> DxpassError:
        return error_in_file(self.origin, f"the log is damaged: {what}", offset)


def explain_log(log: Log, module: Module) -> list[Diagnostic]:
    """The faults in the order that they happened, then the blocks' counts.

    `module` is the instrumented shader, or the original, which is then instrumented in place.
    """
    if not header_stores(module):
        names = [name for name, bit in Option.__members__.items() if bit & log.header.options]
        options = ";".join(names).lower()
        spaces = {each.space for each in Context(module).get(resource_map, module).resources}
        free = next(space for space in range(99, 100 + len(spaces)) if space not in spaces)
        settings = f"{options};records={log.header.capacity};at=u0:space{free}"
        PassManager(f"when<modern>(legalize),instrument<{settings}>").run(module)
    return list(_Explainer(log, module).messages())


class _Explainer:
    """The instruction that adds to a word of the log has the source line that the word is about."""

    def __init__(self, log: Log, module: Module) -> None:
        self._log, self._module = log, module
        self._text = SourceText(module)
        resources = Context(module).get(resource_map, module)
        self._labels = {
            resource_subject(each.resource_class, each.id): each.label
            for each in resources.resources
        }
        stores = header_stores(module)
        buffer = resources.resource_of(stores[0].operands[1]) if stores else None
        uses = resources.uses(buffer) if buffer else []
        self._counters = {
            int_value(Op.AtomicBinOp.arg(use, "offset0")): use
            for use in uses
            if op_of(use) is Op.AtomicBinOp
        }
        stamp = self._counters.get(Header.offset_of("fingerprint"))
        header = log.header
        written = [header.options, header.blocks, header.checks, header.capacity]
        if not (
            stamp
            and int_value(stamp.operands[-1]) == header.fingerprint
            and any(list(map(int_value, use.operands[4:8])) == written for use in uses)
        ):
            message = f"this log was not written by {module.origin}, or its header is damaged"
            raise error_in_file(log.origin, message)

    def messages(self) -> Iterator[Diagnostic]:
        log, header = self._log, self._log.header
        unrecorded = [n for n, hits in enumerate(log.check_counts) if hits and n not in log.records]
        # Inlining, unrolling and the splitting of vectors make several checks of one expression.
        copies: dict[object, list[int]] = {}
        for number in [*log.records, *unrecorded]:
            counter = self._counters.get(header.check_offset(number))
            chain, record = source_chain(counter) if counter else (), log.records.get(number)
            what = record and (record.fault, record.subject)
            key = (chain[0], own_line(chain), what) if chain else number
            copies.setdefault(key, []).append(number)
        yield from map(self._fault, copies.values())
        if unrecorded:
            message = (
                f"the log was full, so {len(unrecorded)} of the {header.faults} failed checks "
                f"have no details; give instrument records={header.faults} and a buffer to match"
            )
            yield Diagnostic("note", message, Location(log.origin))
        elif not copies and header.options & (Option.NAN | Option.BOUNDS):
            yield Diagnostic(
                "note", f"none of the {header.checks} checks failed", Location(log.origin)
            )
        for number, count in enumerate(log.block_counts):
            message = f"block {number} ran {_times(count)}"
            found = self._at(header.block_offset(number), "remark", message)
            yield found._replace(location=found.location._replace(excerpt=""), notes=())

    def _fault(self, checks: list[int]) -> Diagnostic:
        log, first = self._log, checks[0]
        record, hits = log.records.get(first), sum(log.check_counts[each] for each in checks)
        message = self._describe(record) if record else "a check failed here"
        found = self._at(log.header.check_offset(first), "warning", message, f"check {first}")
        often = _times(hits)
        if record and record.x != UNKNOWN:
            often += f", first in thread ({record.x}, {record.y}, {record.z})"
        return found._replace(notes=(f"this happened {often}", *found.notes))

    def _at(self, offset: int, severity: str, message: str, what: str = "") -> Diagnostic:
        counter: Instruction | None = self._counters.get(offset)
        if chain := source_chain(counter) if counter else ():
            place = self._text.with_excerpt(own_line(chain))
            return Diagnostic(severity, message, place, "", tuple(inlining_notes(chain)), chain)
        where = f" in {unmangled(counter.function.name)}" if counter else ""
        message += f" ({what}{where})" if what else where
        return Diagnostic(severity, message, Location(self._module.origin))

    def _describe(self, record: Record) -> str:
        values = record.first, record.second, record.third
        if template := _INDEX_MESSAGES.get(Fault(record.fault)):
            name = self._labels.get(record.subject, "a buffer")
            index = record.first - (record.first >> 31 << 32)
            return template.format(index, *values[1:], name=name)
        operations = {**OPS_BY_CODE, **dict(enumerate(ARITHMETIC, ARITHMETIC_BASE))}
        operation = operations.get(record.subject, "an operation")
        if record.fault == Fault.NAN_READ:
            return f"{operation} read a NaN"
        numbers = struct.unpack("<3f", struct.pack("<3I", *values))[: record.fault - Fault.NAN_0]
        operands = ", ".join(f"{number:.9g}" for number in numbers)
        return f"{operation} made a NaN" + (f" from {operands}" if operands else "")


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
