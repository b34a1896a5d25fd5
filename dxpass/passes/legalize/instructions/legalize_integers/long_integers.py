"""Computes integers of over 64 bits in 32-bit words.

LLVM makes them when it moves several fields as one number, and for the closed form of a sum.
"""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.dxil.model.target import target_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, TRUE, Constant, i32, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function
from dxpass.ir.types import I32, I64, IntType, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter
from dxpass.rewrite.splitting.splitter import Splitter

_WORD = 32
_LONGEST_PRODUCT = 1024
_ZERO = i32(0)


def split_long_integers(function: Function) -> None:
    _WordSplitter(function).run(lambda inst: any(_is_long(v.type) for v in (inst, *inst.operands)))


def _is_long(type: Type) -> bool:
    return isinstance(type, IntType) and type.bits > 64


def _word_count(type: Type) -> int:
    return -(-scalar_bits(type) // _WORD)


class _WordSplitter(Splitter):
    """The lowest word comes first. The spare bits of the last are always zero."""

    def part_types(self, type: Type) -> Sequence[Type]:
        return [I32] * _word_count(type)

    def constant_parts(self, constant: Constant) -> Sequence[Value]:
        number = int_value(constant) or 0
        return [i32(number >> _WORD * index) for index in range(_word_count(constant.type))]

    def extractions(self, value: Value) -> list[Instruction]:
        raise error_at(self.function, f"DXIL has no {value.type}: use 16, 32 or 64 bits")

    def assemble(self, builder: Builder, type: Type, parts: Sequence[Value]) -> Value:
        raise AssertionError("every user of a long integer is split or refused")

    def split(self, inst: Instruction) -> None:
        e = Emitter(inst, target_of(self.module))
        if inst.opcode == "icmp":
            inst.replace_uses_with(self._compare(e, inst.predicate, *inst.operands))
            return
        words = self._compute(e, inst)
        if not _is_long(inst.type):
            low = e.resize(words[0], inst.type)
            if scalar_bits(inst.type) > _WORD:
                low = e.math("or", low, e.math("shl", e.resize(words[1], inst.type), _WORD))
            inst.replace_uses_with(low)
            return
        if used := scalar_bits(inst.type) % _WORD:
            words[-1] = e.math("and", words[-1], (1 << used) - 1)
        self.known[inst] = words

    def _compute(self, e: Emitter, inst: Instruction) -> list[Value]:
        opcode, operands, count = inst.opcode, inst.operands, _word_count(inst.type)
        is_copy = opcode in ("freeze", "bitcast") and operands[0].type is inst.type
        if is_copy or opcode in ("trunc", "zext", "sext"):
            return self._extended(e, operands[0], count, signed=opcode == "sext")
        if opcode == "select":
            return [e.select(operands[0], a, b) for a, b in zip(*map(self.parts, operands[1:]))]
        if opcode in ("and", "or", "xor"):
            return [_bitwise(e, opcode, a, b) for a, b in zip(*map(self.parts, operands))]
        if opcode in ("add", "sub"):
            return _sum(e, opcode, *map(self.parts, operands))
        if opcode == "mul" and scalar_bits(inst.type) <= _LONGEST_PRODUCT:
            return _product(e, *map(self.parts, operands))
        if opcode in ("shl", "lshr", "ashr") and (amount := int_value(operands[1])) is not None:
            words = self._extended(e, operands[0], 2 * count + 1, signed=opcode == "ashr")
            start = min(amount, count * _WORD) * (-1 if opcode == "shl" else 1)
            return [_word_at(e, words, start + index * _WORD) for index in range(count)]
        long = next(value.type for value in (inst, *operands) if _is_long(value.type))
        raise error_at(inst, f"DXIL has no {long}, and this `{opcode}` cannot do without it")

    def _extended(self, e: Emitter, value: Value, count: int, *, signed: bool) -> list[Value]:
        bits = scalar_bits(value.type)
        if _is_long(value.type):
            words = list(self.parts(value))
        else:
            words = [e.resize(value, I32)]
            words += [e.resize(e.math("lshr", value, _WORD), I32)] if bits > _WORD else []
        fill: Value = _ZERO
        if signed:
            if spare := -bits % _WORD:
                words[-1] = e.math("ashr", e.math("shl", words[-1], spare), spare)
            fill = e.math("ashr", words[-1], _WORD - 1)
        return (words + [fill] * count)[:count]

    def _compare(self, e: Emitter, predicate: str, left: Value, right: Value) -> Value:
        count, signed = _word_count(left.type), predicate[0] == "s"
        sides = [self._extended(e, side, count, signed=signed) for side in (left, right)]
        if predicate in ("eq", "ne"):
            differences = (e.math("xor", a, b) for a, b in zip(*sides))
            return e.compare(predicate, e.fold("or", differences), 0)
        result: Value = TRUE if predicate[2] == "e" else FALSE
        for index, (a, b) in enumerate(zip(*sides), 1):
            order = (predicate[0] if index == count else "u") + predicate[1] + "t"
            result = e.select(e.compare("eq", a, b), result, e.compare(order, a, b))
        return result


def _bitwise(e: Emitter, opcode: str, a: Value, b: Value) -> Value:
    if _ZERO in (a, b):
        return _ZERO if opcode == "and" else b if a is _ZERO else a
    return e.math(opcode, a, b)


def _word_at(e: Emitter, words: list[Value], bit: int) -> Value:
    """The 32 bits from this one up. Those below the first word are zero."""
    index, shift = divmod(bit, _WORD)
    low, high = (words[at] if at >= 0 else _ZERO for at in (index, index + 1))
    if not shift:
        return low
    lower = low if low is _ZERO else e.math("lshr", low, shift)
    upper = high if high is _ZERO else e.math("shl", high, _WORD - shift)
    return _bitwise(e, "or", lower, upper)


def _sum(e: Emitter, opcode: str, left: list[Value], right: list[Value]) -> list[Value]:
    words: list[Value] = []
    carry: Value = FALSE
    for a, b in zip(left, right):
        total = e.math(opcode, e.math(opcode, a, b), e.resize(carry, I32))
        words.append(total)
        wrapped = e.compare("ult" if opcode == "add" else "ugt", total, a)
        carry = e.select(e.compare("eq", total, a), carry, wrapped)
    return words


def _product(e: Emitter, left: list[Value], right: list[Value]) -> list[Value]:
    words: list[Value] = [_ZERO] * len(left)
    for row, a in enumerate(left):
        carry = e.resize(_ZERO, I64)
        for at, b in enumerate(right[: len(left) - row], row):
            total = e.math("mul", e.resize(a, I64), e.resize(b, I64))
            total = e.math("add", e.math("add", total, e.resize(words[at], I64)), carry)
            words[at], carry = e.resize(total, I32), e.math("lshr", total, _WORD)
    return words
