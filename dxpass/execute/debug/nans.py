"""`--trap-nan`: stops at the instruction that first makes a NaN or an infinity."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.dxil.linalg.matrix_types import is_matrix
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.traits import Trait
from dxpass.execute.debug.values import of_lane, spelled
from dxpass.execute.engine.handlers import QUAD_OPS
from dxpass.execute.engine.lanes import Array, is_object, padded
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import FLOAT_BINARY
from dxpass.ir.types import FloatType, PointerType, Type

_OPCODES = FLOAT_BINARY | {"fptrunc", "sitofp", "uitofp"}
_MOST_SHOWN = 16


def with_nan_trap(inst: Instruction, handler: Handler) -> Handler:
    if not _computes_floats(inst):
        return handler

    def run(threads: Threads, *operands: Any) -> Any:
        result = handler(threads, *operands)
        if result.dtype.kind == "f" and not np.isfinite(result).all():
            _check(threads, result, operands)
        return result

    return run


def _holds_floats(type: Type) -> bool:
    return isinstance(type.scalar, FloatType) or is_matrix(type)


def _computes_floats(inst: Instruction) -> bool:
    """What only reads a number, or takes it from its bits, does not make it."""
    op = op_of(inst)
    if op is None:
        return inst.opcode in _OPCODES
    types = [arg.type for arg in inst.args]
    is_reading = any(
        isinstance(type, PointerType) or (is_object(type) and not is_matrix(type)) for type in types
    )
    # CalculateLOD is among those, and rightly gives minus infinity where coordinates stand still.
    return _holds_floats(inst.type) and any(map(_holds_floats, types)) and not is_reading


def _check(threads: Threads, result: Array, operands: tuple[Array, ...]) -> None:
    has_nan = has_infinity = padded(np.zeros(1, bool), result.ndim)
    for operand in operands:
        if operand.dtype.kind == "f":
            has_nan = has_nan | _reaching(threads, np.isnan(operand), result)
            has_infinity = has_infinity | _reaching(threads, np.isinf(operand), result)
    is_made = ~has_nan & (np.isnan(result) | (np.isinf(result) & ~has_infinity))
    is_made = padded(threads.real, is_made.ndim) & is_made
    if not is_made.any():
        return
    thread, *place = map(int, np.unravel_index(is_made.argmax(), is_made.shape))
    made = threads.spread(result)[(thread, *place)]
    # Of vectors, the one lane at fault is enough.
    shown = [
        each[:, place[0]] if each.shape[1:] == result.shape[1:] and len(place) == 1 else each
        for each in operands
    ]
    inst = threads.inst
    call = f"{op_of(inst) or inst.opcode}({', '.join(_short(each, thread) for each in shown)})"
    what = "a NaN" if np.isnan(made) else "an infinity"
    where = f" in element {', '.join(map(str, place))}" if place else ""
    raise threads.error(f"it makes {what}{where}: {call} = {made}", thread)


def _reaching(threads: Threads, flags: Array, result: Array) -> Array:
    """The places of the result that flagged places of an operand may flow into."""
    op = op_of(threads.inst)
    if flags.shape[1:] != result.shape[1:] or flags.ndim > 2 or is_matrix(threads.inst.type):
        flags = padded(np.asarray(flags.reshape(len(flags), -1).any(axis=1)), result.ndim)
    if op is None or not (op.is_lane_dependent or Trait.gradient in op.traits):
        return flags
    # A helper lane's NaN is no excuse: this is where it first reaches a real pixel.
    lanes = np.arange(threads.count)
    teams = lanes // 4 if op in QUAD_OPS or Trait.gradient in op.traits else threads.first_in_wave
    in_team = np.zeros((threads.count, *flags.shape[1:]), bool)
    np.logical_or.at(in_team, teams, padded(threads.real, flags.ndim) & flags)
    return np.asarray(in_team[teams])


def _short(operand: Array, thread: int) -> str:
    value = of_lane(operand, thread)
    if isinstance(value, tuple) and len(value) > _MOST_SHOWN:
        return f"{spelled(value[:_MOST_SHOWN])[:-1]}, ...)"
    return spelled(value)
