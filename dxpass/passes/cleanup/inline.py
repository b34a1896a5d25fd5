"""Chooses the calls to inline. `inliner` does the copying."""

from __future__ import annotations

from dxpass.analysis.calls import bottom_up_order, callees
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.entry_points import entry_functions
from dxpass.dxil.target import Target, target_of
from dxpass.ir.diagnostics import error_at
from dxpass.ir.dominance import postorder
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.module import Function, Module
from dxpass.ir.types import VOID, ArrayType, PointerType, StructType, Type, scalar_bits
from dxpass.passes.cleanup.finalize_linkage import is_internal_function
from dxpass.passes.cleanup.symbols import erase_symbols, unreachable_symbols

MAX_ADDED_INSTRUCTIONS = 4 * MAX_EXPANSION
_PARAMETER_BITS = (1, 16, 32, 64)


@module_pass("inline")
def inline(module: Module, cx: Context) -> None:
    """Replace calls by their callees' bodies, and delete the internal functions left unused.

    A `noinline` function stays a function if the target allows its signature. Recursion that an
    entry point or export can reach is an error.
    """
    if not any(function.users for function in module.definitions()):
        return
    entries = set(entry_functions(module))
    graph = cx.get(callees, module)
    roots = [function for function in graph if function in entries or _is_needed(function)]
    reached = set(postorder(roots, graph.__getitem__))
    order = []
    for group in cx.get(bottom_up_order, module):
        if group[0] in reached:
            _refuse_recursion(group, graph)
            order += group
    target = target_of(module)
    inlined = {function for function in order if function.users and not _stays(function, target)}
    if inlined:
        from dxpass.passes.cleanup.inliner import inline_calls

        # Copying straight into the functions that survive costs no more than the result's size.
        surviving = {*roots, *(reached - inlined)}
        _refuse_growth(order, inlined, surviving)
        for function in order:
            if function in surviving and not inlined.isdisjoint(graph[function]):
                cx.count("calls inlined", inline_calls(function, inlined))
    unused = unreachable_symbols(
        module, lambda symbol: is_internal_function(symbol) and symbol not in entries
    )
    erase_symbols(module, unused)


def _is_needed(function: Function) -> bool:
    """Whether something other than the module's own calls may run it."""
    is_only_called = bool(function.users) and len(function.calls()) == len(function.users)
    return not (is_internal_function(function) and is_only_called)


def _refuse_recursion(group: list[Function], graph: dict[Function, list[Function]]) -> None:
    if len(group) > 1 or group[0] in graph[group[0]]:
        members = set(group)
        call = next(call for call in group[0].calls() if call.function in members)
        message = f"@{group[0].name} is called recursively, which DXIL forbids; use a loop"
        raise error_at(call, message)


def _refuse_growth(order: list[Function], inlined: set[Function], surviving: set[Function]) -> None:
    size = dict.fromkeys(order, 0)
    added = 0
    for function in order:
        body = function.instructions()
        calls = [inst for inst in body if inst.callee in inlined]
        growth = sum(size[call.callee] for call in calls if call.callee is not None)
        size[function] = len(body) + growth
        added += growth if function in surviving else 0
        if max(added, growth) > MAX_ADDED_INSTRUCTIONS:
            raise error_at(
                calls[0],
                f"inlining into @{function.name} would add more than {MAX_ADDED_INSTRUCTIONS:,} "
                "instructions; mark large functions noinline and pass them only numbers",
            )


def _stays(function: Function, target: Target) -> bool:
    signature = function.value_type
    return "noinline" in function.attributes.function and all(
        _may_be_passed(type, target) for type in signature.parts if type is not VOID
    )


def _may_be_passed(type: Type, target: Target) -> bool:
    # An opaque pointer may stand for a resource or a struct: only its caller knows.
    if isinstance(type, PointerType) and type.pointee is not None:
        type = type.pointee
        while isinstance(type, ArrayType):
            type = type.element
        if isinstance(type, StructType):
            return target.is_library
    if type.lanes and not (target.has_native_vectors or (target.is_library and type.lanes <= 4)):
        return False
    return scalar_bits(type) in _PARAMETER_BITS
