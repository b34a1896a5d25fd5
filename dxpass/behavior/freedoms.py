"""Makes a shader use the freedoms that Direct3D gives it, to see which results depend on them.

Each function wraps the handler of one instruction, or returns it if the instruction has no such
freedom. A wrapper finds its `Run` through the threads.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.behavior.trial import Run
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.families import DERIVATIVES
from dxpass.dxil.operations.precision import PRECISE
from dxpass.execute.engine.lanes import Array, padded
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import FLOAT_BINARY
from dxpass.ir.types import FloatType

# How far each operand and result of a fast operation may move, in units in the last place.
ULPS = 4
_ROUNDING_OPS = (
    *(Op.Cos, Op.Sin, Op.Tan, Op.Acos, Op.Asin, Op.Atan, Op.Hcos, Op.Hsin, Op.Htan),
    *(Op.Exp, Op.Log, Op.Sqrt, Op.Rsqrt, Op.FMad, Op.Fma, Op.Dot2, Op.Dot3, Op.Dot4),
    *(Op.FDot, Op.Dot2AddHalf, Op.WaveActiveOp, Op.WavePrefixOp, Op.WaveMultiPrefixOp),
    *DERIVATIVES,
)
# These are exact, but may give either zero and need not flush a denormal.
_CHOOSING_OPS = (Op.FMin, Op.FMax, Op.Saturate)
_LANE_READS = (Op.WaveReadLaneAt, Op.QuadReadLaneAt, Op.QuadOp)
_QUAD = 4


def is_arithmetic(inst: Instruction) -> bool:
    """Whether it computes a float that has to be rounded."""
    is_listed = inst.opcode in FLOAT_BINARY or op_of(inst) in _ROUNDING_OPS
    return is_listed and isinstance(inst.type.scalar, FloatType)


def is_fast(inst: Instruction) -> bool:
    return PRECISE not in inst.metadata and (inst.callee is not None or bool(inst.flags))


def with_rounding(inst: Instruction, handler: Handler) -> Handler:
    """Moving the operands as well covers reassociation, where a sum cancels in one order only."""

    def round_otherwise(threads: Threads, *operands: Array) -> Array:
        run = threads.state(Run)
        # In the first rounds, all results move the same way.
        if run.choices.rounding > 2:
            operands = tuple(_moved(run, each) for each in operands)
        return _moved(run, handler(threads, *operands))

    def either_zero(threads: Threads, *operands: Array) -> Array:
        return _with_either_zero(threads.state(Run), handler(threads, *operands))

    if is_arithmetic(inst) and is_fast(inst):
        return round_otherwise
    return either_zero if op_of(inst) in _CHOOSING_OPS else handler


def _moved(run: Run, value: Array) -> Array:
    if value.dtype.kind != "f":
        return value
    round = run.choices.rounding
    steps: Any = (ULPS, -ULPS)[round - 1] if round <= 2 else run.random.uniform(-1, 1, value.shape)
    if round > 2:
        steps = np.copysign(1, steps) + steps * (ULPS - 1)
    moved = (value + steps * np.spacing(np.abs(value)).astype(np.float64)).astype(value.dtype)
    return _with_either_zero(run, np.where(np.isfinite(value) & (value != 0), moved, value))


def _with_either_zero(run: Run, value: Array) -> Array:
    round = run.choices.rounding
    is_negative = round == 2 if round <= 2 else run.random.random(value.shape) < 0.5
    return np.where(value == 0, np.where(is_negative, -0.0, 0.0).astype(value.dtype), value)


def with_undefined_results(inst: Instruction, handler: Handler) -> Handler:
    def without_special_values(threads: Threads, *operands: Array) -> Any:
        """Fast arithmetic may assume that there is no NaN or infinity, and may keep a denormal."""
        result = handler(threads, *operands)
        special = np.zeros(1, bool)
        for value in (result, *operands):
            if value.dtype.kind == "f":
                found = ~np.isfinite(value)
                if value.itemsize == 4:
                    found |= (value != 0) & (np.abs(value) < np.finfo(np.float32).tiny)
                if found.ndim > result.ndim:
                    found = np.asarray(found.any(axis=1))
                special = padded(special, result.ndim) | padded(found, result.ndim)
        return threads.state(Run).undefined_where(special, result)

    def in_whole_quads(threads: Threads, *operands: Array) -> Any:
        is_broken = np.repeat(~threads.mask.reshape(-1, _QUAD).all(axis=1), _QUAD)
        return threads.state(Run).undefined_where(is_broken, handler(threads, *operands))

    def from_running_lanes(threads: Threads, value: Array, *rest: Array) -> Any:
        is_idle = handler(threads, np.ones(1, bool), *rest) == 0
        return threads.state(Run).undefined_where(is_idle, handler(threads, value, *rest))

    op = op_of(inst)
    if op in _LANE_READS:
        return from_running_lanes
    if op and "gradient" in op.traits and op.result != "v":
        return in_whole_quads
    is_float_operation = is_arithmetic(inst) or inst.opcode == "fcmp"
    return without_special_values if is_float_operation and is_fast(inst) else handler
