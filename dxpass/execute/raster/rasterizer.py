"""Takes primitives from clip space to the render target, through the pixel shader."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dxpass.dxil.enums import Semantic
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.calls import Op
from dxpass.dxil.sizes import QUAD
from dxpass.execute.engine.lanes import Array, unsigned
from dxpass.execute.engine.memory import Memory
from dxpass.execute.engine.threads import Roster
from dxpass.execute.raster.clipping import clip
from dxpass.execute.raster.coverage import Quads, Setup
from dxpass.execute.raster.interpolation import POSITION, Fragments
from dxpass.execute.raster.primitives import Primitives
from dxpass.execute.resources.formats import encode
from dxpass.execute.stages.base import system_key
from dxpass.execute.stages.pixel import PixelStage
from dxpass.execute.stages.registers import Values, keyed_rows

_TARGET, _COVERAGE = system_key(Semantic.Target), system_key(Semantic.Coverage)


class RasterState(NamedTuple):
    front_is_clockwise: bool
    culls_back_faces: bool


class Target:
    """A colour image of (height, width, channels), and a depth buffer that starts at 1."""

    def __init__(self, colors: Array) -> None:
        self.height, self.width, channels = colors.shape
        self._colors = colors.reshape(-1, channels)
        self.depths = np.ones(len(self._colors), np.float32)

    def test_depth(self, pixels: Array, depths: Array, covered: Array) -> Array:
        """The fragments that are nearer than all before them at their pixel, which they update."""
        # Floats from +0 to 1 are in the same order as their bits.
        bits = unsigned(np.fmin(np.fmax(depths, 0), 1).astype(np.float32) + np.float32(0))
        memory = Memory(self.depths.view(np.uint8))
        return np.asarray(bits < memory.update(pixels * bits.itemsize, covered, np.minimum, bits))

    def write(self, pixels: Array, colors: Array, passed: Array) -> None:
        """Of several fragments at one pixel, the last wins."""
        pixels = pixels[passed]
        for channel, values in zip(self._colors.T, colors.T):
            channel[pixels] = encode(values[passed], channel.dtype)


class Rasterizer:
    """`outputs` is the signature of the stage that makes the primitives."""

    def __init__(
        self,
        outputs: Sequence[SignatureElement],
        stage: PixelStage,
        state: RasterState,
        target: Target,
    ) -> None:
        self._stage, self._state, self._target = stage, state, target
        self._clip_keys, self._cull_keys = (
            [key for key, element, _ in keyed_rows(outputs) if element.semantic is semantic]
            for semantic in (Semantic.ClipDistance, Semantic.CullDistance)
        )
        pixel = stage.entry.pixel
        self._is_early = pixel.early_depth_stencil
        self._depth_key = None if pixel.depth is None else system_key(pixel.depth)
        resources = stage.runner.launch.descriptors.declared
        uses_heap = Op.CreateHandleFromHeap in stage.runner.program.operations
        self._is_ordered = uses_heap or any(each.rasterizer_ordered for each in resources)
        has_effects = uses_heap or any(each.is_uav for each in resources)
        self._skips_hidden = not has_effects and self._depth_key is None
        self._batch_quads = stage.batch_size() // QUAD

    def draw(self, primitives: Primitives) -> None:
        target = self._target
        primitives = primitives.select(~self._is_culled(primitives))
        positions = primitives.vertices[POSITION][primitives.corners].astype(np.float64)
        setup = Setup(clip(positions, target.width, target.height), target.width, target.height)
        is_front = is_drawn = np.ones(len(setup.area), bool)
        if setup.corners == 3:
            is_front = (setup.area > 0) == self._state.front_is_clockwise
            is_drawn = ~_is_flipped(setup, positions)
        if self._state.culls_back_faces:
            is_drawn = is_drawn & is_front
        for quads in setup.quads(is_drawn, self._batch_quads):
            for layer in _layers(quads, target.width) if self._is_ordered else [quads]:
                if not len(layer.shape):
                    continue
                fragments = Fragments(primitives, setup, is_front, layer)
                covered = self._test_early(fragments).reshape(-1, QUAD)
                is_needed = covered[:, 0] | covered[:, 1] | covered[:, 2] | covered[:, 3]
                if not is_needed.any():
                    continue
                if not is_needed.all():
                    fragments = Fragments(primitives, setup, is_front, layer.select(is_needed))
                    covered = covered[is_needed]
                self._shade(fragments, covered.reshape(-1))

    def _is_culled(self, primitives: Primitives) -> Array:
        vertices, corners, _ = primitives
        culled = np.zeros(len(corners), bool)
        for key in self._cull_keys + self._clip_keys:
            culled |= ~np.asarray((vertices[key][corners] >= 0).any(axis=1)).all(axis=1)
        for key in self._clip_keys:
            culled |= np.isnan(vertices[key][corners]).any(axis=(1, 2))
        return culled

    def _pixels(self, fragments: Fragments) -> Array:
        """Each lane's place in the target. A helper lane may have none, and gets any."""
        places = fragments.y * self._target.width + fragments.x
        return np.asarray(np.minimum(places, len(self._target.depths) - 1))

    def _test_early(self, fragments: Fragments) -> Array:
        """The lanes that the shader runs for as real pixels."""
        covered = fragments.quads.covered.reshape(-1)
        for key in self._clip_keys:
            for column in range(fragments.columns(key)):
                covered = covered & (fragments.interpolated(key, column) >= 0)
        if self._is_early:
            return self._target.test_depth(self._pixels(fragments), fragments.depth, covered)
        if self._skips_hidden:
            # Hidden pixels stay real in a quad that is shaded anyway, as if tested afterwards.
            nearer = covered & (fragments.depth < self._target.depths[self._pixels(fragments)])
            return np.asarray(covered & np.repeat(nearer.view(np.uint32) != 0, QUAD))
        return covered

    def _shade(self, fragments: Fragments, covered: Array) -> None:
        system: Values = {
            each.key: (covered if each.key == _COVERAGE else np.zeros_like(covered)).astype(
                each.dtype
            )[:, None]
            for each in self._stage.system_inputs()
        }
        roster = Roster.of_pixels(fragments.x, fragments.y)
        outputs, kept = self._stage.shade(fragments, system, covered, roster)
        if _COVERAGE in outputs:
            kept = kept & (outputs[_COVERAGE][:, 0] & 1 != 0)
        pixels = self._pixels(fragments)
        if not self._is_early:
            depths = outputs[self._depth_key][:, 0] if self._depth_key else fragments.depth
            kept = self._target.test_depth(pixels, depths, kept)
        if _TARGET in outputs:
            self._target.write(pixels, outputs[_TARGET], kept)


def _is_flipped(setup: Setup, positions: Array) -> Array:
    """Snapping can turn over a sliver that clipping made, so that it overlaps its neighbour."""
    shapes = setup.shapes
    is_split = np.bincount(shapes.primitive)[shapes.primitive] > 1
    flipped = np.zeros(len(is_split), bool)
    is_counterclockwise = np.linalg.det(positions[shapes.primitive[is_split]][:, :, [0, 1, 3]]) > 0
    flipped[is_split] = is_counterclockwise == (setup.area[is_split] > 0)
    return flipped


def _layers(quads: Quads, width: int) -> Iterator[Quads]:
    """Split quads so that those at one place run one after another, as ordered views need."""
    places = quads.y * width + quads.x
    order = np.argsort(places, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order)) - np.searchsorted(places[order], places[order])
    layers = np.split(np.argsort(turns, kind="stable"), np.bincount(turns).cumsum()[:-1])
    return map(quads.select, layers)
