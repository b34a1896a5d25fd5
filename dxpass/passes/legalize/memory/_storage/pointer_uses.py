"""Reduces the uses of pointers to loads, stores and atomics at an offset from one root."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from dxpass.analysis.pointers import base_of
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, TRUE, Zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import PointerType
from dxpass.ir.values import Argument, Value
from dxpass.passes.legalize.memory._storage.addresses import CHOICES, COPIES, Addresses, ends_of
from dxpass.passes.legalize.memory._storage.lane_accesses import narrow_load, narrow_store
from dxpass.passes.legalize.memory._storage.shapes import Shape


def simplify_uses(
    module: Module,
    roots: Iterable[Value],
    shape_of: Callable[[Value], Shape | None],
    lanes: int = 1,
    *,
    keeps_gaps: bool = True,
) -> list[Value]:
    """Remove the choices, comparisons and block copies of pointers from these roots.

    Returns those that are still used, and the other roots that took part. The other
    arguments are for `expand_copy`.
    """
    found = dict.fromkeys(roots)
    ends = ends_of(found)
    if choices := [end for end in ends if end.opcode in CHOICES]:
        from dxpass.passes.legalize.memory._storage.pointer_choices import resolve_pointer_choices

        found |= dict.fromkeys(resolve_pointer_choices(module, choices))
        # A choice of null leaves comparisons that no root leads to.
        for function in module.definitions():
            for inst in function.instructions():
                if inst.opcode == "icmp" and all(map(_is_near_null, inst.operands)):
                    _compare_offsets(inst, Addresses(module))
        ends = ends_of(found)
    for end in ends:
        if end.opcode == "icmp" and end.block is not None:
            _compare_offsets(end, Addresses(module))
    if not module.typed_pointers:
        _narrow_accesses(ends)
    if copies := [end for end in ends if end.intrinsic in COPIES]:
        from dxpass.passes.legalize.memory._storage.block_copies import expand_copy

        addresses = Addresses(module)
        for copy in copies:
            found |= {addresses.trace(pointer)[0]: None for pointer in copy.operands[:2]}
            expand_copy(copy, addresses, shape_of, lanes, keeps_gaps=keeps_gaps)
    return [root for root in found if root.users]


def _narrow_accesses(ends: list[Instruction]) -> None:
    for end in ends:
        if end.opcode == "store" and end.operands[0].type.lanes:
            narrow_store(end)
    for end in ends:
        if end.opcode == "load" and end.type.lanes and end.block is not None:
            space = end.operands[0].type
            if isinstance(space, PointerType) and space.addrspace == GROUPSHARED_ADDRSPACE:
                narrow_load(end)


def _compare_offsets(compare: Instruction, addresses: Addresses) -> None:
    operands = compare.operands
    (root, left), (other, right) = map(addresses.trace, operands)
    site = Builder.before(compare)
    if root is other or (isinstance(root, Zero) and isinstance(other, Zero)):
        signed = compare.predicate.replace("u", "s")
        compare.replace_with(site.compare(signed, left.value(site), right.value(site)))
    elif compare.predicate in ("eq", "ne") and not any(map(_may_alias, (root, other))):
        compare.replace_with(TRUE if compare.predicate == "ne" else FALSE)
    erase_if_dead(*operands)


def _is_near_null(value: Value) -> bool:
    return isinstance(value.type, PointerType) and isinstance(base_of(value), Zero)


def _may_alias(root: Value) -> bool:
    return root.opcode != "alloca" if isinstance(root, Instruction) else isinstance(root, Argument)
