"""The values of a signature's elements, and the names by which stages hand them on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from dxpass.dxil.enums import ComponentType
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.execute.engine.lanes import Array, DType, dtype_of, uniform
from dxpass.execute.engine.threads import Threads

# Arrays by `semantic_key`. The first axis counts vertices, pixels, patches or groups.
Values: TypeAlias = dict[str, Array]

_DTYPES = {
    ComponentType[name]: np.dtype(dtype)
    for dtype, names in {
        "u2": "U16",
        "i2": "I16",
        "u4": "I1 U32",
        "i4": "I32",
        "u8": "U64",
        "i8": "I64",
        "f2": "F16 SNormF16 UNormF16",
        "f4": "F32 SNormF32 UNormF32",
        "f8": "F64 SNormF64 UNormF64",
    }.items()
    for name in names.split()
}
MAX_ROWS, MAX_COLUMNS = 32, 4


def semantic_key(semantic: str) -> str:
    """One spelling for a semantic: in capitals, and without an index of 0."""
    name = semantic.rstrip("0123456789")
    return name.upper() + semantic[len(name) :].lstrip("0")


def row_semantics(element: SignatureElement) -> list[str]:
    """The semantic of each row, as the shader spells it."""
    indices = element.semantic_indices
    if len(indices) != element.rows:
        indices = tuple(range(element.rows))
    return [f"{element.name}{index or ''}" for index in indices]


def keyed_rows(elements: Iterable[SignatureElement]) -> Iterator[tuple[str, SignatureElement, int]]:
    for element in elements:
        for row, semantic in enumerate(row_semantics(element)):
            yield semantic_key(semantic), element, row


def can_hold(element: SignatureElement) -> bool:
    fits = 0 < element.rows <= MAX_ROWS and 0 < element.columns <= MAX_COLUMNS
    return fits and element.component in _DTYPES


def component_dtype(component: ComponentType) -> DType | None:
    return _DTYPES.get(component)


def element_dtype(element: SignatureElement) -> DType:
    return _DTYPES[element.component]


def signature_bytes(elements: Iterable[SignatureElement]) -> int:
    return sum(each.rows * each.columns * element_dtype(each).itemsize for each in elements)


def as_type(value: Array, dtype: Any) -> Array:
    """A register has no type, so bits carry over. Only a change of width converts."""
    return value.view(dtype) if value.itemsize == np.dtype(dtype).itemsize else value.astype(dtype)


class Signature:
    """Finds what an operation's element, row and column operands refer to."""

    def __init__(self, elements: Iterable[SignatureElement]) -> None:
        self.elements = {element.id: element for element in elements}

    def locate(self, threads: Threads, id: Array, column: Array) -> tuple[SignatureElement, int]:
        number = threads.constant(id, "a signature element's ID")
        if (element := self.elements.get(number)) is None:
            raise threads.error(f"the signature has no element {number}")
        return element, threads.choice(column, range(element.columns), f"{element.name} column")


class Registers(Signature):
    """A copy of a signature for each of some slots, such as vertices. Bytes start as `blank`.

    An access at a row or slot that does not exist is undefined: a load gives 0 and a store is
    dropped. Where `slots` is None, each lane has the slot of its own number.
    """

    def __init__(self, elements: Iterable[SignatureElement], count: int, blank: int = 0) -> None:
        super().__init__(elements)
        self.count = count
        self.data = {
            id: np.zeros((element.rows, element.columns, count), element_dtype(element))
            for id, element in self.elements.items()
        }
        for data in self.data.values() if blank else ():
            data.view(np.uint8).fill(blank)

    def fill(self, values: Values, prefix: str = "") -> Registers:
        """Take the first slots from `values`, whose last axis is the columns."""
        for key, element, row in keyed_rows(self.elements.values()):
            if (value := values.get(prefix + key)) is not None:
                given = value.reshape(-1, value.shape[-1])[:, : element.columns].T
                target = self.data[element.id][row, : len(given), : given.shape[1]]
                target[:] = as_type(given, target.dtype)
        return self

    def values(self, shape: tuple[int, ...], prefix: str = "") -> Values:
        """The first slots, laid out in `shape`, with the columns as a last axis."""
        count = int(np.prod(shape))
        return {
            prefix + key: self.data[element.id][row, :, :count].T.reshape(*shape, element.columns)
            for key, element, row in keyed_rows(self.elements.values())
        }

    def load(
        self, threads: Threads, id: Array, row: Array, column: Array, slots: Array | None = None
    ) -> Array:
        element, at = self.locate(threads, id, column)
        data, dtype = self.data[element.id][:, at], dtype_of(threads.inst.type)
        if slots is None and len(row) == 1 and row[0] < element.rows:
            return as_type(data[row[0]], dtype)
        if not self.count:
            return uniform(0, dtype)
        slots = np.arange(threads.count) if slots is None else slots
        inside = self._holds(element, row, slots)
        found = data[np.where(inside, row, 0), np.where(inside, slots, 0)]
        return as_type(np.where(inside, found, np.zeros(1, found.dtype)), dtype)

    def store(
        self,
        threads: Threads,
        id: Array,
        row: Array,
        column: Array,
        value: Array,
        slots: Array | None = None,
    ) -> None:
        element, at = self.locate(threads, id, column)
        data = self.data[element.id][:, at]
        value = as_type(value, data.dtype)
        if slots is None and len(row) == 1 and row[0] < element.rows:
            np.copyto(data[row[0]], value, where=threads.mask)
            return
        slots = np.arange(threads.count) if slots is None else slots
        valid = threads.active(self._holds(element, row, slots))
        rows, places, stored = (threads.spread(each)[valid] for each in (row, slots, value))
        data[rows, places] = stored

    def _holds(self, element: SignatureElement, row: Array, slots: Array) -> Array:
        return np.asarray((row < element.rows) & (slots >= 0) & (slots < self.count))


def slot_within(owners: Array, index: Array, size: int) -> Array:
    """The slot of item `index` among each owner's `size` items; -1 if there is no such item."""
    return np.where(index < size, owners * size + index.astype(np.int64), -1)
