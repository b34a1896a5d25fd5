"""Flushes 32-bit denormals to zero in arithmetic, as GPUs do unless a function forbids it."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.dxil.operations.calls import Op, op_of
from dxpass.execute.engine.lanes import Array, unsigned
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.ir.constants import ConstantFloat
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import FLOAT_BINARY
from dxpass.ir.types import FLOAT
from dxpass.ir.values import Value

_SIGN, _EXPONENT, _FRACTION = 0x80000000, 0x7F800000, 0x007FFFFF
_OPCODES = FLOAT_BINARY | {"fcmp", "fpext", "fptrunc"}
_CLASSES = ("unary", "binary", "tertiary", "dot", "dot2", "dot3", "dot4", "dot2AddHalf")


def with_flushing(inst: Instruction, operands: tuple[Value, ...], handler: Handler) -> Handler:
    """Moves, such as loads, selects and `abs`, keep their bits."""
    if not _flushes(inst):
        return handler
    suspects = [index for index, operand in enumerate(operands) if _may_be_denormal(operand)]
    flushes_result = inst.type.scalar is FLOAT

    def run(threads: Threads, *given: Array) -> Any:
        values = list(given)
        for index in suspects:
            values[index] = flushed(values[index])
        result = handler(threads, *values)
        return flushed(result) if flushes_result else result

    return run if suspects or flushes_result else handler


def _flushes(inst: Instruction) -> bool:
    op = op_of(inst)
    is_arithmetic = op.function in _CLASSES and op is not Op.FAbs if op else inst.opcode in _OPCODES
    return is_arithmetic and inst.function.attributes.string("fp32-denorm-mode") != "preserve"


def _may_be_denormal(value: Value) -> bool:
    if value.type.scalar is not FLOAT:
        return False
    if isinstance(value, ConstantFloat):
        return not value.bits & _EXPONENT and value.bits & _FRACTION != 0
    return not (isinstance(value, Instruction) and _flushes(value))


def flushed(value: Array) -> Array:
    bits = unsigned(value)
    # Doubling drops the sign, and subtracting one sends zero to the top.
    shifted = bits + bits
    shifted -= 1
    if shifted.min() > 2 * _FRACTION:
        return value
    return np.where(bits & _EXPONENT, bits, bits & _SIGN).view(np.float32)
