"""The ordinary code that stands in for each LinAlg operation."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import gcd

from dxpass.analysis.congruences import Congruences
from dxpass.dxil.linalg.components import COMPONENTS, Component, component_of, sum_component
from dxpass.dxil.linalg.matrix_types import (
    COLUMN_LAYOUTS,
    STRIDED_LAYOUTS,
    Layout,
    MatrixType,
    Scope,
    Use,
)
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.operations.calls import Op, OpInfo, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, i32, int_value, zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.values import Value
from dxpass.passes.linalg._element_numbers import add, carrier, convert, multiply, narrow, widen
from dxpass.passes.linalg.lower_matrices.arrays import (
    ZERO,
    load_item,
    local_array,
    store_item,
    times,
)
from dxpass.passes.linalg.lower_matrices.element_memory import (
    BufferMemory,
    ElementMemory,
    GroupsharedMemory,
)
from dxpass.passes.linalg.lower_matrices.matrix_teams import Element, Line
from dxpass.passes.linalg.lower_matrices.matrix_values import MatrixValues
from dxpass.passes.linalg.lower_matrices.vector_products import Product, Runs
from dxpass.passes.linalg.lower_matrices.vector_values import Elements, converted, take_apart

Address = Callable[[Builder, Element], Value]


class Operation:
    """Emits one call's code. A method gives the result if that is neither a matrix nor a vector.

    Vector results are left in `vectors`, so that the next operation can take them from there.
    """

    def __init__(
        self,
        builder: Builder,
        call: Instruction,
        matrices: MatrixValues,
        vectors: dict[Value, Elements],
        properties_of: Callable[[Value], Resource | None],
    ) -> None:
        self.builder = builder
        self.call = call
        self.matrices = matrices
        self.vectors = vectors
        self.properties_of = properties_of

    def component(self, matrix: Value) -> Component:
        return COMPONENTS[self.matrices.describe(matrix)[0].component]

    def named_component(self, operand: Value) -> Component:
        return COMPONENTS[int_value(operand) or 0]

    def read(self, matrix: Value, element: Element, to: Component) -> Value:
        value = self.matrices.read(self.builder, matrix, element)
        return convert(self.builder, value, self.component(matrix), to)

    def runs(self, matrix: Value, to: Component) -> Runs:
        """Of a thread's matrix. One that is not in a buffer gives its elements one by one."""
        stored, columns = self.matrices.runs.get(matrix), self.matrices.describe(matrix)[0].columns

        def read(builder: Builder, row: Value, column: Value, count: int) -> list[Value]:
            if stored is None:
                slot = builder.offset(builder.scale(row, columns), column)
                return [self.read(matrix, Element(slot, row, column), to)]
            values = stored.read(builder, row, column, count)
            return [convert(builder, value, self.component(matrix), to) for value in values]

        return stored._replace(read=read) if stored else Runs(read)

    def scalar(self, value: Value, to: Component) -> Value:
        own = component_of(value.type, to.signed)
        return convert(self.builder, widen(self.builder, value, own), own, to)

    def elements(self, vector: Value, component: Component, count: int) -> Elements:
        known = self.vectors.get(vector)
        if (
            known
            and known.component is component
            and vector.type.lanes == component.lanes_for(count)
        ):
            return known
        return take_apart(self.builder, vector, component, count)

    def buffer(self, handle: Value, component: Component, atomic: bool) -> BufferMemory:
        resource = self.properties_of(handle)
        writable = resource is not None and resource.is_uav
        return BufferMemory(
            self.builder.module, component, handle, writable=writable, atomic=atomic
        )

    def addressing(
        self, matrix: MatrixType, step: int, offset: Value, stride: Value, layout: Value
    ) -> Address:
        builder, number = self.builder, int_value(layout)
        if number is None:
            by_columns = builder.compare("eq", layout, Layout.ColumnMajor)
            down: Value = builder.select(by_columns, i32(step), stride)
            across: Value = builder.select(by_columns, stride, i32(step))
        else:
            if number not in STRIDED_LAYOUTS:
                stride = i32(matrix.tight_stride(number) * step)
            down, across = (i32(step), stride) if number in COLUMN_LAYOUTS else (stride, i32(step))
        return lambda b, e: b.offset(
            b.offset(offset, times(b, e.row, down)), times(b, e.column, across)
        )

    def load(self, memory: ElementMemory, *place: Value) -> None:
        matrix, team = self.matrices.describe(self.call)
        address = self.addressing(matrix, memory.step, *place)

        def formula(builder: Builder, element: Element) -> Value:
            return memory.load(builder, address(builder, element))

        if matrix.scope == Scope.Thread:
            # Nothing writes the buffer before the matrix is used, so it needs no copy.
            self.matrices.formulas[self.call] = formula
            return
        team.synchronize(self.builder, memory.fence)
        self.matrices.define(self.builder, self.call, formula)
        team.synchronize(self.builder, memory.fence)

    def write(self, value: Value, memory: ElementMemory, *place: Value, adds: bool) -> None:
        matrix, team = self.matrices.describe(value)
        address = self.addressing(matrix, memory.step, *place)
        fence = 0 if matrix.scope == Scope.Thread else memory.fence
        team.synchronize(self.builder, fence)
        with team.each_element(self.builder, matrix) as element:
            (memory.accumulate if adds else memory.store)(
                self.builder,
                address(self.builder, element),
                self.read(value, element, memory.component),
            )
        team.synchronize(self.builder, fence)

    def load_from_buffer(self, handle: Value, *place: Value) -> None:
        memory = self.buffer(handle, self.component(self.call), atomic=False)
        self.load(memory, *place[:3])
        matrix, layout = self.matrices.describe(self.call)[0], int_value(place[2])
        if matrix.scope != Scope.Thread or layout is None:
            return
        address = self.addressing(matrix, memory.step, *place[:3])
        stride = (
            place[1]
            if layout in STRIDED_LAYOUTS
            else i32(matrix.tight_stride(layout) * memory.step)
        )
        aligned = all(gcd(*Congruences().of(value)) % 4 == 0 for value in (place[0], stride))

        def read(builder: Builder, row: Value, column: Value, count: int) -> list[Value]:
            start = address(builder, Element(ZERO, row, column))
            return memory.load_run(builder, start, count, aligned=aligned)

        self.matrices.runs[self.call] = Runs(read, memory.longest_run, layout in COLUMN_LAYOUTS)

    def write_to_buffer(self, matrix: Value, handle: Value, *place: Value, adds: bool) -> None:
        self.write(
            matrix, self.buffer(handle, self.component(matrix), atomic=adds), *place[:3], adds=adds
        )

    def groupshared(self, pointer: Value, component: Component, atomic: bool) -> ElementMemory:
        views = self.matrices.storage.views
        return GroupsharedMemory(self.builder, self.call, component, pointer, views, atomic=atomic)

    def load_from_memory(self, pointer: Value, *place: Value) -> None:
        self.load(self.groupshared(pointer, self.component(self.call), atomic=False), *place)

    def store_to_memory(self, matrix: Value, pointer: Value, *place: Value) -> None:
        memory = self.groupshared(pointer, self.component(matrix), atomic=False)
        self.write(matrix, memory, *place, adds=False)

    def add_to_memory(self, matrix: Value, pointer: Value, target: Value, *place: Value) -> None:
        memory = self.groupshared(pointer, self.named_component(target), atomic=True)
        self.write(matrix, memory, *place, adds=True)

    def fill(self, value: Value) -> None:
        if not isinstance(value, Constant):
            value = emit(self.builder, Op.WaveReadLaneFirst, value)
        value = self.scalar(value, self.component(self.call))
        self.matrices.define(self.builder, self.call, lambda builder, element: value)

    def length(self, value: Value) -> Value:
        matrix, team = self.matrices.describe(value)
        return team.length(self.builder, matrix)

    def checked(self, value: Value, slot: Value) -> tuple[Value, Element]:
        """Whether this thread has such a slot; and its element, or else any element."""
        matrix, team = self.matrices.describe(value)
        exists = self.builder.compare("ult", slot, self.length(value))
        return exists, team.element(self.builder, matrix, self.builder.select(exists, slot, ZERO))

    def coordinate(self, matrix: Value, slot: Value) -> Value:
        exists, (_, *position) = self.checked(matrix, slot)
        return self.builder.vector([self.builder.select(exists, p, i32(-1)) for p in position])

    def get_element(self, matrix: Value, slot: Value) -> Value:
        exists, element = self.checked(matrix, slot)
        value = self.read(
            matrix, element, component_of(self.call.type, self.component(matrix).signed)
        )
        value = self.builder.select(exists, value, zero(value.type))
        return narrow(self.builder, value, self.call.type)

    def set_element(self, matrix: Value, slot: Value, value: Value) -> None:
        self.copy(matrix, ZERO)
        with self.builder.when(self.builder.compare("ult", slot, self.length(matrix))):
            slots = self.matrices.array(self.builder, self.call)
            # DXC's validator refuses a constant index past the end, even one that never runs.
            if (int_value(slot) or 0) < slots.length:
                store_item(self.builder, slots, slot, self.scalar(value, self.component(matrix)))

    def copy(self, source: Value, transpose: Value) -> None:
        builder, to = self.builder, self.component(self.call)
        if not int_value(transpose):
            self.matrices.define(builder, self.call, lambda _, e: self.read(source, e, to))
            return
        matrix, team = self.matrices.describe(self.call)
        slots, result = (
            self.matrices.array(builder, source),
            self.matrices.reserve(builder, self.call),
        )
        with builder.loop(matrix.columns, at_least_once=True) as column:
            first = builder.scale(column, matrix.rows)
            (line,) = team.publish(builder, Line(slots, first, 1, matrix.rows))
            with (
                team.each_element(builder, matrix) as element,
                builder.when(builder.compare("eq", element.column, column)),
            ):
                value = convert(
                    builder, load_item(builder, line, element.row), self.component(source), to
                )
                store_item(builder, result, element.slot, value)

    def add_matrices(self, left: Value, right: Value) -> None:
        result = self.component(self.call)
        wide = sum_component(result, self.component(right))

        def formula(builder: Builder, element: Element) -> Value:
            total = add(builder, self.read(left, element, wide), self.read(right, element, wide))
            return convert(builder, total, wide, result)

        self.matrices.define(self.builder, self.call, formula)

    def multiply_matrices(self, a: Value, b: Value, addend: Value | None = None) -> None:
        """A sum of outer products, so that only a column and a row are shared at a time."""
        builder, result = self.builder, self.component(self.call)
        matrix, team = self.matrices.describe(self.call)
        depth = self.matrices.describe(a)[0].columns
        wide = sum_component(result, self.component(a), self.component(b))
        sums = local_array(builder, carrier(wide), team.capacity(matrix))
        with team.each_element(builder, matrix) as element:
            first = zero(sums.element) if addend is None else self.read(addend, element, wide)
            store_item(builder, sums, element.slot, first)
        left, right = self.matrices.array(builder, a), self.matrices.array(builder, b)
        with builder.loop(depth, at_least_once=True) as k:
            column, row = team.publish(
                builder,
                Line(left, k, depth, matrix.rows),
                Line(right, builder.scale(k, matrix.columns), 1, matrix.columns),
            )
            with team.each_element(builder, matrix) as element:
                x = convert(
                    builder, load_item(builder, column, element.row), self.component(a), wide
                )
                y = convert(
                    builder, load_item(builder, row, element.column), self.component(b), wide
                )
                total = add(
                    builder, load_item(builder, sums, element.slot), multiply(builder, x, y)
                )
                store_item(builder, sums, element.slot, total)
        self.matrices.define(
            builder,
            self.call,
            lambda _, e: convert(builder, load_item(builder, sums, e.slot), wide, result),
        )

    def multiply_vector(
        self, weights: Value, signed: Value, vector: Value, kind: Value, bias: Value | None = None
    ) -> None:
        builder = self.builder
        rows, depth = self.matrices.describe(weights)[0].shape
        result = component_of(self.call.type, bool(int_value(signed)))
        inputs = self.elements(vector, self.named_component(kind), depth)
        wide = sum_component(result, self.component(weights), inputs.component)
        biases = None if bias is None else self.elements(bias, result, rows).array
        outputs = local_array(builder, carrier(result), rows)

        def first(row: Value) -> Value:
            if biases is None:
                return zero(carrier(wide))
            return convert(builder, load_item(builder, biases, row), result, wide)

        Product(
            rows,
            depth,
            self.runs(weights, wide),
            first,
            lambda k: convert(builder, load_item(builder, inputs.array, k), inputs.component, wide),
            lambda row, x: store_item(builder, outputs, row, convert(builder, x, wide, result)),
        ).emit(builder)
        self.vectors[self.call] = Elements(outputs, result)

    def outer_product(self, *vectors: Value) -> None:
        matrix, component = self.matrices.describe(self.call)[0], self.component(self.call)
        wide = sum_component(component)
        left, right = (self.elements(v, component, n).array for v, n in zip(vectors, matrix.shape))

        def formula(builder: Builder, element: Element) -> Value:
            x, y = load_item(builder, left, element.row), load_item(builder, right, element.column)
            return convert(builder, multiply(builder, x, y), wide, component)

        self.matrices.formulas[self.call] = formula

    def convert_vector(self, vector: Value, source: Value, target: Value) -> None:
        start, to = self.named_component(source), self.named_component(target)
        elements = self.elements(vector, start, start.count_in(vector.type))
        self.vectors[self.call] = converted(self.builder, elements, to, to.count_in(self.call.type))

    def add_vector_to_buffer(self, handle: Value, offset: Value, _: Value, vector: Value) -> None:
        builder, component = self.builder, component_of(vector.type)
        memory = self.buffer(handle, component, atomic=True)
        array = self.elements(vector, component, vector.type.lanes).array
        with builder.loop(vector.type.lanes, at_least_once=True) as index:
            address = builder.offset(offset, builder.scale(index, memory.step))
            memory.accumulate(builder, address, load_item(builder, array, index))


