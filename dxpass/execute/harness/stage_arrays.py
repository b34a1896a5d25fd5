"""Runs one graphics stage on arrays that are named by semantic."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from dxpass.dxil.enums import Semantic, Stage
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.threads import Roster
from dxpass.execute.harness.arrays import bind_arrays
from dxpass.execute.harness.constant_buffers import exact_numbers
from dxpass.execute.options import Options
from dxpass.execute.raster.coverage import QUAD_X, QUAD_Y
from dxpass.execute.raster.interpolation import POSITION
from dxpass.execute.resources.formats import MISSING_COMPONENTS
from dxpass.execute.stages.alone import prepare_stage
from dxpass.execute.stages.base import Input, ShaderStage, concatenated
from dxpass.execute.stages.pixel import PixelStage
from dxpass.execute.stages.registers import Values, row_semantics, semantic_key
from dxpass.execute.stages.runner import batches, find_entry
from dxpass.ir.diagnostics import Diagnostic, suggestion
from dxpass.ir.module import Module

_MAX_INVOCATIONS = 1 << 25


class StageOutputs(dict[str, Array]):
    """What a stage wrote, by semantic. `SV_Target`, `SV_TARGET` and `SV_Target0` are one key.

    `resources` has the copies of the resources that it ran on, by the keys that they were given.
    """

    def __init__(self, arrays: Mapping[str, Array], resources: dict[str | int, Any]) -> None:
        super().__init__(arrays)
        self.resources = resources

    def __missing__(self, key: str) -> Array:
        for own, array in self.items():
            if semantic_key(own) == semantic_key(key):
                return array
        raise KeyError(f"the shader has no output '{key}'; it has {', '.join(self) or 'none'}")


def run_stage_arrays(
    module: Module,
    inputs: Mapping[str, Any],
    resources: Mapping[str | int, Any],
    options: Options,
    entry: str,
    count: int | None,
    size: tuple[int, int] | None,
) -> tuple[StageOutputs, list[Diagnostic]]:
    """Run DXIL on copies of the resources. `size` makes the invocations an image's pixels."""
    bindings, copies = bind_arrays(module, resources)
    stage = prepare_stage(module, find_entry(module, entry), bindings, options)
    if size is not None and (count is not None or not isinstance(stage, PixelStage)):
        raise ValueError("`size` is for a pixel shader, in place of `count`")
    values = _conformed(stage, inputs, size)
    if size is not None:
        count = math.prod(size)
    elif count is None:
        count = max(map(len, values.values()), default=1)
    if not 0 < count <= _MAX_INVOCATIONS or min(size or [1]) < 1:
        raise ValueError(f"a stage runs 1 to {_MAX_INVOCATIONS} times, not {size or count}")
    for key, value in values.items():
        if len(value) not in (1, count):
            raise ValueError(f"{key} has {len(value)} rows, but the stage runs {count} times")
    for wanted in stage.inputs:
        is_generated = wanted.system_value is not Semantic.Arbitrary and (
            size or wanted.key != POSITION
        )
        if wanted.is_read and not is_generated and wanted.key not in values:
            raise ValueError(f"the shader reads {wanted.key}, which is not among the inputs")
    if isinstance(stage, PixelStage) and size is not None:
        outputs = _run_image(stage, values, *size)
    else:
        outputs = stage.run(values, count)
    return StageOutputs(_respelled(stage, outputs), copies), stage.runner.report().warnings


def _conformed(
    stage: ShaderStage, inputs: Mapping[str, Any], size: tuple[int, int] | None
) -> Values:
    """Another stage's outputs may hold more than this one takes."""
    wanted = {semantic_key(each.key): each for each in stage.inputs}
    values: Values = {}
    for name, value in inputs.items():
        if each := wanted.get(semantic_key(name)):
            if each.key in values:
                raise ValueError(f"{each.key} is given twice")
            values[each.key] = _shaped(stage, each, exact_numbers(value, each.dtype, name), size)
        elif not isinstance(inputs, StageOutputs):
            keys = [each.key for each in stage.inputs]
            offer = suggestion(name.upper(), keys) or f"; it takes {', '.join(keys) or 'none'}"
            raise ValueError(f"the shader has no input '{name}'{offer}")
    return values


def _shaped(stage: ShaderStage, wanted: Input, given: Array, size: tuple[int, int] | None) -> Array:
    """With one axis of invocations and one of columns, either of which may have been left out."""
    *inner, columns = wanted.shape
    value, leading = given, 2 if size else 1
    if columns == 1 and value.ndim in (len(inner), len(inner) + leading):
        value = value[..., None]
    if value.ndim == len(inner) + 1:
        value = value[None]
    elif size and value.shape[:2] == size[::-1]:
        value = value.reshape(-1, *value.shape[2:])
    elif size:
        raise ValueError(
            f"{wanted.key} takes the shape {(*size[::-1], *wanted.shape)}, not {given.shape}"
        )
    if value.ndim == 2 and stage.entry.stage is Stage.vertex and value.shape[1] < columns:
        missing = np.array(MISSING_COMPONENTS[value.shape[1] : columns], value.dtype)
        value = np.column_stack([value, np.tile(missing, (len(value), 1))])
    if (
        value.ndim != len(inner) + 2
        or list(value.shape[1:-1]) != inner
        or value.shape[-1] < columns
    ):
        shape = ", ".join(["n", *map(str, wanted.shape)])
        raise ValueError(f"{wanted.key} takes the shape ({shape}), not {given.shape}")
    return value[..., :columns]


def _run_image(stage: PixelStage, values: Values, width: int, height: int) -> Values:
    """Quads are 2x2 pixels. Past an odd width or height, helper lanes repeat the edge's inputs."""
    rows, columns = np.mgrid[0:height:2, 0:width:2].reshape(2, -1, 1)
    x, y = (columns + QUAD_X).reshape(-1), (rows + QUAD_Y).reshape(-1)
    pixels = np.minimum(y, height - 1) * width + np.minimum(x, width - 1)
    covered = (x < width) & (y < height)
    parts = []
    for batch in batches(len(pixels), stage.batch_size()):
        lanes = slice(batch.start, batch.stop)
        given = {key: value[pixels[lanes] % len(value)] for key, value in values.items()}
        position = np.stack(np.broadcast_arrays(x[lanes] + 0.5, y[lanes] + 0.5, 0, 1), axis=1)
        for wanted in stage.inputs:
            if wanted.key not in given:
                default = position if wanted.key == POSITION else wanted.default(range(1))
                given[wanted.key] = np.empty((len(batch), *wanted.shape), wanted.dtype)
                given[wanted.key][:] = default[..., : wanted.shape[-1]]
        parts.append(stage.run_quads(given, covered[lanes], Roster.of_pixels(x[lanes], y[lanes])))
    order = np.empty(width * height, np.int64)
    order[pixels[covered]] = np.flatnonzero(covered)
    return {
        key: value[order].reshape(height, width, *value.shape[1:])
        for key, value in concatenated(parts).items()
    }


def _respelled(stage: ShaderStage, outputs: Values) -> Values:
    """By semantics as the shader spells them."""
    _, *signatures = stage.entry.signatures
    names = [name for listed in signatures for each in listed for name in row_semantics(each)]
    spellings = {semantic_key(name): name for name in names}
    found = {}
    for key, value in outputs.items():
        prefix, dot, semantic = key.rpartition(".")
        found[prefix + dot + spellings.get(semantic, semantic)] = np.ascontiguousarray(value)
    return found
