"""Splits a buffer load that gives a whole struct or array along with its status."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.dxil.clang.handle_types import is_padding, packed_offsets, packed_size
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.types import I1, I8, VOID, ArrayType, StructType, Type, struct_type
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.transfers import forward_members


def split_aggregate_load(load: Instruction) -> None:
    """Each scalar or vector gets a load of its own. All of them must be mapped for the status."""
    type, builder = load.type.parts[0], Builder.before(load)
    if packed_size(type) > 4 * MAX_EXPANSION:
        raise error_at(load, f"{type} is too large to load at once")
    handle, *address = load.args
    moving = 0 if handle.type.parts[:1] in ((I8,), (VOID,)) else 1
    result: Value = zero(load.type)
    mapped: Value = TRUE
    for start, member, path in _packed_parts(type, 0, (0,)):
        args = [handle, *address]
        args[1 + moving] = builder.offset(address[moving], start)
        pair = struct_type((member, I1))
        part = builder.intrinsic(load.intrinsic, pair, args, (member, handle.type))
        result = builder.insert_value(result, builder.extract_value(part, 0), *path)
        status = builder.extract_value(part, 1)
        mapped = status if mapped is TRUE else builder.binary("and", mapped, status)
    result = builder.insert_value(result, mapped, 1)
    load.replace_with(result)
    forward_members(result)


def _packed_parts(
    type: Type, start: int, path: tuple[int, ...]
) -> Iterator[tuple[int, Type, tuple[int, ...]]]:
    if is_padding(type) or not packed_size(type):
        return
    if isinstance(type, StructType):
        for index, offset in enumerate(packed_offsets(type)):
            yield from _packed_parts(type.fields[index], start + offset, (*path, index))
    elif isinstance(type, ArrayType):
        stride = packed_size(type.element)
        for index in range(type.count):
            yield from _packed_parts(type.element, start + index * stride, (*path, index))
    else:
        yield start, type, path
