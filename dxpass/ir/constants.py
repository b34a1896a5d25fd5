"""Constants. They are immutable and interned: get them from the functions here."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterable, Sequence

from dxpass.ir.interning import Interner
from dxpass.ir.types import (
    I1,
    I8,
    I32,
    ArrayType,
    FloatType,
    IntType,
    Type,
    array_type,
    member_count,
    member_type,
)
from dxpass.ir.values import UNTRACKED, Value

_FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}


class Constant(Value):
    """A value that is known before the shader runs. Equal constants are one object."""

    __slots__ = ("__weakref__",)

    def __init__(self, type: Type) -> None:
        self.type = type
        self.name = ""
        self.users = UNTRACKED


class ConstantInt(Constant):
    """`value` is the bits read as unsigned, `signed` the same bits in two's complement."""

    __slots__ = ("signed", "value")

    def __init__(self, type: IntType, value: int) -> None:
        super().__init__(type)
        self.value = value
        self.signed = value - (value >> (type.bits - 1) << type.bits)


class ConstantFloat(Constant):
    """`bits` is exact. `value` is for arithmetic: it may quiet a signalling NaN."""

    __slots__ = ("bits", "value")

    def __init__(self, type: FloatType, bits: int) -> None:
        super().__init__(type)
        self.bits = bits
        packed = bits.to_bytes(type.bits // 8, "little")
        self.value: float = struct.unpack(_FLOAT_FORMATS[type.bits], packed)[0]


class Undef(Constant):
    __slots__ = ()


class Poison(Undef):
    __slots__ = ()


class Zero(Constant):
    """`zeroinitializer`, `null` or `none`. Zero numbers are ConstantInt and ConstantFloat."""

    __slots__ = ()


class ConstantAggregate(Constant):
    """A struct, array or vector that is neither all zero nor all undef."""

    __slots__ = ("elements",)

    def __init__(self, type: Type, elements: tuple[Constant, ...]) -> None:
        super().__init__(type)
        self.elements = elements


class ConstantExpr(Constant):
    """A `getelementptr` or cast of a constant.

    It shares the `users` of the global it is built on, so that a global knows every instruction
    that reaches it.
    """

    __slots__ = ("flags", "opcode", "operands", "value_type")

    def __init__(
        self,
        opcode: str,
        type: Type,
        operands: tuple[Constant, ...],
        value_type: Type | None,
        flags: tuple[str, ...],
    ) -> None:
        super().__init__(type)
        self.users = operands[0].users
        self.opcode = opcode
        self.operands = operands
        self.value_type = value_type
        self.flags = flags


_CONSTANTS = Interner()
_interned = _CONSTANTS.get


def const_int(type: Type, value: int) -> ConstantInt:
    """`value` wraps to the type's width."""
    assert isinstance(type, IntType), f"{type} is not an integer type"
    made: ConstantInt = _interned(ConstantInt, type, value & type.mask)
    return made


_SMALL_I32 = {value: const_int(I32, value) for value in range(17)}
FALSE, TRUE = const_int(I1, 0), const_int(I1, 1)


def i32(value: int) -> ConstantInt:
    return _SMALL_I32.get(value) or const_int(I32, value)


def float_from_bits(type: Type, bits: int) -> ConstantFloat:
    made: ConstantFloat = _interned(ConstantFloat, type, bits)
    return made


def const_float(type: Type, value: float) -> ConstantFloat:
    """`value` rounded to the nearest of the type, which may be infinity."""
    assert isinstance(type, FloatType), f"{type} is not a floating-point type"
    try:
        packed = struct.pack(_FLOAT_FORMATS[type.bits], value)
    except OverflowError:
        packed = struct.pack(_FLOAT_FORMATS[type.bits], math.copysign(math.inf, value))
    return float_from_bits(type, int.from_bytes(packed, "little"))


def const_number(type: Type, value: float) -> Constant:
    """A number of any scalar type, or a vector with that number in every lane."""
    if type.lanes:
        return const_aggregate(type, [const_number(type.scalar, value)] * type.lanes)
    return const_float(type, value) if isinstance(type, FloatType) else const_int(type, int(value))


def undef(type: Type) -> Undef:
    """The undefined value of a type."""
    made: Undef = _interned(Undef, type)
    return made


def poison(type: Type) -> Poison:
    made: Poison = _interned(Poison, type)
    return made


def zero(type: Type) -> Constant:
    if isinstance(type, IntType):
        return const_int(type, 0)
    if isinstance(type, FloatType):
        return float_from_bits(type, 0)
    made: Zero = _interned(Zero, type)
    return made


def is_zero(value: Value) -> bool:
    """Whether every bit is known to be clear, which -0.0 is not."""
    if isinstance(value, ConstantInt):
        return value.value == 0
    return value.bits == 0 if isinstance(value, ConstantFloat) else isinstance(value, Zero)


def const_aggregate(type: Type, elements: Iterable[Constant]) -> Constant:
    members = tuple(elements)
    if all(map(is_zero, members)):
        return zero(type)
    first = members[0]
    if isinstance(first, Undef) and all(each.__class__ is first.__class__ for each in members):
        return poison(type) if isinstance(first, Poison) else undef(type)
    key = (ConstantAggregate, type, *map(id, members))
    made: ConstantAggregate = _CONSTANTS.add(key, ConstantAggregate(type, members))
    return made


def const_bytes(data: bytes) -> Constant:
    return const_aggregate(array_type(I8, len(data)), [const_int(I8, byte) for byte in data])


def const_expr(
    opcode: str,
    type: Type,
    operands: Sequence[Constant],
    value_type: Type | None = None,
    flags: tuple[str, ...] = (),
) -> ConstantExpr:
    key = (ConstantExpr, opcode, type, value_type, flags, *map(id, operands))
    candidate = ConstantExpr(opcode, type, tuple(operands), value_type, flags)
    made: ConstantExpr = _CONSTANTS.add(key, candidate)
    return made


def int_value(value: object) -> int | None:
    """An integer constant's unsigned value; None for anything else."""
    return value.value if isinstance(value, ConstantInt) else None


def bytes_value(value: Value | None) -> bytes | None:
    """The contents of a constant `[N x i8]` whose elements are all numbers."""
    if not isinstance(value, ConstantAggregate) or not isinstance(value.type, ArrayType):
        return None
    numbers = [item.value for item in value.elements if isinstance(item, ConstantInt)]
    whole = value.type.element is I8 and len(numbers) == len(value.elements)
    return bytes(numbers) if whole else None


def constant_member(aggregate: Constant, index: int) -> Constant:
    """One member of a constant struct, array or vector, however it is written."""
    if isinstance(aggregate, ConstantAggregate):
        return aggregate.elements[index]
    type = member_type(aggregate.type, index)
    if isinstance(aggregate, Undef):
        return poison(type) if isinstance(aggregate, Poison) else undef(type)
    assert isinstance(aggregate, Zero), "an expression has no members"
    return zero(type)


def nested_member(aggregate: Constant, path: Iterable[int]) -> Constant:
    for index in path:
        aggregate = constant_member(aggregate, index)
    return aggregate


def constant_members(aggregate: Constant) -> Sequence[Constant]:
    if isinstance(aggregate, ConstantAggregate):
        return aggregate.elements
    return [constant_member(aggregate, index) for index in range(member_count(aggregate.type))]


def map_constant(constant: Constant, change: Callable[[Constant], Constant]) -> Constant:
    """`constant` rebuilt with `change` applied to each leaf. Types must not change."""
    if isinstance(constant, ConstantAggregate):
        return const_aggregate(constant.type, [map_constant(c, change) for c in constant.elements])
    if isinstance(constant, ConstantExpr):
        operands = [map_constant(operand, change) for operand in constant.operands]
        return const_expr(
            constant.opcode, constant.type, operands, constant.value_type, constant.flags
        )
    return change(constant)
