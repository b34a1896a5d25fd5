"""Runs the stages of a draw in order, a part of the geometry at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from dxpass.dxil.enums import Stage
from dxpass.execute.engine.lanes import Array
from dxpass.execute.raster.linkage import STRIP_VERTICES, check_linkage, drawn_outputs, factor_keys
from dxpass.execute.raster.primitives import (
    PRIMITIVE_ID,
    Primitives,
    expand,
    from_meshes,
    from_strips,
    numbered,
)
from dxpass.execute.raster.rasterizer import Rasterizer, RasterState, Target
from dxpass.execute.raster.tessellator import Pattern, fixed_factors, least_points, tessellate
from dxpass.execute.stages.base import ShaderStage
from dxpass.execute.stages.groups import GROUP_ID, MAX_GROUPS, grid_ids
from dxpass.execute.stages.mesh import AmplificationStage, MeshStage
from dxpass.execute.stages.patches import DomainStage
from dxpass.execute.stages.pixel import PixelStage
from dxpass.execute.stages.registers import Values, keyed_rows
from dxpass.execute.stages.runner import batches
from dxpass.ir.diagnostics import error_at

MAX_MESH_GROUPS = 1 << 22
MAX_TESSELLATED_VERTICES = 1 << 24
_ORDER = (
    *(Stage.amplification, Stage.mesh),
    *(Stage.vertex, Stage.hull, Stage.domain, Stage.geometry, Stage.pixel),
)
_PRIMITIVES_AT_A_TIME = 1 << 14
_POINTS_AT_A_TIME = 1 << 16


class Draw:
    """Stages that were checked to fit together. Without a pixel shader, nothing is rasterized."""

    def __init__(self, stages: Iterable[ShaderStage], primitive_vertices: int) -> None:
        ordered = sorted(stages, key=lambda stage: _ORDER.index(stage.entry.stage))
        check_linkage(ordered, primitive_vertices)
        self._stages = {stage.entry.stage: stage for stage in ordered}
        self._last = [stage for stage in ordered if stage.entry.stage is not Stage.pixel][-1]
        self._primitive_vertices = primitive_vertices

    def vertices(self, fetch: Callable[[range], Values], count: int) -> Iterator[Primitives]:
        """Draw a list of primitives. `fetch` gives the attributes of some vertices."""
        primitives = self._assemble(fetch, count // self._primitive_vertices)
        if Stage.hull in self._stages:
            primitives = self._tessellate(primitives)
        return self._expand_geometry(primitives) if Stage.geometry in self._stages else primitives

    def meshes(self, grid: tuple[int, ...]) -> Iterator[Primitives]:
        """Draw a grid of amplification groups, or without that stage, of mesh groups."""
        mesh = self._stages[Stage.mesh]
        keys = [key for key, _, _ in keyed_rows(mesh.entry.signatures.outputs)]
        for inputs in self._mesh_inputs(grid):
            made = mesh.run(inputs, len(inputs[GROUP_ID]))
            yield from_meshes(made, keys, mesh.entry.mesh.max_vertices)

    def finish(
        self, parts: Iterable[Primitives], state: RasterState, target: Target | None
    ) -> None:
        pixel, rasterizer = self._stages.get(Stage.pixel), None
        if isinstance(pixel, PixelStage) and target is not None:
            rasterizer = Rasterizer(drawn_outputs(self._last.entry), pixel, state, target)
        with np.errstate(all="ignore"):
            for primitives in parts:
                if rasterizer is not None:
                    rasterizer.draw(primitives)

    def _assemble(self, fetch: Callable[[range], Values], count: int) -> Iterator[Primitives]:
        size = self._primitive_vertices
        step = _PRIMITIVES_AT_A_TIME >> (size // 4).bit_length()
        for first in range(0, count, step):
            ids = np.arange(first, min(first + step, count))
            span = range(first * size, (first + len(ids)) * size)
            vertices = self._stages[Stage.vertex].run(fetch(span), len(span), span.start)
            yield Primitives(vertices, np.arange(len(span)).reshape(-1, size), numbered(ids))

    def _tessellate(self, parts: Iterable[Primitives]) -> Iterator[Primitives]:
        hull = self._stages[Stage.hull]
        state, total = hull.entry.hull, 0
        for part in parts:
            count, first = len(part.corners), int(part.own[PRIMITIVE_ID][0, 0])
            patches = hull.run(part.as_inputs(), count, first)
            edges, insides = (
                np.column_stack([np.empty((count, 0)), *[patches[key][:, 0] for key in keys]])
                for keys in factor_keys(state.domain)
            )
            factors = fixed_factors(edges, insides, state)
            total += least_points(factors, state.domain)
            if total > MAX_TESSELLATED_VERTICES:
                limit = MAX_TESSELLATED_VERTICES
                message = f"the draw tessellates to more than the limit of {limit} vertices"
                raise error_at(hull.entry.function, message)
            pending: dict[int, Pattern] = {}
            points = 0
            for patch in np.flatnonzero(factors[:, 0]).tolist():
                setup = state.domain, state.partitioning, state.primitive
                pending[patch] = tessellate(tuple(factors[patch].tolist()), *setup)
                points += len(pending[patch].locations)
                if points >= _POINTS_AT_A_TIME:
                    yield self._evaluate(patches, first, pending)
                    pending, points = {}, 0
            if pending:
                yield self._evaluate(patches, first, pending)

    def _evaluate(self, patches: Values, first: int, patterns: dict[int, Pattern]) -> Primitives:
        """Run the domain shader. `patterns` is by row of `patches`, whose first has ID `first`."""
        domain = self._stages[Stage.domain]
        assert isinstance(domain, DomainStage)
        rows = np.array(list(patterns))
        locations, corners = zip(*patterns.values())
        sizes, counts = np.array(list(map(len, locations))), list(map(len, corners))
        span = range(first + rows[0], first + rows[-1] + 1)
        values = {key: value[rows[0] : rows[-1] + 1] for key, value in patches.items()}
        owners = np.repeat(rows - rows[0], sizes)
        vertices = domain.run_points(values, span, owners, np.concatenate(locations))
        starts = np.repeat(sizes.cumsum() - sizes, counts)[:, None]
        ids = numbered(np.repeat(first + rows, counts))
        return Primitives(vertices, np.concatenate(corners) + starts, ids)

    def _expand_geometry(self, parts: Iterable[Primitives]) -> Iterator[Primitives]:
        stage = self._stages[Stage.geometry]
        keys = [key for key, _, _ in keyed_rows(drawn_outputs(stage.entry))]
        size, step = STRIP_VERTICES[stage.entry.geometry.topology], stage.batch_size()
        done = 0
        for part in parts:
            for first in range(0, len(part.corners), step):
                batch = part.select(slice(first, first + step))
                emitted = stage.run(batch.as_inputs(), len(batch.corners), done)
                done += len(batch.corners)
                yield from_strips(emitted, keys, size, batch.own[PRIMITIVE_ID][:, 0])

    def _mesh_inputs(self, grid: tuple[int, ...]) -> Iterator[Values]:
        mesh, amplification = self._stages[Stage.mesh], self._stages.get(Stage.amplification)
        assert isinstance(mesh, MeshStage)
        first = amplification or mesh
        _check_grids(first, np.array([grid]), "the draw")
        given = amplification.payload_bytes if isinstance(amplification, AmplificationStage) else 0
        if mesh.payload_bytes > given:
            message = f"it reads a payload of {mesh.payload_bytes} bytes, but gets {given}"
            raise error_at(mesh.entry.function, message)
        total = 0
        for batch in batches(math.prod(grid), first.batch_size()):
            ids = grid_ids(batch, grid)
            if amplification is None:
                yield {GROUP_ID: ids}
                continue
            asked = amplification.run({GROUP_ID: ids}, len(ids))
            grids = asked["mesh_groups"].astype(np.int64)
            counts = _check_grids(amplification, grids, "DispatchMesh")
            total += int(counts.sum())
            if total > MAX_MESH_GROUPS:
                message = f"the draw makes more than the limit of {MAX_MESH_GROUPS} mesh groups"
                raise error_at(amplification.entry.function, message)
            for owners, places in expand(counts, mesh.batch_size()):
                yield {
                    GROUP_ID: grid_ids(places, grids[owners].T),
                    "payload": asked["payload"][owners],
                }


def _check_grids(stage: ShaderStage, grids: Array, who: str) -> Array:
    """The number of groups in each grid, if it is within Direct3D's limits."""
    counts = np.minimum(grids, MAX_GROUPS + 1).prod(axis=1)
    is_too_large = (grids > MAX_GROUPS).any(axis=1) | (counts > MAX_MESH_GROUPS)
    if is_too_large.any():
        raise error_at(
            stage.entry.function,
            f"{who} asks for {' x '.join(map(str, grids[is_too_large.argmax()]))} groups; "
            f"the limit is {MAX_GROUPS} along an axis and {MAX_MESH_GROUPS} in all",
        )
    return np.asarray(counts)
