"""HLSL's rules for packing a constant buffer into rows of 16 bytes."""

from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.layout import align_up


def scalar_size(bits: int, native_16bit: bool) -> int:
    """A `bool` and a minimum-precision number take four bytes."""
    return bits // 8 if bits == 64 or (bits == 16 and native_16bit) else 4


def element_stride(size: int) -> int:
    """Each element of an array, and each row or column of a matrix, starts a new row."""
    return align_up(size, ROW_BYTES)


def array_size(count: int, element_size: int) -> int:
    """Up to the end of the last element, whose padding the next member may use."""
    return (count - 1) * element_stride(element_size) + element_size if count > 0 else 0


def matrix_size(rows: int, columns: int, column_major: bool, scalar: int) -> int:
    lines, line = (columns, rows) if column_major else (rows, columns)
    return array_size(lines, line * scalar)


def packed_offset(end: int, size: int, alignment: int) -> int:
    """Where a member goes after `end`. It starts a new row if it would otherwise cross one."""
    offset = align_up(end, alignment)
    return align_up(offset, ROW_BYTES) if offset % ROW_BYTES + size > ROW_BYTES else offset
