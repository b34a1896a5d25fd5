"""Splits a variable into allocas that are only loaded and stored whole."""

from __future__ import annotations

from collections.abc import Iterable

from dxpass.analysis.local_access import MEMSET, Accesses, find_accesses
from dxpass.ir.builder import Builder
from dxpass.ir.constants import (
    Constant,
    Undef,
    const_aggregate,
    const_int,
    float_from_bits,
    int_value,
    is_zero,
    nested_member,
    zero,
)
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function, GlobalVariable
from dxpass.ir.types import I8, FloatType, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.locals.slots import (
    MAX_SLOTS,
    Slots,
    byte_width,
    is_bytewise,
    leaf_count,
    leaves,
    with_gaps_filled,
)


def split_variable(
    variable: Instruction | GlobalVariable, function: Function, layout: DataLayout
) -> Slots | None:
    """Move every access to new allocas and leave the variable unused; None if that cannot be."""
    accesses = find_accesses(variable, layout)
    slots = _choose_slots(variable, accesses, layout) if accesses else None
    if accesses is None or slots is None:
        return None
    if accesses.transfers:
        if function.module.typed_pointers or not _can_expand(accesses, slots, layout):
            return None
        for call, offset in accesses.transfers:
            if call.block is not None:
                _expand_transfer(call, offset, slots)
        # A copy within the variable may have brought accesses that the slots do not suit.
        return split_variable(variable, function, layout)
    for inst, offset in accesses.direct:
        (_rewrite_load if inst.opcode == "load" else _rewrite_store)(inst, offset, slots, layout)
    erase_all(accesses.scaffolding)
    if isinstance(variable, GlobalVariable) and variable.initializer is not None:
        _initialize(slots, variable.initializer, layout)
    return slots


def _accessed_type(inst: Instruction) -> Type:
    return inst.type if inst.opcode == "load" else inst.operands[0].type


def _length(transfer: Instruction) -> int:
    return int_value(transfer.operands[2]) or 0


def _choose_slots(
    variable: Instruction | GlobalVariable, accesses: Accesses, layout: DataLayout
) -> Slots | None:
    counts: dict[Type, int] = {}
    types = {variable.value_type, *[_accessed_type(inst) for inst, _ in accesses.direct]}
    if any(leaf_count(type, counts) > MAX_SLOTS for type in types):
        return None
    # DXIL cannot take a struct or array value apart, or put one together.
    is_aggregate = any(counts[_accessed_type(inst)] > 1 for inst, _ in accesses.direct)
    if is_aggregate and variable.type.parts:
        return None
    views = {
        (at, type, inst.opcode): None
        for inst, offset in accesses.direct
        for at, type, _ in leaves(_accessed_type(inst), layout, offset)
    }
    declared = [(at, type) for at, type, _ in leaves(variable.value_type, layout)]
    # Plain bytes say nothing of what they hold, so the accesses decide.
    initializer = variable.initializer if isinstance(variable, GlobalVariable) else None
    is_blank = initializer is None or isinstance(initializer, Undef) or is_zero(initializer)
    is_untyped = is_blank and all(type is I8 for _, type in declared)
    chosen = _disjoint([view[:2] for view in views], layout) if is_untyped else declared
    if accesses.transfers and not is_untyped:
        # A copy moves the bytes between members too. Unless something reads those, they die later.
        members = [(at, type) for at, type in declared if type is not I8]
        chosen = with_gaps_filled(members, layout.size_of(variable.value_type), layout)
    slots = Slots(chosen, layout, variable.name)
    if not is_untyped and not accesses.transfers and not _are_covered(views, slots, layout):
        chosen = with_gaps_filled(declared, layout.size_of(variable.value_type), layout)
        slots = Slots(chosen, layout, variable.name)
    if is_untyped and not all(slots.covers(at, _length(call)) for call, at in accesses.transfers):
        return None
    if not all(slots.can_view(at, type) for at, type, _ in views):
        return None
    # What lies outside the slots is lost, which matters only if it can be both written and read.
    in_gaps = {kind for at, type, kind in views if not slots.covers(at, byte_width(type, layout))}
    return None if len(in_gaps) + bool(accesses.transfers) > 1 else slots


def _are_covered(views: Iterable[tuple[int, Type, str]], slots: Slots, layout: DataLayout) -> bool:
    return all(slots.covers(at, byte_width(type, layout)) for at, type, _ in views)


def _disjoint(views: list[tuple[int, Type]], layout: DataLayout) -> list[tuple[int, Type]]:
    kept: list[tuple[int, Type]] = []
    for at, type in sorted(views, key=lambda view: (view[0], -byte_width(view[1], layout))):
        if not kept or at >= kept[-1][0] + byte_width(kept[-1][1], layout):
            kept.append((at, type))
    return kept


def _can_expand(accesses: Accesses, slots: Slots, layout: DataLayout) -> bool:
    for call, offset in accesses.transfers:
        pieces = slots.pieces(offset, _length(call))
        if pieces is None:
            return False
        is_pattern = call.intrinsic == MEMSET and int_value(call.operands[1])
        if is_pattern and not all(is_bytewise(type, layout) for _, type in pieces):
            return False
    return True


def _expand_transfer(call: Instruction, offset: int, slots: Slots) -> None:
    builder = Builder.before(call)
    target, source = call.operands[:2]

    def address(pointer: Value, at: int) -> Value:
        return pointer if at == offset else builder.gep(I8, pointer, [at - offset], ("inbounds",))

    pieces = slots.pieces(offset, _length(call)) or []
    values: list[Value]
    if call.intrinsic == MEMSET:
        values = [_filled(type, int_value(source) or 0) for _, type in pieces]
    else:
        values = [builder.load(type, address(source, at)) for at, type in pieces]
    for (at, _), value in zip(pieces, values):
        builder.store(value, address(target, at))
    call.erase()


def _filled(type: Type, byte: int) -> Constant:
    if not byte:
        return zero(type)
    if type.lanes:
        return const_aggregate(type, [_filled(type.scalar, byte)] * type.lanes)
    bits = int.from_bytes(bytes([byte]) * (scalar_bits(type) // 8), "little")
    return float_from_bits(type, bits) if isinstance(type, FloatType) else const_int(type, bits)


def _rewrite_load(load: Instruction, offset: int, slots: Slots, layout: DataLayout) -> None:
    builder = Builder.before(load)
    whole: Value = builder.unspecified(load.type)
    for at, type, path in leaves(load.type, layout, offset):
        value = slots.read(builder, at, type)
        whole = builder.insert_value(whole, value, *path) if path else value
    load.replace_with(whole)


def _rewrite_store(store: Instruction, offset: int, slots: Slots, layout: DataLayout) -> None:
    builder = Builder.before(store)
    whole = store.operands[0]
    for at, _, path in leaves(whole.type, layout, offset):
        if isinstance(whole, Constant):
            slots.write(builder, at, nested_member(whole, path))
        else:
            slots.write(builder, at, builder.extract_value(whole, *path) if path else whole)
    store.erase()


def _initialize(slots: Slots, initializer: Constant, layout: DataLayout) -> None:
    if isinstance(initializer, Undef):
        return
    paths = {(at, type): path for at, type, path in leaves(initializer.type, layout)}
    for at, alloca in slots.allocas.items():
        # Only gaps, and bytes that are all zero, have slots other than their leaves.
        path = paths.get((at, alloca.value_type))
        value = zero(alloca.value_type) if path is None else nested_member(initializer, path)
        Builder.after(alloca).store(value, alloca)
