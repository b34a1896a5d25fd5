"""Chooses the calls to inline. `inliner` does the copying."""

from __future__ import annotations

from dxpass.analysis.calls import bottom_up_order, callees
from dxpass.core.context import Context
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.model.target import Target, target_of
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.dominance import postorder
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.module import Function, Module
from dxpass.ir.types import VOID, PointerType, StructType, Type, innermost, scalar_bits
from dxpass.rewrite.symbols import erase_unused_functions

MAX_ADDED_INSTRUCTIONS = 4 * MAX_EXPANSION
_PARAMETER_BITS = (1, 16, 32, 64)


def inline_module(module: Module, cx: Context) -> None:
    """Inline every call but those of a `noinline` function whose signature the target allows."""
    if not any(function.users for function in module.definitions()):
        return
    entries = set(entry_functions(module))
    erase_unused_functions(module, entries)
    graph, target = cx.get(callees, module), target_of(module)
    # The validator looks for recursion only in what the shader or the library's user can call.
    checked = set(
        postorder(graph if target.is_library or not entries else entries, graph.__getitem__)
    )
    order, inlined = [], set()
    for group in cx.get(bottom_up_order, module):
        order += group
        function = group[0]
        if len(group) > 1 or function in graph[function]:
            if function in checked:
                raise _recursion_error(group)
        elif function.users and not _stays(function, target):
            inlined.add(function)
    if not inlined:
        return
    from dxpass.rewrite.inliner import inline_calls

    # Copying straight into the functions that survive costs no more than the result's size.
    surviving = entries | {each for each in order if each not in inlined or _is_exposed(each)}
    _refuse_growth(order, inlined, surviving)
    for function in order:
        if function in surviving and not inlined.isdisjoint(graph[function]):
            cx.count("calls inlined", inline_calls(function, inlined))
    erase_unused_functions(module, entries)


def _is_exposed(function: Function) -> bool:
    """Whether something other than the module's own calls may run it."""
    return not function.is_internal or len(function.calls()) < len(function.users)


def _recursion_error(group: list[Function]) -> DxpassError:
    members = set(group)
    call = next(call for call in group[0].calls() if call.function in members)
    return error_at(call, f"@{group[0].name} is called recursively, which DXIL forbids; use a loop")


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
        type = innermost(type.pointee)
        if isinstance(type, StructType):
            return target.is_library
    if type.lanes and not (target.has_native_vectors or (target.is_library and type.lanes <= 4)):
        return False
    return scalar_bits(type) in _PARAMETER_BITS
