"""Watches the outputs of a mesh shader, which several threads of a group may write."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.behavior.memory import Writes
from dxpass.behavior.trial import Run
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction

_MAX_OUTPUTS = 256
# Among the operands: the vertex or primitive, and what is stored.
_STORES = {
    **dict.fromkeys([Op.StoreVertexOutput, Op.StorePrimitiveOutput], (4, (3,))),
    Op.EmitIndices: (0, (1, 2, 3)),
}


class MeshWrites(dict[object, Writes]):
    """For each column of an output. A place is a vertex or primitive of a group."""


def with_mesh_races(inst: Instruction, handler: Handler) -> Handler:
    op = op_of(inst)
    if op not in _STORES:
        return handler
    index_at, stored = _STORES[op]
    key = op, *(() if op is Op.EmitIndices else map(int_value, inst.operands[1:4:2]))

    def store(threads: Threads, *operands: Array) -> Any:
        run, mask = threads.state(Run), threads.mask
        places = threads.group * _MAX_OUTPUTS + np.minimum(operands[index_at], _MAX_OUTPUTS - 1)
        writes = threads.state(MeshWrites).setdefault(key, Writes())
        writes.reach(threads.group_count * _MAX_OUTPUTS)
        writes.touch(places[mask], run.numbers[mask])
        run.note_access(places[mask], run.numbers[mask])
        if (racy := (run.choices.races or {}).get(key)) is not None:
            is_racy = racy.take(places, mode="clip")
            operands = tuple(
                run.undefined_where(is_racy, each) if at in stored else each
                for at, each in enumerate(operands)
            )
        return handler(threads, *operands)

    return store
