"""Reductions that delete functions, variables and resources."""

from collections.abc import Sequence

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.named_metadata import remove_entry_points
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.dxil.model.target import target_of
from dxpass.ir.constants import is_zero, zero
from dxpass.ir.module import Function, Global, GlobalVariable, Module
from dxpass.reduce.instructions import placeholder
from dxpass.reduce.reduction import Reduction
from dxpass.rewrite.symbols import erase_symbols, named_by_metadata, unreachable_symbols
from dxpass.rewrite.unused_resources import keep_resources


def _library_entries(module: Module) -> list[Function]:
    if not (module.typed_pointers and target_of(module).is_library):
        return []
    return [entry.function for entry in entry_points(module) if entry.function]


def _delete_entries(module: Module, chosen: Sequence[Function]) -> None:
    remove_entry_points(module, chosen)
    _delete_functions(module, chosen)


def _functions(module: Module) -> list[Function]:
    named = set(named_by_metadata(module))
    return [function for function in module.definitions() if function not in named]


def _delete_functions(module: Module, chosen: Sequence[Function]) -> None:
    for call in [call for function in chosen for call in function.calls()]:
        if call.users:
            call.replace_uses_with(placeholder(call.type))
        call.erase()
    _delete_globals(module, chosen)


def _declared(module: Module) -> list[Global]:
    """The variables and declarations that no code uses."""
    declarations = [function for function in module.functions.values() if not function.blocks]
    return [each for each in (*module.variables.values(), *declarations) if not each.users]


def _delete_globals(module: Module, chosen: Sequence[Global]) -> None:
    """One that an initializer or a table refers to stays."""
    erase_symbols(module, unreachable_symbols(module, set(chosen).__contains__))


def delete_unused_globals(module: Module) -> None:
    _delete_globals(module, _declared(module))


def _initialized(module: Module) -> list[GlobalVariable]:
    return [x for x in module.variables.values() if x.initializer and not is_zero(x.initializer)]


def _clear_initializers(module: Module, chosen: Sequence[GlobalVariable]) -> None:
    for variable in chosen:
        variable.update(initializer=zero(variable.value_type))


def _unused_resources(module: Module) -> list[Resource]:
    found = Context(module).get(resource_map, module)
    return [each for each in found.resources if each.node and not found.handles(each)]


def _delete_resources(module: Module, chosen: Sequence[Resource]) -> None:
    doomed = {(each.resource_class, each.id) for each in chosen}
    table = read_resources(module)
    keep_resources(module, [x for x in table if (x.resource_class, x.id) not in doomed])
    _delete_globals(module, [each.variable for each in chosen if each.variable])


ENTRY_POINTS = Reduction("entry points", _library_entries, _delete_entries)
FUNCTIONS = Reduction("functions", _functions, _delete_functions)
GLOBALS = Reduction("globals", _declared, _delete_globals)
INITIALIZERS = Reduction("initializers", _initialized, _clear_initializers)
RESOURCES = Reduction("resources", _unused_resources, _delete_resources)
