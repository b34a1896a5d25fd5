"""LLVM's instructions on numbers. Each maker returns a function of the operands."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from dxpass.execute.engine.lanes import Array, dtype_of, saturating_cast, signed, unsigned
from dxpass.execute.engine.memory import Combine
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import SHIFTS
from dxpass.ir.types import Type, scalar_bits

_NATIVE_BITS = (8, 16, 32, 64)


def divide(a: Array, b: Array) -> Array:
    """Rounded toward zero. As in Direct3D, dividing by zero sets every bit."""
    return np.where(b == 0, ~np.zeros_like(a), (a - np.fmod(a, b)) // b)


def remainder(a: Array, b: Array) -> Array:
    return np.where(b == 0, ~np.zeros_like(a), np.fmod(a, b))


_FLOAT_BINARY: dict[str, Combine] = {
    **{"fadd": np.add, "fsub": np.subtract, "fmul": np.multiply},
    **{"fdiv": np.divide, "frem": np.fmod},
}
_BITWISE: dict[str, Combine] = {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
_UNSIGNED: dict[str, Combine] = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply},
    **{"udiv": divide, "urem": remainder, "shl": np.left_shift, "lshr": np.right_shift},
}
_SIGNED: dict[str, Combine] = {"sdiv": divide, "srem": remainder, "ashr": np.right_shift}
_RELATIONS: dict[str, Combine] = {
    **{"eq": np.equal, "ne": np.not_equal, "gt": np.greater, "ge": np.greater_equal},
    **{"lt": np.less, "le": np.less_equal},
}
_ORDERED: dict[str, Combine] = {
    **{f"o{name}": relation for name, relation in _RELATIONS.items()},
    "one": lambda a, b: (a < b) | (a > b),
    "ord": lambda a, b: (a == a) & (b == b),
    "false": lambda a, b: np.zeros_like(a < b),
}
_OPPOSITES = {
    **{"ueq": "one", "une": "oeq", "ugt": "ole", "uge": "olt", "ult": "oge", "ule": "ogt"},
    **{"uno": "ord", "true": "false"},
}


def as_signed(value: Array, bits: int) -> Array:
    """An integer of any width, in the signed type that holds it."""
    spare = 8 * value.itemsize - bits
    return signed(value) << spare >> spare if spare else signed(value)


def wrapped(value: Array, type: Type) -> Array:
    """The low bits of an integer."""
    bits, dtype = scalar_bits(type), dtype_of(type)
    if bits in _NATIVE_BITS:
        return value.astype(dtype, copy=False)
    return (value.astype(np.uint64) & np.uint64((1 << bits) - 1)).astype(dtype)


def binary(inst: Instruction) -> Combine:
    opcode, type, bits = inst.opcode, inst.type, scalar_bits(inst.type)
    if direct := _FLOAT_BINARY.get(opcode) or _BITWISE.get(opcode):
        return direct
    if opcode in _UNSIGNED and opcode not in SHIFTS and bits in _NATIVE_BITS:
        return _UNSIGNED[opcode]
    function = _UNSIGNED.get(opcode) or _SIGNED[opcode]
    read = partial(as_signed, bits=bits) if opcode in _SIGNED else unsigned
    if opcode not in SHIFTS:
        return lambda a, b: wrapped(function(read(a), read(b)), type)
    # DXIL takes a shift's amount modulo the width.
    return lambda a, b: wrapped(function(read(a), read(unsigned(b) % bits)), type)


def compare(inst: Instruction) -> Combine:
    predicate = inst.predicate
    if inst.opcode == "fcmp":
        if predicate in _ORDERED:
            return _ORDERED[predicate]
        opposite = _ORDERED[_OPPOSITES[predicate]]
        return lambda a, b: ~opposite(a, b)
    relation, bits = _RELATIONS[predicate[-2:]], scalar_bits(inst.operands[0].type)
    if predicate[0] == "s" and bits:
        return lambda a, b: relation(as_signed(a, bits), as_signed(b, bits))
    return relation


def cast(inst: Instruction) -> Combine:
    type, dtype, bits = inst.type, dtype_of(inst.type), scalar_bits(inst.operands[0].type)
    size = dtype.itemsize
    conversions: dict[str, Callable[[Array], Array]] = {
        "trunc": lambda value: wrapped(value, type),
        "sext": lambda value: wrapped(as_signed(value, bits), type),
        "sitofp": lambda value: as_signed(value, bits).astype(dtype),
        "fptosi": lambda value: wrapped(saturating_cast(value, f"i{size}"), type),
        "fptoui": lambda value: wrapped(saturating_cast(value, f"u{size}"), type),
    }
    return conversions.get(inst.opcode, lambda value: value.astype(dtype))


def bitcast(inst: Instruction) -> Combine:
    source, target = inst.operands[0].type, inst.type
    dtype = dtype_of(target)
    if source.lanes == target.lanes:
        return lambda value: value.view(dtype)

    def regroup(value: Array) -> Array:
        count, width = len(value), scalar_bits(target)
        data = np.ascontiguousarray(value).view(np.uint8).reshape(count, -1, value.itemsize)
        bits = np.unpackbits(data, axis=2, count=scalar_bits(source), bitorder="little")
        room = [(0, 0), (0, 0), (0, 8 * dtype.itemsize - width)]
        packed = np.packbits(np.pad(bits.reshape(count, -1, width), room), 2, bitorder="little")
        return packed.view(dtype).reshape((count, -1) if target.lanes else count)

    return regroup
