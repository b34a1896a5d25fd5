"""Turns each of LLVM's instructions into a function of the threads and the operands."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dxpass.dxil.linalg.matrix_types import is_matrix
from dxpass.dxil.operations.types import FIXED_TYPES
from dxpass.execute.engine import arithmetic
from dxpass.execute.engine.lanes import Array, Lanes, choose, dtype_of, is_object, unsigned
from dxpass.execute.engine.layout import Layout, scaled_index
from dxpass.execute.engine.memory import ASSOCIATIVE, Combine, compare_exchange
from dxpass.execute.engine.threads import Handler, Threads, lanewise
from dxpass.ir.constants import Constant, constant_members, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import BINARY, COMPARES, NUMERIC_CASTS
from dxpass.ir.types import ArrayType, PointerType, StructType, Type

Maker = Callable[[Instruction, Layout], Handler]
_ATOMICS: dict[str, Combine] = {
    **ASSOCIATIVE,
    "sub": np.subtract,
    "nand": lambda old, value: ~(old & value),
}


def _pure(make: Callable[[Instruction], Combine]) -> Maker:
    return lambda inst, layout: lanewise(make(inst))


def _extract_value(inst: Instruction, layout: Layout) -> Handler:
    def extract(threads: Threads, aggregate: Lanes) -> Lanes:
        for index in inst.indices:
            aggregate = aggregate[index]
        return aggregate

    if is_object(inst.operands[0].type):
        raise error_at(inst, f"the executor cannot look inside a {inst.operands[0].type}")
    return extract


def _replaced(aggregate: Lanes, path: tuple[int, ...], member: Lanes) -> Lanes:
    if not path:
        return member
    members = list(aggregate)
    members[path[0]] = _replaced(members[path[0]], path[1:], member)
    return tuple(members)


def _extract_element(threads: Threads, vector: Array, index: Array) -> Array:
    """A lane that does not exist is undefined, which is zero."""
    lanes = vector.shape[1]
    if len(index) == 1 and index[0] < lanes:
        return vector[:, int(index[0])]
    chosen = np.take_along_axis(vector, (index.astype(np.int64) % lanes)[:, None], axis=1)[:, 0]
    return np.where(index < lanes, chosen, np.zeros(1, vector.dtype))


def _insert_element(threads: Threads, vector: Array, value: Array, index: Array) -> Array:
    return np.where(np.arange(vector.shape[1]) == index[:, None], value[:, None], vector)


def _shuffle(inst: Instruction, layout: Layout) -> Handler:
    mask = inst.operands[2]
    assert isinstance(mask, Constant)
    # An undefined lane takes the zero that follows both inputs.
    picks = [-1 if (pick := int_value(lane)) is None else pick for lane in constant_members(mask)]

    def shuffle(threads: Threads, first: Array, second: Array, _: Array) -> Array:
        first, second = np.broadcast_arrays(first, second)
        return np.concatenate([first, second, np.zeros_like(first[:, :1])], axis=1)[:, picks]

    return shuffle


def _alloca(inst: Instruction, layout: Layout) -> Handler:
    variable = layout.local(inst)
    return lambda threads, *count: threads.variables.local(inst, variable)


def _element_pointer(inst: Instruction, layout: Layout) -> Handler:
    if inst.type.lanes:
        raise error_at(inst, "the executor cannot run a getelementptr on vectors of pointers")
    fixed, strides = layout.steps(inst.operands[0].type, inst.operands[1:])

    def advance(threads: Threads, pointer: Array, *indices: Array) -> Array:
        pointer = pointer + fixed
        for position, stride in strides.items():
            pointer = pointer + scaled_index(indices[position], stride)
        return pointer

    return advance


def _require_storable(inst: Instruction, type: Type) -> None:
    if isinstance(type, PointerType):
        raise error_at(inst, f"the executor cannot keep a {type} in memory")
    if not is_object(type):
        for part in type.parts:
            _require_storable(inst, part)


def _lane_addresses(layout: Layout, pointer: Array, type: Type) -> Array:
    if not type.lanes:
        return pointer
    return pointer[:, None] + np.arange(type.lanes) * layout.sizes.size_of(type.scalar)


def _is_kept_aside(type: Type) -> bool:
    """A matrix or a hit object holds more than the bytes of its type."""
    return is_matrix(type) or type is FIXED_TYPES["hit_object"]


def _has_members(type: Type) -> bool:
    return isinstance(type, ArrayType | StructType) and not is_object(type)


def _load(inst: Instruction, layout: Layout) -> Handler:
    def load(threads: Threads, pointer: Array, type: Type = inst.type) -> Lanes:
        if _is_kept_aside(type):
            return threads.variables.load_matrix(pointer)
        if _has_members(type):
            return tuple(load(threads, pointer + at, part) for at, part in layout.members(type))
        return threads.variables.load(_lane_addresses(layout, pointer, type), dtype_of(type))

    _require_storable(inst, inst.type)
    return load


def _store(inst: Instruction, layout: Layout) -> Handler:
    stored = inst.operands[0].type

    def store(threads: Threads, value: Lanes, pointer: Array, type: Type = stored) -> None:
        if _is_kept_aside(type):
            threads.variables.store_matrix(pointer, value)
        elif isinstance(value, tuple):
            for member, (offset, part) in zip(value, layout.members(type)):
                store(threads, member, pointer + offset, part)
        else:
            threads.variables.store(_lane_addresses(layout, pointer, type), value)

    _require_storable(inst, stored)
    return store


def _atomic(inst: Instruction, layout: Layout) -> Handler:
    combine = _ATOMICS.get(inst.predicate)
    if combine is None:
        raise error_at(inst, f"the executor cannot run atomicrmw {inst.predicate}")
    return lambda threads, pointer, value: threads.variables.update(pointer, combine, value)


def _compare_exchange(threads: Threads, pointer: Array, expected: Array, new: Array) -> Lanes:
    old = threads.variables.update(pointer, compare_exchange, expected, new)
    return old, unsigned(old) == unsigned(expected)


MAKERS: dict[str, Maker] = {
    **dict.fromkeys(BINARY, _pure(arithmetic.binary)),
    **dict.fromkeys(COMPARES, _pure(arithmetic.compare)),
    **dict.fromkeys(NUMERIC_CASTS, _pure(arithmetic.cast)),
    "bitcast": _pure(arithmetic.bitcast),
    "addrspacecast": _pure(arithmetic.bitcast),
    "select": lambda inst, layout: lanewise(choose),
    "extractvalue": _extract_value,
    "insertvalue": lambda inst, layout: lanewise(lambda a, b: _replaced(a, inst.indices, b)),
    "extractelement": lambda inst, layout: _extract_element,
    "insertelement": lambda inst, layout: _insert_element,
    "shufflevector": _shuffle,
    "alloca": _alloca,
    "getelementptr": _element_pointer,
    "load": _load,
    "store": _store,
    "atomicrmw": _atomic,
    "cmpxchg": lambda inst, layout: _compare_exchange,
}
