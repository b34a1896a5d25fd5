"""Turns the arrays that only ever hold constants into constant tables."""

from __future__ import annotations

from dxpass.analysis.control_flow import dominators
from dxpass.analysis.element_accesses import ElementAccesses, element_accesses
from dxpass.analysis.pointers import constant_offset
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.constants import (
    Constant,
    ConstantFloat,
    ConstantInt,
    Undef,
    const_aggregate,
    constant_members,
    int_value,
    undef,
    zero,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.references import globals_in
from dxpass.ir.types import ArrayType, scalar_bits
from dxpass.rewrite.simplification import simplify_function
from dxpass.rewrite.symbols import erase_orphans, named_by_metadata

# A table spells out every element, even where the code sets only a few.
_MOST_ELEMENTS = 1 << 16


@module_pass("constant-tables")
def constant_tables(module: Module, cx: Context) -> None:
    """Make a constant table of each local or static array that is filled with constants.

    Equal tables are shared. A static array that nothing reads is deleted.
    """
    pinned = {
        *named_by_metadata(module),
        *globals_in(v.initializer for v in module.variables.values()),
    }
    statics = [
        variable
        for variable in module.variables.values()
        if variable.is_internal and variable not in pinned
        if not (variable.type.addrspace or variable.name.startswith("dx."))
    ]
    tables = {each.initializer: each for each in reversed(statics) if each.is_constant}
    allocas = [i for f in module.definitions() for i in f.instructions() if i.opcode == "alloca"]
    changed: dict[Function, None] = {}
    for variable in (*statics, *allocas):
        assert isinstance(variable, GlobalVariable | Instruction)
        accesses = element_accesses(variable) if _is_array_of_numbers(variable) else None
        contents = _contents(variable, accesses, cx) if accesses else None
        if accesses is None or contents is None:
            continue
        if contents not in tables:
            tables[contents] = _table(module, variable, contents)
        elif tables[contents] is variable:
            continue
        changed |= {inst.function: None for inst in variable.users}
        for inst in (*accesses.stores, *accesses.markers):
            inst.erase()
        if isinstance(variable, Instruction):
            variable.move_debug_uses(undef(variable.type))
        variable.replace_uses_with(tables[contents])
        cx.count("tables made")
    for function in changed:
        simplify_function(function, cx)
    if changed:
        erase_orphans(module, [*statics, *tables.values()])


def _is_array_of_numbers(variable: GlobalVariable | Instruction) -> bool:
    type = variable.value_type
    if isinstance(variable, Instruction) and any(int_value(n) != 1 for n in variable.operands):
        return False
    is_flat = isinstance(type, ArrayType) and scalar_bits(type.element) and not type.element.lanes
    return isinstance(type, ArrayType) and bool(is_flat) and type.count <= _MOST_ELEMENTS


def _contents(
    variable: GlobalVariable | Instruction, accesses: ElementAccesses, cx: Context
) -> Constant | None:
    """What every read finds. One that finds nothing yet in a local may be given any value."""
    type, layout = variable.value_type, DataLayout.of(cx.module)
    assert isinstance(type, ArrayType)
    initial = variable.initializer if isinstance(variable, GlobalVariable) else None
    if initial is None or isinstance(initial, Undef):
        elements, initial = [zero(type.element)] * type.count, None
    else:
        elements = list(constant_members(initial))
    stored: dict[int, Constant] = {}
    for store in accesses.stores if accesses.loads else ():
        value, offset = store.operands[0], constant_offset(store.operands[1], layout)
        if offset is None or not isinstance(value, ConstantInt | ConstantFloat):
            return None
        index = offset // layout.size_of(type.element)
        if not 0 <= index < type.count or stored.setdefault(index, value) is not value:
            return None
        elements[index] = value
    contents = const_aggregate(type, elements)
    is_settled = initial in (None, contents) or _is_filled_first(accesses, cx)
    return contents if is_settled else None


def _is_filled_first(accesses: ElementAccesses, cx: Context) -> bool:
    """Whether no read can see the initializer in place of what is stored."""
    block = accesses.stores[0].parent
    stores = set(accesses.stores)
    if any(store.block is not block for store in stores):
        return False
    last = next(inst for inst in reversed(block.instructions()) if inst in stores)
    tree = cx.get(dominators, block.function)
    return all(x.function is block.function and tree.dominates(last, x) for x in accesses.loads)


def _table(
    module: Module, variable: GlobalVariable | Instruction, contents: Constant
) -> GlobalVariable:
    if isinstance(variable, Instruction):
        table = module.add_variable(f"table.{variable.name}".rstrip("."), contents.type)
        table.update(linkage="internal", qualifiers=("unnamed_addr",), align=variable.align)
        variable = table
    variable.update(is_constant=True, initializer=contents)
    return variable
