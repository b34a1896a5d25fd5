"""Moves vectors into arrays and back, so that loops can index their elements."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.linalg.components import Component, component_of, is_packed
from dxpass.ir.constants import i32, zero
from dxpass.ir.types import I32, Type
from dxpass.ir.values import Value
from dxpass.passes.linalg._element_numbers import carrier, convert, decode, encode, narrow, widen
from dxpass.rewrite.loop_builder import Array, LoopBuilder


class Elements(NamedTuple):
    array: Array
    component: Component


def take_apart(builder: LoopBuilder, vector: Value, component: Component, count: int) -> Elements:
    """A vector's elements. Lanes of another type than `component` are converted to it."""
    own = component_of(vector.type, component.signed)
    lanes = builder.array(carrier(own), vector.type.lanes)
    for lane in range(lanes.length):
        builder.put(lanes, lane, widen(builder, builder.extract_element(vector, lane), own))
    if not is_packed(vector.type, component, count):
        return converted(builder, Elements(lanes, own), component, count)
    array = builder.array(carrier(component), count)
    with builder.loop(count) as index:
        word, part = builder.divide(index, i32(component.per_lane))
        bits = builder.binary("lshr", builder.get(lanes, word), builder.scale(part, component.bits))
        builder.put(array, index, decode(builder, bits, component))
    return Elements(array, component)


def converted(builder: LoopBuilder, source: Elements, to: Component, count: int) -> Elements:
    """Cut to `count` elements, or padded with zeros."""
    given = min(count, source.array.length)
    if source.component is to and given == count:
        return source
    array = builder.array(carrier(to), count)
    with builder.loop(given) as index:
        value = builder.get(source.array, index)
        builder.put(array, index, convert(builder, value, source.component, to))
    for padding in range(given, count):
        builder.put(array, padding, zero(array.element))
    return Elements(array, to)


def put_together(builder: LoopBuilder, elements: Elements, type: Type) -> Value:
    array, component = elements
    if component.native is None:
        array = builder.array(I32, type.lanes)
        with builder.loop(type.lanes) as lane:
            first = builder.scale(lane, component.per_lane)
            word: Value = zero(I32)
            for part in range(component.per_lane):
                value = builder.get(elements.array, builder.offset(first, part))
                bits = builder.scale(encode(builder, value, component), 1 << part * component.bits)
                word = builder.offset(word, bits)
            builder.put(array, lane, word)
    values = [builder.get(array, lane) for lane in range(type.lanes)]
    return builder.vector([narrow(builder, value, type.scalar) for value in values])
