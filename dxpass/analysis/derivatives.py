"""Which derivatives Direct3D defines even where a quad has diverged."""

from __future__ import annotations

from dxpass.analysis.pointers import variable_behind
from dxpass.dxil.enums import CBUFFER_ADDRSPACE
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.intrinsics import operation_behind
from dxpass.ir.constants import Constant
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import FloatType
from dxpass.ir.values import Value

_SWIZZLES = ("extractvalue", "extractelement", "insertelement", "shufflevector")
_COORDINATES = ("value", *[f"{name}{axis}" for name in ("coord", "c") for axis in range(4)])


def needs_whole_quad(call: Instruction, op: OpInfo) -> bool:
    """For an operation that takes derivatives, in either dialect."""
    return not all(map(_exists_in_every_lane, _differentiated(call, op)))


def _differentiated(call: Instruction, op: OpInfo) -> list[Value]:
    if op_of(call):
        return [op.arg(call, name) for name in _COORDINATES if name in op.positions]
    return [arg for arg in call.args if isinstance(arg.type.scalar, FloatType)][:1]


def _exists_in_every_lane(value: Value) -> bool:
    """Direct3D lets divergent code differentiate an input, or a constant at a fixed address."""
    pending, seen = [value], {value}
    while pending:
        part = pending.pop()
        if isinstance(part, Constant):
            continue
        if not isinstance(part, Instruction):
            return False
        if part.opcode in _SWIZZLES:
            pending += [operand for operand in part.operands if operand not in seen]
            seen.update(part.operands)
        elif not _is_fixed_read(part):
            return False
    return True


def _is_fixed_read(inst: Instruction) -> bool:
    if inst.opcode == "load":
        variable = variable_behind(inst.operands[0])
        is_cbuffer = variable is not None and variable.type.addrspace == CBUFFER_ADDRSPACE
        return is_cbuffer and isinstance(inst.operands[0], Constant)
    op = operation_behind(inst)
    is_cbuffer = op in (Op.CBufferLoad, Op.CBufferLoadLegacy)
    return op is Op.LoadInput or (is_cbuffer and isinstance(inst.args[-1], Constant))
