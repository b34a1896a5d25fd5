"""Runs the two shaders on either side of the tessellator: hull and domain."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dxpass.dxil.enums import Semantic
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.sizes import MAX_CONTROL_POINTS
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Handler, Roster, Threads
from dxpass.execute.stages.base import (
    PATCH,
    SIGNATURE_HANDLERS,
    Input,
    Invocations,
    Outputs,
    ShaderStage,
    concatenated,
    lane_items,
    system_handlers,
    system_key,
)
from dxpass.execute.stages.registers import Registers, Values, signature_bytes, slot_within
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Function

LOCATION = system_key(Semantic.DomainLocation)


class _Patches(NamedTuple):
    """`constants` has a slot for each patch, and `outputs` has `points` of them."""

    constants: Registers
    outputs: Registers | None = None
    points: int = 0


class _Locations(NamedTuple):
    """Each lane's place in the domain."""

    uvw: Array


def _load_constant(threads: Threads, *place: Array) -> Array:
    id, row, column = place
    patches = threads.state(Invocations).items
    return threads.state(_Patches).constants.load(threads, id, row, column, patches)


def _store_constant(threads: Threads, id: Array, row: Array, column: Array, value: Array) -> None:
    patches = threads.state(Invocations).items
    threads.state(_Patches).constants.store(threads, id, row, column, value, patches)


def _load_output(threads: Threads, id: Array, row: Array, column: Array, point: Array) -> Array:
    _, outputs, points = threads.state(_Patches)
    assert outputs is not None
    slots = slot_within(threads.state(Invocations).items, point, points)
    return outputs.load(threads, id, row, column, slots)


def _output_point(threads: Threads) -> Array:
    return np.arange(threads.count, dtype=np.uint32) % max(1, threads.state(_Patches).points)


def _location(threads: Threads, component: Array) -> Array:
    return threads.state(_Locations).uvw[:, threads.choice(component, range(3), "component")]


_PATCH_HANDLERS: dict[OpInfo, Handler] = {
    **SIGNATURE_HANDLERS,
    **system_handlers(Op.PrimitiveID),
    Op.LoadPatchConstant: _load_constant,
}


class HullStage(ShaderStage):
    """Control points are (patches, points, columns), and patch constants (patches, columns).

    The entry point runs once for each output point. Then the patch-constant function runs once
    for each patch.
    """

    handlers = _PATCH_HANDLERS | {
        Op.StorePatchConstant: _store_constant,
        Op.LoadOutputControlPoint: _load_output,
        Op.OutputControlPointID: _output_point,
    }

    def _others(self) -> list[Function]:
        function = self.entry.hull.patch_constant_function
        if function is None or not function.blocks:
            raise error_at(self.entry.function, "a hull shader needs a patch-constant function")
        return [function]

    def _inputs(self) -> list[Input]:
        state = self.entry.hull
        self._require("input control point count", state.input_points, 0, MAX_CONTROL_POINTS)
        self._require("output control point count", state.output_points, 0, MAX_CONTROL_POINTS)
        points = self._element_inputs(self.entry.signatures.inputs, state.input_points)
        return [*points, *self.system_inputs()]

    def _footprint(self) -> tuple[int, int]:
        return max(1, self.entry.hull.output_points), MAX_CONTROL_POINTS * super()._footprint()[1]

    def _run_batch(self, values: Values, items: range) -> Values:
        runner, state, signatures = self.runner, self.entry.hull, self.entry.signatures
        count, points = len(items), state.output_points
        inputs = Registers(signatures.inputs, count * state.input_points).fill(values)
        constants = Registers(signatures.patch_constants, count, runner.blank)
        outputs = Outputs(signatures.outputs, 0)

        def name_point(lane: int) -> str:
            return f"control point {lane % points} of patch {items[0] + lane // points}"

        if points:
            roster = Roster(name_point, lambda lanes: [items[0] + lanes // points, lanes % points])
            with runner.start(count * points, roster) as threads:
                outputs = Outputs(signatures.outputs, threads.count, runner.blank)
                patches = lane_items(threads, count, points)
                threads.attach(Invocations(values, patches, inputs, state.input_points))
                threads.attach(outputs, _Patches(constants, outputs, points))
                runner.call(threads, runner.function)
        with runner.start(count, Roster.counting("patch", items[0])) as threads:
            patches = lane_items(threads, count)
            threads.attach(Invocations(values, patches, inputs, state.input_points))
            threads.attach(_Patches(constants, outputs, points))
            runner.call(threads, self._others()[0])
        return outputs.values((count, points)) | constants.values((count,), PATCH)


class DomainStage(ShaderStage):
    """The inputs are a hull shader's outputs and a location. Outputs are (vertices, columns)."""

    handlers = _PATCH_HANDLERS | {Op.DomainLocation: _location}

    def _inputs(self) -> list[Input]:
        points, signatures = self.entry.domain.input_points, self.entry.signatures
        self._require("input control point count", points, 0, MAX_CONTROL_POINTS)
        return [
            *self._element_inputs(signatures.inputs, points),
            *self._element_inputs(signatures.patch_constants, prefix=PATCH),
            *self.system_inputs(),
        ]

    def _footprint(self) -> tuple[int, int]:
        return 1, MAX_CONTROL_POINTS * super()._footprint()[1]

    def _run_batch(self, values: Values, items: range) -> Values:
        locations = values.get(LOCATION, np.zeros((len(items), 3), np.float32))
        return self.run_points(values, items, np.arange(len(items)), locations)

    def run_points(self, values: Values, patches: range, owners: Array, locations: Array) -> Values:
        """`values` has a row for each of `patches`, and `owners` has each location's row."""
        runner, signatures, points = (
            self.runner,
            self.entry.signatures,
            self.entry.domain.input_points,
        )
        values = {each.key: each.default(patches) for each in self.inputs} | values
        inputs = Registers(signatures.inputs, len(patches) * points).fill(values)
        constants = Registers(signatures.patch_constants, len(patches)).fill(values, PATCH)

        def run(part: slice) -> Values:
            rows, places = owners[part], locations[part]

            def ids(lanes: Array) -> list[Array]:
                """The patch, and the point's place among the patch's points."""
                own = rows[lanes]
                return [patches[0] + own, part.start + lanes - np.searchsorted(owners, own)]

            def name(lane: int) -> str:
                where = ", ".join(f"{axis:g}" for axis in places[lane])
                return f"point ({where}) of patch {patches[rows[lane]]}"

            with runner.start(len(rows), Roster(name, ids)) as threads:
                lanes = lane_items(threads, len(rows))
                outputs = Outputs(signatures.outputs, threads.count, runner.blank)
                threads.attach(Invocations(values, rows[lanes], inputs, points), outputs)
                threads.attach(_Patches(constants), _Locations(places[lanes]))
                runner.call(threads, runner.function)
            return outputs.values((len(rows),))

        batches = runner.batches(len(owners), 1, signature_bytes(signatures.outputs))
        return concatenated([run(slice(batch.start, batch.stop)) for batch in batches])
