"""Reads LLVM's bitstream: nested blocks of records, each a code and a list of numbers."""

from collections.abc import Iterator

from dxpass.formats.bitcode.codes import MAGIC, WORD_MASK, BlockId, Encoding, Entry, FormatError

# Stands for a record's code where a block starts. The one operand is the block's id.
SUBBLOCK = -1
Abbreviation = list[tuple[int, int]]

_CHAR6 = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"
_SET_BLOCK_ID = 1
_MAX_ABBREVIATION_OPERANDS = 64
_MAX_FIELD_BITS = 64
_WINDOW_BYTES = 24
# It holds any one number, which takes at most twice its 64 bits.
_WINDOW_BITS = 8 * (_WINDOW_BYTES - 1)
_FIELDS_AT_ONCE = 32


class BitReader:
    """`start` is the bit where the latest record or block began, for errors."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._end = len(data) * 8
        self._pos = len(MAGIC) * 8
        self._shared: dict[int, list[Abbreviation]] = {}
        self._described: list[Abbreviation] = []
        self.start = 0

    def next_top_block(self) -> int:
        """The id of the next outermost block."""
        self.start = self._pos
        if self._fixed(2) != Entry.SUBBLOCK:
            raise FormatError("a block should start here")
        return self._vbr(8)

    def skip_block(self) -> None:
        self._pos = self._block_header()[1]

    def read_shared_abbreviations(self) -> None:
        """Read the block that defines abbreviations for other blocks."""
        for code, operands in self.records(BlockId.INFO):
            if code == _SET_BLOCK_ID:
                self._described = self._shared.setdefault(operands[0], [])

    def entries(self, block_id: int) -> Iterator[tuple[int, list[int]]]:
        """Enter the block that was just announced. Read or skip each of its subblocks."""
        usable = list(self._shared.get(block_id, ()))
        outer_end = self._end
        width, self._end = self._block_header()
        while True:
            self.start = self._pos
            entry = self._fixed(width)
            if entry == Entry.RECORD:
                code, count = self._vbr6s(2)
                yield code, self._vbr6s(count)
            elif entry >= Entry.FIRST_ABBREVIATION:
                if entry - Entry.FIRST_ABBREVIATION >= len(usable):
                    raise FormatError(f"abbreviation {entry} is not defined")
                operands = self._abbreviated(usable[entry - Entry.FIRST_ABBREVIATION])
                yield operands.pop(0), operands
            elif entry == Entry.SUBBLOCK:
                yield SUBBLOCK, [self._vbr(8)]
            elif entry == Entry.DEFINE_ABBREVIATION:
                (self._described if block_id == BlockId.INFO else usable).append(
                    self._abbreviation()
                )
            else:
                break
        self._align()
        if self._pos != self._end:
            raise FormatError("the block ends before the length in its header")
        self._end = outer_end

    def records(self, block_id: int) -> Iterator[tuple[int, list[int]]]:
        """Like `entries`, passing over subblocks."""
        for entry in self.entries(block_id):
            if entry[0] == SUBBLOCK:
                self.skip_block()
            else:
                yield entry

    def _block_header(self) -> tuple[int, int]:
        width = self._vbr(4)
        self._align()
        size = self._fixed(32) * 4
        if not 2 <= width <= 32:
            raise FormatError(f"a block's entries cannot start with {width} bits")
        if self._pos + size * 8 > self._end:
            left = (self._end - self._pos) // 8
            raise FormatError(f"truncated: this block claims {size} bytes, but {left} are left")
        return width, self._pos + size * 8

    def _abbreviation(self) -> Abbreviation:
        count = self._vbr(5)
        if not 0 < count <= _MAX_ABBREVIATION_OPERANDS:
            raise FormatError(f"an abbreviation cannot have {count} operands")
        operands = [self._abbreviation_operand() for _ in range(count)]
        encodings = [encoding for encoding, _ in operands]
        if encodings[0] == Encoding.ARRAY or Encoding.ARRAY in encodings[:-2] + encodings[-1:]:
            raise FormatError("an abbreviation's array must be its last operand, and not the code")
        if encodings[-2:] == [Encoding.ARRAY, Encoding.LITERAL]:
            raise FormatError("an abbreviation's array has elements of no width")
        return operands

    def _abbreviation_operand(self) -> tuple[int, int]:
        if self._fixed(1):
            return Encoding.LITERAL, self._vbr(8)
        encoding = self._fixed(3)
        if encoding in (Encoding.ARRAY, Encoding.CHAR6):
            return encoding, 6
        if encoding not in (Encoding.FIXED, Encoding.VBR):
            raise FormatError(f"DXIL's abbreviations have no encoding {encoding}")
        width = self._vbr(5)
        if width > _MAX_FIELD_BITS:
            raise FormatError(f"a field cannot have {width} bits")
        return (encoding, width) if width else (Encoding.LITERAL, 0)

    def _abbreviated(self, abbreviation: Abbreviation) -> list[int]:
        """Like `_vbr6s`, it reads from a window of bits."""
        values = []
        pos = self._pos
        window = refill_at = 0
        for encoding, width in abbreviation:
            if encoding == Encoding.LITERAL:
                values.append(width)
                continue
            if encoding == Encoding.ARRAY:
                self._pos = pos
                return values + self._array(self._vbr(6), *abbreviation[-1])
            if pos >= refill_at:
                window, refill_at = self._window(pos), pos + _WINDOW_BITS - _MAX_FIELD_BITS
            value = window & (1 << width) - 1
            if encoding == Encoding.VBR and value >> width - 1:
                self._pos = pos
                value = self._vbr(width)
                width = self._pos - pos
            values.append(_CHAR6[value] if encoding == Encoding.CHAR6 else value)
            window >>= width
            pos += width
        self._move_to(pos)
        return values

    def _array(self, count: int, encoding: int, width: int) -> list[int]:
        self._check_count(count, width)
        if encoding == Encoding.VBR:
            return self._vbr6s(count) if width == 6 else [self._vbr(width) for _ in range(count)]
        if width == 8:
            return list(self._fixed(count * 8).to_bytes(count, "little"))
        values: list[int] = []
        mask = (1 << width) - 1
        # Shifting one number that held them all would be quadratic.
        for done in range(0, count, _FIELDS_AT_ONCE):
            size = min(_FIELDS_AT_ONCE, count - done) * width
            word = self._fixed(size)
            values += [word >> shift & mask for shift in range(0, size, width)]
        return [_CHAR6[value] for value in values] if encoding == Encoding.CHAR6 else values

    def _check_count(self, count: int, width: int) -> None:
        if self._pos + count * width > self._end:
            raise FormatError(f"{count} more operands do not fit in the rest of the block")

    def _align(self) -> None:
        self._pos += -self._pos % 32

    def _fixed(self, width: int) -> int:
        pos = self._pos
        self._pos = end = pos + width
        if end > self._end:
            raise FormatError("truncated: the data ends in the middle of an entry")
        word = int.from_bytes(self._data[pos >> 3 : end + 7 >> 3], "little")
        return word >> (pos & 7) & (1 << width) - 1

    def _window(self, pos: int) -> int:
        """At least _WINDOW_BITS bits from `pos` on. Past the end of the data they are zero."""
        byte = pos >> 3
        return int.from_bytes(self._data[byte : byte + _WINDOW_BYTES], "little") >> (pos & 7)

    def _move_to(self, pos: int) -> None:
        if pos > self._end:
            raise FormatError("truncated: the data ends in the middle of an entry")
        self._pos = pos

    def _vbr(self, width: int) -> int:
        more = 1 << width - 1
        pos, window, value = self._pos, self._window(self._pos), 0
        for shift in range(0, _MAX_FIELD_BITS, width - 1 or 1):
            value |= (window & more - 1) << shift
            pos += width
            if not window & more and not value >> _MAX_FIELD_BITS:
                self._move_to(pos)
                return value
            window >>= width
        self._move_to(pos)
        raise FormatError("a number has more than 64 bits")

    def _vbr6s(self, count: int) -> list[int]:
        """Most of a file is read here, from a window of bits that is refilled as it drains."""
        pos = self._pos
        self._check_count(count, 6)
        values = []
        refill_at = value = shift = 0
        while count:
            if pos >= refill_at:
                window, refill_at = self._window(pos), pos + _WINDOW_BITS - 6
            chunk = window & 63
            window >>= 6
            pos += 6
            if chunk >= 32:
                value |= chunk - 32 << shift
                shift += 5
                if shift > _MAX_FIELD_BITS:
                    raise FormatError("a number has more than 64 bits")
                continue
            if shift:
                chunk = (value | chunk << shift) & WORD_MASK
                value = shift = 0
            values.append(chunk)
            count -= 1
        if pos > self._end:
            raise FormatError("truncated: the data ends in the middle of a record")
        self._pos = pos
        return values
