"""Rewrites a cooperative-vector operation as LinAlg operations, whatever LinAlg's limits."""

from __future__ import annotations

from dxpass.dxil.linalg.components import COMPONENTS, Component, component_of
from dxpass.dxil.linalg.coopvec import (
    COOPVEC_LAYOUTS,
    INPUT_INTERPRETATIONS,
    MEMORY_INTERPRETATIONS,
    PACKED_INTERPRETATIONS,
)
from dxpass.dxil.linalg.matrix_types import (
    MATRIX_ALIGNMENT,
    STRIDED_LAYOUTS,
    VECTOR_ALIGNMENT,
    Layout,
    MatrixType,
    Scope,
    Use,
    declare_matrix_type,
)
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.operations.calls import Op, OpInfo, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32, int_value, undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I32, VectorType, scalar_bits, vector_type
from dxpass.ir.values import Value
from dxpass.passes.linalg._element_numbers import decode


class Translation:
    """For a call that `checked_calls` has passed. `piece` is the most K that one product takes."""

    def __init__(
        self, call: Instruction, op: OpInfo, *, whole_bounds: bool, piece: int = 0
    ) -> None:
        self.whole_bounds = whole_bounds
        self.piece = piece
        self.call = call
        self.op = op
        self.builder = Builder.before(call)

    def arg(self, parameter: str) -> Value:
        return self.op.arg(self.call, parameter)

    def number(self, parameter: str) -> int:
        return int_value(self.arg(parameter)) or 0

    @property
    def layout(self) -> Layout:
        transposed = "matrixTranspose" in self.op.positions and self.number("matrixTranspose")
        return COOPVEC_LAYOUTS[self.number("matrixLayout")][transposed]

    def run(self) -> None:
        if self.op is Op.VectorAccumulate:
            vector = self.arg("inputVector")
            place = self._place("array", i32(vector.type.lanes * component_of(vector.type).size))
            emit(
                self.builder,
                Op.LinAlgVectorAccumulateToDescriptor,
                *place,
                VECTOR_ALIGNMENT,
                vector,
            )
        elif self.op is Op.OuterProductAccumulate:
            self._outer_product()
        else:
            self.call.replace_uses_with(self._product())
        self.call.erase()

    def _place(self, role: str, extent: Value) -> tuple[Value, Value]:
        """A handle and an offset, moved past the buffer's end unless `extent` bytes fit there."""
        builder, handle, offset = self.builder, self.arg(f"{role}Buffer"), self.arg(f"{role}Offset")
        if not self.whole_bounds:
            return handle, offset
        size = builder.extract_value(emit(builder, Op.GetDimensions, handle, None), 0)
        room = builder.binary("sub", size, emit(builder, Op.UMin, offset, size))
        beyond = builder.binary(
            "and", builder.offset(size, MATRIX_ALIGNMENT - 1), -MATRIX_ALIGNMENT
        )
        return handle, builder.select(builder.compare("uge", room, extent), offset, beyond)

    def _matrix_place(self, matrix: MatrixType) -> tuple[Value, Value, Value]:
        """A handle, an offset and a stride."""
        size, line = COMPONENTS[matrix.component].size, matrix.tight_stride(self.layout)
        stride: Value = i32(0)
        extent: Value = i32(matrix.size * size)
        if self.layout in STRIDED_LAYOUTS:
            stride = self.arg("matrixStride")
            if self.whole_bounds:
                last_line = self.builder.scale(stride, matrix.size // line - 1)
                extent = self.builder.offset(last_line, line * size)
        return *self._place("matrix", extent), stride

    def _outer_product(self) -> None:
        component = MEMORY_INTERPRETATIONS[self.number("matrixInterpretation")]
        vectors = self.arg("inputVector1"), self.arg("inputVector2")
        rows, columns = (vector.type.lanes for vector in vectors)
        matrix = MatrixType(component.code, rows, columns, Use.Accumulator, Scope.Thread)
        type = declare_matrix_type(self.builder.module, matrix)
        factors = [
            self._convert(v, component_of(v.type, component.signed), component) for v in vectors
        ]
        product = emit(self.builder, Op.LinAlgMatrixOuterProduct, *factors, result=type)
        place = *self._matrix_place(matrix), self.layout, MATRIX_ALIGNMENT
        emit(self.builder, Op.LinAlgMatrixAccumulateToDescriptor, product, *place)

    def _product(self) -> Value:
        builder = self.builder
        rows, depth = self.number("matrixM"), self.number("matrixK")
        vector, kind = self.arg("inputVector"), self.number("inputInterpretation")
        inputs = INPUT_INTERPRETATIONS[kind]
        if kind not in PACKED_INTERPRETATIONS:
            own = component_of(vector.type, not self.number("isInputUnsigned"))
            vector = self._convert(vector, own, inputs)
        weights = MEMORY_INTERPRETATIONS[self.number("matrixInterpretation")]
        whole = MatrixType(weights.code, rows, depth, Use.A, Scope.Thread)
        handle, offset, stride = self._matrix_place(whole)
        output = component_of(self.call.type, not self.number("isOutputUnsigned"))
        total = [self._bias(rows, output)] if self.op is Op.MatVecMulAdd else []
        column = stride if self.layout is Layout.ColumnMajor else i32(weights.size)
        for first in range(0, depth, self.piece or depth):
            count = min(self.piece or depth, depth - first)
            type = declare_matrix_type(builder.module, whole._replace(columns=count))
            start = builder.offset(offset, builder.scale(column, first)) if first else offset
            place = handle, start, stride, self.layout, MATRIX_ALIGNMENT
            matrix = emit(builder, Op.LinAlgMatrixLoadFromDescriptor, *place, result=type)
            part = self._lanes(vector, inputs.lanes_for(first), inputs.lanes_for(count))
            op = Op.LinAlgMatVecMulAdd if total else Op.LinAlgMatVecMul
            operands: list[Value | int] = [matrix, output.signed, part, inputs.code, *total]
            total = [emit(builder, op, *operands, result=self.call.type, name=self.call.name)]
        return total[0]

    def _lanes(self, vector: Value, first: int, count: int) -> Value:
        if count == vector.type.lanes:
            return vector
        return self.builder.shuffle(vector, undef(vector.type), range(first, first + count))

    def _bias(self, count: int, output: Component) -> Value:
        builder = self.builder
        stored = MEMORY_INTERPRETATIONS[self.number("biasInterpretation")]
        place = self._place("bias", i32(count * stored.size))
        if stored.bits == 16 and not has_native_16bit(builder.module):
            # Here a load of `half` or `i16` would read 32 bits for each.
            words = self._load(place, vector_type(I32, (count + 1) // 2))
            halves = [
                builder.binary("lshr", builder.extract_element(words, lane // 2), lane % 2 * 16)
                for lane in range(count)
            ]
            bias = builder.vector([decode(builder, bits, stored) for bits in halves])
            return self._convert(bias, component_of(bias.type), output)
        type = vector_type(stored.lane_type, stored.lanes_for(count))
        bias = self._convert(self._load(place, type), stored, output)
        return self._lanes(bias, 0, count)

    def _load(self, start: tuple[Value, Value], type: VectorType) -> Value:
        place, align = (*start, None), scalar_bits(type) // 8
        if type.lanes == 1:
            # The vector operation takes two lanes or more.
            loaded = emit(self.builder, Op.RawBufferLoad, *place, 1, align, overload=type.scalar)
            return self.builder.vector([self.builder.extract_value(loaded, 0)])
        loaded = emit(self.builder, Op.RawBufferVectorLoad, *place, align, overload=type)
        return self.builder.extract_value(loaded, 0)

    def _convert(self, vector: Value, source: Component, to: Component) -> Value:
        if source is to:
            return vector
        type = vector_type(to.lane_type, to.lanes_for(vector.type.lanes * source.per_lane))
        return emit(self.builder, Op.LinAlgConvert, vector, source.code, to.code, result=type)