OPERATIONS: dict[OpInfo, Callable[..., Value | None]] = {
    Op.LinAlgMatrixLoadFromDescriptor: Operation.load_from_buffer,
    Op.LinAlgMatrixStoreToDescriptor: partial(Operation.write_to_buffer, adds=False),
    Op.LinAlgMatrixAccumulateToDescriptor: partial(Operation.write_to_buffer, adds=True),
    Op.LinAlgMatrixLoadFromMemory: Operation.load_from_memory,
    Op.LinAlgMatrixStoreToMemory: Operation.store_to_memory,
    Op.LinAlgMatrixAccumulateToMemory: Operation.add_to_memory,
    Op.LinAlgFillMatrix: Operation.fill,
    Op.LinAlgMatrixLength: Operation.length,
    Op.LinAlgMatrixGetCoordinate: Operation.coordinate,
    Op.LinAlgMatrixGetElement: Operation.get_element,
    Op.LinAlgMatrixSetElement: Operation.set_element,
    Op.LinAlgCopyConvertMatrix: Operation.copy,
    Op.LinAlgMatrixQueryAccumulatorLayout: lambda _: i32(Use.A),
    Op.LinAlgMatrixAccumulate: Operation.add_matrices,
    Op.LinAlgMatrixMultiply: Operation.multiply_matrices,
    Op.LinAlgMatrixMultiplyAccumulate: Operation.multiply_matrices,
    Op.LinAlgMatVecMul: Operation.multiply_vector,
    Op.LinAlgMatVecMulAdd: Operation.multiply_vector,
    Op.LinAlgMatrixOuterProduct: Operation.outer_product,
    Op.LinAlgConvert: Operation.convert_vector,
    Op.LinAlgVectorAccumulateToDescriptor: Operation.add_vector_to_buffer,
}
