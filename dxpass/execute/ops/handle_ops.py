"""The operations that make handles. A bad index is an error only once its handle is used."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dxpass.analysis.pointers import derivation
from dxpass.dxil.model.resources import Resource, constant_words, declared_type, read_properties
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, Lanes, uniform
from dxpass.execute.engine.layout import Layout
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.resources.views import Descriptor, Slot
from dxpass.ir.instructions import Instruction


def _handles(threads: Threads, keys: Array, describe: Callable[[int], Descriptor | None]) -> Array:
    distinct, inverse = np.unique(
        keys if len(keys) == 1 else keys[threads.mask], return_inverse=True
    )
    described = [describe(int(key)) for key in distinct]
    made = np.array(
        [threads.launch.descriptors.handle(d) if d else 0 for d in described], np.uint32
    )
    if len(made) == 1:
        return made
    handles = np.zeros(threads.count, np.uint32)
    handles[threads.mask] = made[inverse]
    return handles


def _unmarked(threads: Threads, index: Array, mark: Array) -> Instruction | None:
    return threads.inst if len(index) > 1 and not mark.any() else None


def _in_range(threads: Threads, resource: Resource, registers: Array, mark: Array) -> Array:
    unmarked = _unmarked(threads, registers, mark)

    def describe(register: int) -> Descriptor | None:
        offset = register - resource.lower_bound
        if not 0 <= offset < resource.size:
            return None
        return Descriptor(Slot.first_of(resource).after(offset), resource, unmarked)

    return _handles(threads, registers, describe)


def _create(threads: Threads, kind: Array, range_id: Array, register: Array, mark: Array) -> Array:
    resource = threads.launch.descriptors.by_id.get((int(kind[0]), int(range_id[0])))
    if resource is None:
        raise threads.error(f"the resource table has no range {range_id[0]} of class {kind[0]}")
    return _in_range(threads, resource, register, mark)


def _from_binding(threads: Threads, binding: Lanes, register: Array, mark: Array) -> Array:
    words = constant_words(threads.inst.operands[1], 4)
    resource = threads.launch.descriptors.by_binding.get(tuple(words or ()))
    if resource is None:
        raise threads.error("the resource table has no range with this binding")
    return _in_range(threads, resource, register, mark)


def _from_heap(threads: Threads, index: Array, sampler_heap: Array, mark: Array) -> Array:
    sampler, unmarked = bool(sampler_heap[0]), _unmarked(threads, index, mark)
    return _handles(
        threads, index, lambda at: Descriptor(Slot.in_heap(at, sampler=sampler), None, unmarked)
    )


def _annotate(threads: Threads, handle: Array, properties: Lanes) -> Array:
    stated = read_properties(threads.inst.operands[2])
    if stated is None:
        raise threads.error("a handle's properties must be constant")
    known = threads.launch.descriptors.known

    def describe(key: int) -> Descriptor | None:
        old = known[key] if key < len(known) else None
        if old is None or old.resource is None:
            return old and old._replace(resource=stated)
        if old.resource.resource_class is not stated.resource_class:
            raise threads.error(f"{old.slot} is annotated as a {stated.resource_class.name}")
        return old._replace(resource=stated._replace(name=old.resource.name))

    return _handles(threads, handle, describe)


def load_library_resource(load: Instruction, resource: Resource, layout: Layout) -> Handler:
    """Loading a resource's symbol gives its handle, which `createHandleForLib` passes on."""
    symbol, element = resource.variable, declared_type(resource.variable)
    assert symbol is not None and element is not None
    start, step = layout.address(symbol), max(1, layout.sizes.size_of(element))
    _, steps = derivation(load.operands[0])
    is_marked = any(isinstance(at, Instruction) and "dx.nonuniform" in at.metadata for at in steps)
    mark = uniform(is_marked, bool)
    return lambda threads, pointer: _in_range(
        threads, resource, (pointer - start) // step + resource.lower_bound, mark
    )


HANDLERS: dict[OpInfo, Handler] = {
    Op.CreateHandle: _create,
    Op.CreateHandleFromBinding: _from_binding,
    Op.CreateHandleFromHeap: _from_heap,
    Op.CreateHandleForLib: lambda threads, loaded: (
        uniform(0) if isinstance(loaded, tuple) else loaded
    ),
    Op.AnnotateHandle: _annotate,
}
