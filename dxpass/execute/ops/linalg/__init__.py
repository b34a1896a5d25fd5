"""The LinAlg operations, for modules that `checked_calls` has passed."""

from __future__ import annotations

from functools import partial

import numpy as np

from dxpass.dxil.linalg.components import COMPONENTS, Component, component_of, sum_component
from dxpass.dxil.linalg.matrix_types import (
    STRIDE_ALIGNMENT,
    STRIDED_LAYOUTS,
    Use,
    read_matrix_types,
)
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, dtype_of, stacked, uniform
from dxpass.execute.engine.memory import ASSOCIATIVE
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.engine.warning_log import Hazard
from dxpass.execute.ops.linalg.arithmetic import (
    consecutive,
    load_elements,
    outer_product,
    product,
    write_elements,
)
from dxpass.execute.ops.linalg.coopvec import COOPVEC_HANDLERS
from dxpass.execute.ops.linalg.numbers import (
    add_bits,
    bits_dtype,
    convert,
    decode,
    elements_of,
    encode,
    from_lanes,
    to_lanes,
)
from dxpass.execute.ops.linalg.teams import Spread
from dxpass.execute.resources.views import Bound
from dxpass.ir.types import Type, scalar_bits

_RESULT = 0


def _type(threads: Threads, position: int) -> Type:
    """Of an operand, counted from 1, or of the result."""
    return (threads.inst.operands[position] if position else threads.inst).type


def _spread(threads: Threads, position: int) -> Spread:
    types = read_matrix_types(threads.inst.function.module)
    return Spread(threads, types[_type(threads, position)])


def _scalar(threads: Threads, value: Array, to: Component) -> Array:
    """The last operand, converted."""
    return convert(from_lanes(value, component_of(_type(threads, -1), to.signed)), to)


def _elements(threads: Threads, lanes: Array, position: int, to: Component, count: int) -> Array:
    return elements_of(lanes, _type(threads, position), to, count)


def _check_multiple(threads: Threads, what: str, value: Array, unit: Array) -> None:
    if (thread := threads.first(value % np.maximum(unit, 1) != 0)) is not None:
        found, wanted = (threads.spread(each)[thread] for each in (value, unit))
        message = f"the {what} is {found}, but a GPU needs a multiple of {wanted}"
        threads.warn(Hazard.misaligned, message, thread)


def _check_alignment(
    threads: Threads, offset: Array, stride: Array, layout: Array, alignment: Array
) -> None:
    """The call promises the offset's alignment."""
    _check_multiple(threads, "matrix's offset", offset, alignment)
    unit = np.where(np.isin(layout, STRIDED_LAYOUTS), STRIDE_ALIGNMENT, 1)
    _check_multiple(threads, "matrix's stride", stride, unit)


def _load_from_buffer(threads: Threads, buffer: Bound, *place: Array) -> Array:
    to = _spread(threads, _RESULT)
    to.require_everyone()
    _check_alignment(threads, *place)
    addresses = to.addresses(to.component.size, *place[:3])
    return load_elements(threads, buffer, addresses, to.filled, to.component, to.leaders)


def _write_to_buffer(
    threads: Threads, matrix: Array, buffer: Bound, *place: Array, adds: bool
) -> None:
    own = _spread(threads, 1)
    own.require_everyone()
    _check_alignment(threads, *place)
    addresses = own.addresses(own.component.size, *place[:3])
    write_elements(
        threads,
        buffer,
        addresses,
        own.filled,
        own.slots(matrix),
        own.component,
        own.leaders,
        adds=adds,
    )


def _pointers(own: Spread, base: Array, component: Component, *place: Array) -> Array:
    own.require_everyone()
    return own.threads.spread(base[:, None] + own.addresses(1, *place) * component.size)


def _load_from_memory(threads: Threads, base: Array, *place: Array) -> Array:
    to = _spread(threads, _RESULT)
    pointers = _pointers(to, base, to.component, *place)
    bits = np.zeros(pointers.shape, bits_dtype(to.component))
    with to.synchronized():
        for slot in to.each_slot():
            bits[:, slot] = threads.variables.load(pointers[:, slot], bits.dtype)
    return decode(bits, to.component)


def _store_to_memory(threads: Threads, matrix: Array, base: Array, *place: Array) -> None:
    own = _spread(threads, 1)
    pointers = _pointers(own, base, own.component, *place)
    bits = encode(own.slots(matrix), own.component)
    shares_scalars = own.component.bits < scalar_bits(_type(threads, 2).parts[0])
    with own.synchronized():
        for slot in own.each_slot():
            if shares_scalars:
                # Races are judged by the array's scalars, and writing parts of one is no race.
                threads.variables.update(pointers[:, slot], ASSOCIATIVE["xchg"], bits[:, slot])
            else:
                threads.variables.store(pointers[:, slot], bits[:, slot])


def _add_to_memory(
    threads: Threads, matrix: Array, base: Array, target: Array, *place: Array
) -> None:
    own, to = _spread(threads, 1), COMPONENTS[target[0]]
    pointers = _pointers(own, base, to, *place)
    bits = encode(convert(own.slots(matrix), to), to)
    with own.synchronized():
        for slot in own.each_slot():
            threads.variables.update(pointers[:, slot], partial(add_bits, to), bits[:, slot])


def _fill(threads: Threads, value: Array) -> Array:
    to = _spread(threads, _RESULT)
    to.require_everyone()
    first_lane = threads.spread(value)[np.arange(threads.count) - threads.lane_in_wave]
    return np.broadcast_to(_scalar(threads, first_lane, to.component)[:, None], to.numbers.shape)


def _chosen(own: Spread, slot: Array) -> Array:
    """True at that slot of each thread that has it."""
    return np.asarray(own.filled & (np.arange(own.filled.shape[1]) == slot[:, None]))


