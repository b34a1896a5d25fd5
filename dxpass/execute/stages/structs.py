"""Structs, arrays and vectors that cross a stage's edge: as bytes, as lanes and as named arrays."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array, DType, Lanes, columns, dtype_of, is_object
from dxpass.execute.engine.layout import Layout
from dxpass.ir.types import StructType, Type, member_count


class Member(NamedTuple):
    """A struct's scalar, or a vector or array of them. `places` has the offset of every byte."""

    key: str
    dtype: DType
    places: Array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.places.shape[:-1])

    def read(self, rows: Array) -> Array:
        return np.ascontiguousarray(rows[..., self.places]).view(self.dtype)[..., 0]

    def write(self, rows: Array, values: Array) -> None:
        rows[:, self.places] = np.array(values, self.dtype, order="C")[..., None].view(np.uint8)


class Struct:
    """A type whose values are held as a row of `size` bytes for each thread.

    Each field adds its number to the key, and each vector or array an axis.
    """

    def __init__(self, layout: Layout, type: Type, key: str) -> None:
        self._layout, self.type = layout, type
        self.members = list(self._members(type, key, np.array(0)))
        # A vector of `i1` takes a bit for each lane in LLVM, but more in the executor.
        ends = [int(member.places.max()) + 1 for member in self.members]
        self.size = max([layout.sizes.size_of(type), *ends])

    def packed(self, values: Mapping[str, Array], count: int) -> Array:
        rows = np.zeros((count, self.size), np.uint8)
        for member in self.members:
            member.write(rows, values[member.key])
        return rows

    def unpacked(self, rows: Array) -> dict[str, Array]:
        return {member.key: member.read(rows) for member in self.members}

    def as_lanes(self, rows: Array) -> Lanes:
        """The value that a load from these bytes would give."""
        return self._loaded(self.type, rows)

    def as_rows(self, value: Lanes, count: int) -> Array:
        rows = np.zeros((count, self.size), np.uint8)
        self._store(self.type, value, rows)
        return rows

    def _members(self, type: Type, key: str, offsets: Array) -> Iterator[Member]:
        layout = self._layout
        if isinstance(type, StructType) and not is_object(type):
            for index, (offset, field) in enumerate(layout.members(type)):
                yield from self._members(field, f"{key}.{index}", offsets + offset)
        elif not is_object(type) and member_count(type):
            steps = np.array([offset for offset, _ in layout.members(type)])
            yield from self._members(type.parts[0], key, np.add.outer(offsets, steps))
        elif layout.sizes.size_of(type):
            dtype = dtype_of(type)
            places = np.add.outer(np.atleast_1d(offsets), np.arange(dtype.itemsize))
            yield Member(key, dtype, places)

    def _loaded(self, type: Type, rows: Array) -> Lanes:
        if is_object(type) or not (type.parts or isinstance(type, StructType)):
            dtype = dtype_of(type)
            return np.ascontiguousarray(rows[:, : dtype.itemsize]).view(dtype)[:, 0]
        members = [self._loaded(part, rows[:, at:]) for at, part in self._layout.members(type)]
        return np.stack([*map(np.asarray, members)], axis=1) if type.lanes else tuple(members)

    def _store(self, type: Type, value: Lanes, rows: Array) -> None:
        if not isinstance(value, tuple) and value.ndim == 1:
            rows[:, : value.itemsize] = np.ascontiguousarray(value)[:, None].view(np.uint8)
            return
        members = value if isinstance(value, tuple) else columns(value)
        for member, (at, part) in zip(members, self._layout.members(type)):
            self._store(part, member, rows[:, at:])
