"""Moves vectors into arrays and back, so that loops can index their elements."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.linalg.components import Component, component_of, is_packed
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32, zero
from dxpass.ir.types import I32, Type
from dxpass.ir.values import Value
from dxpass.passes.linalg._element_numbers import carrier, convert, decode, encode, narrow, widen
from dxpass.passes.linalg.lower_matrices.arrays import (
    Array,
    divide,
    load_item,
    local_array,
    store_item,
)


class Elements(NamedTuple):
    array: Array
    component: Component


def take_apart(builder: Builder, vector: Value, component: Component, count: int) -> Elements:
    """A vector's elements. Lanes of another type than `component` are converted to it."""
    own = component_of(vector.type, component.signed)
    lanes = local_array(builder, carrier(own), vector.type.lanes)
    for lane in range(lanes.length):
        store_item(builder, lanes, lane, widen(builder, builder.extract_element(vector, lane), own))
    if not is_packed(vector.type, component, count):
        return converted(builder, Elements(lanes, own), component, count)
    array = local_array(builder, carrier(component), count)
    with builder.loop(count, at_least_once=True) as index:
        word, part = divide(builder, index, i32(component.per_lane))
        bits = builder.binary(
            "lshr", load_item(builder, lanes, word), builder.scale(part, component.bits)
        )
        store_item(builder, array, index, decode(builder, bits, component))
    return Elements(array, component)


def converted(builder: Builder, source: Elements, to: Component, count: int) -> Elements:
    """Cut to `count` elements, or padded with zeros."""
    given = min(count, source.array.length)
    if source.component is to and given == count:
        return source
    array = local_array(builder, carrier(to), count)
    with builder.loop(given, at_least_once=True) as index:
        value = load_item(builder, source.array, index)
        store_item(builder, array, index, convert(builder, value, source.component, to))
    for padding in range(given, count):
        store_item(builder, array, padding, zero(array.element))
    return Elements(array, to)


def put_together(builder: Builder, elements: Elements, type: Type) -> Value:
    array, component = elements
    if component.native is None:
        array = local_array(builder, I32, type.lanes)
        with builder.loop(type.lanes, at_least_once=True) as lane:
            first = builder.scale(lane, component.per_lane)
            word: Value = zero(I32)
            for part in range(component.per_lane):
                value = load_item(builder, elements.array, builder.offset(first, part))
                bits = builder.scale(encode(builder, value, component), 1 << part * component.bits)
                word = builder.offset(word, bits)
            store_item(builder, array, lane, word)
    values = [load_item(builder, array, lane) for lane in range(type.lanes)]
    return builder.vector([narrow(builder, value, type.scalar) for value in values])
