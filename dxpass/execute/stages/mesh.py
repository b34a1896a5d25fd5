"""Runs amplification and mesh shaders. An invocation is a whole group."""

from __future__ import annotations

import numpy as np

from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.stage_state import MeshTopology
from dxpass.dxil.operations.calls import Op
from dxpass.execute.engine.lanes import Array, stacked
from dxpass.execute.engine.threads import Threads
from dxpass.execute.engine.variables import Variable
from dxpass.execute.engine.warning_log import Hazard
from dxpass.execute.stages import groups
from dxpass.execute.stages.base import (
    PRIMITIVE,
    Input,
    Invocations,
    system_handlers,
)
from dxpass.execute.stages.groups import GROUP_ID, Groups, GroupStage
from dxpass.execute.stages.registers import Registers, Values, signature_bytes, slot_within
from dxpass.ir.types import PointerType, Type

_MAX_PAYLOAD_BYTES, _MAX_OUTPUTS = 16384, 256


class _PayloadStage(GroupStage):
    payload_bytes: int

    def _measure_payload(self, stated: int, pointers: list[Type]) -> None:
        sizes = self.runner.program.layout.sizes
        types = [
            each.pointee for each in pointers if isinstance(each, PointerType) and each.pointee
        ]
        self.payload_bytes = max([stated, *map(sizes.size_of, types)])
        self._require("payload's size", self.payload_bytes, 0, _MAX_PAYLOAD_BYTES)


class _Dispatches:
    """What each group of an amplification shader asked for."""

    def __init__(self, count: int, payload_bytes: int) -> None:
        self.grids = np.zeros((count, 3), np.uint32)
        self.payloads = np.zeros((count, payload_bytes), np.uint8)


def _dispatch_mesh(threads: Threads, x: Array, y: Array, z: Array, payload: Array) -> None:
    state, leaders, variables = (
        threads.state(_Dispatches),
        groups.leaders(threads),
        threads.variables,
    )
    owners = threads.group[leaders]
    state.grids[owners] = threads.spread(stacked(x, y, z))[leaders]
    # DispatchMesh waits for the whole group, as a barrier does.
    variables.synchronize(np.asarray(threads.by_group(threads.mask).any(axis=1)))
    state.payloads[owners] = variables.peek(payload, leaders, state.payloads.shape[1])


class AmplificationStage(_PayloadStage):
    """The outputs are `mesh_groups`, which is (groups, 3), and `payload`, (groups, bytes)."""

    handlers = groups.HANDLERS | {Op.DispatchMesh: _dispatch_mesh}

    def _inputs(self) -> list[Input]:
        pointers = [call.operands[-1].type for call in self.calls(Op.DispatchMesh)]
        self._measure_payload(0 if pointers else self.entry.amplification.payload_bytes, pointers)
        return super()._inputs()

    def _footprint(self) -> tuple[int, int]:
        return self.runner.launch.group_size, 16 * self.payload_bytes

    def _run_batch(self, values: Values, items: range) -> Values:
        ids, asked = (
            Groups(self.runner, values[GROUP_ID]),
            _Dispatches(len(items), self.payload_bytes),
        )
        with self.runner.start(ids.thread_count, ids.roster, ids, asked) as threads:
            self.runner.call(threads, self.runner.function)
        return {"mesh_groups": asked.grids, "payload": asked.payloads}


class _Meshes:
    """What each group of a mesh shader has made. `counts` has its vertices and primitives."""

    def __init__(self, entry: EntryPoint, count: int, payload: Array, blank: int) -> None:
        self.state, self.payload = entry.mesh, payload
        self.counts = np.zeros((count, 2), np.uint32)
        self.vertices = Registers(entry.signatures.outputs, count * self.state.max_vertices, blank)
        self.primitives = Registers(
            entry.signatures.patch_constants, count * self.state.max_primitives, blank
        )
        corners = 2 if self.state.topology == MeshTopology.line else 3
        self.indices = np.zeros((count * self.state.max_primitives, corners), np.uint32)
        self.indices.view(np.uint8).fill(blank)

    def slots(self, threads: Threads, index: Array, *, of_primitives: bool) -> Array:
        """A write past the count that the group set is undefined, and is dropped."""
        room = self.state.max_primitives if of_primitives else self.state.max_vertices
        is_counted = index < self.counts[threads.group, int(of_primitives)]
        return np.where(is_counted, slot_within(threads.group, index, room), -1)


