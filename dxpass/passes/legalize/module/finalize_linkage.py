"""Decides what is visible from outside a module."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.model.target import target_of
from dxpass.ir.module import Function, Global, Module
from dxpass.rewrite.symbols import erase_unused_functions

_VISIBILITIES = ("hidden", "protected")


@module_pass("finalize-linkage")
def finalize_linkage(module: Module, cx: Context, *, keep_exports: bool = False) -> None:
    """Make all but entry points and exports internal, and delete the functions left unused.

    A library exports its functions of external linkage and default visibility, and those marked
    "hlsl.export". So does a module with no entry point, and with `keep-exports` any module.
    """
    entries = set(entry_functions(module))
    has_exports = keep_exports or target_of(module).is_library or not entries
    for function in module.definitions():
        if function not in entries and not (has_exports and _is_exported(function)):
            _make_internal(function)
    for variable in module.variables.values():
        is_static = variable.initializer is not None and variable.type.addrspace == 0
        if is_static and not _is_visible(variable) and variable.linkage != "appending":
            _make_internal(variable)
    cx.count("functions deleted", erase_unused_functions(module, entries))


def _is_visible(symbol: Global) -> bool:
    return symbol.linkage == "external" and "hidden" not in symbol.qualifiers


def _is_exported(function: Function) -> bool:
    return _is_visible(function) or function.attributes.string("hlsl.export") is not None


def _make_internal(symbol: Global) -> None:
    if symbol.linkage != "internal":
        qualifiers = tuple([word for word in symbol.qualifiers if word not in _VISIBILITIES])
        symbol.update(linkage="internal", qualifiers=qualifiers)
