"""Lets a run go on where generated inputs send an index astray, which would stop the executor.

Other threads' results are still worth comparing. The second shader gets this leniency only in a
trial in which the first one needed it.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from dxpass.analysis.handles import handle_key, loaded_variable
from dxpass.behavior.resources import GeneratedDescriptors
from dxpass.behavior.trial import Run
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.instructions import Instruction

# For each access to a buffer, where its index is among the operands. Its offset comes next.
_INDEX_OPERANDS = {
    **dict.fromkeys([Op.BufferLoad, Op.BufferStore, Op.RawBufferLoad, Op.RawBufferStore], 1),
    **dict.fromkeys([Op.RawBufferVectorLoad, Op.RawBufferVectorStore], 1),
    Op.AtomicCompareExchange: 1,
    Op.AtomicBinOp: 2,
}
_FAR_OUTSIDE = np.uint32(0xFFFFFFF0)


def with_leniency(
    inst: Instruction, handler: Handler, resources: Mapping[object, Resource]
) -> Handler:
    """`resources` is by `handle_key`."""
    op = op_of(inst)
    if op in _INDEX_OPERANDS:
        return _within_elements(handler, _INDEX_OPERANDS[op])
    is_maker = op in (Op.CreateHandle, Op.CreateHandleFromBinding)
    resource = resources.get(handle_key(inst) if is_maker else loaded_variable(inst))
    return _within_array(handler, resource) if resource else handler


def _within_array(handler: Handler, resource: Resource) -> Handler:
    def make(threads: Threads, *operands: Array) -> Any:
        handles, run = handler(threads, *operands), threads.state(Run)
        if handles.all() or not run.choices.is_lenient or not threads.active(handles == 0).any():
            return handles
        descriptors = threads.launch.descriptors
        assert isinstance(descriptors, GeneratedDescriptors)
        run.has_strayed = run.is_open = True
        return np.where(handles == 0, np.uint32(descriptors.stray(resource)), handles)

    return make


def _within_elements(handler: Handler, at: int) -> Handler:
    """A misaligned address is rounded down. An access past a structure's end misses the buffer."""

    def access(threads: Threads, *operands: Array) -> Any:
        mask, run = threads.mask, threads.state(Run)
        try:
            return handler(threads, *operands)
        except DxpassError:
            threads.mask = mask
            descriptor = threads.launch.descriptors.known[int(threads.spread(operands[0])[mask][0])]
            resource = descriptor and descriptor.resource
            if not (run.choices.is_lenient and resource and resource.kind.is_raw_or_structured):
                raise
        run.has_strayed = True
        index, offset = operands[at : at + 2]

        def at_place(index: Array, offset: Array) -> Any:
            threads.mask = mask
            return handler(threads, *operands[:at], index, offset, *operands[at + 2 :])

        if resource.kind is ResourceKind.RawBuffer:
            return at_place(index >> 2 << 2, offset)
        offset = offset >> 2 << 2
        # The handler alone knows how many bytes it takes, so find the last offset that it accepts.
        for last in np.unique(np.append(offset[offset < resource.stride], 0))[::-1]:
            is_outside = offset > last
            try:
                found = at_place(np.where(is_outside, _FAR_OUTSIDE, index), offset * ~is_outside)
            except DxpassError:
                if not last:
                    raise
            else:
                return found if found is None else run.undefined_where(is_outside, found)
        return None

    return access
