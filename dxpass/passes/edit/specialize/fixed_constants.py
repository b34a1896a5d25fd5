"""Turns settings such as `Quality=2` and `b0+16=0.5` into bytes of a constant buffer."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dxpass.analysis.constant_reads import ConstantRead
from dxpass.analysis.shader_reflection import ConstantBuffer
from dxpass.dxil.enums import ComponentType, ResourceClass
from dxpass.dxil.layout.cbuffer import Member
from dxpass.dxil.model.registers import parse_register
from dxpass.dxil.model.resources import Resource
from dxpass.ir.constants import const_float, int_value
from dxpass.ir.diagnostics import error_at, suggestion
from dxpass.ir.module import Module
from dxpass.ir.types import DOUBLE, FLOAT, HALF, FloatType

_OFFSET = re.compile(r"\d{1,10}|0x[\dA-Fa-f]{1,8}", re.ASCII)
_FLOAT_SUFFIX = re.compile(r"(?<=[\d.])[fhl]$", re.IGNORECASE)
_FLOATS = {2: HALF, 4: FLOAT, 8: DOUBLE}
# A constant buffer holds 64 KiB.
_MOST_SCALARS = 1 << 15
_BOOLS = {"false": "0", "true": "1"}
_COMPONENTS = {letter: index % 4 for index, letter in enumerate("xyzwrgba")}


class _Scalar(NamedTuple):
    offset: int
    size: int
    is_float: bool
    is_bool: bool = False
    bit_offset: int = 0
    bit_width: int = 0


class FixedByte(NamedTuple):
    """`mask` has the bits that are fixed, which is all of them except in a bit-field."""

    value: int
    mask: int


class _Place(NamedTuple):
    register: tuple[ResourceClass, int, int]
    offset: int


def _place(key: str) -> _Place | None:
    """What `b0+16` says; None for a member's name."""
    start, _, offset = map(str.strip, key.partition("+"))
    register = parse_register(start)
    if register is None or not _OFFSET.fullmatch(offset):
        return None
    return _Place(register, int(offset, 16 if "x" in offset else 10))


def _starts_at(resource: Resource, place: _Place) -> bool:
    return (resource.resource_class, resource.space, resource.lower_bound) == place.register


def choose_buffer(module: Module, buffers: list[ConstantBuffer], key: str) -> ConstantBuffer:
    """The one buffer that a setting's key refers to."""
    place = _place(key)
    if place:
        found = [buffer for buffer in buffers if _starts_at(buffer.resource, place)]
    else:
        found = [buffer for buffer in buffers if _named(buffer, key)]
    labels = ", ".join(buffer.resource.label for buffer in found or buffers) or "none"
    if len(found) > 1:
        raise error_at(module, f"'{key}' is in {labels}; put the buffer's name and a dot before it")
    if found and found[0].resource.size != 1:
        raise error_at(module, f"{labels} is an array of buffers, which cannot be specialized")
    if found:
        return found[0]
    if place:
        register = key.partition("+")[0].strip()
        raise error_at(module, f"no constant buffer starts at {register}; the shader has {labels}")
    names = [member.name for buffer in buffers for member in buffer.members if member.name]
    advice = suggestion(key, names)
    if buffers and not names:
        advice = "; this shader has no member names, so give a register and offset, as in b0+16"
    raise error_at(module, f"no constant buffer has a member '{key}'{advice}")


def _named(buffer: ConstantBuffer, key: str) -> Member | None:
    name = buffer.resource.name
    # A `ConstantBuffer<T>` has one member, with the buffer's own name.
    for path in (key, key.removeprefix(f"{name}."), f"{name}.{key}"):
        if member := buffer.find(path):
            return member
        whole, _, letter = path.rpartition(".")
        vector = buffer.find(whole) if letter in _COMPONENTS else None
        is_vector = vector and vector.rows == 1 and not (vector.members or vector.dimensions)
        if vector and is_vector and _COMPONENTS[letter] < vector.columns:
            start = list(vector.scalar_offsets())[_COMPONENTS[letter]]
            return vector._replace(offset=vector.offset + start, columns=1)
    return None


def _scalars(member: Member, base: int = 0) -> Iterator[_Scalar]:
    """In the order of an HLSL initializer."""
    kind = member.component
    for element in range(math.prod(member.dimensions) if member.element_size else 0):
        start = base + member.offset + element * member.stride
        for inner in member.members:
            yield from _scalars(inner, start)
        for at in () if member.members else member.scalar_offsets():
            is_float, is_bool = "F" in kind.name, kind is ComponentType.I1
            bits = member.bit_offset, member.bit_width
            yield _Scalar(start + at, member.scalar_size, is_float, is_bool, *bits)


