"""Infers what opaque pointers point to."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from dxpass.ir.attributes import TypeAttribute
from dxpass.ir.builder import indexed_type
from dxpass.ir.constants import ConstantExpr
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, GlobalVariable
from dxpass.ir.types import I8, I32, PointerType, Type, pointer_type
from dxpass.ir.values import Argument, Value
from dxpass.passes.legalize.memory._storage.contents import collapsed


def accessed_type(inst: Instruction, index: int) -> Type | None:
    """The pointee that an instruction states for its operand, if it states one."""
    if inst.opcode == "load":
        return inst.type
    if inst.opcode == "store":
        return inst.operands[0].type if index == 1 else None
    if inst.opcode in ("atomicrmw", "cmpxchg"):
        return inst.operands[-1].type
    return inst.value_type if inst.opcode == "getelementptr" else None


def attribute_type(argument: Argument) -> Type | None:
    """The type in a parameter's `byval` or `sret`, with one dimension at most."""
    attributes = argument.function.attributes.param(argument.index)
    return next(
        (collapsed(word.type) for word in attributes if isinstance(word, TypeAttribute)), None
    )


class Pointees:
    """Ask it everything before changing any type."""

    def __init__(self) -> None:
        self._known: dict[Value, Type] = {}

    def typed(self, value: Value) -> Type:
        """The type that a value has in DXIL."""
        type = value.type
        if not isinstance(type, PointerType) or type.pointee is not None:
            return type
        return pointer_type(self._pointee(value), type.addrspace)

    def result_of(self, function: Function) -> Type:
        result = function.value_type.result
        if not isinstance(result, PointerType) or result.pointee is not None:
            return result
        return pointer_type(self._pointee(function, as_result=True), result.addrspace)

    def _pointee(self, start: Value, *, as_result: bool = False) -> Type:
        """The nearest statement of a type among the pointers that are copies of this one."""
        seen = dict.fromkeys(_results(start) if as_result else [start])
        pending = deque(seen)
        found = None
        while pending and found is None:
            value = pending.popleft()
            found = self._known.get(value) or _stated_type(value)
            for other in _copies(value) if found is None else ():
                if other not in seen:
                    seen[other] = None
                    pending.append(other)
        found = found or I32
        for value in seen:
            self._known.setdefault(value, _stated_type(value) or found)
        return found


def _stated_type(value: Value) -> Type | None:
    if isinstance(value, GlobalVariable | Function):
        return value.value_type
    if isinstance(value, Instruction | ConstantExpr) and value.value_type is not None:
        if value.opcode == "getelementptr":
            return indexed_type(value.value_type, value.operands[1:])
        if value.opcode == "alloca":
            return value.value_type
    if not isinstance(value, Argument):
        return None
    if value.function.intrinsic:
        return I8
    uses = [accessed_type(user, len(user.operands) - 1) for user in value.users]
    return attribute_type(value) or max(filter(None, uses), key=_depth, default=None)


def _depth(type: Type) -> int:
    return type.depth


def _results(function: Value) -> list[Value]:
    assert isinstance(function, Function)
    exits = [block.terminator for block in function.blocks]
    return [*[end.operands[0] for end in exits if end.opcode == "ret"], *function.calls()]


def _copies(value: Value) -> Iterator[Value]:
    if isinstance(value, Argument):
        yield from (call.operands[value.index] for call in value.function.calls())
        for user in value.users:
            if user.callee is not None and not user.intrinsic:
                yield from (a for a, given in zip(user.callee.args, user.args) if given is value)
    elif isinstance(value, Instruction) and value.callee is not None:
        yield from _results(value.callee)
    elif isinstance(value, Instruction | ConstantExpr) and value.opcode != "load":
        yield from (item for item in value.operands if isinstance(item.type, PointerType))
