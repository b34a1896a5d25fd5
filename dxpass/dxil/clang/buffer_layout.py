"""Where a structured buffer puts the members of one of clang's types.

A structured buffer aligns only scalars. HLSL has no byte type, so a member narrower than the
narrowest scalar is storage for bit-fields. Clang packs those into as few bytes as it can, while a
buffer gives each run of them whole 32-bit words.
"""

from functools import lru_cache
from typing import NamedTuple

from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.ir.layout import DataLayout, align_up
from dxpass.ir.module import Module
from dxpass.ir.types import (
    I8,
    I16,
    I32,
    ArrayType,
    IntType,
    StructType,
    TargetType,
    Type,
    VectorType,
    array_type,
    innermost,
    scalar_bits,
    struct_type,
)

WORD_BYTES = 4
_TWO_BYTES = array_type(I8, 2)


def is_padding(type: Type) -> bool:
    """Whether a member's type alone shows that it only places the next one."""
    return isinstance(type, TargetType) and type.name == "dx.Padding"


def is_byte_array(type: Type) -> bool:
    return isinstance(type, ArrayType) and type.element is I8


def padding_fields(struct: StructType, layout: DataLayout) -> set[int]:
    """The indices of the members that cannot hold data.

    Clang 22 counts four lanes for a vector of three, though its data layout counts three. It makes
    up the difference with an array of bytes, which no bit-field ever shares.
    """
    found = set()
    for index, field in enumerate(struct.fields):
        missing = _missing_lane_bytes(struct.fields[index - 1], layout) if index else 0
        if is_padding(field) or (is_byte_array(field) and 0 < missing <= layout.size_of(field)):
            found.add(index)
    return found


def _missing_lane_bytes(type: Type, layout: DataLayout) -> int:
    vector = innermost(type)
    if vector.lanes != 3 or layout.element_aligned:
        return 0
    size = layout.size_of(vector)
    return (4 * layout.size_of(vector.scalar) - size) * (layout.size_of(type) // size)


class _Placement(NamedTuple):
    """`plain` is the type with whole words for its bit-fields, and without its padding."""

    size: int
    alignment: int
    plain: Type
    offsets: tuple[int, ...] = ()
    has_bytes: bool = False
    fault: str = ""


class BufferLayout:
    """`unit` is the size of the type that bit-fields were declared with, which the IR omits."""

    def __init__(self, datalayout: str, native_16bit: bool, unit: int = WORD_BYTES) -> None:
        self.native_16bit = native_16bit
        self._datalayout = datalayout
        self._source = DataLayout(datalayout)
        self._unit = unit
        self._known: dict[Type, _Placement] = {}

    @staticmethod
    def of(module: Module) -> "BufferLayout":
        return buffer_layout(module.datalayout, has_native_16bit(module))

    def size_of(self, type: Type) -> int:
        return self._place(type).size

    def align_of(self, type: Type) -> int:
        return self._place(type).alignment

    def field_offsets(self, type: StructType) -> tuple[int, ...]:
        return self._place(type).offsets

    def plain_type(self, type: Type) -> Type:
        """The type as DXC would declare it: words for bit-fields, and no padding members."""
        return self._place(type).plain

    def has_bytes(self, type: Type) -> bool:
        """Whether a single byte is a member somewhere within it."""
        return self._place(type).has_bytes

    def is_part_of_word(self, scalar: Type, element: Type) -> bool:
        """Whether a buffer of `element` can move this scalar only with the word around it."""
        if scalar is I16:
            return not self.native_16bit and self.align_of(element) >= WORD_BYTES
        return isinstance(scalar, IntType) and 1 < scalar.bits < 32

    def ambiguity(self, type: Type) -> str:
        """Why the IR does not tell where this type's bit-fields belong; empty if it does."""
        found = self._place(type)
        if found.fault or not (self.native_16bit and found.has_bytes):
            return found.fault
        narrow = BufferLayout(self._datalayout, True, unit=2)
        if narrow.size_of(type) == found.size and all(
            placed.offsets == self._known[part].offsets
            and (placed.size == self._known[part].size or not placed.offsets)
            for part, placed in narrow._known.items()
        ):
            return ""
        return f"the bit-fields of {type} may have been declared with 16 or with 32 bits"

    def _place(self, type: Type) -> _Placement:
        if type not in self._known:
            self._known[type] = self._measure(type)
        return self._known[type]

    def _measure(self, type: Type) -> _Placement:
        if isinstance(type, StructType):
            return self._measure_struct(type)
        if not isinstance(type, ArrayType | VectorType):
            size = scalar_bits(type) // 8 or WORD_BYTES
            return _Placement(size, size, type)
        element = self._place(type.element)
        plain = type if type.lanes else array_type(element.plain, type.count)
        return element._replace(size=element.size * type.count, plain=plain, offsets=())

    def _holds_bit_fields(self, field: Type) -> bool:
        if field is I16 or field is _TWO_BYTES:
            return not self.native_16bit
        is_odd = isinstance(field, IntType) and field.bits not in (1, 32, 64)
        return is_odd or is_byte_array(field)

    def _measure_struct(self, struct: StructType) -> _Placement:
        padding, unit = padding_fields(struct, self._source), self._unit
        offsets: list[int] = []
        plain: list[Type] = []
        end, widest, has_bytes, fault = 0, 1, False, ""
        # A run of bit-fields ends at `end`, and leaves its last word free from `used` on.
        used: int | None = None
        for index, field in enumerate(struct.fields):
            if index in padding:
                offsets.append(end)
            elif self._holds_bit_fields(field):
                end = align_up(end, unit)
                start, size = end if used is None else used, self._source.size_of(field)
                if _straddles(start, size):
                    fault = fault or f"clang packed bit-fields of {struct} across a 32-bit boundary"
                offsets.append(start)
                used = start + size
                plain += _words(align_up(used - end, WORD_BYTES) // WORD_BYTES)
                end, widest = align_up(used, unit), max(widest, unit)
                has_bytes = has_bytes or field is not I16
            else:
                member = self._place(I16 if field is _TWO_BYTES else field)
                offsets.append(align_up(end, member.alignment))
                plain.append(member.plain)
                end, widest, used = offsets[-1] + member.size, max(widest, member.alignment), None
                has_bytes, fault = has_bytes or member.has_bytes, fault or member.fault
        if tuple(plain) != struct.fields:
            struct = struct_type(plain, struct.name and f"{struct.name}.unpadded")
        return _Placement(align_up(end, widest), widest, struct, tuple(offsets), has_bytes, fault)


def _straddles(start: int, size: int) -> bool:
    """Whether these bytes lie in several words without filling them."""
    is_whole = start % WORD_BYTES == 0 and size % WORD_BYTES == 0
    return start % WORD_BYTES + size > WORD_BYTES and not is_whole


def _words(count: int) -> list[Type]:
    return [array_type(I32, count)] if count > 1 else [I32 for _ in range(count)]


@lru_cache(maxsize=16)
def buffer_layout(datalayout: str, native_16bit: bool) -> BufferLayout:
    return BufferLayout(datalayout, native_16bit)
