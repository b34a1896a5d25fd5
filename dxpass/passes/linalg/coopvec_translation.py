"""Rewrites a cooperative-vector operation as LinAlg operations, whatever LinAlg's limits."""

from __future__ import annotations

from dxpass.dxil.entry_points import has_native_16bit
from dxpass.dxil.linalg import (
    MATRIX_ALIGNMENT,
    STRIDED_LAYOUTS,
    VECTOR_ALIGNMENT,
    Layout,
    MatrixType,
    Scope,
    Use,
    declare_matrix_type,
)
from dxpass.dxil.linalg_components import Component, component_of
from dxpass.dxil.linalg_coopvec import (
    COOPVEC_LAYOUTS,
    INPUT_INTERPRETATIONS,
    MEMORY_INTERPRETATIONS,
    PACKED_INTERPRETATIONS,
)
from dxpass.dxil.ops import Op, OpInfo, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import int_value, undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I32, VectorType, vector_type
from dxpass.ir.values import Value
from dxpass.passes.linalg.element_numbers import decode


class Translation:
    """For a call that `checked_calls` has passed."""

    def __init__(self, call: Instruction, op: OpInfo) -> None:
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
            place = self.arg("arrayBuffer"), self.arg("arrayOffset"), VECTOR_ALIGNMENT
            op = Op.LinAlgVectorAccumulateToDescriptor
            emit(self.builder, op, *place, self.arg("inputVector"))
        elif self.op is Op.OuterProductAccumulate:
            self._outer_product()
        else:
            self.call.replace_uses_with(self._product())
        self.call.erase()

    def _matrix_place(self) -> tuple[Value | int, ...]:
        stride = self.arg("matrixStride") if self.layout in STRIDED_LAYOUTS else 0
        handle, offset = self.arg("matrixBuffer"), self.arg("matrixOffset")
        return handle, offset, stride, self.layout, MATRIX_ALIGNMENT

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
        emit(self.builder, Op.LinAlgMatrixAccumulateToDescriptor, product, *self._matrix_place())

    def _product(self) -> Value:
        rows, depth = self.number("matrixM"), self.number("matrixK")
        vector, kind = self.arg("inputVector"), self.number("inputInterpretation")
        inputs = INPUT_INTERPRETATIONS[kind]
        if kind not in PACKED_INTERPRETATIONS:
            own = component_of(vector.type, not self.number("isInputUnsigned"))
            vector = self._convert(vector, own, inputs)
        weights = MEMORY_INTERPRETATIONS[self.number("matrixInterpretation")]
        type = declare_matrix_type(
            self.builder.module, MatrixType(weights.code, rows, depth, Use.A, Scope.Thread)
        )
        load = Op.LinAlgMatrixLoadFromDescriptor
        matrix = emit(self.builder, load, *self._matrix_place(), result=type)
        output = component_of(self.call.type, not self.number("isOutputUnsigned"))
        operands: list[Value | int] = [matrix, output.signed, vector, inputs.code]
        op = Op.LinAlgMatVecMul
        if self.op is Op.MatVecMulAdd:
            op = Op.LinAlgMatVecMulAdd
            operands.append(self._bias(rows, output))
        return emit(self.builder, op, *operands, result=self.call.type, name=self.call.name)

    def _bias(self, count: int, output: Component) -> Value:
        builder = self.builder
        stored = MEMORY_INTERPRETATIONS[self.number("biasInterpretation")]
        if stored.bits == 16 and not has_native_16bit(builder.module):
            # Here a load of `half` or `i16` would read 32 bits for each.
            words = self._load(vector_type(I32, (count + 1) // 2), 4)
            halves = [
                builder.binary("lshr", builder.extract_element(words, lane // 2), lane % 2 * 16)
                for lane in range(count)
            ]
            bias = builder.vector([decode(builder, bits, stored) for bits in halves])
            return self._convert(bias, component_of(bias.type), output)
        type = vector_type(stored.lane_type, stored.lanes_for(count))
        bias = self._convert(self._load(type, stored.size * stored.per_lane), stored, output)
        if bias.type.lanes == count:
            return bias
        return builder.shuffle(bias, undef(bias.type), range(count))

    def _load(self, type: VectorType, align: int) -> Value:
        place = self.arg("biasBuffer"), self.arg("biasOffset"), None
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
