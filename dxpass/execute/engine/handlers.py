"""Finds the handler of each DXIL operation.

A module of handlers has a table `HANDLERS`, by operation. A handler gets the `Threads` and then
the call's operands, less the opcode. It may compute anything for idle threads, but must touch no
memory for them. Where the operation takes a resource, the handler gets a `Bound` or a `Sampler`,
and runs once for each that the threads use.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import Any

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import choose
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.resources.views import Bound, Sampler, View

# Each is imported only if those before it lack an operation.
_MODULES = (
    *("thread_ops", "handle_ops", "buffer_ops", "math_ops", "bit_ops", "wave_ops"),
    *("texture_ops", "sample_ops", "linalg"),
)
_TAKE_PLAIN_HANDLES = (Op.AnnotateHandle, Op.BarrierByMemoryHandle)


@cache
def handler_of(op: OpInfo) -> Handler | None:
    for name in _MODULES:
        handler: Handler | None = import_module(f"dxpass.execute.ops.{name}").HANDLERS.get(op)
        if handler is not None:
            for position, parameter in enumerate(op.parameters):
                if parameter.type == "res" and op not in _TAKE_PLAIN_HANDLES:
                    handler = _for_each_handle(handler, position, parameter.name == "sampler")
            return handler
    return None


def _for_each_handle(handler: Handler, position: int, is_sampler: bool) -> Handler:
    def run(threads: Threads, *operands: Any) -> Any:
        result = None
        for handle in threads.each(operands[position]):
            bound = _resolve(threads, handle, is_sampler)
            found = handler(threads, *operands[:position], bound, *operands[position + 1 :])
            result = found if result is None else choose(threads.mask, found, result)
        return result

    return run


def _resolve(threads: Threads, handle: int, is_sampler: bool) -> Bound | Sampler:
    descriptors = threads.launch.descriptors
    descriptor = descriptors.known[handle] if handle < len(descriptors.known) else None
    if descriptor is None:
        raise threads.error("the handle is undefined, or its index is outside the resource's range")
    slot, resource = descriptor
    if resource is None:
        raise threads.error(f"the handle of {slot} is used before annotateHandle describes it")
    label = f"{slot} ('{resource.name}')" if resource.name else str(slot)
    bound = descriptors.bindings.get(slot)
    if bound is None:
        raise threads.error(f"nothing is bound to {label}")
    if is_sampler != (resource.resource_class is ResourceClass.Sampler):
        raise threads.error(f"{label} is {'not ' * is_sampler}a sampler")
    if isinstance(bound, View) and resource.kind.is_texture != (bound.extent is not None):
        given = "a buffer" if bound.extent is None else "a texture"
        raise threads.error(f"{label} is a {resource.kind.name}, but '{bound.name}' is {given}")
    return Bound(bound, resource) if isinstance(bound, View) else bound
