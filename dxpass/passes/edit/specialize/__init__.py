"""Replaces reads of a constant buffer with the values that the user fixes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dxpass.analysis.constant_reads import ConstantRead, constant_reads
from dxpass.analysis.resource_map import resource_map
from dxpass.analysis.shader_reflection import ConstantBuffer, reflection
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.builder import Builder
from dxpass.ir.constants import (
    Constant,
    const_float,
    const_int,
    float_from_bits,
    int_value,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module
from dxpass.ir.types import FLOAT, FloatType, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.edit.specialize.bit_fields import fold_extractions
from dxpass.passes.edit.specialize.dynamic_reads import Reach
from dxpass.passes.edit.specialize.fixed_constants import FixedByte, choose_buffer, fixed_bytes


class _Fixed(NamedTuple):
    """The fixed bits of a read, and the mask of those that still come from the buffer."""

    value: Constant
    free_bits: int


@module_pass("specialize", requires="dxil")
def specialize(module: Module, cx: Context, /, **settings: str) -> None:
    """Fix constant-buffer members, by name or by place: specialize<Quality=2;b0+16=0.5>.

    A name may be a path, as in Scene.Lights[1].color.y; a place may have a space, as in
    b2:space1+4. A vector, matrix, array or struct takes all its numbers, with commas between.
    Follow it with default<O2>.
    """
    if not settings:
        raise error_at(module, "say what to fix, as in specialize<Quality=2;b0+16=0.5>")
    # Every setting is checked before anything changes.
    changes = []
    for buffer, reads, fixed in fixed_buffers(module, cx, settings):
        reach = Reach(buffer, cx)
        changes += [(x, values) for x in reads if (values := _fixed_values(x, fixed, reach))]
    for read, values in changes:
        _replace(read, values)
    cx.count("reads replaced", len(changes))


def fixed_buffers(
    module: Module, cx: Context, settings: Mapping[str, str]
) -> Iterator[tuple[ConstantBuffer, list[ConstantRead], dict[int, FixedByte]]]:
    """Each constant buffer that the settings name, with its reads and the bytes that they fix."""
    buffers = cx.get(reflection, module).constant_buffers
    tracer = cx.get(resource_map, module)
    by_buffer: dict[int, dict[str, str]] = {}
    for key, text in settings.items():
        by_buffer.setdefault(buffers.index(choose_buffer(module, buffers, key)), {})[key] = text
    for index, chosen in by_buffer.items():
        reads = constant_reads(tracer, buffers[index].resource)
        yield buffers[index], reads, fixed_bytes(module, buffers[index], reads, chosen)


def _fixed_values(
    read: ConstantRead, fixed: dict[int, FixedByte], reach: Reach
) -> dict[int, _Fixed]:
    """What the read gives for each position that leads to fixed bytes."""
    known = int_value(read.position)
    if known is None:
        indices = reach.among(read, sorted({at // read.stride for at in fixed}))
    else:
        indices = [known]
    values = {}
    for index in indices:
        start = index * read.stride + read.within
        found = [fixed[at] for at in range(start, start + read.size) if at in fixed]
        if len(found) == read.size and start % read.size == 0:
            free_bits = int.from_bytes(bytes(byte.mask ^ 0xFF for byte in found), "little")
            if free_bits and isinstance(read.value.type, FloatType):
                raise error_at(
                    read.value, f"this reads the bit-fields at offset {start} as a float"
                )
            number = _number(read.value.type, bytes(byte.value for byte in found))
            values[index] = _Fixed(number, free_bits)
        elif found and known is not None:
            message = (
                f"this reads {read.size} bytes at offset {start}, of which only some are fixed"
            )
            raise error_at(read.value, message)
    return values


def _number(type: Type, data: bytes) -> Constant:
    bits = int.from_bytes(data, "little")
    if not isinstance(type, FloatType):
        return const_int(type, bits)
    if scalar_bits(type) < 8 * len(data):
        # A minimum-precision number is stored as a `float`.
        return const_float(type, float_from_bits(FLOAT, bits).value)
    return float_from_bits(type, bits)


def _replace(read: ConstantRead, values: dict[int, _Fixed]) -> None:
    is_known = int_value(read.position) is not None
    if is_known:
        [only] = values.values()
        if not only.free_bits:
            read.value.replace_uses_with(only.value)
            return
        fold_extractions(read.value, int_value(only.value) or 0, only.free_bits)
    users = list(read.value.users)
    builder = Builder.after(read.value)
    chosen: Value = read.value
    for index, fixed in values.items():
        value: Value = fixed.value
        if fixed.free_bits:
            value = builder.binary("or", builder.binary("and", read.value, fixed.free_bits), value)
        if not is_known:
            value = builder.select(builder.compare("eq", read.position, index), value, chosen)
        chosen = value
    for user in users:
        user.set_operands([chosen if old is read.value else old for old in user.operands])
