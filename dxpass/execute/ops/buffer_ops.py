"""Loads, stores and atomics on buffers. Out of bounds, a load gives 0 and a store is dropped."""

from __future__ import annotations

from typing import Literal

import numpy as np

from dxpass.dxil.enums import ATOMIC_BINOPS, ResourceKind
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.execute.engine.lanes import (
    Array,
    DType,
    Lanes,
    columns,
    dtype_of,
    signed,
    stacked,
    uniform,
)
from dxpass.execute.engine.memory import ASSOCIATIVE, Combine, compare_exchange
from dxpass.execute.engine.resource_races import note_atomic, note_read, watched_store
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.resources.texels import Image, Place, status
from dxpass.execute.resources.views import Bound

_TOP_LEVEL = uniform(0, np.int64)
_COMPONENTS = np.arange(4)


def require_writable(threads: Threads, bound: Bound) -> None:
    if not bound.resource.is_uav:
        raise threads.error(f"it writes to '{bound.view.name}', which is bound read-only")


def result_dtype(threads: Threads) -> DType:
    return dtype_of(threads.inst.type.parts[0])


def _stored_dtype(threads: Threads, dtype: DType) -> DType:
    """A minimum-precision value takes 32 bits in a buffer."""
    is_widened = dtype.itemsize == 2 and not threads.launch.native_16bit
    return np.dtype(f"{dtype.kind}4") if is_widened else dtype


def _raw_offsets(
    threads: Threads, bound: Bound, index: Array, offset: Array, components: Array, size: int
) -> Array:
    """The byte of each component. `offset` counts only in a structured buffer."""
    resource, name = bound.resource, bound.view.name
    if not resource.kind.is_raw_or_structured:
        raise threads.error(f"this operation does not take a {resource.kind.name}")
    start = index.astype(np.int64)
    if resource.kind is ResourceKind.StructuredBuffer:
        ends = offset.astype(np.int64) + (components.max(initial=0) + 1) * size
        if (thread := threads.first(ends > resource.stride)) is not None:
            end = threads.spread(ends)[thread]
            message = f"it reaches to byte {end} of a {resource.stride}-byte element of '{name}'"
            raise threads.error(message, thread)
        start = start * resource.stride + offset
    alignment = min(size, 4)
    misaligned = f"its address in '{name}' is not a multiple of {alignment}"
    threads.forbid((start & alignment - 1) != 0, misaligned)
    # NumPy is slow along a short last axis, so a few components are laid out one after another.
    order: Literal["C", "F"] = "F" if len(components) <= 4 else "C"
    return np.asarray(np.add(start[:, None], components * size, order=order))


def _raw_load(
    threads: Threads, bound: Bound, index: Array, offset: Array, components: Array
) -> tuple[Array, Array]:
    view, dtype = bound.view, result_dtype(threads)
    stored = _stored_dtype(threads, dtype)
    offsets = _raw_offsets(threads, bound, index, offset, components, stored.itemsize)
    valid = view.reaches(offsets, stored.itemsize)
    loaded = view.memory.load(offsets, stored, valid)
    if bound.resource.is_uav:
        # A mask may ask for more than the shader looks at, which is no race.
        used = None if threads.inst.type.parts[0].lanes else _used_components(threads)
        kept = [used is None or at in used for at in components.tolist()]
        chosen = slice(None) if all(kept) else kept
        note_read(threads, bound, offsets[:, chosen], stored.itemsize, valid[:, chosen])
    mapped = uniform(1)
    if view.mapped_bytes is not None:
        mapped = status(view, Place(offsets, view.memory.holds(offsets, 1))).min(axis=1)
    return loaded.astype(dtype, copy=False), mapped


def _raw_store(
    threads: Threads, bound: Bound, index: Array, offset: Array, components: Array, values: Array
) -> None:
    require_writable(threads, bound)
    view, stored = bound.view, _stored_dtype(threads, values.dtype)
    offsets = _raw_offsets(threads, bound, index, offset, components, stored.itemsize)
    valid = threads.active(view.reaches(offsets, stored.itemsize))
    watched_store(
        threads, bound, [(offsets, values.astype(stored, copy=False))], stored.itemsize, valid
    )


def _used_components(threads: Threads) -> list[int] | None:
    """Those that are taken from a load's result; None if it is also used as a whole."""
    users = threads.inst.users
    used = [user.indices[0] for user in users if user.opcode == "extractvalue"]
    return [at for at in used if at < 4] if len(used) == len(users) else None


def _components(threads: Threads, mask: Array) -> Array:
    return np.flatnonzero(threads.constant(mask, "the mask") >> _COMPONENTS & 1)


def _load_components(
    threads: Threads, bound: Bound, index: Array, offset: Array, components: Array
) -> Lanes:
    """Components that were not asked for are undefined, which is zero."""
    loaded, mapped = _raw_load(threads, bound, index, offset, components)
    found = dict(zip(components.tolist(), columns(loaded)))
    return (*[found.get(at, uniform(0, loaded.dtype)) for at in range(4)], mapped)


