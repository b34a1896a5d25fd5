"""Runs a geometry shader: one thread for each instance of each primitive."""

from __future__ import annotations

import numpy as np

from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.semantics import Role
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.stage_state import STREAM_COUNT
from dxpass.dxil.operations.calls import Op
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Roster, Threads
from dxpass.execute.stages.base import (
    SIGNATURE_HANDLERS,
    Input,
    Invocations,
    Outputs,
    ShaderStage,
    lane_items,
    system_handlers,
)
from dxpass.execute.stages.registers import Registers, Values, signature_bytes

_MAX_VERTICES, _MAX_INSTANCES, _MAX_INPUT_VERTICES = 1024, 32, 32


class _Stream:
    """Each lane has `room` slots for vertices. `starts` marks those that begin a strip."""

    def __init__(self, elements: list[SignatureElement], lanes: int, room: int, blank: int) -> None:
        self.vertices = Registers(elements, lanes * room, blank)
        self.counts = np.zeros(lanes, np.uint32)
        self.starts = np.zeros((lanes, room), bool)
        self.is_cut = np.ones(lanes, bool)


class _Streams:
    def __init__(self, entry: EntryPoint, lanes: int, blank: int) -> None:
        self.room, self.instances = entry.geometry.max_vertices, _instances(entry)
        outputs = entry.signatures.outputs
        self.streams = [
            _Stream([each for each in outputs if each.stream == number], lanes, self.room, blank)
            for number in range(STREAM_COUNT)
        ]
        self.emitted = np.zeros(lanes, np.uint32)


def _instances(entry: EntryPoint) -> int:
    return max(1, entry.geometry.instances)


def _emit(threads: Threads, number: Array) -> None:
    """Vertices past `maxvertexcount`, which counts over all streams, are dropped."""
    state, outputs = threads.state(_Streams), threads.state(Outputs)
    stream = threads.choice(number, state.streams, "stream")
    lanes = np.flatnonzero(threads.mask & (state.emitted < state.room))
    places = stream.counts[lanes]
    for id, data in stream.vertices.data.items():
        data[:, :, lanes * state.room + places] = outputs.data[id][:, :, lanes]
    stream.starts[lanes, places] = stream.is_cut[lanes]
    stream.is_cut[lanes] = False
    stream.counts[lanes] += 1
    state.emitted[lanes] += 1


def _cut(threads: Threads, number: Array) -> None:
    threads.choice(number, threads.state(_Streams).streams, "stream").is_cut |= threads.mask


def _emit_then_cut(threads: Threads, number: Array) -> None:
    _emit(threads, number)
    _cut(threads, number)


def _instance(threads: Threads) -> Array:
    return np.arange(threads.count, dtype=np.uint32) % threads.state(_Streams).instances


class GeometryStage(ShaderStage):
    """An input is (primitives, vertices, columns).

    An output is (primitives, instances, maxvertexcount, columns). `vertex_count` says how many
    vertices were emitted, and `strip_start` which of them begin a strip. The keys of streams after
    the first start with `stream1.` and so on.
    """

    handlers = SIGNATURE_HANDLERS | {
        **system_handlers(Op.PrimitiveID),
        Op.GSInstanceID: _instance,
        Op.EmitStream: _emit,
        Op.CutStream: _cut,
        Op.EmitThenCutStream: _emit_then_cut,
    }

    def _vertex_elements(self) -> list[SignatureElement]:
        return [each for each in self.entry.signatures.inputs if each.role is not Role.unpacked]

    def _inputs(self) -> list[Input]:
        state = self.entry.geometry
        self._require("maxvertexcount", state.max_vertices, 0, _MAX_VERTICES)
        self._require("instance count", _instances(self.entry), 1, _MAX_INSTANCES)
        self._require("input's vertex count", state.input_vertices, 1, _MAX_INPUT_VERTICES)
        vertices = self._element_inputs(self._vertex_elements(), state.input_vertices)
        return [*vertices, *self.system_inputs()]

    def _footprint(self) -> tuple[int, int]:
        state, signatures, instances = (
            self.entry.geometry,
            self.entry.signatures,
            _instances(self.entry),
        )
        emitted = state.max_vertices * (signature_bytes(signatures.outputs) + STREAM_COUNT)
        return instances, instances * emitted + state.input_vertices * signature_bytes(
            signatures.inputs
        )

    def _run_batch(self, values: Values, items: range) -> Values:
        state, count, instances = self.entry.geometry, len(items), _instances(self.entry)
        inputs = Registers(self._vertex_elements(), count * state.input_vertices).fill(values)

        def name(lane: int) -> str:
            primitive = f"primitive {items[0] + lane // instances}"
            return f"instance {lane % instances} of {primitive}" if instances > 1 else primitive

        roster = Roster(name, lambda lanes: [items[0] + lanes // instances, lanes % instances])
        with self.runner.start(count * instances, roster) as threads:
            emitted = _Streams(self.entry, threads.count, self.runner.blank)
            primitives = lane_items(threads, count, instances)
            threads.attach(Invocations(values, primitives, inputs, state.input_vertices))
            outputs = Outputs(self.entry.signatures.outputs, threads.count, self.runner.blank)
            threads.attach(emitted, outputs)
            self.runner.call(threads, self.runner.function)
        found: Values = {}
        shape, lanes = (count, instances, state.max_vertices), count * instances
        for number, stream in enumerate(emitted.streams):
            if number == 0 or number in state.streams or stream.vertices.elements:
                prefix = f"stream{number}." if number else ""
                found |= stream.vertices.values(shape, prefix)
                found[f"{prefix}vertex_count"] = stream.counts[:lanes].reshape(shape[:2])
                found[f"{prefix}strip_start"] = stream.starts[:lanes].reshape(shape)
        return found
