"""Refuses matrix operations that have no meaning, though DXC's validator may accept them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.linalg.components import COMPONENTS, Component, is_packed
from dxpass.dxil.linalg.matrix_types import Layout, MatrixType, Scope, is_matrix, read_matrix_types
from dxpass.dxil.linalg.ops import matrix_op_calls
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.constants import Undef, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import VOID, FloatType, Type
from dxpass.validate.linalg.faults import linalg_faults
from dxpass.validate.linalg.stages import stage_faults

_COMPONENT_OPERANDS = {
    Op.LinAlgConvert: ("inputInterpretation", "outputInterpretation"),
    Op.LinAlgMatrixAccumulateToMemory: ("targetType",),
}


def checked_calls(module: Module, cx: Context) -> dict[Instruction, OpInfo]:
    """The calls of both families, in layout order. Raises DxpassError unless each can be run."""
    faults = cx.get(linalg_faults, module) + stage_faults(module)
    cx.diagnostics += [fault for fault in faults if fault.severity == "error"]
    cx.raise_errors()
    types = read_matrix_types(module)
    found = {}
    for call in matrix_op_calls(module):
        op = op_of(call)
        if op is None or not _is_well_typed(call, op):
            cx.error(call, "the opcode or the types of this call fit no matrix operation")
            continue
        found[call] = op
        if fault := next(_buffer_faults(call, cx), None) or next(_faults(call, op, types), None):
            cx.error(call, f"{op}: {fault}")
    cx.raise_errors()
    return found


def _is_well_typed(call: Instruction, op: OpInfo) -> bool:
    assert call.callee is not None
    overloads = op.overloads_of(call)
    return (
        call.callee.name.startswith(f"dx.op.{op.function}")
        and op.has_types_of(call)
        and all(is_matrix(type) for type, kinds in zip(overloads, op.dimensions) if kinds == "o")
    )


def _buffer_faults(call: Instruction, cx: Context) -> Iterator[str]:
    for handle in [operand for operand in call.operands if operand.type is HANDLE]:
        resource = cx.get(resource_map, cx.module).properties_of(handle)
        if resource is None or resource.kind is not ResourceKind.RawBuffer:
            yield "its data must be in a byte-address buffer"
        elif call.type is VOID and not resource.is_uav:
            yield "the destination must be an RWByteAddressBuffer"


def _faults(call: Instruction, op: OpInfo, types: Mapping[Type, MatrixType]) -> Iterator[str]:
    """Only the first is meaningful: each check takes it that those before it passed."""
    numbers = {name: int_value(op.arg(call, name)) for name in op.positions}
    matrices = [types[value.type] for value in (call, *call.operands) if is_matrix(value.type)]
    for name in op.positions:
        if isinstance(op.arg(call, name), Undef):
            yield f"the {name} operand is undef; give it a value"
    if any(matrix.size == 0 or matrix.scope not in list(Scope) for matrix in matrices):
        yield "a matrix must have rows, columns and a known scope"
    if (layout := numbers.get("layout") or 0) not in list(Layout):
        yield f"there is no matrix layout {layout}"
    for name in _COMPONENT_OPERANDS.get(op, ()):
        if numbers[name] not in COMPONENTS:
            yield f"the {name} operand must be a constant, and a component type that LinAlg allows"
    named = [COMPONENTS[numbers[name] or 0] for name in _COMPONENT_OPERANDS.get(op, ())]
    if "memory" in numbers:
        stored = named[0] if named else COMPONENTS[matrices[0].component]
        yield from _memory_faults(op.arg(call, "memory").type.parts[0].scalar, matrices[0], stored)
    elif op is Op.LinAlgConvert and call.type.scalar is not named[1].lane_type:
        yield f"{call.type} cannot hold {named[1].code.name}; use lanes of {named[1].lane_type}"
    elif op is Op.LinAlgMatrixSetElement and matrices[0] != matrices[1]:
        yield "the result must have the type of the matrix operand"
    elif op is Op.LinAlgMatrixOuterProduct:
        if matrices[0].scope != Scope.Thread:
            yield "the result must have Thread scope"
        for vector, count in zip(call.operands[1:], matrices[0].shape):
            yield from _length_faults(vector.type, COMPONENTS[matrices[0].component], count)
    elif op is Op.LinAlgMatVecMul or op is Op.LinAlgMatVecMulAdd:
        inputs = COMPONENTS[numbers[op.parameters[3].name] or 0]
        yield from _length_faults(op.arg(call, "inputVector").type, inputs, matrices[0].columns)


def _memory_faults(scalar: Type, matrix: MatrixType, stored: Component) -> Iterator[str]:
    if matrix.scope == Scope.Thread:
        yield "a matrix in groupshared memory must have Wave or ThreadGroup scope"
    if isinstance(scalar, FloatType) and scalar is not stored.native:
        yield f"an array of {scalar} cannot hold {stored.code.name}; use one of integers"


def _length_faults(vector: Type, component: Component, count: int) -> Iterator[str]:
    if vector.lanes != count and not is_packed(vector, component, count):
        yield f"{vector} does not hold the {count} elements of {component.code.name} needed here"
