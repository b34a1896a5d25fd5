"""Binary records, each declared once for reading and writing, and the bytes that hold them."""

import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

from dxpass.ir.diagnostics import DxpassError, error_in_file

Fields = dict[str, Any]
_MASKS = {"B": 0xFF, "H": 0xFFFF, "I": 0xFFFFFFFF, "Q": (1 << 64) - 1}


class Layout:
    """A little-endian record. A field is `name`, for 32 bits, or `name:code` as in `struct`.

    `what` names the record in messages.
    """

    def __init__(self, what: str, fields: str) -> None:
        self.what = what
        self._codes = {
            name: code or "I" for name, _, code in [item.partition(":") for item in fields.split()]
        }
        self._format = "<" + "".join(self._codes.values())
        self.size = struct.calcsize(self._format)

    @property
    def names(self) -> list[str]:
        return list(self._codes)

    def pack(self, **values: Any) -> bytes:
        """Numbers wrap to their width. Missing fields are zero, and foreign ones are ignored."""
        items = [
            values.get(name, 0) & _MASKS[code] if code in _MASKS else values.get(name, b"")
            for name, code in self._codes.items()
        ]
        return struct.pack(self._format, *items)

    def unpack(self, data: bytes) -> Fields:
        return dict(zip(self._codes, struct.unpack(self._format, data)))


class Part(NamedTuple):
    """Named bytes that start at `offset` in the file `origin`. Every read is checked."""

    name: str
    data: bytes
    origin: str = ""
    offset: int = 0

    def error(self, at: int, message: str) -> DxpassError:
        return error_in_file(self.origin, message, self.offset + min(at, len(self.data)))

    def slice(self, at: int, size: int, what: str) -> "Part":
        if at + size > len(self.data):
            start = self.offset + at
            raise self.error(
                at,
                f"{what} takes bytes {start} to {start + size}, but {self.name} ends at byte "
                f"{self.offset + len(self.data)}: the file is truncated or corrupt",
            )
        return Part(what, self.data[at : at + size], self.origin, self.offset + at)

    def read(self, layout: Layout, at: int = 0) -> Fields:
        return layout.unpack(self.slice(at, layout.size, layout.what).data)

    def table(self, layout: Layout, at: int, count: int, stride: int = 0) -> list[Fields]:
        stride = max(stride, layout.size)
        rows = self.slice(at, count * stride, f"a table of {count} rows, each {layout.what},")
        return [rows.read(layout, index * stride) for index in range(count)]

    def words(self, at: int, count: int, what: str) -> tuple[int, ...]:
        return struct.unpack(f"<{count}I", self.slice(at, 4 * count, what).data)


def pack_words(words: Iterable[int]) -> bytes:
    return b"".join([(word & _MASKS["I"]).to_bytes(4, "little") for word in words])


def padded(data: bytes) -> bytes:
    """With zeros up to a multiple of four bytes."""
    return data + bytes(-len(data) % 4)
