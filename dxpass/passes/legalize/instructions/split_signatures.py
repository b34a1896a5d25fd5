"""The pass that takes vectors out of the parameters and results of a module's own functions."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.model.target import Target, target_of
from dxpass.dxil.vector_forms import has_native_form, may_carry
from dxpass.ir.attributes import Attributes
from dxpass.ir.builder import Builder
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import map_values
from dxpass.ir.module import Function, Module
from dxpass.ir.types import VOID, PointerType, Type, array_type, function_type
from dxpass.ir.values import Value
from dxpass.rewrite.symbols import erase_symbols

_MEMORY_PROMISES = ("readnone", "readonly", "memory(")


@module_pass("split-signatures")
def split_signatures(module: Module, cx: Context) -> None:
    """Pass the vectors that the target cannot keep as one argument for each lane.

    A vector result goes through an array that the caller provides. A function that takes a pointer
    to such a vector is inlined. One that other modules can call keeps its type.
    """
    target = target_of(module)
    entries = set(entry_functions(module))
    helpers = [
        function
        for function in module.definitions()
        if (function.is_internal or not target.is_library)
        and function not in entries
        and not any(function in user.operands for user in function.users)
    ]
    params = {type for function in helpers for type in function.value_type.params}
    replacements = {
        function: _with_lanes(function, target)
        for function in helpers
        if any(_must_split(type, target) for type in function.value_type.parts)
    }
    for old, new in replacements.items():
        for call in old.calls():
            _move_call(call, new, target)
    if replacements and "llvm.dbg.cu" in module.named_metadata:
        renewed: dict[Value, Value] = dict(replacements.items())
        described = module.named_metadata["llvm.dbg.cu"]
        map_values(described, lambda value: renewed.get(value, value))
    erase_symbols(module, list(replacements))
    for old, new in replacements.items():
        module.rename(new, old.name)
        cx.count("functions rewritten")
    if any(_must_split(type, target) for type in postorder(_pointees(params), lambda t: t.parts)):
        from dxpass.rewrite.inline_policy import inline_module

        inline_module(module, cx)


def _pointees(types: set[Type]) -> list[Type]:
    return [type.pointee for type in types if isinstance(type, PointerType) and type.pointee]


def _must_split(type: Type, target: Target) -> bool:
    return not has_native_form(type, target) and not may_carry(type, target)


def _result_array(type: Type) -> Type:
    return array_type(type.scalar, type.lanes)


def _kept_words(attributes: Attributes, index: int) -> tuple[str, ...]:
    return tuple(word for word in attributes.param(index) if word.startswith("byval"))


def _with_lanes(old: Function, target: Target) -> Function:
    """A function with the new type, which takes over the old one's body."""
    result = old.value_type.result
    returns_lanes = _must_split(result, target)
    params: list[Type] = []
    # `byval` makes a copy, so a parameter that stays whole must keep it.
    words: list[tuple[str, ...]] = []
    for index, type in enumerate(old.value_type.params):
        is_split = _must_split(type, target)
        params += [type.scalar] * type.lanes if is_split else [type]
        words += [()] * type.lanes if is_split else [_kept_words(old.attributes, index)]
    if returns_lanes:
        params.append(old.module.pointer_to(_result_array(result)))
    kept = [each for each in old.attributes.function if not each.startswith(_MEMORY_PROMISES)]
    type = function_type(VOID if returns_lanes else result, params)
    attributes = Attributes(tuple(kept), params=tuple(words) if any(words) else ())
    new = old.module.add_function(old.name, type, attributes)
    new.update(linkage=old.linkage, metadata=old.metadata, line=old.line)
    new.set_blocks(old.blocks)
    old.set_blocks([])
    builder, arguments = Builder.at_start(new.blocks[0]), iter(new.args)
    for argument in old.args:
        is_split = _must_split(argument.type, target)
        taken = [next(arguments) for _ in range(argument.type.lanes if is_split else 1)]
        for lane, each in enumerate(taken):
            each.name = f"{argument.name}.i{lane}" if is_split and argument.name else argument.name
        argument.replace_uses_with(builder.vector(taken) if is_split else taken[0])
    for block in new.blocks if returns_lanes else ():
        if block.terminator.opcode == "ret":
            _store_result(block.terminator, new.args[-1])
    return new


def _store_result(ret: Instruction, array: Value) -> None:
    builder, [vector] = Builder.before(ret), ret.operands
    for lane in range(vector.type.lanes):
        slot = builder.gep(_result_array(vector.type), array, (0, lane), ("inbounds",))
        builder.store(builder.extract_element(vector, lane), slot)
    ret.set_operands(())


def _call(builder: Builder, callee: Function, args: list[Value]) -> Instruction:
    call = builder.call(callee, args)
    if callee.attributes.params:
        call.update(attributes=Attributes(params=callee.attributes.params))
    return call


def _move_call(call: Instruction, callee: Function, target: Target) -> None:
    builder = Builder.before(call)
    args: list[Value] = []
    for arg in call.args:
        lanes = range(arg.type.lanes) if _must_split(arg.type, target) else ()
        args += [builder.extract_element(arg, lane) for lane in lanes] or [arg]
    if not _must_split(call.type, target):
        call.replace_with(_call(builder, callee, args))
        return
    type = _result_array(call.type)
    array = builder.alloca(type)
    _call(builder, callee, [*args, array])
    slots = [builder.gep(type, array, (0, lane), ("inbounds",)) for lane in range(call.type.lanes)]
    call.replace_with(builder.vector([builder.load(call.type.scalar, slot) for slot in slots]))
