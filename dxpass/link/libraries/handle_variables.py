"""Takes handles out of local variables and structs, where calls between libraries left them."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from dxpass.analysis.control_flow import dominators
from dxpass.analysis.pointers import ADDRESSING, derivation
from dxpass.core.context import Context
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.dominance import erase_unreachable_blocks, postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Function, Module
from dxpass.ir.types import I32, ArrayType, StructType, Type, array_type, member_type
from dxpass.ir.values import Value
from dxpass.rewrite.locals.mem2reg import promote_allocas

NON_UNIFORM = "dx.nonuniform"


class _Access(NamedTuple):
    """A load or store of a handle, with each array index on the way and that array's length."""

    inst: Instruction
    indices: list[tuple[Value, int]]


def split_handle_variables(module: Module) -> None:
    """Each handle becomes an SSA value, or if it is indexed as the shader runs, a flat array."""
    cx = Context(module)
    for function in module.definitions():
        erase_unreachable_blocks(function)
        singles = [each for accesses in _members(function) for each in _split(accesses)]
        if singles:
            promote_allocas(singles, cx.get(dominators, function), {})


def _members(function: Function) -> list[list[_Access]]:
    """The accesses, grouped by their variable and the struct members on the way."""
    found: dict[tuple[Value, ...], list[_Access]] = {}
    checked = set()
    for inst in function.instructions():
        if inst.opcode not in ("load", "store"):
            continue
        base, steps = derivation(inst.operands[-1], ("getelementptr",))
        type = inst.operands[-1].type.parts[0]
        if type is not HANDLE and _holds_handles(type):
            raise error_at(inst, "cannot follow the resources in this copy of a struct or array")
        if type is not HANDLE or not (isinstance(base, Instruction) and base.opcode == "alloca"):
            continue
        if base not in checked and (call := _escape(base)):
            raise error_at(call, "a resource passes to or from a function that is not defined")
        checked.add(base)
        path: list[Value] = [base]
        indices: list[tuple[Value, int]] = []
        for step in reversed(steps):
            if int_value(step.operands[1]) != 0:
                raise error_at(inst, "cannot follow this pointer arithmetic among resources")
            for index, outer in _levels(step.operands[0].type.parts[0], step.operands[2:]):
                if isinstance(outer, ArrayType):
                    indices.append((index, outer.count))
                else:
                    path.append(index)
        found.setdefault(tuple(path), []).append(_Access(inst, indices))
    return list(found.values())


def _escape(variable: Instruction) -> Instruction | None:
    """A call that gets the variable's address, and so could read or set its handles."""
    users = postorder(
        [variable], lambda inst: inst.users if inst.opcode in ("alloca", *ADDRESSING) else ()
    )
    return next((x for x in users if x.callee and x.intrinsic not in LIFETIME_MARKERS), None)


def _holds_handles(type: Type) -> bool:
    is_aggregate = isinstance(type, ArrayType | StructType)
    return is_aggregate and HANDLE in postorder([type], lambda each: each.parts)


def _levels(type: Type, indices: tuple[Value, ...]) -> Iterator[tuple[Value, Type]]:
    for index in indices:
        yield index, type
        type = member_type(type, int_value(index) or 0)


def _split(accesses: list[_Access]) -> list[Instruction]:
    """Move one member's accesses to new variables. Returns those that hold a single handle."""
    start = Builder.before(accesses[0].inst)
    singles: dict[tuple[int | None, ...], Instruction] = {}
    table = None
    if any(int_value(index) is None for access in accesses for index, _ in access.indices):
        table = start.alloca(array_type(HANDLE, prod(count for _, count in accesses[0].indices)))
    for inst, indices in accesses:
        builder, old = Builder.before(inst), inst.operands[-1]
        if table:
            flat: Value = i32(0)
            for index, count in indices:
                flat = builder.offset(builder.scale(flat, count), builder.resize(index, I32))
            pointer = builder.gep(table.value_type, table, [0, flat])
            for step in derivation(old)[1]:
                if isinstance(step, Instruction) and NON_UNIFORM in step.metadata:
                    pointer.set_metadata(NON_UNIFORM, step.metadata[NON_UNIFORM])
        else:
            key = tuple(int_value(index) for index, _ in indices)
            pointer = singles.get(key) or singles.setdefault(key, start.alloca(HANDLE))
        inst.set_operand(len(inst.operands) - 1, pointer)
        erase_if_dead(old)
    return list(singles.values())
