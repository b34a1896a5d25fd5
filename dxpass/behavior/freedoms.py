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
from dxpass.dxil.operations.precision import is_precise, is_relaxed
from dxpass.dxil.sizes import QUAD
from dxpass.execute.engine.denormals import flushed
from dxpass.execute.engine.lanes import Array, padded
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import FLOAT_BINARY
from dxpass.ir.types import FloatType

# How far each operand and result of a fast operation may move, as a multiple of its type's epsilon.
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
_STEPS = np.array([*range(-ULPS, 0), *range(1, ULPS + 1)], np.float32)


def is_arithmetic(inst: Instruction) -> bool:
    """Whether it computes a float that has to be rounded."""
    is_listed = inst.opcode in FLOAT_BINARY or op_of(inst) in _ROUNDING_OPS
    return is_listed and isinstance(inst.type.scalar, FloatType)


def is_fast_math(inst: Instruction) -> bool:
    return not is_precise(inst) if inst.callee else is_relaxed(inst)


def with_rounding(inst: Instruction, handler: Handler) -> Handler:
    """Moving the operands as well covers reassociation, where a sum cancels in one order only."""

    def round_otherwise(threads: Threads, *operands: Array) -> Array:
        run = threads.state(Run)
        # In the first rounds, all results move the same way.
        if run.choices.rounding > 2:
            operands = tuple(_moved(run, each) for each in operands)
        return _with_either_zero(run, _moved(run, handler(threads, *operands)))

    def either_zero(threads: Threads, *operands: Array) -> Array:
        return _with_either_zero(threads.state(Run), handler(threads, *operands))

    if is_arithmetic(inst) and is_fast_math(inst):
        return round_otherwise
    return either_zero if op_of(inst) in _CHOOSING_OPS else handler


def _moved(run: Run, value: Array) -> Array:
    if value.dtype.kind != "f":
        return value
    round = run.choices.rounding
    if round <= 2:
        steps: Any = (ULPS, -ULPS)[round - 1]
    else:
        steps = _STEPS[run.random.integers(0, len(_STEPS), value.shape, np.uint8)]
    if value.itemsize == 2:
        # Halves keep their denormals, whose spacing is not in proportion to them.
        moved = (value + steps * np.spacing(np.abs(value)).astype(np.float32)).astype(value.dtype)
        return np.where(np.isfinite(value) & (value != 0), moved, value)
    return np.asarray(value * (1 + np.finfo(value.dtype).eps * steps), value.dtype)


def _with_either_zero(run: Run, value: Array) -> Array:
    if value.all():
        return value
    round = run.choices.rounding
    is_negative = round == 2 if round <= 2 else run.random.random(value.shape) < 0.5
    return np.where(value == 0, np.where(is_negative, -0.0, 0.0).astype(value.dtype), value)


def with_undefined_results(inst: Instruction, handler: Handler) -> Handler:
    def without_special_values(threads: Threads, *operands: Array) -> Any:
        """Fast arithmetic may assume that there is no NaN or infinity, and may keep a denormal."""
        result = handler(threads, *operands)
        special = _is_special(result)
        for at in suspects:
            if (found := _is_special(operands[at])).any():
                found = np.asarray(found.any(axis=1)) if found.ndim > result.ndim else found
                special = special | padded(found, result.ndim)
        return threads.state(Run).undefined_where(special, result) if special.any() else result

    def in_whole_quads(threads: Threads, *operands: Array) -> Any:
        is_broken = np.repeat(~threads.mask.reshape(-1, QUAD).all(axis=1), QUAD)
        return threads.state(Run).undefined_where(is_broken, handler(threads, *operands))

    def from_running_lanes(threads: Threads, value: Array, *rest: Array) -> Any:
        is_idle = handler(threads, np.ones(1, bool), *rest) == 0
        return threads.state(Run).undefined_where(is_idle, handler(threads, value, *rest))

    op = op_of(inst)
    if op in _LANE_READS:
        return from_running_lanes
    if op and "gradient" in op.traits and op.result != "v":
        return in_whole_quads
    # What fast arithmetic gives has been looked at already.
    suspects = [
        at
        for at, each in enumerate(inst.operands[op is not None :])
        if isinstance(each.type.scalar, FloatType)
        and not (isinstance(each, Instruction) and is_arithmetic(each) and is_fast_math(each))
    ]
    is_float_operation = is_arithmetic(inst) or inst.opcode == "fcmp"
    return without_special_values if is_float_operation and is_fast_math(inst) else handler


def _is_special(value: Array) -> Array:
    special = ~np.isfinite(value)
    return np.asarray(special | (flushed(value) != value) if value.dtype == np.float32 else special)
