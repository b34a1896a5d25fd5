"""Checks for the instructions that can give a NaN although none of their operands is one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce

from dxpass import Builder, Instruction
from dxpass.dxil import Op, emit, op_of, target_of
from dxpass.ir import (
    DOUBLE,
    FLOAT,
    HALF,
    I32,
    Constant,
    ConstantFloat,
    Value,
    const_number,
    vector_type,
)
from dxpass.passes.instrument.log_layout import ARITHMETIC, ARITHMETIC_BASE, Fault
from dxpass.passes.instrument.log_writer import Check

_FLOATS = (HALF, FLOAT, DOUBLE)
# These only pass on a NaN, which was made in this thread or in another.
_PASSING = (
    *(Op.FAbs, Op.Saturate, Op.FMin, Op.FMax, Op.Round_ne, Op.Round_ni, Op.Round_pi, Op.Round_z),
    *(Op.WaveReadLaneAt, Op.WaveReadLaneFirst, Op.QuadReadLaneAt, Op.QuadOp),
    *(Op.LegacyDoubleToFloat, Op.TempRegLoad, Op.MinPrecXRegLoad, Op.LoadOutputControlPoint),
)
_FAULTS = (Fault.NAN_0, Fault.NAN_1, Fault.NAN_2, Fault.NAN_3)
# What a shader is given, such as a payload or a record, is read through one of these.
_GIVING_POINTERS = (Op.GetMeshPayload, Op.GetNodeRecordPtr)


def nan_checks(code: list[Instruction]) -> Iterator[Check]:
    for inst in code:
        subject = _subject(inst) if inst.type.scalar in _FLOATS and inst.users else None
        if subject is None:
            continue
        operands = [each for each in inst.operands if each.type.scalar in _FLOATS]
        shown = [] if any(each.type.lanes for each in operands) else operands[:3]
        is_read = not operands and inst.opcode != "bitcast"
        fault = Fault.NAN_READ if is_read else _FAULTS[len(shown)]
        yield Check(inst, fault, subject, partial(_made_nan, inst, operands, shown), after=True)


def _subject(inst: Instruction) -> int | None:
    """The log's number for the operation; None if a NaN cannot start there."""
    op = op_of(inst.operands[0] if inst.opcode == "extractvalue" else inst)
    if op:
        return None if op in _PASSING else op.code
    if inst.opcode == "load" and not _is_given(inst.operands[0]):
        return None
    return ARITHMETIC_BASE + ARITHMETIC.index(inst.opcode) if inst.opcode in ARITHMETIC else None


def _is_given(pointer: Value) -> bool:
    """Whether it leads to data that another shader may have written."""
    seen = set()
    while isinstance(pointer, Instruction) and pointer not in seen:
        seen.add(pointer)
        if pointer.opcode not in ("getelementptr", "bitcast"):
            return op_of(pointer) in _GIVING_POINTERS
        pointer = pointer.operands[0]
    return not isinstance(pointer, Instruction | Constant)


def _made_nan(
    inst: Instruction, operands: list[Value], shown: list[Value], b: Builder
) -> tuple[Value, Callable[[Builder], Sequence[Value]]]:
    variables = [each for each in dict.fromkeys(operands) if not isinstance(each, Constant)]
    made = _is_nan(b, inst)
    for operand in variables:
        if operand.type.lanes == inst.type.lanes:
            made = b.binary("and", made, b.binary("xor", _is_nan(b, operand), 1))
    made = _any(b, made)
    for operand in variables:
        if operand.type.lanes != inst.type.lanes:
            made = b.binary("and", made, b.binary("xor", _any(b, _is_nan(b, operand)), 1))
    return made, lambda b: [_bits(b, each) for each in shown]


def _is_nan(b: Builder, value: Value) -> Value:
    """By its bits: under fast math, a driver may take any comparison with a NaN to be false."""
    lanes = value.type.lanes
    if lanes == 1 or (lanes and not target_of(b.module).has_native_vectors):
        # An older library keeps vectors in memory, but cannot compute with them.
        flags = [_is_nan(b, b.extract_element(value, lane)) for lane in range(lanes)]
        return reduce(partial(b.binary, "or"), flags)
    return b.compare("ugt", b.binary("and", _bits(b, value), 0x7FFFFFFF), 0x7F800000)


def _bits(b: Builder, value: Value) -> Value:
    """Those of the nearest float. A NaN stays one, whatever its width."""
    lanes = value.type.lanes
    single, word = (vector_type(each, lanes) if lanes else each for each in (FLOAT, I32))
    if isinstance(value, Constant) and not isinstance(value, ConstantFloat):
        return const_number(word, 0)
    widened = b.cast("fpext" if value.type.scalar is HALF else "fptrunc", value, single)
    return b.cast("bitcast", widened, word)


def _any(b: Builder, flags: Value) -> Value:
    return emit(b, Op.VectorReduceOr, flags) if flags.type.lanes else flags
