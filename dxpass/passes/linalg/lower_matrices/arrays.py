"""Arrays of scalars that are indexed at run time, and the arithmetic of their indices."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt, i32, int_value
from dxpass.ir.types import Type, array_type, scalar_bits
from dxpass.ir.values import Value

ZERO = i32(0)


class Array(NamedTuple):
    """Scalars in a variable. Indices count from `start`."""

    pointer: Value
    element: Type
    length: int
    start: Value = ZERO


def local_array(builder: Builder, element: Type, length: int) -> Array:
    pointer = builder.alloca(array_type(element, length), scalar_bits(element) // 8)
    return Array(pointer, element, length)


def load_item(builder: Builder, array: Array, index: Value | int) -> Value:
    pointer = _item(builder, array, index)
    return builder.load(array.element, pointer, scalar_bits(array.element) // 8)


def store_item(builder: Builder, array: Array, index: Value | int, value: Value) -> None:
    builder.store(value, _item(builder, array, index), scalar_bits(array.element) // 8)


def _item(builder: Builder, array: Array, index: Value | int) -> Value:
    steps = [ZERO, builder.offset(array.start, index)]
    return builder.gep(array_type(array.element, array.length), array.pointer, steps)


def times(builder: Builder, left: Value, right: Value) -> Value:
    if isinstance(left, ConstantInt):
        left, right = right, left
    if isinstance(right, ConstantInt):
        return builder.scale(left, right.value) if right.value else right
    return builder.binary("mul", left, right)


def quotient(builder: Builder, value: Value, divisor: Value) -> Value:
    if isinstance(value, ConstantInt) and isinstance(divisor, ConstantInt):
        return i32(value.value // divisor.value)
    return value if int_value(divisor) == 1 else builder.binary("udiv", value, divisor)


def divide(builder: Builder, value: Value, divisor: Value) -> tuple[Value, Value]:
    """The quotient and the remainder."""
    rest = ZERO if int_value(divisor) == 1 else builder.binary("urem", value, divisor)
    return quotient(builder, value, divisor), rest
