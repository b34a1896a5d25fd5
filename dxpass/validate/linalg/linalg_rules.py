"""The rules for one call of a LinAlg operation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from dxpass.dxil.enums import ComponentType, ResourceClass, ResourceKind
from dxpass.dxil.linalg.components import COMPONENTS
from dxpass.dxil.linalg.matrix_types import (
    HOST_OUTER_PRODUCT_LAYOUT,
    MATRIX_ALIGNMENT,
    OUTER_PRODUCT_LAYOUTS,
    SHARED_SCOPES,
    STRIDED_LAYOUTS,
    Layout,
    MatrixType,
    Scope,
    Use,
    is_matrix,
    k_limits,
    name_of,
)
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.ir.constants import Undef, int_value
from dxpass.ir.diagnostics import Diagnostic, diagnose
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I32, FloatType, Type
from dxpass.ir.values import Value

LINALG_RULES = (
    _UNDEF := "Instr.NoReadingUninitialized",
    _CONSTANT := "Instr.OpConst",
    _MINIMUM := "Instr.ParamMinimumValue",
    _MULTIPLE := "Instr.ParamMultiple",
    _RECORD := "Instr.LinAlgMetadataMissing",
    _K_RANGE := "Instr.LinAlgIllegalKDim",
    _COMPONENT := "Instr.LinAlgIllegalComponentType",
    _THREAD_SCOPE := "Instr.LinAlgMatrixScopeMismatch",
    _SHARED_SCOPE := "Instr.LinAlgMatrixScopeMismatch2",
    _THREE_SCOPES := "Instr.LinAlgMatrixScopeMustMatch3",
    _FOUR_SCOPES := "Instr.LinAlgMatrixScopeMustMatch4",
    _USE := "Instr.LinAlgMatrixUseMismatch",
    _EITHER_USE := "Instr.LinAlgMatrixUseMismatch2",
    _SAME_TYPE := "Instr.LinAlgMatrixNotExactMatch",
    _PAIR := "Instr.LinAlgMatrix2PartsMustMatch",
    _INNER_SIZE := "Instr.LinAlgMatrixMatrixKDimMustMatch",
    _PRODUCT_SIZE := "Instr.LinAlgMatrixMatrixResDimMustMatch",
    _SCOPE_LAYOUT := "Instr.LinAlgMatrixScopeReqLayout2",
    _STORE_LAYOUT := "Instr.LinAlgMatrixRequiresLayout2",
    _STRIDE := "Instr.LinAlgMatrixLayoutReqStride",
    _INPUT_LENGTH := "Instr.LinAlgMatrixDimKVecKMismatch",
    _OUTPUT_LENGTH := "Instr.LinAlgMatrixDimVectorMismatch",
    _BIAS_TYPE := "Instr.LinAlgMatrixOutputBiasVecMismatch",
    _UNSIGNED_FLOAT := "Instr.LinAlgMatrixUnsignedFloatTypeNotAllowed",
    _READ_ONLY := "Instr.LinAlgMatrixLoadThreadRequiresBAB",
    _WRITABLE := "Instr.LinAlgMatrixRequiresRWBAB",
)
_HOST_NUMBER = "OuterProductOptimal is 3 in the Direct3D host API, but 4 in DXIL"
_LAYOUTS_BY_SCOPE: dict[int, Sequence[Layout]] = {
    Scope.Thread: OUTER_PRODUCT_LAYOUTS,
    **dict.fromkeys(SHARED_SCOPES, STRIDED_LAYOUTS),
}


class _Matrix(NamedTuple):
    """`label` is "the result" or names an operand."""

    label: str
    type: MatrixType


def _shape_text(shape: tuple[int, int]) -> str:
    return f"{shape[0]}x{shape[1]}"


def _matrix_text(matrix: MatrixType) -> str:
    """As HLSL declares it."""
    component, use = name_of(ComponentType, matrix.component), name_of(Use, matrix.use)
    scope = name_of(Scope, matrix.scope)
    return f"Matrix<{component}, {matrix.rows}, {matrix.columns}, {use}, {scope}>"


class CallCheck:
    def __init__(
        self,
        call: Instruction,
        op: OpInfo,
        types: Mapping[Type, MatrixType],
        properties_of: Callable[[Value], Resource | None],
    ) -> None:
        self.call = call
        self.op = op
        self.types = types
        self.properties_of = properties_of
        self.found: list[Diagnostic] = []

    def labelled_values(self) -> dict[str, Value]:
        operands = {f"the {name} operand": self.arg(name) for name in self.op.positions}
        return {"the result": self.call, **operands}

    def run(self) -> list[Diagnostic]:
        matrices = []
        for label, value in self.labelled_values().items():
            if isinstance(value, Undef):
                self.require(False, _UNDEF, f"{label} is undef; give it a value")
            if is_matrix(value.type):
                matrices.append(self.recorded(label, value.type))
        if self.op is Op.LinAlgMatrixAccumulate:
            same = self.call.type is self.arg("matrixLHS").type
            self.require(same, _SAME_TYPE, "the result must have the type of the matrixLHS operand")
        count, check = _CHECKS.get(self.op, (0, CallCheck.shared))
        known = [matrix for matrix in matrices if matrix]
        if len(known) == len(matrices) == count:
            check(self, *known)
        return self.found

    def arg(self, parameter: str) -> Value:
        return self.op.arg(self.call, parameter)

    def require(self, holds: bool, rule: str, message: str) -> None:
        if not holds:
            notes = [
                f"{label} is a {_matrix_text(matrix)}"
                for label, value in self.labelled_values().items()
                if (matrix := self.types.get(value.type))
            ]
            self.found.append(
                diagnose("error", self.call, f"{self.op}: {message}", None, rule, notes)
            )

    def constant(self, parameter: str) -> int | None:
        number = int_value(self.arg(parameter))
        self.require(number is not None, _CONSTANT, f"the {parameter} operand must be a constant")
        return number

    def recorded(self, label: str, type: Type) -> _Matrix | None:
        matrix = self.types.get(type)
        if matrix is None:
            record = f"!{{{type} undef, i32 component, i32 M, i32 N, i32 use, i32 scope}}"
            self.require(False, _RECORD, f"{label} needs a record {record} in !dx.targetTypes")
            return None
        limits = k_limits(matrix.scope)
        allowed = f"{name_of(Scope, matrix.scope)} scope allows {limits[0]} to {limits[-1]}"
        fits = matrix.k is None or matrix.k in limits
        self.require(fits, _K_RANGE, f"the K dimension of {label} is {matrix.k}, but {allowed}")
        self.component(label, matrix.component)
        return _Matrix(label, matrix)

    def component(self, label: str, code: int) -> None:
        if code not in COMPONENTS:
            choices = ", ".join(component.code.name for component in COMPONENTS.values())
            name = name_of(ComponentType, code)
            self.require(False, _COMPONENT, f"{label} has component type {name}; use {choices}")

    def scope(self, matrix: _Matrix, rule: str, *wanted: Scope) -> None:
        choices = " or ".join(scope.name for scope in wanted)
        has = f"{matrix.label} has {name_of(Scope, matrix.type.scope)} scope"
        self.require(matrix.type.scope in wanted, rule, f"{has}, and needs {choices} scope")

    def shared(self, *matrices: _Matrix) -> None:
        for matrix in matrices:
            self.scope(matrix, _SHARED_SCOPE, *SHARED_SCOPES)

    def same_shared_scope(self, rule: str, *matrices: _Matrix) -> None:
        self.shared(*matrices)
        scopes = ", ".join(f"{m.label} has {name_of(Scope, m.type.scope)}" for m in matrices)
        same = len({matrix.type.scope for matrix in matrices}) == 1
        self.require(same, rule, f"the matrices need one scope, but {scopes}")

    def use(self, matrix: _Matrix, *wanted: Use) -> None:
        choices = " or ".join(use.name for use in wanted)
        message = f"{matrix.label} has use {name_of(Use, matrix.type.use)}, and needs {choices}"
        self.require(matrix.type.use in wanted, _EITHER_USE if wanted[1:] else _USE, message)

    def shape(self, matrix: _Matrix, rule: str, wanted: tuple[int, int]) -> None:
        sizes = f"is {_shape_text(matrix.type.shape)}, and must be {_shape_text(wanted)}"
        self.require(matrix.type.shape == wanted, rule, f"{matrix.label} {sizes}")

    def layout(self, rule: str, matrix: _Matrix, layout: int, wanted: Sequence[Layout]) -> None:
        choices = " or ".join(f"{choice.name} ({choice.value})" for choice in wanted)
        mistaken = layout == HOST_OUTER_PRODUCT_LAYOUT and Layout.OuterProductOptimal in wanted
        message = (
            f"a matrix of {name_of(Scope, matrix.type.scope)} scope needs layout {choices} here, "
            f"not {name_of(Layout, layout)}{f'; {_HOST_NUMBER}' if mistaken else ''}"
        )
        self.require(layout in wanted, rule, message)

    def stride(self, layout: int) -> None:
        if layout not in STRIDED_LAYOUTS:
            message = f"layout {name_of(Layout, layout)} has no stride; pass 0"
            self.require(not self.constant("stride"), _STRIDE, message)

    def alignment(self) -> None:
        align = self.constant("align")
        message = f"the alignment is {align}; make it a positive multiple of {MATRIX_ALIGNMENT}"
        self.require(align != 0, _MINIMUM, message)
        self.require((align or 0) % MATRIX_ALIGNMENT == 0, _MULTIPLE, message)

    def raw_buffer(self, wanted: ResourceClass, rule: str, message: str) -> None:
        resource = self.properties_of(self.arg("handle"))
        found = resource and (resource.resource_class, resource.kind)
        self.require(found == (wanted, ResourceKind.RawBuffer), rule, message)

    def destination(self) -> None:
        self.raw_buffer(ResourceClass.UAV, _WRITABLE, "the handle must be an RWByteAddressBuffer")
        self.alignment()

    def load(self, result: _Matrix) -> None:
        if (layout := self.constant("layout")) is None:
            return
        if result.type.scope in SHARED_SCOPES:
            self.layout(_SCOPE_LAYOUT, result, layout, STRIDED_LAYOUTS)
        self.stride(layout)
        self.alignment()
        if result.type.scope == Scope.Thread:
            message = "a matrix of Thread scope can only come from a read-only ByteAddressBuffer"
            self.raw_buffer(ResourceClass.SRV, _READ_ONLY, message)
            if layout == HOST_OUTER_PRODUCT_LAYOUT and result.type.use == Use.Accumulator:
                message = f"an accumulator is loaded as MulOptimalTranspose; {_HOST_NUMBER}"
                self.found.append(diagnose("warning", self.call, message))

    def store(self, matrix: _Matrix) -> None:
        if (layout := self.constant("layout")) is not None:
            self.layout(_STORE_LAYOUT, matrix, layout, STRIDED_LAYOUTS)
            self.shared(matrix)
            self.destination()

    def accumulate_to_buffer(self, matrix: _Matrix) -> None:
        if (layout := self.constant("layout")) is not None:
            if matrix.type.scope in _LAYOUTS_BY_SCOPE:
                self.layout(_SCOPE_LAYOUT, matrix, layout, _LAYOUTS_BY_SCOPE[matrix.type.scope])
            self.stride(layout)
            self.use(matrix, Use.Accumulator)
            self.destination()

    def copy(self, result: _Matrix, source: _Matrix) -> None:
        rows, columns = source.type.shape
        self.same_shared_scope(_PAIR, result, source)
        self.shape(
            result, _PAIR, (columns, rows) if self.constant("transpose") else (rows, columns)
        )

    def add(self, result: _Matrix, _: _Matrix, addend: _Matrix) -> None:
        self.use(result, Use.Accumulator)
        self.use(addend, Use.A, Use.B)
        self.same_shared_scope(_PAIR, result, addend)
        self.shape(addend, _PAIR, result.type.shape)

    def multiply(self, result: _Matrix, a: _Matrix, b: _Matrix, *addend: _Matrix) -> None:
        self.use(a, Use.A)
        self.use(b, Use.B)
        self.same_shared_scope(_FOUR_SCOPES if addend else _THREE_SCOPES, a, b, *addend, result)
        self.shape(b, _INNER_SIZE, (a.type.columns, b.type.columns))
        for accumulator in (*addend, result):
            self.use(accumulator, Use.Accumulator)
            self.shape(accumulator, _PRODUCT_SIZE, (a.type.rows, b.type.columns))

    def multiply_vector(self, matrix: _Matrix) -> None:
        self.scope(matrix, _THREAD_SCOPE, Scope.Thread)
        self.use(matrix, Use.A)
        rows, columns = matrix.type.shape
        code = self.constant(self.op.parameters[3].name)
        if code is not None:
            self.component("the input vector", code)
        # DXC counts the words of an unknown type as it does those of bytes.
        component = COMPONENTS.get(code or 0, COMPONENTS[ComponentType.U8])
        vector = self.arg("inputVector")
        reading = f" of {name_of(ComponentType, code)}" if code is not None else ""
        if component.per_lane > 1:
            reading += f", packed {component.per_lane} to an i32"
            if vector.type.scalar is not I32:
                reading += f"; Convert its {vector.type.scalar} elements first"
        wanted = component.lanes_for(columns)
        self.length(
            _INPUT_LENGTH, "input", vector, matrix, wanted, f" for {columns} elements{reading}"
        )
        self.length(_OUTPUT_LENGTH, "result", self.call, matrix, rows)
        scalar = self.call.type.scalar
        signed = self.constant("isOutputSigned") != 0 or not isinstance(scalar, FloatType)
        self.require(signed, _UNSIGNED_FLOAT, f"a {scalar} result needs isOutputSigned to be true")
        if self.op is Op.LinAlgMatVecMulAdd:
            bias = self.arg("biasVector")
            self.length(_OUTPUT_LENGTH, "bias", bias, matrix, rows)
            message = f"the bias holds {bias.type.scalar}; convert it to the result's {scalar}"
            self.require(bias.type.scalar is scalar, _BIAS_TYPE, message)

    def length(
        self, rule: str, role: str, vector: Value, matrix: _Matrix, wanted: int, why: str = ""
    ) -> None:
        message = (
            f"the {role} vector, {vector.type}, has {vector.type.lanes} lanes, "
            f"and the {_shape_text(matrix.type.shape)} matrix needs {wanted}{why}"
        )
        self.require(vector.type.lanes == wanted, rule, message)


# How many matrices each operation has, its result first, and the check that takes them.
_CHECKS: dict[OpInfo, tuple[int, Callable[..., None]]] = {
    Op.LinAlgFillMatrix: (1, CallCheck.shared),
    Op.LinAlgMatrixLength: (1, CallCheck.shared),
    Op.LinAlgMatrixGetCoordinate: (1, CallCheck.shared),
    Op.LinAlgMatrixGetElement: (1, CallCheck.shared),
    Op.LinAlgMatrixSetElement: (2, CallCheck.shared),
    Op.LinAlgMatrixLoadFromDescriptor: (1, CallCheck.load),
    Op.LinAlgMatrixStoreToDescriptor: (1, CallCheck.store),
    Op.LinAlgMatrixAccumulateToDescriptor: (1, CallCheck.accumulate_to_buffer),
    Op.LinAlgCopyConvertMatrix: (2, CallCheck.copy),
    Op.LinAlgMatrixAccumulate: (3, CallCheck.add),
    Op.LinAlgMatrixMultiply: (3, CallCheck.multiply),
    Op.LinAlgMatrixMultiplyAccumulate: (4, CallCheck.multiply),
    Op.LinAlgMatVecMul: (1, CallCheck.multiply_vector),
    Op.LinAlgMatVecMulAdd: (1, CallCheck.multiply_vector),
}