def _pick(values: Array, chosen: Array, otherwise: int) -> Array:
    found = np.broadcast_to(values, chosen.shape)[np.arange(len(chosen)), chosen.argmax(axis=1)]
    return np.where(chosen.any(axis=1), found, otherwise)


def _coordinate(threads: Threads, _: Array, slot: Array) -> Array:
    own = _spread(threads, 1)
    axes = np.divmod(own.numbers, own.matrix.columns)
    return stacked(*[_pick(axis, _chosen(own, slot), -1) for axis in axes]).astype(np.uint32)


def _get_element(threads: Threads, matrix: Array, slot: Array) -> Array:
    own, type = _spread(threads, 1), threads.inst.type
    to = component_of(type, own.component.signed)
    return to_lanes(
        convert(_pick(own.slots(matrix), _chosen(own, slot), 0), to), to, dtype_of(type)
    )


def _set_element(threads: Threads, matrix: Array, slot: Array, value: Array) -> Array:
    own = _spread(threads, 1)
    new = _scalar(threads, value, own.component)
    return np.where(_chosen(own, slot), new[:, None], own.slots(matrix))


def _copy(threads: Threads, matrix: Array, transpose: Array) -> Array:
    to, whole = _spread(threads, _RESULT), _spread(threads, 1).whole(matrix)
    return to.deal(convert(whole.swapaxes(1, 2) if transpose[0] else whole, to.component))


def _add_matrices(threads: Threads, left: Array, right: Array) -> Array:
    to, addend = _spread(threads, _RESULT), _spread(threads, 2)
    wide = sum_component(to.component, addend.component)
    return convert(convert(to.slots(left), wide) + convert(addend.slots(right), wide), to.component)


def _multiply_matrices(threads: Threads, a: Array, b: Array, c: Array | None = None) -> Array:
    to, left, right = (_spread(threads, position) for position in (_RESULT, 1, 2))
    addend = None if c is None else _spread(threads, 3).whole(c)
    components = to.component, left.component, right.component
    return to.deal(product(left.whole(a), right.whole(b), addend, *components))


def _multiply_vector(
    threads: Threads,
    matrix: Array,
    signed: Array,
    vector: Array,
    kind: Array,
    bias: Array | None = None,
) -> Array:
    own, inputs, type = _spread(threads, 1), COMPONENTS[kind[0]], threads.inst.type
    to = component_of(type, bool(signed[0]))
    x = _elements(threads, vector, 3, inputs, own.matrix.columns)
    addend = None if bias is None else from_lanes(bias, to)[:, :, None]
    y = product(own.whole(matrix), x[:, :, None], addend, to, own.component, inputs)
    return to_lanes(y[:, :, 0], to, dtype_of(type))


def _outer_product(threads: Threads, left: Array, right: Array) -> Array:
    to = _spread(threads, _RESULT)
    x = _elements(threads, left, 1, to.component, to.matrix.rows)
    y = _elements(threads, right, 2, to.component, to.matrix.columns)
    return to.deal(outer_product(x, y, to.component))


def _convert(threads: Threads, vector: Array, source: Array, target: Array) -> Array:
    start, to, type = COMPONENTS[source[0]], COMPONENTS[target[0]], threads.inst.type
    count = start.count_in(_type(threads, 1))
    values = convert(_elements(threads, vector, 1, start, count), to)[:, : to.count_in(type)]
    padding = to.count_in(type) - values.shape[1]
    return to_lanes(np.pad(values, ((0, 0), (0, padding))), to, dtype_of(type))


def _add_vector(
    threads: Threads, buffer: Bound, offset: Array, alignment: Array, vector: Array
) -> None:
    _check_multiple(threads, "vector's offset", offset, alignment)
    own = component_of(_type(threads, -1))
    addresses, values = consecutive(offset, vector.shape[1], own), from_lanes(vector, own)
    write_elements(threads, buffer, addresses, np.ones((1, 1), bool), values, own, adds=True)


HANDLERS: dict[OpInfo, Handler] = {
    **COOPVEC_HANDLERS,
    Op.LinAlgMatrixLoadFromDescriptor: _load_from_buffer,
    Op.LinAlgMatrixStoreToDescriptor: partial(_write_to_buffer, adds=False),
    Op.LinAlgMatrixAccumulateToDescriptor: partial(_write_to_buffer, adds=True),
    Op.LinAlgMatrixLoadFromMemory: _load_from_memory,
    Op.LinAlgMatrixStoreToMemory: _store_to_memory,
    Op.LinAlgMatrixAccumulateToMemory: _add_to_memory,
    Op.LinAlgFillMatrix: _fill,
    Op.LinAlgMatrixLength: lambda threads, _: _spread(threads, 1).filled.sum(1, np.uint32),
    Op.LinAlgMatrixGetCoordinate: _coordinate,
    Op.LinAlgMatrixGetElement: _get_element,
    Op.LinAlgMatrixSetElement: _set_element,
    Op.LinAlgCopyConvertMatrix: _copy,
    Op.LinAlgMatrixQueryAccumulatorLayout: lambda threads: uniform(Use.A),
    Op.LinAlgMatrixAccumulate: _add_matrices,
    Op.LinAlgMatrixMultiply: _multiply_matrices,
    Op.LinAlgMatrixMultiplyAccumulate: _multiply_matrices,
    Op.LinAlgMatVecMul: _multiply_vector,
    Op.LinAlgMatVecMulAdd: _multiply_vector,
    Op.LinAlgMatrixOuterProduct: _outer_product,
    Op.LinAlgConvert: _convert,
    Op.LinAlgVectorAccumulateToDescriptor: _add_vector,
}
