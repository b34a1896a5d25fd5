"""Sizes, alignments and field offsets under a module's data layout, in bytes."""

from __future__ import annotations

import re
from functools import lru_cache

from dxpass.ir.module import Module
from dxpass.ir.types import (
    ArrayType,
    FloatType,
    IntType,
    StructType,
    TargetType,
    Type,
    VectorType,
    scalar_bits,
)

CLANG_LAYOUT = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
NATIVE_16BIT_LAYOUT = CLANG_LAYOUT
MIN_PRECISION_LAYOUT = (
    "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
)
_POINTER_BYTES = 4


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


@lru_cache(maxsize=8)
def _declared_alignments(text: str) -> dict[tuple[str, int], int]:
    specs = re.findall(r"(?:^|-)([ifv])(\d{1,6}):(\d{1,6})", text)
    return {(kind, int(bits)): max(1, int(to) // 8) for kind, bits, to in specs}


class DataLayout:
    def __init__(self, text: str, *, vectors_as_arrays: bool = False) -> None:
        self._declared = _declared_alignments(text or CLANG_LAYOUT)
        self._vectors_as_arrays = vectors_as_arrays
        self.element_aligned = "ve" in text.split("-")
        self._known: dict[Type, tuple[int, int]] = {}
        self._offsets: dict[StructType, list[int]] = {}

    @classmethod
    def of(cls, module: Module) -> DataLayout:
        """DXC lays every vector out as an array, whatever the layout string says."""
        return cls(module.datalayout, vectors_as_arrays=module.typed_pointers)

    def size_of(self, type: Type) -> int:
        """The distance between elements of an array of this type."""
        return self._measure(type)[0]

    def align_of(self, type: Type) -> int:
        return self._measure(type)[1]

    def field_offsets(self, type: StructType) -> list[int]:
        self._measure(type)
        return self._offsets[type]

    def _measure(self, type: Type) -> tuple[int, int]:
        known = self._known.get(type)
        if known is None:
            size, alignment = self._unpadded(type)
            known = self._known[type] = align_up(size, alignment), alignment
        return known

    def _unpadded(self, type: Type) -> tuple[int, int]:
        if isinstance(type, ArrayType) or (
            isinstance(type, VectorType) and self._vectors_as_arrays
        ):
            size, alignment = self._measure(type.element)
            return size * type.count, alignment
        if isinstance(type, IntType | FloatType | VectorType):
            bits = (scalar_bits(type) or 8 * _POINTER_BYTES) * max(1, type.lanes)
            kind = "v" if type.lanes else "i" if isinstance(type, IntType) else "f"
            size = (bits + 7) // 8
            if type.lanes and self.element_aligned:
                return size, self.align_of(type.scalar)
            natural = 1 << (size - 1).bit_length()
            return size, self._declared.get(
                (kind, bits), natural if type.lanes else min(natural, 8)
            )
        if isinstance(type, StructType):
            return self._lay_out(type)
        if isinstance(type, TargetType) and type.name == "dx.Padding" and type.ints:
            return type.ints[0], 1
        return _POINTER_BYTES, _POINTER_BYTES

    def _lay_out(self, type: StructType) -> tuple[int, int]:
        offsets, end, widest = [], 0, 1
        for field in type.fields:
            size, alignment = self._measure(field)
            if not type.packed:
                end = align_up(end, alignment)
                widest = max(widest, alignment)
            offsets.append(end)
            end += size
        self._offsets[type] = offsets
        return end, widest
