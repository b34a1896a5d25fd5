"""The cooperative-vector operations. An access that is partly out of bounds counts as wholly so."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.dxil.linalg.components import Component, component_of
from dxpass.dxil.linalg.coopvec import (
    COOPVEC_LAYOUTS,
    INPUT_INTERPRETATIONS,
    MEMORY_INTERPRETATIONS,
    PACKED_INTERPRETATIONS,
)
from dxpass.dxil.linalg.matrix_types import MatrixType, Scope, Use
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, dtype_of, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.ops.linalg.arithmetic import (
    consecutive,
    load_elements,
    outer_product,
    product,
    write_elements,
)
from dxpass.execute.ops.linalg.numbers import convert, elements_of, from_lanes, to_lanes
from dxpass.execute.ops.linalg.teams import Spread
from dxpass.execute.resources.views import Bound


def _all_inside(buffer: Bound, addresses: Array, component: Component) -> Array:
    return np.asarray(buffer.view.reaches(addresses, component.size).all(axis=1, keepdims=True))


def _load(threads: Threads, buffer: Bound, addresses: Array, component: Component) -> Array:
    return load_elements(
        threads, buffer, addresses, _all_inside(buffer, addresses, component), component
    )


def _add(threads: Threads, buffer: Bound, addresses: Array, values: Array, to: Component) -> None:
    valid = _all_inside(buffer, addresses, to)
    write_elements(threads, buffer, addresses, valid, values, to, adds=True)


def _addresses(
    threads: Threads,
    component: Component,
    shape: tuple[int, int],
    offset: Array,
    stride: Array,
    layout: int,
) -> Array:
    spread = Spread(threads, MatrixType(component.code, *shape, Use.A, Scope.Thread))
    return spread.addresses(component.size, offset, stride, uniform(layout))


def _multiply(
    threads: Threads,
    vector: Array,
    input_unsigned: Array,
    input_kind: Array,
    buffer: Bound,
    offset: Array,
    matrix_kind: Array,
    rows: Array,
    depth: Array,
    layout: Array,
    transpose: Array,
    stride: Array,
    output_unsigned: Array,
    bias: Array | None = None,
) -> Array:
    call, shape = threads.inst, (int(rows[0]), int(depth[0]))
    inputs, weights = INPUT_INTERPRETATIONS[input_kind[0]], MEMORY_INTERPRETATIONS[matrix_kind[0]]
    result = component_of(call.type, not output_unsigned[0])
    type = call.operands[1].type
    if input_kind[0] in PACKED_INTERPRETATIONS:
        x = elements_of(vector, type, inputs, shape[1])
    else:
        x = convert(from_lanes(vector, component_of(type, not input_unsigned[0])), inputs)
    order = COOPVEC_LAYOUTS[layout[0]][int(transpose[0])]
    matrix = _load(
        threads, buffer, _addresses(threads, weights, shape, offset, stride, order), weights
    )
    addend = None if bias is None else convert(bias, result)[:, :, None]
    y = product(matrix.reshape(-1, *shape), x[:, :, None], addend, result, weights, inputs)
    return to_lanes(y[:, :, 0], result, dtype_of(call.type))


def _multiply_add(threads: Threads, *operands: Any) -> Array:
    *shared, buffer, offset, kind, output_unsigned = operands
    stored = MEMORY_INTERPRETATIONS[kind[0]]
    bias = _load(threads, buffer, consecutive(offset, threads.inst.type.lanes, stored), stored)
    arguments: list[Any] = [*shared, output_unsigned, bias]
    return _multiply(threads, *arguments)


def _accumulate_outer_product(
    threads: Threads,
    left: Array,
    right: Array,
    buffer: Bound,
    offset: Array,
    kind: Array,
    layout: Array,
    stride: Array,
) -> None:
    component = MEMORY_INTERPRETATIONS[kind[0]]
    x, y = (
        convert(from_lanes(lanes, component_of(vector.type, component.signed)), component)
        for lanes, vector in zip((left, right), threads.inst.operands[1:])
    )
    shape, order = (x.shape[1], y.shape[1]), COOPVEC_LAYOUTS[layout[0]][0]
    addresses = _addresses(threads, component, shape, offset, stride, order)
    values = outer_product(x, y, component)
    _add(threads, buffer, addresses, values.reshape(len(values), -1), component)


def _accumulate_vector(threads: Threads, vector: Array, buffer: Bound, offset: Array) -> None:
    component = component_of(threads.inst.operands[1].type)
    addresses = consecutive(offset, vector.shape[1], component)
    _add(threads, buffer, addresses, from_lanes(vector, component), component)


COOPVEC_HANDLERS: dict[OpInfo, Handler] = {
    Op.MatVecMul: _multiply,
    Op.MatVecMulAdd: _multiply_add,
    Op.OuterProductAccumulate: _accumulate_outer_product,
    Op.VectorAccumulate: _accumulate_vector,
}
