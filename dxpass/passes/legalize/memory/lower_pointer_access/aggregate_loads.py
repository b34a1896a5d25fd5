"""Splits a buffer load that gives a whole struct or array along with its status."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.dxil.clang.buffer_layout import WORD_BYTES, BufferLayout, padding_fields
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, i32, zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.types import I1, I8, I32, VOID, ArrayType, StructType, Type, member_type, struct_type
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.bit_fields import extract_bits
from dxpass.passes.legalize.memory._storage.transfers import forward_members


def split_aggregate_load(load: Instruction) -> None:
    """Each scalar or vector gets a load of its own. All of them must be mapped for the status."""
    type, builder = load.type.parts[0], Builder.before(load)
    layout, packed = DataLayout.of(builder.module), BufferLayout.of(builder.module)
    if packed.size_of(type) > 4 * MAX_EXPANSION:
        raise error_at(load, f"{type} is too large to load at once")
    if doubt := packed.ambiguity(type):
        raise error_at(load, f"the layout of this load is unknown: {doubt}")
    handle, *address = load.args
    moving = 0 if handle.type.parts[:1] in ((I8,), (VOID,)) else 1
    result: Value = zero(load.type)
    mapped: Value = TRUE
    for start, member, path in _packed_parts(type, 0, (0,), layout, packed):
        is_bits = packed.is_part_of_word(member, type)
        moved, skipped = (I32, start % WORD_BYTES) if is_bits else (member, 0)
        args = [handle, *address]
        args[1 + moving] = builder.offset(address[moving], start - skipped)
        pair = struct_type((moved, I1))
        part = builder.intrinsic(load.intrinsic, pair, args, (moved, handle.type))
        value: Value = builder.extract_value(part, 0)
        if is_bits:
            value = extract_bits(builder, value, i32(8 * skipped), member)
        result = builder.insert_value(result, value, *path)
        status = builder.extract_value(part, 1)
        mapped = status if mapped is TRUE else builder.binary("and", mapped, status)
    result = builder.insert_value(result, mapped, 1)
    load.replace_with(result)
    forward_members(result)


def _packed_parts(
    type: Type, start: int, path: tuple[int, ...], layout: DataLayout, packed: BufferLayout
) -> Iterator[tuple[int, Type, tuple[int, ...]]]:
    if not packed.size_of(type):
        return
    if isinstance(type, StructType):
        padding = padding_fields(type, layout)
        members = [pair for pair in enumerate(packed.field_offsets(type)) if pair[0] not in padding]
    elif isinstance(type, ArrayType):
        members = [(index, index * packed.size_of(type.element)) for index in range(type.count)]
    else:
        yield start, type, path
        return
    for index, offset in members:
        member = member_type(type, index)
        yield from _packed_parts(member, start + offset, (*path, index), layout, packed)
