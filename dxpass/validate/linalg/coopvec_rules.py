"""The rules for operations 305 to 308 in DXC 1.8.2505, the release that had them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice

from dxpass.dxil.linalg.components import Component, is_packed
from dxpass.dxil.linalg.coopvec import (
    COOPVEC_LAYOUTS,
    INPUT_INTERPRETATIONS,
    MEMORY_INTERPRETATIONS,
    PACKED_INTERPRETATIONS,
)
from dxpass.dxil.linalg.matrix_types import HOST_OUTER_PRODUCT_LAYOUT, Layout
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.ir.constants import Constant, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import FloatType

COOPVEC_RULES = (
    _SIGN_CONSTANT := "Instr.MatVecOpIsUnsignedFlagsAreConst",
    _TYPE_CONSTANT := "Instr.LinalgInterpretationParamAreConst",
    _SHAPE_CONSTANT := "Instr.LinalgMatrixShapeParamsAreConst",
    _INPUT_TYPE := "Instr.LinalgInvalidRegisterInterpValue",
    _MEMORY_TYPE := "Instr.LinalgInvalidMemoryInterpValue",
    _PRODUCT_LAYOUT := "Instr.LinalgInvalidMatrixLayoutValueForMatVecOps",
    _TRANSPOSE := "Instr.LinalgMatrixLayoutNotTransposable",
    _UNSIGNED := "Instr.LinalgNotAnUnsignedType",
    _OUTER_LAYOUT := "Instr.LinalgInvalidMatrixLayoutValueForOuterProductAccumulate",
    _OUTER_STRIDE := "Instr.LinalgMatrixStrideZeroForOptimalLayouts",
)
Fault = tuple[str, str]


def coopvec_faults(call: Instruction) -> list[Fault]:
    """Rule names and messages. As in DXC, most faults hide those after them."""
    op = op_of(call)
    if op is Op.MatVecMul or op is Op.MatVecMulAdd:
        return list(islice(_product_faults(call, op), 1))
    if op is Op.OuterProductAccumulate:
        first = [
            *_interpretation(call, op, "matrixInterpretation", MEMORY_INTERPRETATIONS),
            *_variable(call, op, _SHAPE_CONSTANT, "matrixLayout"),
        ]
        return first[:1] or list(_outer_product_faults(call, op))
    return []


def _variable(call: Instruction, op: OpInfo, rule: str, *parameters: str) -> Iterator[Fault]:
    for parameter in parameters:
        if int_value(op.arg(call, parameter)) is None:
            yield rule, f"the {parameter} operand of {op} must be a constant"


def _interpretation(
    call: Instruction, op: OpInfo, parameter: str, allowed: Mapping[int, Component]
) -> Iterator[Fault]:
    yield from _variable(call, op, _TYPE_CONSTANT, parameter)
    number = int_value(op.arg(call, parameter))
    if number not in allowed:
        rule = _INPUT_TYPE if allowed is INPUT_INTERPRETATIONS else _MEMORY_TYPE
        choices = ", ".join(map(str, sorted(map(int, allowed))))
        yield rule, f"the {parameter} of {op} is {number}; use one of the types {choices}"


def _product_faults(call: Instruction, op: OpInfo) -> Iterator[Fault]:
    """Only the first is meaningful: each check takes it that those before it passed."""
    yield from _variable(call, op, _SIGN_CONSTANT, "isInputUnsigned", "isOutputUnsigned")
    yield from _interpretation(call, op, "inputInterpretation", INPUT_INTERPRETATIONS)
    yield from _interpretation(call, op, "matrixInterpretation", MEMORY_INTERPRETATIONS)
    sizes = [
        name for name in ("matrixM", "matrixK") if not isinstance(op.arg(call, name), Constant)
    ]
    yield from _variable(call, op, _SHAPE_CONSTANT, *sizes, "matrixLayout")
    layout = int_value(op.arg(call, "matrixLayout")) or 0
    if layout not in COOPVEC_LAYOUTS:
        yield _PRODUCT_LAYOUT, f"{op} has no layout {layout}; use 0 to 3{_renumbering(layout)}"
    yield from _variable(call, op, _SHAPE_CONSTANT, "matrixTranspose")
    plain, *transposed = COOPVEC_LAYOUTS[layout]
    if int_value(op.arg(call, "matrixTranspose")) and not transposed:
        advice = "swap RowMajor and ColumnMajor instead"
        yield _TRANSPOSE, f"a matrix in the {plain.name} layout cannot be transposed; {advice}"
    vectors = {"isInputUnsigned": op.arg(call, "inputVector"), "isOutputUnsigned": call}
    for flag, vector in vectors.items():
        if int_value(op.arg(call, flag)) and isinstance(vector.type.scalar, FloatType):
            yield _UNSIGNED, f"{vector.type} cannot be unsigned; make {flag} false"
    if op is Op.MatVecMulAdd:
        yield from _interpretation(call, op, "biasInterpretation", MEMORY_INTERPRETATIONS)
    rows, depth = (int_value(op.arg(call, name)) or 0 for name in ("matrixM", "matrixK"))
    given = op.arg(call, "inputVector").type
    packed = PACKED_INTERPRETATIONS.get(int_value(op.arg(call, "inputInterpretation")) or 0)
    fits = is_packed(given, packed, depth) if packed else given.lanes == depth
    if not fits or call.type.lanes != rows:
        # DXC had no rule for this, so the fault has no name.
        yield "", f"{op}: a {rows}x{depth} matrix cannot take {given} to {call.type}"


def _outer_product_faults(call: Instruction, op: OpInfo) -> Iterator[Fault]:
    layout = int_value(op.arg(call, "matrixLayout"))
    if layout != HOST_OUTER_PRODUCT_LAYOUT:
        wanted = f"{HOST_OUTER_PRODUCT_LAYOUT} (OuterProductOptimal)"
        yield _OUTER_LAYOUT, f"{op} needs layout {wanted}, not {layout}{_renumbering(layout)}"
    if int_value(op.arg(call, "matrixStride")) != 0:
        yield _OUTER_STRIDE, f"the stride of {op} must be the constant 0: its layout has none"


def _renumbering(layout: int | None) -> str:
    if layout != Layout.OuterProductOptimal:
        return ""
    return f" ({layout} is OuterProductOptimal only in LinAlg operations)"
