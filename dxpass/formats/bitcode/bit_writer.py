"""Writes LLVM's bitstream. Fields are gathered as binary digits, which `int` packs in one go."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from dxpass.formats.bitcode.codes import ID_MASK, MAGIC, Encoding, Entry
from dxpass.ir.text.spelling import to_bytes

_TOP_LEVEL_WIDTH = 2
# Fields take far more memory as numbers than as digits.
_MOST_FIELDS = 4096


@lru_cache(maxsize=256)
def _fixed(value: int, width: int) -> str:
    return f"{value:0{width}b}"


@lru_cache(maxsize=256)
def _vbr(value: int, width: int) -> str:
    rest = value >> width - 1
    if not rest:
        return _fixed(value, width)
    return f"{_vbr(rest, width)}1{_fixed(value, width)[1 - width :]}"


_CONTINUED = [_fixed(32 | value, 6) for value in range(32)]
_ONE_CHUNK: dict[int | str, str] = {value: _fixed(value, 6) for value in range(32)}


class _Digits(dict[int | str, str]):
    """The digits of each field: a number is written as VBR6, and digits stand for themselves."""

    def __missing__(self, field: int | str) -> str:
        if isinstance(field, str):
            return field
        if field < 0:
            return self[field & ID_MASK]
        digits = self[field] = self[field >> 5] + _CONTINUED[field & 31]
        return digits


class BlockWriter:
    """One block. Its content starts on a word, so blocks can be filled in any order."""

    def __init__(self, block_id: int, width: int = 4) -> None:
        self._block_id = block_id
        self._width = width
        self._record_start = _fixed(Entry.RECORD, width)
        self._fields: list[int | str] = []
        self._spelled: list[str] = []
        self._packed: list[bytes] = []
        self._text_starts: dict[int, str] = {}
        self._digits = _Digits(_ONE_CHUNK)
        self._digits[self._record_start] = self._record_start

    def record(self, code: int, operands: Sequence[int]) -> None:
        """A negative operand wraps around at 32 bits."""
        fields = self._fields
        fields += (self._record_start, code, len(operands))
        fields += operands
        if len(fields) > _MOST_FIELDS:
            self._spell()

    def text_record(self, code: int, text: str, *leading: int) -> None:
        """A record that ends in text. Records of one code need equally many leading numbers."""
        start = self._text_starts.get(code) or self._define_text_record(code, len(leading))
        data = to_bytes(text)
        # The extra bit keeps the leading zeros, and is cut off with the prefix.
        digits = bin(int.from_bytes(data + b"\x01", "little"))[3:]
        self._digits[digits] = digits
        self._fields += (start, *leading, len(data), digits)

    def add(self, block: BlockWriter) -> None:
        """Nest a finished block, unless it is empty."""
        if block._fields or block._spelled or block._packed:
            self._fields += block._opening(self._width)
            self._pack()
            self._packed.append(block._content())

    def file(self) -> bytes:
        """A whole file, with this as its one outermost block."""
        return MAGIC + _words(reversed(self._opening(_TOP_LEVEL_WIDTH))) + self._content()

    def _define_text_record(self, code: int, leading: int) -> str:
        def operand(encoding: int) -> str:
            return _fixed(encoding << 1, 4)

        self._fields += (
            *(_fixed(Entry.DEFINE_ABBREVIATION, self._width), _vbr(leading + 3, 5)),
            *("1", _vbr(code, 8)),
            *(operand(Encoding.VBR), _vbr(6, 5)) * leading,
            *(operand(Encoding.ARRAY), operand(Encoding.FIXED), _vbr(8, 5)),
        )
        start = _fixed(Entry.FIRST_ABBREVIATION + len(self._text_starts), self._width)
        self._text_starts[code] = self._digits[start] = start
        return start

    def _opening(self, outer_width: int) -> list[str]:
        return [_fixed(Entry.SUBBLOCK, outer_width), _vbr(self._block_id, 8), _vbr(self._width, 4)]

    def _spell(self) -> None:
        self._spelled.append("".join(map(self._digits.__getitem__, reversed(self._fields))))
        self._fields = []

    def _pack(self) -> None:
        self._spell()
        self._packed.append(_words(reversed(self._spelled)))
        self._spelled = []

    def _content(self) -> bytes:
        self._fields.append(_fixed(Entry.END, self._width))
        self._pack()
        content = b"".join(self._packed)
        return (len(content) // 4).to_bytes(4, "little") + content


def _words(last_first: Iterable[str]) -> bytes:
    """The first field takes the lowest bits. Zeros fill the last word."""
    digits = "".join(last_first)
    return int(digits, 2).to_bytes((len(digits) + 31) // 32 * 4, "little")
