"""The bytes of the log: a header, a count for each block and each check, then the records.

Everything is a little-endian 32-bit word. `docs/instrument.md` describes this for other readers.
"""

from __future__ import annotations

from enum import IntEnum, IntFlag
from typing import NamedTuple

MAGIC = int.from_bytes(b"DXPL", "little")
VERSION = 1
WORD = 4
MOST_RECORDS = 1 << 20
# In a record: there is no such thread ID, or the subject has no name.
UNKNOWN = 0xFFFFFFFF
# A subject that is one of LLVM's instructions is `ARITHMETIC_BASE` plus its position here.
ARITHMETIC = ("fadd", "fsub", "fmul", "fdiv", "frem", "bitcast", "load")
ARITHMETIC_BASE = 0x7FFFFF00


class Option(IntFlag):
    NAN = 1
    BOUNDS = 2
    BLOCKS = 4


class Fault(IntEnum):
    """For a NaN, the subject is the operation, and the values are its operands as floats.

    For an index, the subject is the resource, and the values are the index and the limit.
    """

    # These count the operands that were recorded.
    NAN_0 = 1
    NAN_1 = 2
    NAN_2 = 3
    NAN_3 = 4
    NAN_READ = 5
    ELEMENT = 6
    # The third value is the size of the access.
    BYTE = 7
    CBUFFER_ROW = 8
    DESCRIPTOR = 9
    LOCAL_ARRAY = 10
    GROUPSHARED_ARRAY = 11


class Header(NamedTuple):
    """`writers` is 1 unless different shaders shared the log. `faults` may exceed `capacity`."""

    magic: int
    version: int
    fingerprint: int
    options: int
    blocks: int
    checks: int
    capacity: int
    reserved: int = 0
    writers: int = 0
    faults: int = 0

    @classmethod
    def offset_of(cls, field: str) -> int:
        return WORD * cls._fields.index(field)

    def block_offset(self, number: int) -> int:
        return WORD * (len(self) + number)

    def check_offset(self, number: int) -> int:
        return self.block_offset(self.blocks + number)

    def record_offset(self, number: int) -> int:
        return self.check_offset(self.checks) + RECORD_SIZE * number

    @property
    def size(self) -> int:
        return self.record_offset(self.capacity)


class Record(NamedTuple):
    """The first failure of one check, and the thread that it happened in."""

    check: int
    fault: int
    subject: int
    first: int
    second: int
    third: int
    x: int
    y: int
    z: int


RECORD_SIZE = WORD * len(Record._fields)


def resource_subject(resource_class: int, id: int) -> int:
    return resource_class << 28 | id
