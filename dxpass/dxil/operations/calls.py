"""Recognizing, finding and making calls of DXIL operations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from dxpass.dxil.operations.info import OpInfo
from dxpass.dxil.operations.table import OPS_BY_CODE, Op
from dxpass.ir.attributes import Attributes
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt, const_number, i32, undef
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function, Module
from dxpass.ir.types import FunctionType, Type, function_type
from dxpass.ir.values import Value

__all__ = ["Op", "OpInfo", "calls", "emit", "is_op_function", "op_of"]


def is_op_function(function: Function) -> bool:
    return function.name.startswith("dx.op.")


def op_of(value: Value) -> OpInfo | None:
    """The operation that `value` calls. None too for an unknown opcode or wrong operand count."""
    if isinstance(value, Instruction) and value.callee is not None and value.operands:
        code = value.operands[0]
        if isinstance(code, ConstantInt) and value.callee.name.startswith("dx.op."):
            op = OPS_BY_CODE.get(code.value)
            if op is not None and len(op.parameters) == len(value.operands) - 1:
                return op
    return None


def calls(scope: Module | Function | Block, *ops: OpInfo) -> list[Instruction]:
    """The calls of these operations. In a module they come by callee, not in layout order."""
    if not isinstance(scope, Module):
        return [inst for inst in scope.instructions() if op_of(inst) in ops]
    prefixes = tuple({f"dx.op.{op.function}" for op in ops})
    callees = [callee for name, callee in scope.functions.items() if name.startswith(prefixes)]
    return [call for callee in callees for call in callee.users if op_of(call) in ops]


def emit(
    builder: Builder,
    op: OpInfo,
    *args: Value | float | None,
    overload: Type | Sequence[Type] | None = None,
    result: Type | None = None,
    name: str = "",
) -> Instruction:
    """Call an operation, as in `emit(builder, Op.ThreadId, 0)`.

    A number becomes a constant of the parameter's type, and None becomes `undef`. The overload
    follows from the arguments and `result`; give it where they do not settle it.
    """
    if overload is None:
        given = tuple([arg.type if isinstance(arg, Value) else None for arg in args])
        overloads = _inferred_overloads(op, result, given)
    else:
        overloads = (overload,) if isinstance(overload, Type) else tuple(overload)
    if len(args) != len(op.parameters):
        raise TypeError(f"{op} takes {[parameter.name for parameter in op.parameters]}")
    declaration = _declaration(op, overloads, result)
    if declaration is None:
        wanted = ", ".join(map(str, overloads)) or "these arguments"
        place = builder.following or builder.block
        raise error_at(place, f"the DXIL operation {op} has no overload for {wanted}")
    operands: list[Value] = [i32(op.code)]
    for arg, type in zip(args, declaration[1].params[1:]):
        if not isinstance(arg, Value):
            arg = undef(type) if arg is None else const_number(type, arg)
        operands.append(arg)
    call = builder.call(builder.module.declare(*declaration), operands)
    call.name = name
    return call


@lru_cache(maxsize=1024)
def _inferred_overloads(
    op: OpInfo, result: Type | None, args: tuple[Type | None, ...]
) -> tuple[Type, ...]:
    return op.overloads_from(result, args)


@lru_cache(maxsize=1024)
def _declaration(
    op: OpInfo, overloads: tuple[Type, ...], result: Type | None
) -> tuple[str, FunctionType, Attributes] | None:
    if not op.allows(overloads):
        return None
    type = op.signature(overloads)
    if result is not None:
        type = function_type(result, type.params)
    return op.callee_name(overloads), type, Attributes(op.attributes)
