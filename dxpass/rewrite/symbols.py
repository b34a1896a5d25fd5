"""Which globals a module needs, and how to erase the others without leaving metadata dangling."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.model.annotations import drop_annotations
from dxpass.dxil.model.named_metadata import retaining_metadata
from dxpass.dxil.operations.calls import is_op_function
from dxpass.ir.constants import Constant, undef
from dxpass.ir.dominance import postorder
from dxpass.ir.inventory import inventory_of
from dxpass.ir.metadata import map_values, reachable_nodes
from dxpass.ir.module import Function, Global, Module
from dxpass.ir.references import globals_in
from dxpass.ir.values import MetadataValue, Value


def named_by_metadata(module: Module) -> list[Global]:
    """The globals that tables such as `!dx.resources` and `!hlsl.cbs` refer to."""
    roots = retaining_metadata(module)
    return list(globals_in(item for node in reachable_nodes(roots) for item in node.operands))


def unreachable_symbols(module: Module, may_go: Callable[[Global], bool]) -> list[Global]:
    """Those of the globals that may go which nothing that stays leads to."""
    symbols: list[Global] = [*module.variables.values(), *module.functions.values()]
    candidates = dict.fromkeys(filter(may_go, symbols))
    if not candidates:
        return []
    needs: dict[Global, list[Global]] = {symbol: [] for symbol in symbols}
    for symbol in symbols:
        for owner in {user.block.function for user in symbol.users if user.block is not None}:
            needs[owner].append(symbol)
    for variable in module.variables.values():
        needs[variable] += globals_in([variable.initializer])
    roots = [symbol for symbol in symbols if symbol not in candidates]
    roots += [symbol for symbol in named_by_metadata(module) if symbol in needs]
    reached = set(postorder(roots, needs.__getitem__))
    return [symbol for symbol in candidates if symbol not in reached]


def erase_unused_functions(module: Module, entries: set[Function]) -> int:
    """Only internal ones go. Returns how many."""
    internal = {function for function in module.definitions() if function.is_internal} - entries
    unused = unreachable_symbols(module, internal.__contains__)
    erase_symbols(module, unused)
    return len(unused)


def symbols_used_by(function: Function) -> list[Global]:
    found = inventory_of(function)
    callees = {call.callee: None for call in found.calls}
    return list(dict.fromkeys(globals_in([*callees, *found.leaves()])))


def erase_orphans(module: Module, once_used: Iterable[Global]) -> None:
    """Erase those of these declarations and variables that DXIL does not allow to be unused."""
    orphans: set[Global] = set()
    for symbol in once_used:
        if symbol.users:
            continue
        if not isinstance(symbol, Function):
            if symbol.is_internal or symbol.type.addrspace == GROUPSHARED_ADDRSPACE:
                orphans.add(symbol)
        elif is_op_function(symbol):
            module.erase_uncalled([symbol])
        elif not symbol.blocks:
            orphans.add(symbol)
    if orphans:
        erase_symbols(module, unreachable_symbols(module, orphans.__contains__))


def erase_symbols(module: Module, symbols: list[Global]) -> None:
    """Erase globals that only each other, debug info and type annotations refer to."""
    if not symbols:
        return
    for symbol in symbols:
        if isinstance(symbol, Function) and symbol.blocks:
            symbol.erase_blocks(symbol.blocks)
    for symbol in symbols:
        module.erase(symbol)
    erased = set(symbols)
    drop_annotations(module, erased.__contains__)
    if "llvm.dbg.cu" in module.named_metadata:
        _forget_debug_info(module, erased)


def _forget_debug_info(module: Module, erased: set[Global]) -> None:
    def is_gone(value: Value) -> bool:
        return isinstance(value, Constant) and not erased.isdisjoint(globals_in([value]))

    for call in module.intrinsic_calls("llvm.dbg.value", "llvm.dbg.declare"):
        subject = call.operands[0] if call.operands else None
        content = subject.content if isinstance(subject, MetadataValue) else None
        if isinstance(content, Value) and is_gone(content):
            call.set_operand(0, MetadataValue(undef(content.type)))
    map_values(module.metadata_roots(), lambda value: None if is_gone(value) else value)
