"""Adapts the handler of a DXIL operation to handles and helper lanes.

A module of handlers has a table `HANDLERS`, by operation. A handler gets the `Threads` and then
the call's operands, less the opcode. It may compute anything for idle threads, but must touch no
memory for them. Where the operation takes a resource, the handler gets a `Bound`, a `Sampler`
or an `AccelerationStructure`, and runs once for each that the threads use. Helper lanes count as
idle in an operation that writes to a resource or works across a wave.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, Lanes, choose, dtype_of, is_object, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.resources.acceleration import AccelerationStructure
from dxpass.execute.resources.views import Bindable, Bound, Sampler, View
from dxpass.ir.module import Function
from dxpass.ir.types import StructType, Type

_TAKE_PLAIN_HANDLES = (Op.AnnotateHandle, Op.BarrierByMemoryHandle)
QUAD_OPS = (Op.QuadOp, Op.QuadReadLaneAt, Op.QuadVote)
# These take a resource and have side effects, but none that outlive the thread.
_KEEP_TO_THE_THREAD = (Op.RayQuery_TraceRayInline, Op.LinAlgMatrixLoadFromDescriptor)
# Any other parameter, and any other kind of resource, is a `View`.
_SPECIAL_PARAMETERS = {"sampler": Sampler, "accelerationstructure": AccelerationStructure}
_SPECIAL_KINDS = {
    ResourceKind.Sampler: Sampler,
    ResourceKind.RTAccelerationStructure: AccelerationStructure,
}
_NOUNS = {
    View: "a buffer or texture",
    Sampler: "a sampler",
    AccelerationStructure: "an acceleration structure",
}


def adapted(op: OpInfo, handler: Handler, caller: Function) -> Handler:
    handles = [index for index, parameter in enumerate(op.parameters) if parameter.type == "res"]
    if op in _TAKE_PLAIN_HANDLES:
        return handler
    for position in handles:
        wanted = _SPECIAL_PARAMETERS.get(op.parameters[position].name.lower(), View)
        handler = _for_each_handle(handler, position, wanted)
    if writes_resource(op):
        return _without_helpers(handler, _writers)
    is_across_wave = "wave" in op.traits and op not in QUAD_OPS
    if is_across_wave and caller.attributes.string("waveops-include-helper-lanes") is None:
        return _without_helpers(handler, _wave_members)
    return handler


def writes_resource(op: OpInfo) -> bool:
    takes_handle = any(parameter.type == "res" for parameter in op.parameters)
    return takes_handle and op.effect == "" and op not in _KEEP_TO_THE_THREAD


def _writers(threads: Threads, helper: Array) -> Array:
    return np.asarray(threads.mask & ~helper)


def _wave_members(threads: Threads, helper: Array) -> Array:
    """Helpers that are alone in their wave do take part, so that a loop over lanes ends."""
    real = threads.by_wave(threads.mask & ~helper)
    members = np.where(real.any(axis=1, keepdims=True), real, threads.by_wave(threads.mask))
    return members.reshape(-1)


def _without_helpers(handler: Handler, members: Callable[[Threads, Array], Array]) -> Handler:
    def run(threads: Threads, *operands: Any) -> Any:
        if threads.helper is None:
            return handler(threads, *operands)
        mask, threads.mask = threads.mask, members(threads, threads.helper)
        if threads.mask.any():
            result = handler(threads, *operands)
        else:
            result = uniform(0, dtype_of(threads.inst.type))
        threads.mask = mask
        return result

    return run


def _for_each_handle(handler: Handler, position: int, wanted: type) -> Handler:
    def run(threads: Threads, *operands: Any) -> Any:
        result = None
        for handle in threads.each(operands[position]):
            if threads.helper is not None and _strays(threads, handle):
                found = _zero(threads.inst.type)
            else:
                bound = _resolve(threads, handle, wanted)
                found = handler(threads, *operands[:position], bound, *operands[position + 1 :])
            result = found if result is None else choose(threads.mask, found, result)
        return result

    return run


def _strays(threads: Threads, handle: int) -> bool:
    """Whether only helpers have this handle, and their index has led them to nothing."""
    known, bindings = threads.launch.descriptors.known, threads.launch.descriptors.bindings
    descriptor = known[handle] if handle < len(known) else None
    return (descriptor is None or descriptor.slot not in bindings) and not threads.real.any()


def _zero(type: Type) -> Lanes:
    if isinstance(type, StructType) and not is_object(type):
        return tuple(map(_zero, type.fields))
    return np.zeros((1, type.lanes) if type.lanes else 1, dtype_of(type))


def _resolve(threads: Threads, handle: int, wanted: type) -> Bound | Bindable:
    descriptors = threads.launch.descriptors
    descriptor = descriptors.known[handle] if handle < len(descriptors.known) else None
    if descriptor is None:
        raise threads.error("the handle is undefined, or its index is outside the resource's range")
    slot, resource, _ = descriptor
    if resource is None:
        raise threads.error(f"the handle of {slot} is used before annotateHandle describes it")
    label = descriptor.label
    bound = descriptors.bindings.get(slot)
    if bound is None:
        raise threads.error(f"nothing is bound to {label}")
    declared = _SPECIAL_KINDS.get(resource.kind, View)
    if declared is not wanted:
        raise threads.error(f"{label} is {_NOUNS[declared]}, not {_NOUNS[wanted]}")
    if not isinstance(bound, wanted):
        raise threads.error(
            f"{label} is {_NOUNS[wanted]}, but {_NOUNS[type(bound)]} is bound to it"
        )
    is_texture = resource.kind.is_texture or resource.kind.is_feedback
    if isinstance(bound, View) and is_texture != (bound.extent is not None):
        given = "a buffer" if bound.extent is None else "a texture"
        raise threads.error(f"{label} is a {resource.kind.name}, but '{bound.name}' is {given}")
    return Bound(bound, resource) if isinstance(bound, View) else bound
