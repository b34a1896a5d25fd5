"""Code that reads, writes and atomically adds matrix elements in memory."""

from __future__ import annotations

from abc import ABC, abstractmethod
from itertools import pairwise

from dxpass.dxil.enums import ATOMIC_BINOPS, GROUPSHARED_ADDRSPACE, Stage
from dxpass.dxil.linalg.components import Component
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.barriers import FENCE_GROUP_UAV, FENCE_GROUPSHARED
from dxpass.dxil.operations.calls import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantExpr, const_int, i32, zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import (
    I16,
    I32,
    ArrayType,
    Type,
    VectorType,
    int_type,
    scalar_bits,
)
from dxpass.ir.values import Value
from dxpass.passes.linalg._element_numbers import add, carrier, decode, encode
from dxpass.passes.linalg.lower_matrices.arrays import (
    ZERO,
    divide,
    quotient,
)
from dxpass.passes.linalg.lower_matrices.word_views import WordViews

_RUN_BYTES = 16


class ElementMemory(ABC):
    """Memory is reached in cells of type `cell`, each of which holds one element or several.

    Addresses count in units, `step` to an element. `fence` is 0 for memory that nothing writes.
    """

    def __init__(self, component: Component, cell: Type, step: int, fence: int) -> None:
        self.component = component
        self.cell = cell
        self.step = step
        self.fence = fence
        self.per_cell = scalar_bits(cell) // component.bits

    def load(self, builder: Builder, address: Value) -> Value:
        place, shift = self._locate(builder, address)
        bits = self.read(builder, place)
        if scalar_bits(self.cell) == 16:
            bits = builder.resize(builder.cast("bitcast", bits, I16), I32)
        return self._extract(builder, bits, shift)

    def store(self, builder: Builder, address: Value, value: Value) -> None:
        place, shift = self._locate(builder, address)
        if shift is not None:
            # Another thread may be writing the rest of the word.
            self.atomic(builder, "and", place, self._others(builder, shift))
            self.atomic(builder, "or", place, self._position(builder, value, shift))
            return
        if self.component.bits == 16:
            value = builder.resize(encode(builder, value, self.component), I16)
        self.write(builder, place, builder.cast("bitcast", value, self.cell))

    def accumulate(self, builder: Builder, address: Value, value: Value) -> None:
        place, shift = self._locate(builder, address)
        if shift is None and not self.component.is_float:
            self.atomic(builder, "add", place, value)
            return
        # A wrong first guess costs no more than a load would.
        expected = builder.begin_loop(zero(int_type(scalar_bits(self.cell))))
        total = add(builder, self._extract(builder, expected, shift), value)
        if shift is None:
            new = builder.cast("bitcast", total, expected.type)
        else:
            kept = builder.binary("and", expected, self._others(builder, shift))
            new = builder.binary("or", kept, self._position(builder, total, shift))
        found = self.exchange(builder, place, expected, new)
        builder.end_loop(expected, found, builder.compare("ne", found, expected))

    def _locate(self, builder: Builder, address: Value) -> tuple[Value, Value | None]:
        """The cell's address, and the element's lowest bit if it shares the cell."""
        if self.per_cell == 1:
            return address, None
        units = self.per_cell * self.step
        shift = builder.scale(builder.binary("and", address, units - 1), 32 // units)
        return builder.binary("and", address, -units), shift

    def _extract(self, builder: Builder, bits: Value, shift: Value | None) -> Value:
        low = bits if shift is None else builder.binary("lshr", bits, shift)
        return decode(builder, low, self.component)

    def _position(self, builder: Builder, value: Value, shift: Value) -> Value:
        return builder.binary("shl", encode(builder, value, self.component), shift)

    def _others(self, builder: Builder, shift: Value) -> Value:
        own = builder.binary("shl", i32((1 << self.component.bits) - 1), shift)
        return builder.binary("xor", own, const_int(I32, -1))

    @abstractmethod
    def read(self, builder: Builder, place: Value) -> Value: ...

    @abstractmethod
    def write(self, builder: Builder, place: Value, value: Value) -> None: ...

    @abstractmethod
    def atomic(self, builder: Builder, operation: str, place: Value, value: Value) -> None: ...

    @abstractmethod
    def exchange(self, builder: Builder, place: Value, old: Value, new: Value) -> Value:
        """Write `new` if the cell holds `old`, and give what it held."""


class BufferMemory(ElementMemory):
    """A byte-address buffer."""

    def __init__(
        self, module: Module, component: Component, handle: Value, *, writable: bool, atomic: bool
    ) -> None:
        is_short = component.bits == 16 and writable and not atomic and has_native_16bit(module)
        cell = carrier(component) if component.bits >= 32 else I16 if is_short else I32
        self.may_be_helper = target_of(module).stage in (Stage.pixel, Stage.library)
        super().__init__(component, cell, component.size, FENCE_GROUP_UAV if writable else 0)
        self.handle = handle
        self.align = scalar_bits(cell) // 8

    def accumulate(self, builder: Builder, address: Value, value: Value) -> None:
        if not self.may_be_helper:
            super().accumulate(builder, address, value)
            return
        # What an atomic gives a helper lane is undefined, so its retries might never end.
        with builder.when(builder.binary("xor", emit(builder, Op.IsHelperLane), 1)):
            super().accumulate(builder, address, value)

    @property
    def longest_run(self) -> int:
        """The elements that one load gives."""
        return _RUN_BYTES // self.component.size

    def load_run(
        self, builder: Builder, address: Value, count: int, *, aligned: bool
    ) -> list[Value]:
        """Neighbouring elements. `aligned` promises that the address is a multiple of 4."""
        component = self.component
        if component.bits >= 32:
            return self._read_cells(builder, address, self.cell, count)
        size = count * component.size
        start = address if aligned else builder.binary("and", address, -4)
        words = self._read_cells(builder, start, I32, -(-size // 4))
        if not aligned:
            # The run may reach into one more word. Nothing past its last byte is read.
            last = builder.binary("and", builder.offset(address, size - 1), -4)
            words += self._read_cells(builder, last, I32, 1)
            down = builder.scale(builder.binary("and", address, 3), 8)
            up = builder.binary("xor", down, 31)
            words = [
                builder.binary(
                    "or",
                    builder.binary("lshr", low, down),
                    builder.binary("shl", builder.binary("shl", high, 1), up),
                )
                for low, high in pairwise(words)
            ]
        places = (divmod(at, 32) for at in range(0, 8 * size, component.bits))
        return [self._extract(builder, words[n], i32(at) if at else None) for n, at in places]

    def read(self, builder: Builder, place: Value) -> Value:
        return self._read_cells(builder, place, self.cell, 1)[0]

    def _read_cells(self, builder: Builder, place: Value, cell: Type, count: int) -> list[Value]:
        operands = (self.handle, place, None, (1 << count) - 1, scalar_bits(cell) // 8)
        loaded = emit(builder, Op.RawBufferLoad, *operands, overload=cell)
        return [builder.extract_value(loaded, n) for n in range(count)]

    def write(self, builder: Builder, place: Value, value: Value) -> None:
        values = (value, None, None, None)
        emit(builder, Op.RawBufferStore, self.handle, place, None, *values, 1, self.align)

    def atomic(self, builder: Builder, operation: str, place: Value, value: Value) -> None:
        code = ATOMIC_BINOPS.index(operation)
        emit(builder, Op.AtomicBinOp, self.handle, code, place, None, None, value)

    def exchange(self, builder: Builder, place: Value, old: Value, new: Value) -> Value:
        return emit(builder, Op.AtomicCompareExchange, self.handle, place, None, None, old, new)


class GroupsharedMemory(ElementMemory):
    """An array of numbers or vectors. Addresses count elements of the matrix."""

    def __init__(
        self,
        builder: Builder,
        call: Instruction,
        component: Component,
        pointer: Value,
        views: WordViews,
        *,
        atomic: bool,
    ) -> None:
        variable, self.start = flat_index(builder, pointer)
        if not isinstance(variable, GlobalVariable) or not scalar_bits(
            leaves(variable.value_type)[0]
        ):
            raise error_at(call, "the memory of a matrix must be one groupshared array of numbers")
        scalar = leaves(variable.value_type)[0]
        bits = scalar_bits(scalar)
        if bits == 16 and not has_native_16bit(builder.module):
            raise error_at(call, "a minimum-precision array has no layout to keep a matrix in")
        fits = bits == component.bits and not (atomic and bits < 32)
        width = bits if fits else max(32, component.bits)
        super().__init__(
            component, scalar if width == bits else int_type(width), 1, FENCE_GROUPSHARED
        )
        self.array = variable if width == bits else views.view(call, variable, int_type(width))
        self.start = quotient(builder, builder.scale(self.start, bits), i32(component.bits))

    def _locate(self, builder: Builder, address: Value) -> tuple[Value, Value | None]:
        """The place is a pointer."""
        first, shift = super()._locate(builder, builder.offset(self.start, address))
        index = quotient(builder, first, i32(self.per_cell))
        steps: list[Value] = [ZERO]
        type = self.array.value_type
        while isinstance(type, ArrayType | VectorType):
            type = type.element
            outer, index = divide(builder, index, i32(leaves(type)[1]))
            steps.append(outer)
        return builder.gep(self.array.value_type, self.array, steps), shift

    def read(self, builder: Builder, place: Value) -> Value:
        return builder.load(self.cell, place, scalar_bits(self.cell) // 8)

    def write(self, builder: Builder, place: Value, value: Value) -> None:
        builder.store(value, place, scalar_bits(self.cell) // 8)

    def atomic(self, builder: Builder, operation: str, place: Value, value: Value) -> None:
        builder.atomic_rmw(operation, place, value)

    def exchange(self, builder: Builder, place: Value, old: Value, new: Value) -> Value:
        type = builder.module.pointer_to(old.type, GROUPSHARED_ADDRSPACE)
        pointer = builder.cast("bitcast", place, type)
        return builder.extract_value(builder.cmpxchg(pointer, old, new), 0)


def leaves(type: Type) -> tuple[Type, int]:
    """What nested arrays and vectors hold, and how many of it."""
    count = 1
    while isinstance(type, ArrayType | VectorType):
        count *= type.count
        type = type.element
    return type, count


def flat_index(builder: Builder, pointer: Value) -> tuple[Value, Value]:
    """What a pointer into nested arrays starts from, and how many leaves lie before it."""
    index: Value = ZERO
    while isinstance(pointer, Instruction | ConstantExpr) and pointer.opcode == "getelementptr":
        type = pointer.value_type
        for step in pointer.operands[1:]:
            if type is None:
                return pointer, index
            distance = builder.scale(builder.resize(step, I32, signed=True), leaves(type)[1])
            index = builder.offset(index, distance)
            type = type.element if isinstance(type, ArrayType | VectorType) else None
        pointer = pointer.operands[0]
    return pointer, index
