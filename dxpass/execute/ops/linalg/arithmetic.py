"""What LinAlg and cooperative vectors both compute, on arrays with a matrix for each thread."""

from __future__ import annotations

from functools import partial

import numpy as np

from dxpass.dxil.linalg.components import Component, sum_component
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.resource_races import note_atomic, note_read, watched_store
from dxpass.execute.engine.threads import Threads
from dxpass.execute.ops.linalg.numbers import (
    add_bits,
    bits_dtype,
    convert,
    decode,
    encode,
    value_dtype,
)
from dxpass.execute.resources.views import Bound


def product(a: Array, b: Array, addend: Array | None, *components: Component) -> Array:
    """`components` are those of the result, `a` and `b`. Terms are added in order, each rounded."""
    wide = sum_component(*components)
    a, b = convert(a, wide), convert(b, wide)
    total = np.zeros(1, value_dtype(wide)) if addend is None else convert(addend, wide)
    for k in range(a.shape[2]):
        total = total + a[:, :, k, None] * b[:, None, k, :]
    return convert(total, components[0])


def outer_product(left: Array, right: Array, component: Component) -> Array:
    wide = sum_component(component)
    return convert(convert(left, wide)[:, :, None] * convert(right, wide)[:, None, :], component)


def consecutive(offset: Array, count: int, component: Component) -> Array:
    return np.asarray(offset[:, None] + np.arange(count) * component.size)


def _require_alignment(threads: Threads, addresses: Array, component: Component) -> None:
    unit = min(component.size, 4)
    threads.forbid(addresses % unit != 0, f"the offset or the stride is not a multiple of {unit}")


def load_elements(
    threads: Threads,
    buffer: Bound,
    addresses: Array,
    valid: Array,
    component: Component,
    leaders: Array | None = None,
) -> Array:
    """Zero where an element is not `valid` or is out of bounds. `leaders` are those of `Spread`."""
    _require_alignment(threads, addresses, component)
    inside = valid & buffer.view.reaches(addresses, component.size)
    note_read(threads, buffer, addresses, component.size, inside, leaders)
    return decode(buffer.view.memory.load(addresses, bits_dtype(component), inside), component)


def write_elements(
    threads: Threads,
    buffer: Bound,
    addresses: Array,
    valid: Array,
    values: Array,
    component: Component,
    leaders: Array | None = None,
    *,
    adds: bool,
) -> None:
    _require_alignment(threads, addresses, component)
    inside = threads.active(valid & buffer.view.reaches(addresses, component.size))
    bits = encode(values, component)
    if adds:
        note_atomic(threads, buffer, addresses, component.size, inside, adds=True)
        buffer.view.memory.update(addresses, inside, partial(add_bits, component), bits)
    else:
        watched_store(threads, buffer, [(addresses, bits)], component.size, inside, leaders)
