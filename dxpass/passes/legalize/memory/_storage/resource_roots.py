"""The calls that make clang's handles."""

from __future__ import annotations

from dxpass.dxil.clang.bindings import (
    FROM_BINDING,
    FROM_HEAP,
    FROM_IMPLICIT_BINDING,
    INDEX_OPERAND,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import instructions_in
from dxpass.ir.module import Module
from dxpass.ir.types import I32, TargetType, Type
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.contents import holds_handles

# Which argument is the index, in each call that makes a handle.
_INDEX_ARGUMENTS = {FROM_BINDING: INDEX_OPERAND, FROM_IMPLICIT_BINDING: INDEX_OPERAND, FROM_HEAP: 0}


def binding_of(handle: Value) -> Instruction | None:
    """The handle itself, if it is the result of a binding call."""
    if isinstance(handle, Instruction) and handle.intrinsic in _INDEX_ARGUMENTS:
        index = handle.args[index_argument(handle) :][:1]
        if not index or index[0].type is not I32:
            raise error_at(handle, f"the index of {handle.intrinsic} must be an i32")
        return handle
    return None


def index_argument(binding: Instruction) -> int:
    return _INDEX_ARGUMENTS[binding.intrinsic]


def resource_key(handle: Value) -> object:
    """Equal for the handles of one resource or array of resources."""
    binding = binding_of(handle)
    if binding is None:
        return handle
    return binding.intrinsic, binding.type, binding.args[: index_argument(binding)]


def is_target(type: Type, name: str) -> bool:
    return isinstance(type, TargetType) and type.name == name


def handle_locals(module: Module) -> list[Instruction]:
    return [inst for inst in instructions_in(module, "alloca") if holds_handles(inst.value_type)]


def call_again(call: Instruction, args: list[Value]) -> Instruction:
    """An unattached call of the same intrinsic, free of what tied the first to its place."""
    again = Instruction("call", call.type, tuple(args), callee=call.callee)
    again.line = call.line
    return again
