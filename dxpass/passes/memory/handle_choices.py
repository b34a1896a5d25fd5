"""Moves a choice among handles, in a phi, a select or a local array, to their index."""

from __future__ import annotations

from math import gcd

from dxpass.core.context import Context
from dxpass.dxil.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, Undef, Zero, bytes_value, i32, int_value, poison, undef
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.spelling import printable
from dxpass.ir.types import I1, I32, TargetType
from dxpass.ir.values import Argument, Value
from dxpass.passes.memory.addresses import CHOICES, Addresses, Uses
from dxpass.passes.memory.pointer_choices import fill_twin, options_of, twin_of
from dxpass.passes.memory.resource_roots import call_again, index_argument, resource_key

_NON_UNIFORM = "llvm.dx.resource.nonuniformindex"


def resolve_handle_choices(
    module: Module, cx: Context, choices: list[Instruction], locals: list[Instruction]
) -> None:
    """Give each choice, and each load from these allocas, a binding call of its own."""
    inputs: dict[Value, list[Value]] = {choice: list(options_of(choice)) for choice in choices}
    stores = [store for local in locals for store in _link_slots(local, Addresses(module), inputs)]
    inner = {*inputs, *stores}
    used = {node: None for node in inputs if not inner.issuperset(node.users)}
    nodes = [node for node in postorder(used, lambda n: inputs.get(n, ())) if node in inputs]
    origins, varying = _find_origins(nodes, inputs)
    merges = [node for node in nodes if isinstance(node, Instruction)]
    faults = [node for node in merges if not _can_resolve(node, origins, inputs)]
    for node in faults:
        if node.opcode == "load" or set(faults).isdisjoint(inputs[node]) or node is faults[0]:
            cx.error(node, _describe_fault(node, list(origins[node].values())))
    cx.raise_errors()

    examples = {node: next(iter(origins[node].values())) for node in merges if origins[node]}
    indices = {node: _index_twin(node) for node, x in examples.items() if _is_array(x)}

    def index_of(handle: Value) -> Value:
        position = index_argument(handle)
        if position is not None and isinstance(handle, Instruction):
            return handle.args[position]
        return indices.get(handle) or undef(I32)

    for node, twin in indices.items():
        if node.opcode in CHOICES:
            fill_twin(twin, node, [index_of(option) for option in inputs[node]])
    for store in stores:
        Builder.before(store).store(index_of(store.operands[0]), store.operands[1])
    erase_all(stores)
    doomed = [node for node in inputs if isinstance(node, Instruction)]
    for node in doomed:
        example = examples.get(node, poison(node.type))
        if (
            node in used
            and isinstance(example, Instruction)
            and index_argument(example) is not None
        ):
            example = _bind(node, example, indices.get(node), node in varying)
            cx.count("handle choices moved to the index")
        node.replace_uses_with(example)
    erase_all(doomed)
    erase_if_dead(*indices.values())


def _link_slots(
    local: Instruction, addresses: Addresses, inputs: dict[Value, list[Value]]
) -> list[Instruction]:
    """Make each load depend on the stores that may reach it. Returns the stores."""
    slots: dict[tuple[int, int], Value] = {}
    stores, loads = [], []
    for end in Uses(local).ends:
        if end.opcode == "load" and isinstance(end.type, TargetType):
            loads.append(end)
        elif end.opcode == "store" and isinstance(end.operands[0].type, TargetType):
            stores.append(end)
            offset = addresses.trace(end.operands[1])[1]
            slot = slots.setdefault((offset.constant, offset.period), Value(end.operands[0].type))
            inputs.setdefault(slot, []).append(end.operands[0])
    for load in loads:
        offset = addresses.trace(load.operands[0])[1]
        inputs[load] = [
            slot
            for (place, period), slot in slots.items()
            if slot.type is load.type
            and _is_multiple(place - offset.constant, gcd(period, offset.period))
        ]
    return stores


def _is_multiple(distance: int, period: int) -> bool:
    return distance % period == 0 if period else distance == 0


def _find_origins(
    nodes: list[Value], inputs: dict[Value, list[Value]]
) -> tuple[dict[Value, dict[object, Value]], set[Value]]:
    """A handle of each of up to two resources that reach each node; and the non-uniform nodes."""
    readers: dict[Value, list[Value]] = {}
    for node in nodes:
        for source in inputs[node]:
            readers.setdefault(source, []).append(node)
    sources = [s for s in readers if s not in inputs and not isinstance(s, Undef | Zero)]
    origins: dict[Value, dict[object, Value]] = {node: {} for node in nodes}
    for source in sources:
        key, pending = resource_key(source), [source]
        while pending:
            for reader in readers.get(pending.pop(), ()):
                if key not in origins[reader] and len(origins[reader]) < 2:
                    origins[reader][key] = source
                    pending.append(reader)
    return origins, set(postorder(filter(_is_non_uniform, sources), lambda n: readers.get(n, ())))


def _can_resolve(
    node: Instruction, origins: dict[Value, dict[object, Value]], inputs: dict[Value, list[Value]]
) -> bool:
    found = list(origins[node].values())
    if len(found) != 1:
        return not found
    # What no binding call made cannot be made again, so it must be at hand on every path.
    on_every_path = node.opcode in CHOICES and all(
        origins.get(x, x is found[0]) for x in inputs[node]
    )
    return index_argument(found[0]) is not None or isinstance(found[0], Argument) or on_every_path


def _describe_fault(node: Instruction, sources: list[Value]) -> str:
    what = "load from a local array" if node.opcode == "load" else node.opcode
    return (
        f"this {what} has no unique resource: it may give {' or '.join(map(_name_of, sources))}; "
        "DXIL can choose only among the elements of one resource array"
    )


def _name_of(handle: Value) -> str:
    name = handle.args[-1] if isinstance(handle, Instruction) and handle.args else None
    text = bytes_value(name.initializer) if isinstance(name, GlobalVariable) else None
    if text:
        return printable(repr(text.rstrip(b"\0").decode(errors="replace")))
    if isinstance(handle, Instruction):
        return f"the handle from line {handle.line}"
    return "a parameter"


def _is_array(handle: Value) -> bool:
    position = index_argument(handle)
    if position is None or not isinstance(handle, Instruction):
        return False
    return position == 0 or int_value(handle.args[position - 1]) != 1


def _is_non_uniform(handle: Value) -> bool:
    position = index_argument(handle)
    if position is None or not isinstance(handle, Instruction):
        return False
    index = handle.args[position]
    return TRUE in handle.args or (
        isinstance(index, Instruction) and index.intrinsic == _NON_UNIFORM
    )


def _index_twin(node: Instruction) -> Instruction:
    if node.opcode == "load":
        return Builder.before(node).load(I32, node.operands[0])
    return twin_of(node, I32)


def _bind(node: Instruction, example: Instruction, index: Value | None, varying: bool) -> Value:
    builder = Builder.after(node)
    args = [TRUE if varying and arg.type is I1 else arg for arg in example.args]
    if index is not None and varying and TRUE not in args:
        index = builder.intrinsic(_NON_UNIFORM, I32, [index])
    args[index_argument(example) or 0] = index or i32(0)
    return builder.insert(call_again(example, args), node.name)
