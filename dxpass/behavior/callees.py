"""Stands in for the code that a library calls but does not have: functions and other shaders.

What a call is given counts as an output, and what it gives back is one more generated input.
"""

from __future__ import annotations

import zlib
from collections.abc import Hashable
from functools import reduce
from typing import Any

import numpy as np
from numpy.random import Generator

from dxpass.analysis.pointers import base_of
from dxpass.behavior.demands import Demand
from dxpass.behavior.numbers import draw_rows
from dxpass.behavior.trial import Run
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.layout import Layout
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.stages.exported import RESULT, passed_types
from dxpass.execute.stages.rays.single import LOGGED_CALLS
from dxpass.execute.stages.registers import Values
from dxpass.execute.stages.structs import Struct
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable
from dxpass.ir.types import VOID, PointerType

CALLS = "call of "
# The shaders that these start may change all of the payload.
_STARTING_OPS = (Op.TraceRay, Op.CallShader, Op.HitObject_TraceRay, Op.HitObject_Invoke)
_ANSWERS = 251
_MAX_ANSWER_BYTES = 1 << 20


class CallLog:
    """For each thread of a run: how often it called one function, and the first arguments."""

    def __init__(self, structs: list[Struct]) -> None:
        self._structs = structs
        self.counts = np.zeros(0, np.uint32)
        self._rows = [np.zeros((0, LOGGED_CALLS, struct.size), np.uint8) for struct in structs]

    def add(self, numbers: Array, arguments: list[Array]) -> Array:
        """The result is how many calls each thread had made before."""
        self._reach(int(numbers.max()) + 1)
        turns = self.counts[numbers]
        for kept, rows in zip(self._rows, arguments):
            # Later calls take the last place in turn, so that the very last one is compared too.
            kept[numbers, np.minimum(turns, LOGGED_CALLS - 1)] = rows
        self.counts[numbers] += 1
        return np.asarray(turns)

    def outputs(self, name: str, threads: int) -> Values:
        self._reach(threads)
        found: Values = {"count": self.counts[:, None]}
        for struct, rows in zip(self._structs, self._rows):
            found |= struct.unpacked(rows)
        return {f"{CALLS}{name}.{key}": values for key, values in found.items()}

    def _reach(self, threads: int) -> None:
        if (more := threads - len(self.counts)) > 0:
            self.counts = np.pad(self.counts, (0, more))
            self._rows = [np.pad(rows, [(0, more), (0, 0), (0, 0)]) for rows in self._rows]


class CallLogs(dict[str, CallLog]):
    """By the callee's name."""

    def outputs(self, threads: int) -> Values:
        found: Values = {}
        for name, log in self.items():
            # Overloads share a short name.
            is_unique = [*map(unmangled, self)].count(unmangled(name)) == 1
            if not name.startswith("dx.op."):
                found |= log.outputs(unmangled(name) if is_unique else name, threads)
        return found


def stand_in(call: Instruction, layout: Layout) -> Handler:
    """For a call of a function that has no body."""
    callee = call.callee
    assert callee is not None
    structs = [Struct(layout, type, key) for key, type in passed_types(callee).items()]
    result = None if call.type is VOID else Struct(layout, call.type, RESULT)
    is_pure = not {"readnone", "readonly"}.isdisjoint(callee.attributes.function)

    def answer(threads: Threads, *operands: Any) -> Any:
        run, arguments = threads.state(Run), []
        for struct, operand, value in zip(structs, operands, call.operands):
            if isinstance(value.type, PointerType):
                arguments.append(_read(threads, operand, struct))
            else:
                arguments.append(struct.as_rows(operand, threads.count))
        if is_pure:
            # Such a call may be moved, shared or dropped, so only its arguments may count.
            rows = reduce(
                lambda *pair: np.hstack(pair), arguments, np.zeros((threads.count, 0), "u1")
            )
            choices = np.array([zlib.crc32(row.tobytes()) for row in rows])
        else:
            choices = _log(threads, callee.name, structs, arguments)
            for struct, operand, value in zip(structs, operands, call.operands):
                base = base_of(value)
                is_constant = isinstance(base, GlobalVariable) and base.is_constant
                if isinstance(value.type, PointerType) and not is_constant:
                    _overwrite(threads, operand, struct, callee.name, choices, run.demands.of(base))
        if result is None:
            return None
        return result.as_lanes(_answers(run, callee.name, result, choices, run.demands.of(call)))

    return answer


def with_changed_payload(inst: Instruction, handler: Handler, layout: Layout) -> Handler:
    """Otherwise a pass could forward a payload's value across the call, and go unnoticed."""
    op, pointer = op_of(inst), inst.operands[-1].type if inst.operands else None
    if op not in _STARTING_OPS or not isinstance(pointer, PointerType) or pointer.pointee is None:
        return handler
    struct, name = Struct(layout, pointer.pointee, "payload"), f"dx.op.{op}"
    key = name, *[(member.dtype.str, member.shape) for member in struct.members]

    def start_shaders(threads: Threads, *operands: Any) -> Any:
        result = handler(threads, *operands)
        demand = threads.state(Run).demands.of(base_of(inst.operands[-1]))
        _overwrite(threads, operands[-1], struct, key, _log(threads, name, [], []), demand)
        return result

    return start_shaders


def _read(threads: Threads, pointer: Array, struct: Struct) -> Array:
    if not struct.size:
        return np.zeros((threads.count, 0), np.uint8)
    return threads.variables.read_bytes(pointer, struct.size)


def _log(threads: Threads, name: str, structs: list[Struct], arguments: list[Array]) -> Array:
    """A number for each lane, which tells this call from the others."""
    logs, numbers = threads.state(CallLogs), threads.state(Run).numbers.astype(np.int64)
    if name not in logs:
        logs[name] = CallLog(structs)
    lanes = np.flatnonzero(threads.mask)
    numbers[lanes] += 37 * logs[name].add(numbers[lanes], [rows[lanes] for rows in arguments])
    return np.asarray(numbers)


def _overwrite(
    threads: Threads, pointer: Array, struct: Struct, key: Hashable, choices: Array, demand: Demand
) -> None:
    if struct.size:
        answers = _answers(threads.state(Run), key, struct, choices, demand)
        threads.variables.write_bytes(pointer, answers)


def _answers(run: Run, key: Hashable, struct: Struct, choices: Array, demand: Demand) -> Array:
    count = max(2, min(_ANSWERS, _MAX_ANSWER_BYTES // max(1, struct.size)))

    def make(random: Generator) -> Array:
        return draw_rows(random, run.trial.style, demand, struct, count)

    names = tuple(member.key for member in struct.members)
    return np.asarray(run.trial.input((key, names, struct.size), make)[choices % count])
