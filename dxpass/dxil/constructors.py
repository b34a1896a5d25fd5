"""`@llvm.global_ctors`: the functions that give static variables their first values."""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.ir.constants import (
    Constant,
    const_aggregate,
    constant_members,
    i32,
    int_value,
    is_zero,
    zero,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import (
    I8,
    I32,
    VOID,
    ArrayType,
    StructType,
    array_type,
    function_type,
    struct_type,
)

CONSTRUCTORS = "llvm.global_ctors"
_TYPE = function_type(VOID, [])
_DEFAULT_PRIORITY = 65535


def rows_by_priority(table: GlobalVariable) -> list[Constant]:
    """The table's rows in the order in which they run."""
    if table.initializer is None:
        return []
    if not isinstance(table.value_type, ArrayType):
        raise _malformed(table)
    return sorted(constant_members(table.initializer), key=lambda row: _priority(table, row))


def constructors_of(module: Module) -> list[Function]:
    """In the order in which they run."""
    table = module.variables.get(CONSTRUCTORS)
    if table is None:
        return []
    found = []
    for row in rows_by_priority(table):
        constructor = constant_members(row)[1]
        if isinstance(constructor, Function) and constructor.value_type is _TYPE:
            found.append(constructor)
        elif not is_zero(constructor):
            raise _malformed(table)
    return found


def add_constructor_table(module: Module, constructors: Sequence[Function]) -> None:
    no_data = zero(module.pointer_to(I8))
    row = struct_type([I32, module.pointer_to(_TYPE), no_data.type])
    rows = [const_aggregate(row, [i32(_DEFAULT_PRIORITY), each, no_data]) for each in constructors]
    table = module.add_variable(CONSTRUCTORS, array_type(row, len(rows)))
    table.update(linkage="appending", initializer=const_aggregate(table.value_type, rows))


def _priority(table: GlobalVariable, row: Constant) -> int:
    fields = constant_members(row) if isinstance(row.type, StructType) else ()
    priority = int_value(fields[0]) if len(fields) > 1 else None
    if priority is None:
        raise _malformed(table)
    return priority


def _malformed(table: GlobalVariable) -> Exception:
    return error_at(table, f"each row of @{CONSTRUCTORS} needs a priority and a void() function")
