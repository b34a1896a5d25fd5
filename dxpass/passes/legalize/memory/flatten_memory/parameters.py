"""Works out what a pointer parameter points to, where modern IR no longer says."""

from __future__ import annotations

from math import gcd

from dxpass.ir.diagnostics import error_at
from dxpass.ir.layout import DataLayout
from dxpass.ir.types import (
    I32,
    ArrayType,
    PointerType,
    StructType,
    Type,
    array_type,
    int_type,
    struct_type,
)
from dxpass.ir.values import Argument
from dxpass.passes.legalize.memory._storage.contents import collapsed
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.pointees import attribute_type
from dxpass.passes.legalize.memory._storage.shapes import width_of

_SIZE_ATTRIBUTE = "dereferenceable("


def parameter_type(
    argument: Argument, spans: list[tuple[Offset, Type]], layout: DataLayout
) -> Type:
    """The stated type, or else one that holds every access at its own offset."""
    assert isinstance(argument.type, PointerType)
    stepped = [
        user.value_type
        for user in argument.users
        if isinstance(user.value_type, ArrayType | StructType) and len(user.operands) > 2
    ]
    if stated := argument.type.pointee or attribute_type(argument) or next(iter(stepped), None):
        return stated if argument.type.pointee else collapsed(stated)
    if not spans:
        return I32
    size = max(offset.constant + layout.size_of(type) for offset, type in spans)
    is_indexed = any(offset.terms for offset, _ in spans)
    if stated_size := _stated_size(argument):
        size = max(size, stated_size)
    elif is_indexed:
        # Any length serves, since only constant indices are held against it.
        size = max(size, 2 * max(offset.period for offset, _ in spans))
    if any(offset.constant < 0 and not offset.terms for offset, _ in spans):
        raise error_at(argument, f"parameter {argument.index + 1} is accessed before its start")
    element = max((type for _, type in spans), key=layout.size_of)
    for unit in (element, element.scalar):
        stride = layout.size_of(unit)
        if all(_fits(offset, type, unit, stride) for offset, type in spans):
            whole = size <= stride and not is_indexed
            return unit if whole else array_type(unit, -(-size // stride))
    return (not is_indexed and _struct_of(spans, layout)) or _words(spans, size)


def _stated_size(argument: Argument) -> int:
    words = argument.function.attributes.param(argument.index)
    sizes = [word[len(_SIZE_ATTRIBUTE) : -1] for word in words if word.startswith(_SIZE_ATTRIBUTE)]
    return int(sizes[0]) if sizes and sizes[0].isdecimal() else 0


def _fits(offset: Offset, type: Type, unit: Type, stride: int) -> bool:
    step = stride if type is unit else width_of(unit)
    return type.scalar is unit.scalar and gcd(offset.constant, offset.period) % step == 0


def _struct_of(spans: list[tuple[Offset, Type]], layout: DataLayout) -> Type | None:
    """A struct of just these members, if that puts each one where it is."""
    members = sorted({(offset.constant, type): None for offset, type in spans}, key=lambda m: m[0])
    type = struct_type([member for _, member in members])
    return type if layout.field_offsets(type) == [start for start, _ in members] else None


def _words(spans: list[tuple[Offset, Type]], size: int) -> Type:
    step = gcd(4, *[n for at, type in spans for n in (at.constant, at.period, width_of(type))])
    return array_type(int_type(8 * step), -(-size // step))