def _set_counts(threads: Threads, vertices: Array, primitives: Array) -> None:
    """Counts above the declared maximums are undefined. They are cut down, with a warning."""
    meshes, leaders = threads.state(_Meshes), groups.leaders(threads)
    asked = threads.spread(stacked(vertices, primitives))[leaders]
    room = meshes.state.max_vertices, meshes.state.max_primitives
    if (too_many := (asked > room).any(axis=1)).any():
        at = int(too_many.argmax())
        message = "it asks for {} vertices and {} primitives, but declares {} and {}"
        threads.warn(Hazard.limit, message.format(*asked[at], *room), leaders[at])
    meshes.counts[threads.group[leaders]] = np.minimum(asked, room)


def _store_vertex(threads: Threads, *operands: Array) -> None:
    id, row, column, value, index = operands
    meshes = threads.state(_Meshes)
    slots = meshes.slots(threads, index, of_primitives=False)
    meshes.vertices.store(threads, id, row, column, value, slots)


def _store_primitive(threads: Threads, *operands: Array) -> None:
    id, row, column, value, index = operands
    meshes = threads.state(_Meshes)
    slots = meshes.slots(threads, index, of_primitives=True)
    meshes.primitives.store(threads, id, row, column, value, slots)


def _emit_indices(threads: Threads, index: Array, *corners: Array) -> None:
    meshes = threads.state(_Meshes)
    slots = meshes.slots(threads, index, of_primitives=True)
    valid = threads.active(slots >= 0)
    given = stacked(*corners[: meshes.indices.shape[1]])
    meshes.indices[slots[valid]] = threads.spread(given)[valid]


class MeshStage(_PayloadStage):
    """The input `payload` is (groups, bytes).

    An output is (groups, the declared maximum, columns), and so is `indices`. `vertex_count` and
    `primitive_count` say how many of them each group made.
    """

    handlers = groups.HANDLERS | {
        **system_handlers(Op.ViewID),
        Op.GetMeshPayload: lambda threads: threads.state(_Meshes).payload,
        Op.SetMeshOutputCounts: _set_counts,
        Op.StoreVertexOutput: _store_vertex,
        Op.StorePrimitiveOutput: _store_primitive,
        Op.EmitIndices: _emit_indices,
    }

    def _inputs(self) -> list[Input]:
        state = self.entry.mesh
        self._require("number of vertices", state.max_vertices, 0, _MAX_OUTPUTS)
        self._require("number of primitives", state.max_primitives, 0, _MAX_OUTPUTS)
        pointers = [call.type for call in self.calls(Op.GetMeshPayload)]
        self._measure_payload(0, pointers)
        payload = Input("payload", (self.payload_bytes,), np.dtype(np.uint8))
        return [*super()._inputs(), payload] if pointers else super()._inputs()

    def _footprint(self) -> tuple[int, int]:
        outputs = sum(map(signature_bytes, self.entry.signatures)) + 12
        return self.runner.launch.group_size, _MAX_OUTPUTS * outputs + 2 * self.payload_bytes

    def _run_batch(self, values: Values, items: range) -> Values:
        count, state, ids = len(items), self.entry.mesh, Groups(self.runner, values[GROUP_ID])
        given = values["payload"][:, : self.payload_bytes] if "payload" in values else None
        payload = Variable("the payload", "group", self.payload_bytes, 1, given)
        with self.runner.start(ids.thread_count, ids.roster, ids) as threads:
            meshes = _Meshes(self.entry, count, threads.variables.add(payload), self.runner.blank)
            threads.attach(meshes, Invocations(values, threads.group))
            self.runner.call(threads, self.runner.function)
        return {
            **meshes.vertices.values((count, state.max_vertices)),
            **meshes.primitives.values((count, state.max_primitives), PRIMITIVE),
            "indices": meshes.indices.reshape(count, state.max_primitives, meshes.indices.shape[1]),
            "vertex_count": meshes.counts[:, 0],
            "primitive_count": meshes.counts[:, 1],
        }
