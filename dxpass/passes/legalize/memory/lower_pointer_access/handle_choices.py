"""Moves a choice among handles, in a phi, a select or a local array, to an integer.

That integer is the index into the resource array. Where several resources take part, it is the
index times their number, plus the number of the one that is meant.
"""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.dxil.clang.bindings import NON_UNIFORM_INDEX
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, i32, int_value, poison, undef
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import Module
from dxpass.ir.types import I1, I32
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.addresses import CHOICES
from dxpass.passes.legalize.memory._storage.pointer_choices import fill_twin, twin_of
from dxpass.passes.legalize.memory._storage.resource_roots import (
    binding_of,
    call_again,
    index_argument,
    resource_key,
)
from dxpass.passes.legalize.memory.lower_pointer_access.handle_origins import HandleFlow
from dxpass.rewrite.branching import fan_out


def resolve_handle_choices(
    module: Module, cx: Context, choices: list[Instruction], locals: list[Instruction]
) -> None:
    """Give each choice, and each load from these allocas, a binding call of its own."""
    flow = HandleFlow(module, choices, locals)
    flow.check(cx)
    _Coder(flow).rewrite()
    cx.count("handle choices moved to the index", len(flow.used))


def _is_array(handle: Value) -> bool:
    binding = binding_of(handle)
    if binding is None:
        return False
    position = index_argument(binding)
    return position == 0 or int_value(binding.args[position - 1]) != 1


class _Coder:
    def __init__(self, flow: HandleFlow) -> None:
        self._flow = flow
        mixed = {key: None for keys in flow.origins.values() if len(keys) > 1 for key in keys}
        self._numbers = {key: number for number, key in enumerate(mixed)}
        self._radix = max(1, len(mixed))
        self._codes: dict[Value, Instruction] = {}
        for node in flow.live:
            sources = flow.origins[node].values()
            if len(sources) > 1 or any(map(_is_array, sources)):
                is_load = node.opcode == "load"
                builder, pointer = Builder.before(node), node.operands[0]
                self._codes[node] = builder.load(I32, pointer) if is_load else twin_of(node, I32)

    def rewrite(self) -> None:
        flow = self._flow
        for node in flow.live:
            if node in self._codes and node.opcode in CHOICES:
                fill_twin(self._codes[node], node, list(map(self._code, flow.inputs[node])))
        for store in flow.stores:
            Builder.before(store).store(self._code(store.operands[0]), store.operands[1])
        erase_all(flow.stores)
        nodes = [node for node in flow.inputs if isinstance(node, Instruction)]
        for node in nodes:
            node.set_operands(())
        for node in nodes:
            if node in flow.used:
                self._serve_users(node)
        erase_all(nodes)
        erase_if_dead(*self._codes.values())

    def _code(self, handle: Value) -> Value:
        if handle in self._codes:
            return self._codes[handle]
        binding = binding_of(handle)
        if binding is None:
            keys = self._flow.origins.get(handle)
            return i32(self._numbers.get(next(iter(keys)), 0)) if keys else undef(I32)
        builder, number = Builder.after(binding), self._numbers.get(resource_key(binding), 0)
        index = binding.args[index_argument(binding)] if _is_array(binding) else i32(0)
        return builder.offset(builder.scale(index, self._radix), number)

    def _serve_users(self, node: Instruction) -> None:
        origins = self._flow.origins[node]
        if len(origins) < 2:
            source = next(iter(origins.values()), poison(node.type))
            node.replace_uses_with(self._handle(Builder.after(node), node, source))
            return
        tag = Builder.after(node).binary("urem", self._codes[node], self._radix)
        for user in list(node.users):
            versions = [(self._numbers[key], user.clone(user.operands)) for key in origins]
            fan_out(user, tag, versions)
            for (_, version), source in zip(versions, origins.values()):
                handle = self._handle(Builder.before(version), node, source)
                version.set_operands([handle if x is node else x for x in version.operands])

    def _handle(self, builder: Builder, node: Instruction, source: Value) -> Value:
        """The node's handle, given that it is of the same resource as `source`."""
        binding = binding_of(source)
        if binding is None:
            return source
        varying = node in self._flow.non_uniform and _is_array(binding)
        args = [TRUE if varying and arg.type is I1 else arg for arg in binding.args]
        index: Value = i32(0)
        if _is_array(binding):
            index = self._codes[node]
            index = builder.binary("udiv", index, self._radix) if self._radix > 1 else index
            if varying and TRUE not in args:
                index = builder.intrinsic(NON_UNIFORM_INDEX, I32, [index])
        args[index_argument(binding)] = index
        return builder.insert(call_again(binding, args), node.name)
