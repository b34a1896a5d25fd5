"""The inputs of a stage: its signature, system values and payload."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np
from numpy.random import Generator

from dxpass.behavior.demands import ANY, Demand, Demands, merged
from dxpass.behavior.numbers import draw, draw_rows
from dxpass.behavior.trial import Trial
from dxpass.dxil.enums import ComponentType, Semantic, Stage
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.execute.engine.lanes import Array
from dxpass.execute.stages.base import ELEMENT_READS, PATCH, TRUE, Input, ShaderStage, system_key
from dxpass.execute.stages.nodes import INPUT
from dxpass.execute.stages.rays.invocations import PARAMETERS
from dxpass.execute.stages.registers import Values, as_type, keyed_rows
from dxpass.execute.stages.structs import Struct
from dxpass.ir.constants import int_value
from dxpass.ir.types import PointerType

# Each invocation has its own, so that what they index does not race.
_COUNTED = (Semantic.VertexID, Semantic.PrimitiveID, Semantic.GroupID)
# The operations that point to an input in memory, and how the keys of that input start.
_POINTERS = {Op.GetMeshPayload: "payload", Op.GetNodeRecordPtr: INPUT}
_SYSTEM_DEMANDS = {
    system_key(Semantic.SampleIndex): Demand(4),
    system_key(Semantic.ViewID): Demand(4),
    system_key(Semantic.InnerCoverage): Demand(2),
    "RayTMin": Demand(constants=(0.0,)),
    "RayTCurrent": Demand(constants=(100.0,)),
}


class StageInputs:
    def __init__(self, stage: ShaderStage, demands: Demands) -> None:
        self._stage = stage
        self._demands: dict[tuple[str, int | None], Demand] = defaultdict(Demand)
        self._booleans = {
            key
            for key, element, _ in keyed_rows(stage.entry.signatures.inputs)
            if element.component is ComponentType.I1 or element.semantic is Semantic.IsFrontFace
        }
        inputs, _, constants = stage.entry.signatures
        keys = defaultdict(list)
        for prefix, elements in (("", inputs), (PATCH, constants)):
            for key, element, _ in keyed_rows(elements):
                keys[prefix, element.id].append(prefix + key)
        for inst in (inst for block in stage.runner.program.blocks for inst in block):
            op, demand = op_of(inst), demands.of(inst)
            if op is None or demand == ANY:
                continue
            if op in ELEMENT_READS or op is Op.LoadPatchConstant:
                number, _, column = map(int_value, inst.operands[1:4])
                for key in keys[PATCH * (op is Op.LoadPatchConstant), number or 0]:
                    self._demands[key, column] |= demand
            else:
                name = _POINTERS.get(op, op.name)
                for key in (name, f"SV_{name.upper()}"):
                    self._demands[key, None] |= demand
        arguments = stage.runner.function.args
        names = PARAMETERS.get(stage.entry.stage) or [f"arg{at}" for at in range(len(arguments))]
        for name, argument in zip(names, arguments):
            self._demands[name, None] |= demands.of(argument)

    def values(self, trial: Trial, count: int) -> Values:
        return {each.key: self._value(trial, each, count) for each in self._stage.inputs}

    def _value(self, trial: Trial, wanted: Input, count: int) -> Array:
        if wanted.key == "payload" and self._stage.entry.stage is Stage.mesh:
            return self._mesh_payload(trial, wanted, count)
        columns = [
            self._column(trial, wanted, column, count)
            for column in range(wanted.shape[-1] if wanted.shape[-1] <= 4 else 0)
        ]
        if columns:
            return np.stack(columns, axis=-1)
        return self._numbers(trial, wanted, None, (count, *wanted.shape))

    def _column(self, trial: Trial, wanted: Input, column: int, count: int) -> Array:
        """Each has its own seed, so a shader that lacks some columns gets the same others."""
        if wanted.system_value not in _COUNTED:
            return self._numbers(trial, wanted, column, (count, *wanted.shape[:-1]))

        def make(random: Generator) -> Array:
            if column:
                return random.integers(0, 1 + trial.number % 4, count)
            return np.arange(count) + (random.integers(0, 6) if trial.style.is_solo else 0)

        return trial.input((wanted.key, column), make).astype(wanted.dtype)

    def _numbers(
        self, trial: Trial, wanted: Input, column: int | None, shape: tuple[int, ...]
    ) -> Array:
        key, style = wanted.key, trial.style
        places = (key, column), (key, None), (key.partition(".")[0], None)
        demand = merged(self._demands[place] for place in places) | _SYSTEM_DEMANDS.get(key, ANY)

        def make(random: Generator) -> Array:
            if key in self._booleans:
                return (random.integers(0, 2, shape) * TRUE).astype(wanted.dtype)
            values = draw(random, style, demand, wanted.dtype, math.prod(shape)).reshape(shape)
            if wanted.system_value is Semantic.Position and column in (0, 1) and trial.number % 2:
                return _pixel_centres(column, len(values)).astype(wanted.dtype)
            if wanted.system_value is Semantic.Coverage:
                # Only helper lanes have none.
                return np.maximum(values, 1)
            return values

        found = as_type(trial.input((key, column), make), wanted.dtype)
        if found.ndim < len(shape):
            found = found[..., None]
        # Only one of the shaders may take a pixel's input for each vertex.
        return np.resize(found, shape) if found.ndim > len(shape) else _fitted(found, shape)

    def _mesh_payload(self, trial: Trial, wanted: Input, count: int) -> Array:
        type = next(self._stage.calls(Op.GetMeshPayload)).type
        assert isinstance(type, PointerType) and type.pointee is not None
        struct = Struct(self._stage.runner.program.layout, type.pointee, wanted.key)
        demand = self._demands[wanted.key, None]
        rows = trial.input("payload", lambda x: draw_rows(x, trial.style, demand, struct, count))
        return _fitted(rows, (count, *wanted.shape))


def _fitted(values: Array, shape: tuple[int, ...]) -> Array:
    """Cut or repeated along each axis."""
    if values.shape == shape or not values.size:
        return values if values.size else np.zeros(shape, values.dtype)
    return np.asarray(values[np.ix_(*map(_cycle, shape, values.shape))])


def _cycle(wanted: int, given: int) -> Array:
    return np.arange(wanted) % given


def _pixel_centres(axis: int, count: int) -> Array:
    """Of 2x2 quads that fill rows of 16 pixels."""
    quad, corner = np.divmod(np.arange(count), 4)
    return np.asarray(2 * np.divmod(quad, 8)[1 - axis] + np.divmod(corner, 2)[1 - axis] + 0.5)
