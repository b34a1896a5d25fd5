"""Runs the functions in `llvm.global_ctors`, in the order of their priorities."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.constructors import CONSTRUCTORS, constructors_of, rows_by_priority
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.model.target import target_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import const_aggregate
from dxpass.ir.module import Module


@module_pass("lower-constructors", applies_to="modern")
def lower_constructors(module: Module, cx: Context) -> None:
    """Call the global constructors at the start of a shader, lowest priority first.

    Only a library may keep `llvm.global_ctors`. Its linker ignores priorities, so there the table
    is sorted instead.
    """
    table = module.variables.get(CONSTRUCTORS)
    if table is None or table.initializer is None:
        return
    entries = entry_functions(module)
    if target_of(module).is_library or not entries:
        ordered = const_aggregate(table.value_type, rows_by_priority(table))
        if ordered is not table.initializer:
            table.update(initializer=ordered)
        return
    constructors = constructors_of(module)
    for entry in entries:
        builder = Builder.at_start(entry.blocks[0])
        for constructor in constructors:
            builder.call(constructor, [])
            cx.count("constructors called")
    module.erase(table)
