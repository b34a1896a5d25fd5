"""Turns clang's reads of inputs and writes of outputs into DXIL's scalar operations."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.calls import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantAggregate, Undef, i32, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import FLOAT, HALF, I1, I8, I16, I32, Type
from dxpass.ir.values import Value

_LOAD, _STORE = "llvm.dx.load.input", "llvm.dx.store.output"
# The type that moves an element, by the end of its component type's name.
_SCALAR_TYPES: dict[str, Type] = {
    **{"F16": HALF, "F32": FLOAT, "I16": I16, "U16": I16},
    **{"I32": I32, "U32": I32, "I1": I32},
}


@module_pass("lower-signature-access", applies_to="modern")
def lower_signature_access(module: Module, cx: Context) -> None:
    """Lower `llvm.dx.load.input` and `llvm.dx.store.output` to one operation for each column.

    `!dx.semantic.signatures` must describe the elements. It runs after inlining, since only an
    entry point can use its signatures. As in DXC, a column that is undefined is not stored.
    """
    entries = {entry.function: entry for entry in entry_points(module)}
    intrinsics = [each for each in module.functions.values() if each.intrinsic in (_LOAD, _STORE)]
    for call in [call for intrinsic in intrinsics for call in intrinsic.calls()]:
        entry = entries.get(call.function)
        if entry is None:
            raise error_at(call, f"{call.intrinsic} must be called by an entry point itself")
        _lower(call, entry)
        cx.count("accesses lowered")
    module.erase_uncalled(intrinsics)


def _lower(call: Instruction, entry: EntryPoint) -> None:
    is_load = call.intrinsic == _LOAD
    if len(call.args) != 4 or [each.type for each in call.args[:3]] != [I32, I32, I8]:
        last = "i32 vertex" if is_load else "value"
        raise error_at(call, f"{call.intrinsic} takes (i32 element, i32 row, i8 column, {last})")
    type = call.type if is_load else call.args[3].type
    position, row, columns, scalar = _checked_place(call, entry, type)
    builder = Builder.before(call)
    if is_load:
        lanes: list[Value] = [
            emit(builder, Op.LoadInput, position, row, column, None, overload=scalar)
            for column in columns
        ]
        if type.scalar is I1:
            lanes = [builder.compare("ne", lane, i32(0)) for lane in lanes]
        call.replace_uses_with(builder.vector(lanes) if type.lanes else lanes[0])
    else:
        for at, column in enumerate(columns):
            if _is_undefined(call.args[3], at):
                continue
            lane = builder.extract_element(call.args[3], at) if type.lanes else call.args[3]
            lane = builder.cast("zext", lane, I32) if type.scalar is I1 else lane
            emit(builder, Op.StoreOutput, position, row, column, lane, overload=scalar)
    call.erase()


def _checked_place(
    call: Instruction, entry: EntryPoint, type: Type
) -> tuple[int, Value, range, Type]:
    """The element's position, the row, the columns, and the type that moves each."""
    kind = "input" if call.intrinsic == _LOAD else "output"
    elements = entry.signatures.inputs if kind == "input" else entry.signatures.outputs
    position, row, column = map(int_value, call.args[:3])
    if position is None or column is None:
        raise error_at(call, f"the element and the column of {call.intrinsic} must be constants")
    if position >= len(elements):
        raise error_at(call, f"!dx.semantic.signatures gives @{entry.name} no {kind} {position}")
    element = elements[position]
    columns = range(column, column + (type.lanes or 1))
    if columns.stop > element.columns or (row or 0) >= element.rows:
        size = f"{element.rows} rows of {element.columns} columns"
        raise error_at(call, f"this reaches past the {kind} '{element.name}', which has {size}")
    scalar = _scalar_type(element)
    if scalar is None or scalar is not (I32 if type.scalar is I1 else type.scalar):
        holds = f"'{element.name}', which holds {element.component.name}"
        raise error_at(call, f"DXIL cannot move {type} through the {kind} {holds}")
    return position, call.args[1], columns, scalar


def _scalar_type(element: SignatureElement) -> Type | None:
    name = element.component.name
    return next((type for end, type in _SCALAR_TYPES.items() if name.endswith(end)), None)


def _is_undefined(value: Value, lane: int) -> bool:
    """Whether a lane was left unset when its vector was built."""
    while isinstance(value, Instruction) and value.opcode == "insertelement":
        vector, inserted, index = value.operands
        if int_value(index) is None:
            return False
        value = inserted if int_value(index) == lane else vector
    if isinstance(value, ConstantAggregate):
        value = value.elements[lane]
    return isinstance(value, Undef)
