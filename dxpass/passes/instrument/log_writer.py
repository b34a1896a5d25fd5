"""Builds the code that writes the log.

The log may be bound as a root descriptor, which has no size and so no protection. Every address
here is therefore a constant, or is compared with one first.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dxpass import Builder, Instruction, Module
from dxpass.dxil import Op, Resource, Stage, calls, create_handle, emit
from dxpass.ir import I32, Value, const_number, int_value
from dxpass.passes.instrument.log_layout import (
    MAGIC,
    RECORD_SIZE,
    UNKNOWN,
    VERSION,
    WORD,
    Fault,
    Header,
)

# Operations of `atomicBinOp`.
_ADD, _EXCHANGE = 0, 8
_THREAD_IDS = {
    **dict.fromkeys((Stage.compute, Stage.mesh, Stage.amplification), Op.ThreadId),
    **dict.fromkeys((Stage.raygeneration, Stage.intersection, Stage.anyhit), Op.DispatchRaysIndex),
    **dict.fromkeys((Stage.closesthit, Stage.miss, Stage.callable), Op.DispatchRaysIndex),
}


class Check(NamedTuple):
    """A test just before or after `inst`. `failed` builds it, and gives what to record if it fails.

    That is a function too, so that the values are worked out only when they are needed.
    """

    inst: Instruction
    fault: Fault
    subject: int
    failed: Callable[[Builder], tuple[Value, Callable[[Builder], Sequence[Value | int]]]]
    after: bool = False


class LogWriter:
    """For one function. `stage` is None unless it is an entry point."""

    def __init__(self, top: Builder, log: Resource, header: Header, stage: Stage | None) -> None:
        assert top.following is not None
        self.first_original = top.following
        handle = create_handle(top, log)
        assert isinstance(handle, Instruction)
        self._handle = handle
        self._header = header
        self._thread_id = None if stage is None else _THREAD_IDS.get(stage)

    def write_header(self) -> None:
        """The first thread to come writes it. One of another shader would write it again."""
        b, header = Builder.after(self._handle), self._header
        before = self._atomic(b, _EXCHANGE, Header.offset_of("fingerprint"), header.fingerprint)
        with b.when(b.compare("ne", before, header.fingerprint)):
            self._store(b, 0, [header.magic, header.version])
            sizes = [header.options, header.blocks, header.checks, header.capacity]
            self._store(b, Header.offset_of("options"), sizes)
            self._atomic(b, _ADD, Header.offset_of("writers"), 1)

    def count_block(self, b: Builder, number: int) -> None:
        self._atomic(b, _ADD, self._header.block_offset(number), 1)

    def add_check(self, check: Check, number: int) -> None:
        """Every failure is counted. A check's first one also gets a record, while there is room."""
        header = self._header
        b = Builder.after(check.inst) if check.after else Builder.before(check.inst)
        failed, values = check.failed(b)
        with b.when(failed):
            earlier = self._atomic(b, _ADD, header.check_offset(number), 1)
            with b.when(b.compare("eq", earlier, 0)):
                slot = self._atomic(b, _ADD, Header.offset_of("faults"), 1)
                with b.when(b.compare("ult", slot, header.capacity)):
                    op = self._thread_id
                    thread = [emit(b, op, axis) if op else UNKNOWN for axis in range(3)]
                    details = [*values(b), 0, 0, 0][:3]
                    at = b.offset(b.scale(slot, RECORD_SIZE), header.record_offset(0))
                    self._store(b, at, [number, check.fault, check.subject, *details, *thread])

    def _atomic(self, b: Builder, operation: int, offset: int, value: int) -> Instruction:
        place = offset, None, None
        return emit(b, Op.AtomicBinOp, self._handle, operation, *place, value, overload=I32)

    def _store(self, b: Builder, at: Value | int, words: Sequence[Value | int]) -> None:
        base = at if isinstance(at, Value) else const_number(I32, at)
        for start in range(0, len(words), 4):
            some = words[start : start + 4]
            place, mask = (b.offset(base, WORD * start), None), (1 << len(some)) - 1
            padded = [*some, None, None, None][:4]
            emit(b, Op.BufferStore, self._handle, *place, *padded, mask, overload=I32)


def header_stores(module: Module) -> list[Instruction]:
    """The stores that start a log. They are how an instrumented shader is recognized."""
    return [
        store
        for store in calls(module, Op.BufferStore, Op.RawBufferStore)
        if list(map(int_value, store.operands[4:6])) == [MAGIC, VERSION]
    ]
