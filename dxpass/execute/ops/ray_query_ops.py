"""Ray queries. A query's handle is a number that finds its `Traversal`."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.table import OPS_BY_CODE
from dxpass.execute.engine.lanes import Array, choose, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.rays.hits import FRONT_FACE, HIT, READERS, Status, element, new_rays, no_hits
from dxpass.execute.rays.traversal import Traversal
from dxpass.execute.resources.acceleration import AccelerationStructure
from dxpass.ir.instructions import Instruction

_MAX_QUERY_BYTES = 1 << 30


class Query(Traversal):
    """`flags` are the template's, which are added to those of each ray."""

    flags: Array


class _Queries:
    """No query has the handle 0, which is undefined."""

    def __init__(self) -> None:
        self.by_handle: dict[int, Query] = {}
        self.reusable: dict[Instruction, int] = {}


def _allocate(threads: Threads, flags: Array, *query_flags: Array) -> Array:
    queries, inst = threads.own(_Queries), threads.inst
    if handle := queries.reusable.get(inst):
        queries.by_handle[handle].reset(np.flatnonzero(threads.mask), no_hits(1))
        return uniform(handle)
    handle = len(queries.by_handle) + 1
    if handle * threads.count * 2 * HIT.itemsize > _MAX_QUERY_BYTES:
        raise threads.error(f"its {handle} ray queries take over {_MAX_QUERY_BYTES >> 20} MiB")
    queries.by_handle[handle] = query = Query(threads.count)
    query.flags = flags
    # A handle that goes only to operations is dead by the time a thread comes here again.
    if all(op_of(user) for user in inst.users):
        queries.reusable[inst] = handle
    return uniform(handle)


def on_query(handler: Handler) -> Handler:
    """`handler` gets a `Query` for its first operand, and runs once for each that is in use."""

    def run(threads: Threads, handles: Array, *operands: Any) -> Any:
        known, result = threads.own(_Queries).by_handle, None
        for handle in threads.each(handles):
            if handle not in known:
                raise threads.error("the ray query is undefined")
            found = handler(threads, known[handle], *operands)
            result = found if result is None else choose(threads.mask, found, result)
        return result

    return run


def _trace(
    threads: Threads, query: Query, structure: AccelerationStructure, *operands: Array
) -> None:
    lanes = np.flatnonzero(threads.mask)
    flags, masks, *ray = [threads.spread(operand)[lanes] for operand in operands]
    rays = new_rays(len(lanes), flags | threads.spread(query.flags)[lanes], tuple(ray))
    query.start(threads, lanes, structure, rays, masks)


def _proceed(threads: Threads, query: Query) -> Array:
    has_candidate = np.zeros(threads.count, bool)
    has_candidate[query.proceed(np.flatnonzero(threads.mask))] = True
    return has_candidate


def _with_candidate(threads: Threads, query: Query, status: Status) -> Array:
    """A commit does nothing in a thread whose candidate is of the other kind, or missing."""
    return np.flatnonzero(threads.active(query.candidate["status"] == status))


def _commit_procedural(threads: Threads, query: Query, t: Array) -> None:
    lanes = _with_candidate(threads, query, Status.procedural)
    query.commit(lanes)
    query.committed["RayTCurrent"][lanes] = threads.spread(t)[lanes]


def _barycentric(threads: Threads, hits: Array, component: Array) -> Array:
    return element(threads, hits["attributes"].view(np.float32)[:, :2], (component,))


_READERS: dict[str, Handler] = {
    **READERS,
    **dict.fromkeys(["RayT", "TriangleRayT"], READERS["RayTCurrent"]),
    "Status": lambda threads, hits: hits["status"].copy(),
    "Type": lambda threads, hits: (hits["status"] == Status.procedural).astype(np.uint32),
    "ProceduralPrimitiveNonOpaque": lambda threads, hits: hits["is_opaque"] == 0,
    "TriangleFrontFace": lambda threads, hits: hits["HitKind"] == FRONT_FACE,
    "TriangleBarycentrics": _barycentric,
}


def _reader(op: OpInfo) -> Handler:
    """The operation's name says which record it reads, and which field."""
    name = op.name.removeprefix("RayQuery_")
    read = _READERS[name.removeprefix("Candidate").removeprefix("Committed")]
    if name.startswith("Candidate"):
        return lambda threads, query, *indices: read(threads, query.candidate, *indices)
    return lambda threads, query, *indices: read(threads, query.committed, *indices)


_METHODS: dict[OpInfo, Handler] = {
    **{
        op: _reader(op)
        for op in OPS_BY_CODE.values()
        if op.name.startswith("RayQuery_") and op.effect == "ro"
    },
    Op.RayQuery_TraceRayInline: _trace,
    Op.RayQuery_Proceed: _proceed,
    Op.RayQuery_Abort: lambda threads, query: query.abort(np.flatnonzero(threads.mask)),
    Op.RayQuery_CommitNonOpaqueTriangleHit: lambda threads, query: query.commit(
        _with_candidate(threads, query, Status.triangle)
    ),
    Op.RayQuery_CommitProceduralPrimitiveHit: _commit_procedural,
}
HANDLERS: dict[OpInfo, Handler] = {
    **dict.fromkeys([Op.AllocateRayQuery, Op.AllocateRayQuery2], _allocate),
    **{op: on_query(method) for op, method in _METHODS.items()},
}
