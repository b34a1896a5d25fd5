"""The calls that make handles, and pointers into resources."""

from __future__ import annotations

from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import TargetType, Type
from dxpass.ir.values import Value

POINTER_CALLS = ("llvm.dx.resource.getpointer", "llvm.dx.resource.getbasepointer")
CBUFFER_SPACE = 2
# Which argument is the index, in each call that makes a handle.
_INDEX_ARGUMENTS = {
    "llvm.dx.resource.handlefrombinding": 3,
    "llvm.dx.resource.handlefromimplicitbinding": 3,
    "llvm.dx.resource.handlefromheap": 0,
}


def index_argument(handle: Value) -> int | None:
    """None unless the handle is the result of a binding call."""
    return _INDEX_ARGUMENTS.get(handle.intrinsic) if isinstance(handle, Instruction) else None


def resource_key(handle: Value) -> object:
    """Equal for the handles of one resource or array of resources."""
    position = index_argument(handle)
    if position is None or not isinstance(handle, Instruction):
        return handle
    return handle.intrinsic, handle.type, handle.args[:position]


def is_target(type: Type, name: str) -> bool:
    return isinstance(type, TargetType) and type.name == name


def holds_handles(type: Type) -> bool:
    if isinstance(type, TargetType):
        return type.name not in ("dx.Padding", "dx.Layout")
    return any(map(holds_handles, dict.fromkeys(type.parts)))


def handle_locals(module: Module) -> list[Instruction]:
    return [
        inst
        for function in module.definitions()
        for inst in function.instructions()
        if inst.opcode == "alloca" and holds_handles(inst.value_type)
    ]


def call_again(call: Instruction, args: list[Value]) -> Instruction:
    """An unattached call of the same intrinsic, free of what tied the first to its place."""
    again = Instruction("call", call.type, tuple(args), callee=call.callee)
    again.line = call.line
    return again
