"""Fills a constant buffer from its members' names."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dxpass.analysis.shader_reflection import ConstantBuffer
from dxpass.dxil.enums import ComponentType
from dxpass.dxil.layout.cbuffer import Member
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.execute.engine.lanes import Array, DType
from dxpass.ir.diagnostics import suggestion
from dxpass.ir.layout import align_up


def filled(buffer: ConstantBuffer, values: Mapping[str, Any]) -> Array:
    """The buffer's bytes. Members that are left out are zero.

    A key is a member or a path such as `Lights[1].color`. A struct takes a dict, an array takes a
    sequence, and a matrix takes its rows, however it is stored.
    """
    label, members = buffer.resource.label, buffer.members
    if not any(member.name for member in members):
        raise ValueError(f"the members of {label} have no names, as the reflection was stripped")
    # A ConstantBuffer<T> has a T as its only member, and the keys may be T's own.
    if len(members) == 1 and members[0].members and not any(map(buffer.find, values)):
        values = {members[0].name: values}
    size = max(member.offset + member.size for member in members)
    data = np.zeros(align_up(size, ROW_BYTES), np.uint8)
    _put_members(data, buffer, "", values)
    return data


def _put_members(
    data: Array, buffer: ConstantBuffer, prefix: str, values: Mapping[str, Any]
) -> None:
    for name, value in values.items():
        member = buffer.find(prefix + name)
        if member is None:
            parent = buffer.find(prefix[:-1]) or buffer
            names = [each.name for each in parent.members]
            offer = suggestion(name, names) or f"; it has {', '.join(names)}"
            raise ValueError(f"{buffer.resource.label} has no member '{prefix}{name}'{offer}")
        _put(data, buffer, member, value)


def _put(data: Array, buffer: ConstantBuffer, member: Member, value: Any) -> None:
    if member.members and member.dimensions:
        if not isinstance(value, Sequence) or len(value) != member.dimensions[0]:
            raise ValueError(f"{member.declaration} takes a list of {member.dimensions[0]}")
        _put_members(
            data, buffer, "", {f"{member.name}[{at}]": item for at, item in enumerate(value)}
        )
    elif member.members:
        if not isinstance(value, Mapping):
            raise ValueError(f"{member.declaration} takes a dict of its members")
        _put_members(data, buffer, f"{member.name}.", value)
    else:
        numbers = exact_numbers(value, _dtype(member), member.declaration)
        shape = (*member.dimensions, member.rows, member.columns)
        if [size for size in numbers.shape if size != 1] != [size for size in shape if size != 1]:
            wanted = tuple(size for size in shape if size != 1)
            raise ValueError(f"{member.declaration} takes the shape {wanted}, not {numbers.shape}")
        if member.bit_width:
            _put_bits(data, member, int(numbers.item()))
            return
        starts = member.offset + np.arange(math.prod(member.dimensions)) * member.stride
        offsets = np.add.outer(starts, list(member.scalar_offsets())).reshape(-1, 1)
        encoded = numbers.reshape(-1, 1).view(np.uint8)
        data[offsets + np.arange(member.scalar_size)] = encoded


def _put_bits(data: Array, member: Member, number: int) -> None:
    """A bit-field shares its word with its neighbours, which keep their bits."""
    size = 1 << member.bit_width
    if not -size // 2 <= number < size:
        raise ValueError(f"{member.declaration} has {member.bit_width} bits, too few for {number}")
    word = data[member.offset : member.offset + member.scalar_size].view(f"u{member.scalar_size}")
    others = int(word[0]) & ~(size - 1 << member.bit_offset)
    word[0] = others | number % size << member.bit_offset


def _dtype(member: Member) -> DType:
    name = member.component.name
    if member.component in (ComponentType.I16, ComponentType.I32, ComponentType.I64):
        return np.dtype(f"i{member.scalar_size}")
    return np.dtype(f"{'f' if name[-3:-2] == 'F' else 'u'}{member.scalar_size}")


def exact_numbers(value: Any, dtype: DType, what: str) -> Array:
    """Floats are rounded to `dtype`. An integer must fit it, as signed or as unsigned."""
    given = np.asarray(value)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{what} takes numbers, not {value!r}")
    with np.errstate(all="ignore"):
        numbers = given.astype(dtype, order="C")
    if dtype.kind != "f":
        as_signed, as_unsigned = (numbers.view(f"{kind}{dtype.itemsize}") for kind in "iu")
        if (wrong := (as_signed != given) & (as_unsigned != given)).any():
            raise ValueError(
                f"{what} takes {8 * dtype.itemsize}-bit integers, not {given[wrong].flat[0]}"
            )
    return numbers
