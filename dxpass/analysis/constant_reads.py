"""Each number that a shader reads from a constant buffer."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.analysis.handles import HandleTracer
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import member_count, scalar_bits
from dxpass.ir.values import Value

_TBUFFER_WORDS = 4


class ConstantRead(NamedTuple):
    """`value` is the `size` bytes at the offset `position * stride + within`."""

    value: Instruction
    position: Value
    stride: int
    within: int
    size: int


def constant_reads(tracer: HandleTracer, buffer: Resource) -> list[ConstantRead]:
    """Raises DxpassError if the buffer is read in a way that cannot be followed."""
    reads = []
    for use in tracer.uses(buffer):
        op = op_of(use)
        if op not in (Op.CBufferLoadLegacy, Op.CBufferLoad, Op.BufferLoad):
            raise error_at(use, f"cannot tell what this reads of {buffer.label}")
        _, handle, index, *_ = use.operands
        if tracer.resource_of(handle) is None:
            raise error_at(use, f"this may read {buffer.label} or another buffer")
        if op is Op.CBufferLoad:
            least = 2 if has_native_16bit(use.function.module) else 4
            reads.append(ConstantRead(use, index, 1, 0, max(least, scalar_bits(use.type) // 8)))
            continue
        count = _TBUFFER_WORDS if op is Op.BufferLoad else member_count(use.type)
        for user in use.users:
            if user.opcode != "extractvalue":
                raise error_at(user, f"a row of {buffer.label} is used whole; take it apart first")
            if (lane := user.indices[0]) < count:
                size = ROW_BYTES // count
                reads.append(ConstantRead(user, index, ROW_BYTES, lane * size, size))
    return reads
