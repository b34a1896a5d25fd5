"""Deletes the globals that nothing needs. The validator rejects most of them."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.ir.module import Function, Global, Module
from dxpass.rewrite.symbols import erase_symbols, unreachable_symbols


@module_pass("drop-unused")
def drop_unused(module: Module, cx: Context, *, resources: bool = False) -> None:
    """Delete unused declarations, variables and internal functions.

    What the resource or entry-point metadata names stays. Debug info keeps nothing alive. With the
    option resources, DXIL also loses the bindings that no code uses; the others do not move.
    """
    if resources and module.typed_pointers:
        from dxpass.rewrite.unused_resources import drop_unused_resources

        cx.count("resources dropped", drop_unused_resources(module))
    entries = set(entry_functions(module))

    def may_go(symbol: Global) -> bool:
        if isinstance(symbol, Function):
            return not symbol.blocks or (symbol.is_internal and symbol not in entries)
        return symbol.linkage != "appending"

    unused = unreachable_symbols(module, may_go)
    erase_symbols(module, unused)
    cx.count("globals deleted", len(unused))
