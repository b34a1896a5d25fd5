"""Finds the variables that may leave memory. `sroa` and `mem2reg` take them out."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.analysis.control_flow import dominators
from dxpass.analysis.pointers import Bases
from dxpass.core.context import Context
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function, Global, GlobalVariable, Module
from dxpass.ir.references import globals_in
from dxpass.ir.types import ArrayType, PointerType, StructType
from dxpass.ir.values import Value
from dxpass.rewrite.symbols import erase_symbols, named_by_metadata

_Variable = Instruction | GlobalVariable


def promote_variables(module: Module, cx: Context) -> None:
    """Promote every local, and every static that one entry point owns, until none is left."""
    functions = module.definitions()
    while functions:
        statics = _private_statics(module)
        work = {f: [*_allocas(f), *statics.get(f, ())] for f in functions}
        functions = _promote({f: variables for f, variables in work.items() if variables}, cx)


def _allocas(function: Function) -> list[Instruction]:
    return [
        inst
        for inst in inventory_of(function).having("alloca")
        if all(int_value(count) == 1 for count in inst.operands)
    ]


def _private_statics(module: Module) -> dict[Function, list[GlobalVariable]]:
    """The static variables of each entry point that nothing else can see."""
    statics = [
        variable
        for variable in module.variables.values()
        if variable.is_internal
        and variable.users
        and not (variable.is_constant or variable.type.addrspace or variable.name.startswith("dx."))
    ]
    if not statics:
        return {}
    entries = {function for function in entry_functions(module) if not function.users}
    initializers = [variable.initializer for variable in module.variables.values()]
    pinned = {*named_by_metadata(module), *globals_in(initializers)}
    found: dict[Function, list[GlobalVariable]] = {}
    for variable in statics:
        owners = {user.function for user in variable.users}
        if len(owners) == 1 and owners <= entries and variable not in pinned:
            found.setdefault(owners.pop(), []).append(variable)
    return found


def _is_whole(alloca: Instruction) -> bool:
    """Whether it is only loaded and stored as the one thing that it holds."""
    type = alloca.value_type
    for user in alloca.users:
        value = user if user.opcode == "load" else user.operands[0]
        if user.opcode not in ("load", "store") or user.flags:
            return False
        if value is alloca or value.type is not type:
            return False
    return not isinstance(type, ArrayType | StructType)


def _promote(work: dict[Function, list[_Variable]], cx: Context) -> list[Function]:
    """Returns the functions in which something was promoted."""
    if not work:
        return []
    from dxpass.rewrite.locals.debug_info import declare_parts, find_declarations
    from dxpass.rewrite.locals.mem2reg import promote_allocas
    from dxpass.rewrite.locals.sroa import split_variable

    module = cx.module
    layout = DataLayout.of(module)
    for function in work:
        tree = cx.get(dominators, function)
        if len(tree.preorder()) < len(function.blocks):
            function.erase_blocks([block for block in function.blocks if block not in tree])
    declarations = find_declarations(module)
    changed: dict[Function, None] = {}
    emptied: list[Global] = []
    for function, variables in work.items():
        waiting: dict[Value, int] = {variable: rank for rank, variable in enumerate(variables)}
        positions: dict[Instruction, int] = {}
        candidates = variables
        while candidates:
            allocas = []
            for variable in candidates:
                if isinstance(variable, Instruction) and variable.block is None:
                    continue
                if isinstance(variable, Instruction) and _is_whole(variable):
                    allocas.append(variable)
                elif slots := split_variable(variable, function, layout):
                    allocas += slots.allocas.values()
                    if isinstance(variable, Instruction):
                        declare_parts(declarations, variable, slots.allocas)
                        variable.erase()
                    else:
                        emptied.append(variable)
                else:
                    continue
                del waiting[variable]
            # Promoting a variable that held an address or an index may free another variable.
            freed = {waiting[each] for each in _neighbours(allocas) if each in waiting}
            candidates = [variables[rank] for rank in sorted(freed)]
            if allocas:
                cx.count("values promoted", len(allocas))
                promote_allocas(allocas, cx.get(dominators, function), declarations, positions)
                changed[function] = None
    erase_symbols(module, emptied)
    return list(changed)


def _neighbours(allocas: list[Instruction]) -> Iterator[Value]:
    """What the pointers lead into that are stored in these, or used beside what they hold."""
    bases = Bases()
    for access in [user for alloca in allocas for user in alloca.users]:
        stored = access.operands[0]
        if access.opcode == "load":
            near = [operand for user in access.users for operand in user.operands[:2]]
        elif isinstance(stored, Instruction) and stored.opcode == "load":
            near = [stored, stored.operands[0]]
        else:
            near = [stored]
        yield from [bases.of(value) for value in near if isinstance(value.type, PointerType)]
