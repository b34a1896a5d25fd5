"""Warns where lanes disagree although Direct3D needs them to agree. Lockstep would hide it."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.analysis.derivatives import needs_whole_quad
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.traits import Trait
from dxpass.dxil.sizes import QUAD
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.engine.warning_log import Hazard
from dxpass.ir.instructions import Instruction

_PASSING_HANDLES_ON = (Op.AnnotateHandle, Op.BarrierByMemoryHandle)


def with_divergence_checks(inst: Instruction, handler: Handler) -> Handler:
    op = op_of(inst)
    if op is None or op in _PASSING_HANDLES_ON:
        return handler
    handles = [at for at, parameter in enumerate(op.parameters) if parameter.type == "res"]
    needs_quad = Trait.gradient in op.traits and needs_whole_quad(inst, op)

    def run(threads: Threads, *operands: Any) -> Any:
        for at in handles:
            if len(operands[at]) > 1:
                _check_indices(threads, operands[at])
        if needs_quad:
            _check_quads(threads, str(op), is_sample=Trait.deriv not in op.traits)
        return handler(threads, *operands)

    return run if handles or needs_quad else handler


def _check_indices(threads: Threads, handles: Array) -> None:
    """It looks where a handle is used, as one may be made earlier for lanes that never use it."""
    descriptors, log = threads.launch.descriptors, threads.launch.warnings
    if not descriptors.has_unmarked:
        return
    lanes = np.flatnonzero(threads.real & (handles < len(descriptors.known)))
    left, right = lanes[:-1], lanes[1:]
    is_pair = handles[left] != handles[right]
    is_pair &= threads.first_in_wave[left] == threads.first_in_wave[right]
    left, right = left[is_pair], right[is_pair]
    _, firsts = np.unique(handles[left].astype(np.int64) << 32 | handles[right], return_index=True)
    for at in np.sort(firsts):
        own, other = (descriptors.known[handles[side[at]]] for side in (left, right))
        if own and other and own.unmarked and own.unmarked is other.unmarked:
            if own.slot == other.slot or log.has(own.unmarked, Hazard.non_uniform_index):
                continue
            message = (
                f"in {threads.name(left[at])}: it uses {own.label}, and {threads.name(right[at])} "
                f"of the same wave uses {other.slot}; wrap the index in NonUniformResourceIndex"
            )
            log.add(own.unmarked, Hazard.non_uniform_index, message)


def _check_quads(threads: Threads, operation: str, *, is_sample: bool) -> None:
    if threads.mask is threads.exists or threads.count % QUAD:
        return
    absent = threads.exists & ~threads.mask
    # The four flags of a quad are one word.
    is_broken = (absent.view(np.uint32) != 0) & (threads.real.view(np.uint32) != 0)
    if is_broken.any():
        quad = slice(start := QUAD * int(is_broken.argmax()), start + QUAD)
        what = f"the derivatives that {operation} takes are" if is_sample else "this derivative is"
        message = (
            f"{what} undefined, as {threads.name(start + int(absent[quad].argmax()))} of the same "
            "quad does not run it; move it out of the divergent code"
        )
        advice = ", or give it gradients or a level" if is_sample else ""
        thread = start + int(threads.real[quad].argmax())
        threads.warn(Hazard.divergent_derivative, message + advice, thread)
