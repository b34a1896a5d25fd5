"""Clang's interlocked intrinsics as LLVM's atomics, and atomics as plain code."""

from __future__ import annotations

from dxpass.ir.builder import Builder
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import VOID, PointerType
from dxpass.ir.values import Value

_PREFIX = "llvm.dx.interlocked."
_OPERATIONS = {
    **{name: name for name in ("add", "and", "or", "xor", "min", "max", "umin", "umax")},
    **{"smin": "min", "smax": "max", "exchange": "xchg"},
}
_COMPARING = ("compare.exchange", "compare.store")
# When the old value stays.
_KEEPS_OLD = {"max": "sgt", "min": "slt", "umax": "ugt", "umin": "ult"}


def lower_interlocked(module: Module) -> None:
    for function in [f for f in module.functions.values() if f.intrinsic.startswith(_PREFIX)]:
        for call in function.calls():
            old = _atomic_for(call, function.intrinsic.removeprefix(_PREFIX))
            if call.type is not VOID:
                call.replace_uses_with(old)
            call.erase()
        if not function.users:
            module.erase(function)


def _atomic_for(call: Instruction, name: str) -> Value:
    count = 3 if name in _COMPARING else 2 if name in _OPERATIONS else None
    args, builder = call.args, Builder.before(call)
    if len(args) != count or not isinstance(args[0].type, PointerType):
        raise error_at(call, f"unknown intrinsic {call.intrinsic} with {len(args)} arguments")
    if call.type not in (VOID, args[1].type) or args[1].type is not args[-1].type:
        raise error_at(call, f"the values and the result of {call.intrinsic} must have one type")
    if name in _COMPARING:
        return builder.extract_value(builder.cmpxchg(*args), 0)
    return builder.atomic_rmw(_OPERATIONS[name], *args)


def updated_value(builder: Builder, atomic: Instruction, old: Value, values: list[Value]) -> Value:
    """What an atomic on integers leaves in memory that held `old`."""
    operation, value = atomic.predicate, values[-1]
    if atomic.opcode == "cmpxchg":
        return builder.select(builder.compare("eq", old, values[0]), value, old)
    if operation in _KEEPS_OLD:
        return builder.select(builder.compare(_KEEPS_OLD[operation], old, value), old, value)
    if operation == "nand":
        return builder.binary("xor", builder.binary("and", old, value), -1)
    return value if operation == "xchg" else builder.binary(operation, old, value)
