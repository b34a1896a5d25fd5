"""Runs the functions in `llvm.global_ctors`, in the order of their priorities."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.model.target import target_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, const_aggregate, constant_members, int_value, is_zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import VOID, ArrayType, StructType, function_type

CONSTRUCTORS = "llvm.global_ctors"


@module_pass("lower-constructors", applies_to="modern")
def lower_constructors(module: Module, cx: Context) -> None:
    """Call the global constructors at the start of a shader, lowest priority first.

    Only a library may keep `llvm.global_ctors`. Its linker ignores priorities, so there the table
    is sorted instead.
    """
    table = module.variables.get(CONSTRUCTORS)
    if table is None or table.initializer is None:
        return
    if not isinstance(table.value_type, ArrayType):
        raise _malformed(table)
    listed = list(constant_members(table.initializer))
    rows = sorted(listed, key=lambda row: _priority(table, row))
    entries = entry_functions(module)
    if target_of(module).is_library or not entries:
        if rows != listed:
            table.update(initializer=const_aggregate(table.value_type, rows))
        return
    constructors = [constant_members(row)[1] for row in rows]
    for entry in entries:
        builder = Builder.at_start(entry.blocks[0])
        for constructor in constructors:
            if isinstance(constructor, Function) and constructor.value_type is function_type(
                VOID, []
            ):
                builder.call(constructor, [])
                cx.count("constructors called")
            elif not is_zero(constructor):
                raise _malformed(table)
    module.erase(table)


def _priority(table: GlobalVariable, row: Constant) -> int:
    fields = constant_members(row) if isinstance(row.type, StructType) else ()
    priority = int_value(fields[0]) if len(fields) > 1 else None
    if priority is None:
        raise _malformed(table)
    return priority


def _malformed(table: GlobalVariable) -> Exception:
    return error_at(table, f"each row of @{CONSTRUCTORS} needs a priority and a void() function")