def _declared_at(members: tuple[Member, ...], offset: int, base: int = 0) -> _Scalar | None:
    for member in members:
        if 0 <= (distance := offset - base - member.offset) < member.size:
            start = base + distance // member.stride * member.stride
            if member.members:
                found = _declared_at(member.members, offset, start + member.offset)
            else:
                # A place stands for the whole number that holds any bit-fields.
                scalars = _scalars(member._replace(dimensions=(), bit_offset=0, bit_width=0), start)
                found = next((scalar for scalar in scalars if scalar.offset == offset), None)
            if found:
                return found
    return None


def _scalar_at(buffer: ConstantBuffer, reads: list[ConstantRead], offset: int) -> _Scalar | None:
    """Without reflection the layout is only a guess, and how the code reads it comes first."""
    declared = _declared_at(buffer.members, offset)
    if any(member.name for member in buffer.members):
        return declared
    seen = [
        _Scalar(offset, read.size, isinstance(read.value.type, FloatType))
        for read in reads
        if (index := int_value(read.position)) is not None
        and index * read.stride + read.within == offset
    ]
    return declared if not seen or declared in seen else seen[0]


def _targets(
    buffer: ConstantBuffer, reads: list[ConstantRead], key: str, count: int
) -> list[_Scalar]:
    """Raises ValueError unless the key has room for exactly this many numbers."""
    place = _place(key)
    if place is None:
        member = _named(buffer, key)
        assert member is not None
        scalars = list(islice(_scalars(member), _MOST_SCALARS))
        if len(scalars) != count:
            wanted = f"{len(scalars)} numbers, with commas between" if scalars[1:] else "one number"
            raise ValueError(f"{member.declaration} takes {wanted}")
        return scalars
    scalars, offset = [], place.offset
    for _ in range(count):
        scalar = _scalar_at(buffer, reads, offset)
        if scalar is None:
            raise ValueError(f"no number starts at byte {offset} of {buffer.resource.label}")
        scalars.append(scalar)
        offset += scalar.size
    return scalars


def _encoded(scalar: _Scalar, text: str) -> list[FixedByte]:
    text, bits = _BOOLS.get(text, text), scalar.bit_width or 8 * scalar.size
    try:
        number = (
            float(_FLOAT_SUFFIX.sub("", text)) if scalar.is_float else int(text.rstrip("uU"), 0)
        )
    except ValueError:
        wanted = (
            "a number" if scalar.is_float else "true or false" if scalar.is_bool else "an integer"
        )
        raise ValueError(f"'{text}' is not {wanted}") from None
    if isinstance(number, float):
        rounded = const_float(_FLOATS[scalar.size], number)
        fits, number = math.isinf(rounded.value) == math.isinf(number), rounded.bits
    else:
        fits = number in (0, 1) if scalar.is_bool else -(1 << bits - 1) <= number < 1 << bits
    if not fits:
        raise ValueError(f"{text} does not fit in {'a bool' if scalar.is_bool else f'{bits} bits'}")
    mask = (1 << bits) - 1 << scalar.bit_offset
    value = number << scalar.bit_offset & mask
    return [FixedByte(value >> at & 0xFF, mask >> at & 0xFF) for at in range(0, 8 * scalar.size, 8)]


def fixed_bytes(
    module: Module, buffer: ConstantBuffer, reads: list[ConstantRead], settings: dict[str, str]
) -> dict[int, FixedByte]:
    """Each byte that the settings fix, by its offset."""
    fixed: dict[int, FixedByte] = {}
    for key, text in settings.items():
        texts = [item.strip() for item in text.split(",")]
        try:
            for scalar, item in zip(_targets(buffer, reads, key, len(texts)), texts):
                for at, byte in enumerate(_encoded(scalar, item), scalar.offset):
                    old = fixed.get(at, FixedByte(0, 0))
                    if (old.value ^ byte.value) & old.mask & byte.mask:
                        raise ValueError(f"byte {scalar.offset} is fixed to another value already")
                    fixed[at] = FixedByte(old.value | byte.value, old.mask | byte.mask)
        except ValueError as fault:
            raise error_at(module, f"cannot specialize '{key}': {fault}") from None
    return fixed
