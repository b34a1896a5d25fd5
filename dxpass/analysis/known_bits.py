"""Which bits of an integer are known, and between which bounds it lies."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from dxpass.analysis.loop_forest import Loop, loops
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.ir.constants import ConstantInt, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function
from dxpass.ir.types import IntType
from dxpass.ir.values import Value

# A trip count looks at the whole loop, so asking for each level of a deep nest would be quadratic.
_MOST_LEVELS = 16


class Known(NamedTuple):
    """`possible` has the bits that may be set, `ones` those that are. The bounds are unsigned."""

    possible: int
    ones: int
    low: int
    high: int

    def may_be(self, number: int) -> bool:
        fits_bits = number & self.possible == number and number & self.ones == self.ones
        return fits_bits and self.low <= number <= self.high


def _known(possible: int, ones: int = 0, low: int = 0, high: int | None = None) -> Known:
    """Let the bits and the bounds sharpen each other."""
    low, high = max(low, ones), possible if high is None else min(high, possible)
    varying = (1 << (low ^ high).bit_length()) - 1
    return Known(possible & (high | varying), ones | low & ~varying, low, high)


def _either(a: Known, b: Known) -> Known:
    return Known(a.possible | b.possible, a.ones & b.ones, min(a.low, b.low), max(a.high, b.high))


def _alignment(known: Known, mask: int) -> int:
    """The largest power of two that is sure to divide the value."""
    return known.possible & -known.possible or mask + 1


def _multiple(step: int, low: int, high: int, mask: int) -> Known:
    """A multiple of `step`. The bounds are from before wrapping, and hold if both wrap alike."""
    wraps_alike = low // (mask + 1) == high // (mask + 1)
    return _known(mask & -step, 0, *((low & mask, high & mask) if wraps_alike else (0, mask)))


def _add(a: Known, b: Known, mask: int) -> Known:
    if not a.possible & b.possible:
        return _known(a.possible | b.possible, a.ones | b.ones, a.low + b.low, a.high + b.high)
    step = min(_alignment(a, mask), _alignment(b, mask))
    return _multiple(step, a.low + b.low, a.high + b.high, mask)


def _sub(a: Known, b: Known, mask: int) -> Known:
    step = min(_alignment(a, mask), _alignment(b, mask))
    return _multiple(step, a.low - b.high, a.high - b.low, mask)


def _mul(a: Known, b: Known, mask: int) -> Known:
    step = _alignment(a, mask) * _alignment(b, mask)
    return _multiple(step, a.low * b.low, a.high * b.high, mask)


def _shl(a: Known, by: Known, mask: int) -> Known | None:
    if by.low != by.high or by.low >= mask.bit_length():
        return None
    bounds = (a.low << by.low, a.high << by.low) if a.high << by.low <= mask else ()
    return _known(a.possible << by.low & mask, a.ones << by.low & mask, *bounds)


def _lshr(a: Known, by: Known, mask: int) -> Known:
    if by.low != by.high or by.low >= mask.bit_length():
        return _known(mask, high=a.high)
    return Known(*[field >> by.low for field in a])


def _xor(a: Known, b: Known, mask: int) -> Known:
    ones = a.ones & ~b.possible | b.ones & ~a.possible
    return _known((a.possible | b.possible) & ~(a.ones & b.ones), ones)


# A division by zero sets every bit, so nothing is known unless the divisor cannot be zero.
_Rule = Callable[[Known, Known, int], Known | None]
_BINARY: dict[str | OpInfo, _Rule] = {
    "add": _add,
    "sub": _sub,
    "mul": _mul,
    "shl": _shl,
    "lshr": _lshr,
    "xor": _xor,
    "and": lambda a, b, _: _known(a.possible & b.possible, a.ones & b.ones, 0, min(a.high, b.high)),
    "or": lambda a, b, _: _known(a.possible | b.possible, a.ones | b.ones, 0, a.high + b.high),
    "udiv": lambda a, b, mask: _known(mask, 0, a.low // b.high, a.high // b.low) if b.low else None,
    "urem": lambda a, b, mask: _known(mask, high=min(a.high, b.high - 1)) if b.low else None,
    Op.UMin: lambda a, b, mask: _known(mask, 0, min(a.low, b.low), min(a.high, b.high)),
    Op.UMax: lambda a, b, mask: _known(mask, 0, max(a.low, b.low), max(a.high, b.high)),
}
# What each signed operation is the same as, where no operand is negative.
UNSIGNED_FORMS: dict[str | OpInfo, str | OpInfo] = {
    **{"ashr": "lshr", "sdiv": "udiv", "srem": "urem", "sext": "zext"},
    **{Op.IMin: Op.UMin, Op.IMax: Op.UMax},
}
_HIGHEST: dict[str | OpInfo, int] = {
    **{Op.Countbits: 64, Op.WaveGetLaneIndex: 127, Op.WaveGetLaneCount: 128},
    **{Op.WaveAllBitCount: 128, Op.WavePrefixBitCount: 127},
}


class KnownBits:
    """Ask with `of(value)`, for a scalar integer. Only a loop's counters are followed round it."""

    def __init__(self, function: Function, cx: Context) -> None:
        self._known: dict[Value, Known] = {}
        forest = cx.get(loops, function)
        for block in forest.order:
            loop = forest.loop_of(block)
            is_header = loop is not None and loop.header is block and loop.height <= _MOST_LEVELS
            trips = loop.max_trip_count if loop and is_header and block.phis() else None
            for inst in block.instructions():
                if not isinstance(inst.type, IntType):
                    continue
                if loop and is_header and inst.opcode == "phi":
                    found = self._counter(inst, loop, trips, inst.type.mask)
                else:
                    found = self._result(inst, inst.type.mask)
                if found is not None:
                    self._known[inst] = found

    def of(self, value: Value) -> Known:
        if isinstance(value, ConstantInt):
            return Known(value.value, value.value, value.value, value.value)
        assert isinstance(value.type, IntType)
        return self._known.get(value) or Known(value.type.mask, 0, 0, value.type.mask)

    def is_non_negative(self, value: Value) -> bool:
        return isinstance(value.type, IntType) and self.of(value).high <= value.type.mask >> 1

    def _result(self, inst: Instruction, mask: int) -> Known | None:
        op = op_of(inst)
        kind, operands = (op, inst.operands[1:]) if op else (inst.opcode, inst.operands)
        if kind in UNSIGNED_FORMS and all(map(self.is_non_negative, operands)):
            kind = UNSIGNED_FORMS[kind]
        if rule := _BINARY.get(kind):
            return rule(self.of(operands[0]), self.of(operands[1]), mask)
        if kind in ("phi", "select") and operands:
            found, *others = map(self.of, operands[1:] if kind == "select" else operands)
            for other in others:
                found = _either(found, other)
            return found
        if kind in ("zext", "trunc"):
            source = self.of(operands[0])
            return (
                source
                if source.high <= mask
                else _known(source.possible & mask, source.ones & mask)
            )
        return _known(mask, high=_HIGHEST[kind]) if kind in _HIGHEST else None

    def _counter(self, phi: Instruction, loop: Loop, trips: int | None, mask: int) -> Known | None:
        starts = [value for value, source in phi.incoming if source not in loop]
        update, *others = {value for value, source in phi.incoming if source in loop}
        if len(starts) != 1 or others or not isinstance(update, Instruction):
            return None
        if update.opcode != "add" or update.operands[0] is not phi:
            return None
        start, step = self.of(starts[0]), update.operands[1]
        if not isinstance(step, ConstantInt):
            return None
        alignment = min(_alignment(start, mask), _alignment(self.of(step), mask))
        low, high = 0, mask
        if trips is not None:
            distance = step.signed * (trips - 1)
            low, high = start.low + min(0, distance), start.high + max(0, distance)
        elif int_value(step) == 1 and (limit := _exclusive_limit(update, loop, mask)) >= start.high:
            low, high = start.low, limit
        return _multiple(alignment, low, high, mask)


def _exclusive_limit(update: Instruction, loop: Loop, mask: int) -> int:
    """The most that a counter can be if its loop goes round only where `update < n`; else -1."""
    end = loop.latches[0].terminator
    test = end.operands[0] if len(loop.latches) == 1 and end.operands else None
    if not isinstance(test, Instruction) or test.opcode != "icmp" or test.operands[0] is not update:
        return -1
    if end.opcode != "br" or end.targets[1] is loop.header:
        return -1
    return {"ult": mask - 1, "slt": (mask >> 1) - 1}.get(test.predicate, -1)


@analysis_pass(reads="body")
def known_bits(function: Function, cx: Context) -> KnownBits:
    """The known bits and the bounds of each integer."""
    return KnownBits(function, cx)
