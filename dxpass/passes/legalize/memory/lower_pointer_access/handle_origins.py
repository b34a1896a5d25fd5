"""Works out which resources a phi, a select or a load of a handle may give."""

from __future__ import annotations

from collections.abc import Collection
from math import gcd

from dxpass.core.context import Context
from dxpass.dxil.clang.bindings import NON_UNIFORM_INDEX
from dxpass.dxil.clang.producer import clang_version, is_unoptimized
from dxpass.dxil.operations.effects import is_lane_dependent
from dxpass.ir.constants import TRUE, Undef, Zero, bytes_value
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import TargetType
from dxpass.ir.values import Argument, Value
from dxpass.passes.legalize.memory._storage.addresses import CHOICES, Addresses, Uses
from dxpass.passes.legalize.memory._storage.pointer_choices import options_of
from dxpass.passes.legalize.memory._storage.resource_roots import (
    binding_of,
    index_argument,
    resource_key,
)

# Up to this release, clang's optimizer merges the accesses that two branches make to two resources.
_LAST_TO_MERGE_HANDLES = 21


class HandleFlow:
    """A graph of choices, loads from local variables, and places in those variables.

    `used` are the nodes whose handle leaves the graph; `live` are the instructions that feed them.
    `origins` has one handle for each resource that reaches a node.
    """

    def __init__(
        self, module: Module, choices: list[Instruction], locals: list[Instruction]
    ) -> None:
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
        # Each lane may choose for itself, even where every option has a uniform index.
        varying = [*filter(_is_non_uniform, sources), *filter(self._may_differ_by_lane, self.live)]
        self.non_uniform = set(postorder(varying, lambda node: readers.get(node, ())))

    def _may_differ_by_lane(self, node: Instruction) -> bool:
        """Whether it picks among several handles. The optimizer merges accesses under a divergent
        branch, so the author's `NonUniformResourceIndex` marks cannot be relied on here."""
        options = self.inputs[node]
        if node.opcode == "load":
            options = [handle for place in options for handle in self.inputs[place]]
        return len({option for option in options if not isinstance(option, Undef | Zero)}) > 1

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
        faults: set[Value] = set()
        implied = _implied_choices(cx.module)
        for node in self.live:
            if not self._is_allowed(node, implied):
                if faults.isdisjoint(self.inputs[node]):
                    cx.error(node, _describe_fault(node, list(self.origins[node].values())))
                faults.add(node)
        cx.raise_errors()

    def _is_allowed(self, node: Instruction, implied: Collection[str]) -> bool:
        sources = list(self.origins[node].values())
        if not all(map(binding_of, sources)):
            # What no binding call made cannot be made again: it must be at hand on every path.
            given = [self.origins.get(item, item is sources[0]) for item in self.inputs[node]]
            at_hand = isinstance(sources[0], Argument) or (node.opcode in CHOICES and all(given))
            return len(sources) == 1 and at_hand
        if len(sources) < 2:
            return True
        # Repeating each use under a switch keeps its result, unless the use needs the other lanes.
        return node.opcode in implied and not any(map(is_lane_dependent, node.users))


def _implied_choices(module: Module) -> Collection[str]:
    """The opcodes that may choose among resources even though the HLSL source does not."""
    if is_unoptimized(module):
        # Loops over a local array of resources are yet to be unrolled.
        return ("load",)
    version = clang_version(module)
    return (*CHOICES, "load") if version is not None and version <= _LAST_TO_MERGE_HANDLES else ()


def _is_multiple(distance: int, period: int) -> bool:
    return distance % period == 0 if period else distance == 0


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
