"""Works out which resources a phi, a select or a load of a handle may give."""

from __future__ import annotations

from math import gcd

from dxpass.core.context import Context
from dxpass.dxil.clang.bindings import NON_UNIFORM_INDEX
from dxpass.dxil.model.target import module_flag
from dxpass.ir.constants import TRUE, Undef, Zero, bytes_value
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import I1, TargetType
from dxpass.ir.values import Argument, Value
from dxpass.passes.legalize.memory._storage.addresses import CHOICES, Addresses, Uses
from dxpass.passes.legalize.memory._storage.pointer_choices import options_of
from dxpass.passes.legalize.memory._storage.resource_roots import (
    binding_of,
    index_argument,
    resource_key,
)


class HandleFlow:
    """A graph of choices, loads from local variables, and places in those variables.

    `used` are the nodes whose handle leaves the graph; `live` are the instructions that feed them.
    `origins` has one handle for each resource that reaches a node.
    """

    def __init__(
        self, module: Module, choices: list[Instruction], locals: list[Instruction]
    ) -> None:
        self._module = module
        self.inputs: dict[Value, list[Value]] = {c: list(options_of(c)) for c in choices}
        self.stores: list[Instruction] = []
        addresses = Addresses(module)
        for local in locals:
            self._link_places(local, addresses)
        inner = {*self.inputs, *self.stores}
        self.used = {node: None for node in self.inputs if not inner.issuperset(node.users)}
        reached = postorder(self.used, lambda node: self.inputs.get(node, ()))
        nodes = [node for node in reached if node in self.inputs]
        self.live = [node for node in nodes if isinstance(node, Instruction)]
        self.origins: dict[Value, dict[object, Value]] = {node: {} for node in nodes}
        readers: dict[Value, list[Value]] = {}
        for node in nodes:
            for source in self.inputs[node]:
                readers.setdefault(source, []).append(node)
        sources = [s for s in readers if s not in self.inputs and not isinstance(s, Undef | Zero)]
        for source in sources:
            self._spread(source, readers)
        varying = filter(_is_non_uniform, sources)
        self.non_uniform = set(postorder(varying, lambda node: readers.get(node, ())))

    def _link_places(self, local: Instruction, addresses: Addresses) -> None:
        """Make each load depend on the stores that may reach it."""
        places: dict[tuple[object, int, int], Value] = {}
        loads = []
        for end in Uses(local).ends:
            if end.opcode == "load" and isinstance(end.type, TargetType):
                loads.append(end)
            elif end.opcode == "store" and isinstance(end.operands[0].type, TargetType):
                self.stores.append(end)
                handle, offset = end.operands[0], addresses.trace(end.operands[1])[1]
                key = handle.type, offset.constant, offset.period
                place = places.setdefault(key, Value(handle.type))
                self.inputs.setdefault(place, []).append(handle)
        for load in loads:
            offset = addresses.trace(load.operands[0])[1]
            self.inputs[load] = [
                place
                for (type, start, period), place in places.items()
                if type is load.type
                and _is_multiple(start - offset.constant, gcd(period, offset.period))
            ]

    def _spread(self, source: Value, readers: dict[Value, list[Value]]) -> None:
        key, pending = resource_key(source), [source]
        while pending:
            for reader in readers.get(pending.pop(), ()):
                if key not in self.origins[reader]:
                    self.origins[reader][key] = source
                    pending.append(reader)

    def check(self, cx: Context) -> None:
        """Raises DxpassError at each node where resources first meet that may not."""
        unoptimized = bool(module_flag(self._module, "dx.disable_optimizations")) or any(
            "optnone" in function.attributes.function for function in self._module.definitions()
        )
        faults: set[Value] = set()
        for node in self.live:
            if not self._is_allowed(node, unoptimized):
                if faults.isdisjoint(self.inputs[node]):
                    cx.error(node, _describe_fault(node, list(self.origins[node].values())))
                faults.add(node)
        cx.raise_errors()

    def _is_allowed(self, node: Instruction, unoptimized: bool) -> bool:
        sources = list(self.origins[node].values())
        bindings = [binding for binding in map(binding_of, sources) if binding]
        if len(bindings) < len(sources):
            # What no binding call made cannot be made again: it must be at hand on every path.
            given = [self.origins.get(item, item is sources[0]) for item in self.inputs[node]]
            at_hand = isinstance(sources[0], Argument) or (node.opcode in CHOICES and all(given))
            return len(sources) == 1 and at_hand
        # HLSL forbids a choice among resources, so one is let through only where the author may
        # not have made it: a loop that is yet to be unrolled, or branches that clang 21 merged.
        if unoptimized:
            return len(sources) < 2 or node.opcode == "load"
        return len(sources) < 2 or all(map(_is_from_clang_21, bindings))


def _is_multiple(distance: int, period: int) -> bool:
    return distance % period == 0 if period else distance == 0


def _is_from_clang_21(binding: Instruction) -> bool:
    return len(binding.args) == 6 and binding.args[4].type is I1


def _is_non_uniform(handle: Value) -> bool:
    binding = binding_of(handle)
    if binding is None:
        return False
    index = binding.args[index_argument(binding)]
    return TRUE in binding.args or (
        isinstance(index, Instruction) and index.intrinsic == NON_UNIFORM_INDEX
    )


def _describe_fault(node: Instruction, sources: list[Value]) -> str:
    what = "load from a local array" if node.opcode == "load" else node.opcode
    names = " or ".join(map(_name_of, sources[:3]))
    return (
        f"this {what} has no unique resource: it may give {names}; "
        "DXIL can choose only among the elements of one resource array"
    )


def _name_of(handle: Value) -> str:
    name = handle.args[-1] if isinstance(handle, Instruction) and handle.args else None
    text = bytes_value(name.initializer) if isinstance(name, GlobalVariable) else None
    if text:
        return repr(text.rstrip(b"\0").decode(errors="replace"))
    return f"the handle of line {handle.line}" if isinstance(handle, Instruction) else "a parameter"