def _buffer_load(threads: Threads, bound: Bound, index: Array, offset: Array) -> Lanes:
    view, kind = bound.view, bound.resource.kind
    if kind is ResourceKind.TBuffer:
        return (*_constant_row(threads, bound, index, 4), uniform(1))
    if kind.is_raw_or_structured:
        # This operation has no mask: it loads the components that are used.
        used = _used_components(threads)
        size = _stored_dtype(threads, result_dtype(threads)).itemsize
        fitting = (bound.resource.stride - int(offset[0])) // size if bound.resource.stride else 4
        wanted = range(min(4, fitting)) if used is None else used
        return _load_components(threads, bound, index, offset, np.unique([*wanted] or [0]))
    image = Image(threads, bound)
    place = image.place([index.astype(np.int64)], _TOP_LEVEL)
    return (*image.read(place, result_dtype(threads)), status(view, place))


def _buffer_store(
    threads: Threads, bound: Bound, index: Array, offset: Array, *operands: Array
) -> None:
    if bound.resource.kind is ResourceKind.TypedBuffer:
        require_writable(threads, bound)
        image = Image(threads, bound)
        image.write(image.place([index.astype(np.int64)], _TOP_LEVEL), operands[:4], threads.mask)
    elif len(components := _components(threads, operands[4])):
        values = stacked(*[operands[at] for at in components])
        _raw_store(threads, bound, index, offset, components, values)


def _vector_load(threads: Threads, bound: Bound, index: Array, offset: Array, _: Array) -> Lanes:
    lanes = threads.inst.type.parts[0].lanes
    if not lanes:
        return _load_components(threads, bound, index, offset, _COMPONENTS[:1])
    return _raw_load(threads, bound, index, offset, np.arange(lanes))


def _constant_row(threads: Threads, bound: Bound, row: Array, count: int) -> tuple[Array, ...]:
    dtype, size = result_dtype(threads), ROW_BYTES // count
    offsets = row.astype(np.int64)[:, None] * ROW_BYTES + np.arange(count) * size
    loaded = bound.view.memory.load(
        offsets, f"{dtype.kind}{size}", bound.view.reaches(offsets, size)
    )
    return columns(loaded.astype(dtype, copy=False))


def _constant_load(threads: Threads, bound: Bound, offset: Array, alignment: Array) -> Array:
    dtype, offsets = dtype_of(threads.inst.type), offset.astype(np.int64)
    stored = _stored_dtype(threads, dtype)
    valid = bound.view.reaches(offsets, stored.itemsize)
    return bound.view.memory.load(offsets, stored, valid).astype(dtype)


def _atomic(
    threads: Threads, bound: Bound, at: tuple[Array, ...], combine: Combine, *operands: Array
) -> Array:
    require_writable(threads, bound)
    view, size = bound.view, operands[0].itemsize
    if bound.resource.kind.is_typed:
        image = Image(threads, bound)
        if image.texel_bytes != size:
            raise threads.error(f"'{view.name}' does not have {size}-byte elements")
        offsets, valid = image.place([signed(axis) for axis in at], _TOP_LEVEL)
    else:
        offsets = _raw_offsets(threads, bound, at[0], at[1], _COMPONENTS[:1], size)[:, 0]
        valid = uniform(True, bool)
    valid = threads.active(valid & view.reaches(offsets, size))
    note_atomic(threads, bound, offsets, size, valid, adds=combine is np.add)
    return view.memory.update(offsets, valid, combine, *operands)


def _atomic_binary(threads: Threads, bound: Bound, code: Array, *operands: Array) -> Array:
    combine = ASSOCIATIVE[threads.choice(code, ATOMIC_BINOPS, "atomic operation")]
    return _atomic(threads, bound, operands[:3], combine, operands[3])


def _update_counter(threads: Threads, bound: Bound, direction: Array) -> Array:
    """An increment gives the old count, a decrement the new one."""
    require_writable(threads, bound)
    counter = bound.view.counter
    if counter is None:
        raise threads.error(f"'{bound.view.name}' has no counter; set HasCounter")
    if threads.inst.users and (races := threads.launch.races):
        races.timeline.signal()
    step = signed(direction).astype(np.uint32)
    old = counter.update(uniform(0, np.int64), threads.mask, np.add, step)
    return np.where(signed(direction) < 0, old + step, old)


HANDLERS: dict[OpInfo, Handler] = {
    Op.BufferLoad: _buffer_load,
    Op.BufferStore: _buffer_store,
    Op.RawBufferLoad: lambda threads, bound, index, offset, mask, _: _load_components(
        threads, bound, index, offset, _components(threads, mask)
    ),
    Op.RawBufferStore: _buffer_store,
    Op.RawBufferVectorLoad: _vector_load,
    Op.RawBufferVectorStore: lambda threads, bound, index, offset, values, _: _raw_store(
        threads, bound, index, offset, np.arange(values[0].size), values.reshape(len(values), -1)
    ),
    Op.CBufferLoad: _constant_load,
    Op.CBufferLoadLegacy: lambda threads, bound, row: _constant_row(
        threads, bound, row, len(threads.inst.type.parts)
    ),
    Op.AtomicBinOp: _atomic_binary,
    Op.AtomicCompareExchange: lambda threads, bound, *operands: _atomic(
        threads, bound, operands[:3], compare_exchange, *operands[3:]
    ),
    Op.BufferUpdateCounter: _update_counter,
    Op.CheckAccessFullyMapped: lambda threads, mapped: mapped != 0,
}
