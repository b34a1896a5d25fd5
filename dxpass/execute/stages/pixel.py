"""Runs a pixel shader, in quads of 2x2 pixels."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from dxpass.dxil.enums import Semantic
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.calls import Op
from dxpass.dxil.sizes import QUAD
from dxpass.execute.engine.lanes import Array, choose, dtype_of, uniform
from dxpass.execute.engine.threads import Roster, Threads
from dxpass.execute.resources.texels import texel_offset
from dxpass.execute.stages.base import (
    SIGNATURE_HANDLERS,
    Input,
    Invocations,
    Outputs,
    ShaderStage,
    lane_items,
    system_handlers,
    system_key,
)
from dxpass.execute.stages.registers import (
    Signature,
    Values,
    as_type,
    keyed_rows,
    row_semantics,
    semantic_key,
)
from dxpass.ir.constants import int_value

_TRIANGLE_VERTICES = 3
_COVERAGE = system_key(Semantic.Coverage)
# An x and a y for each pixel, or for all, measured from its centre.
Offset = tuple[Array, Array]


class Attributes(Protocol):
    """Where a pixel shader's inputs come from. Each method gives one value for each pixel."""

    def value(
        self, element: SignatureElement, key: str, column: int, offset: Offset | None
    ) -> Array: ...

    def at_vertex(self, element: SignatureElement, key: str, column: int, vertex: int) -> Array: ...


class _Pixels(NamedTuple):
    signature: Signature
    attributes: Attributes
    pixel_count: int


def _read(
    threads: Threads,
    id: Array,
    row: Array,
    column: Array,
    read: Callable[[Attributes, SignatureElement, str, int], Array],
) -> Array:
    signature, attributes, _ = threads.state(_Pixels)
    element, at = signature.locate(threads, id, column)
    dtype, semantics = dtype_of(threads.inst.type), row_semantics(element)
    result = uniform(0, dtype)
    is_uniform = len(row) == 1
    for index in threads.each(row):
        if index < element.rows:
            found = read(attributes, element, semantic_key(semantics[index]), at)
            found = threads.pad(as_type(found, dtype))
            result = found if is_uniform else np.asarray(choose(threads.mask, found, result))
    return result


def _at_centre(threads: Threads, id: Array, row: Array, column: Array, *_: Array) -> Array:
    """A pixel has one sample, at its centre, which is therefore its centroid too."""
    return _read(threads, id, row, column, lambda source, *place: source.value(*place, None))


def _snapped(threads: Threads, id: Array, row: Array, column: Array, x: Array, y: Array) -> Array:
    """An offset is a signed 4-bit number of sixteenths."""
    count = threads.state(_Pixels).pixel_count
    across, down = (texel_offset(axis)[:count] / 16 for axis in (x, y))
    return _read(
        threads, id, row, column, lambda source, *place: source.value(*place, (across, down))
    )


def _at_vertex(threads: Threads, id: Array, row: Array, column: Array, vertex: Array) -> Array:
    result = uniform(0, dtype_of(threads.inst.type))

    def read(index: int) -> Array:
        return _read(threads, id, row, column, lambda source, *at: source.at_vertex(*at, index))

    for index in threads.each(vertex):
        if index < _TRIANGLE_VERTICES:
            result = np.asarray(choose(threads.mask, read(index), result))
    return result


def _discard(threads: Threads, condition: Array) -> None:
    """A discarded pixel goes on as a helper, for as long as its quad has a real one."""
    threads.demote(condition)
    if threads.helper is not None:
        threads.end(np.repeat(threads.helper.reshape(-1, QUAD).all(axis=1), QUAD))


class PixelStage(ShaderStage):
    """Each input and output is (pixels, columns), and each four pixels in a row are a quad.

    An input that `GetAttributeAtVertex` reads is (pixels, 3, columns). The output `discarded` is
    true for the pixels that were, and their other outputs are zero.
    """

    handlers = SIGNATURE_HANDLERS | {
        **system_handlers(Op.SampleIndex, Op.Coverage, Op.InnerCoverage),
        **dict.fromkeys([Op.LoadInput, Op.EvalCentroid, Op.EvalSampleIndex], _at_centre),
        Op.EvalSnapped: _snapped,
        Op.AttributeAtVertex: _at_vertex,
        Op.Discard: _discard,
        Op.RenderTargetGetSampleCount: lambda threads: uniform(1),
        Op.RenderTargetGetSamplePosition: lambda threads, _: (uniform(0, np.float32),) * 2,
    }

    def shade(
        self, attributes: Attributes, system: Values, covered: Array, roster: Roster
    ) -> tuple[Values, Array]:
        """The outputs of whole quads, and the covered pixels that were not discarded."""
        count, signatures = len(covered), self.entry.signatures
        with self.runner.start(count, roster) as threads:
            outputs = Outputs(signatures.outputs, threads.count, self.runner.blank)
            threads.attach(outputs, _Pixels(Signature(signatures.inputs), attributes, count))
            if system:
                threads.attach(Invocations(system, lane_items(threads, count)))
            threads.demote(~threads.pad(covered))
            self.runner.call(threads, self.runner.function)
        kept = covered if threads.helper is None else ~threads.helper[:count]
        return outputs.values((count,)), kept

    def _inputs(self) -> list[Input]:
        ids = {int_value(call.operands[1]) for call in self.calls(Op.AttributeAtVertex)}
        by_vertex = {
            key for key, each, _ in keyed_rows(self.entry.signatures.inputs) if each.id in ids
        }
        return [
            each._replace(shape=(_TRIANGLE_VERTICES, *each.shape))
            if each.key in by_vertex
            else each
            for each in super()._inputs()
        ]

    def _run_batch(self, values: Values, items: range) -> Values:
        """Helper lanes that repeat the last pixel fill up the last quad."""
        count = len(items)
        lanes = np.arange(count + -count % QUAD)
        rows = np.minimum(lanes, count - 1)
        if count % QUAD:
            values = {key: value[rows] for key, value in values.items()}
        outputs = self.run_quads(values, lanes < count, Roster.counting("pixel", items[0]))
        return {key: value[:count] for key, value in outputs.items()}

    def run_quads(self, values: Values, covered: Array, roster: Roster) -> Values:
        """One batch of whole quads, with helper lanes where `covered` is false."""
        if _COVERAGE in values:
            # Before IsHelperLane, shaders told a helper by its having no coverage.
            values = values | {_COVERAGE: values[_COVERAGE] * covered[:, None]}
        outputs, kept = self.shade(_Given(values), values, covered, roster)
        for value in outputs.values():
            value[~kept] = np.full(value.itemsize, self.runner.blank, np.uint8).view(value.dtype)
        return outputs | {"discarded": ~kept}


class _Given:
    """Inputs that are known only at pixel centres. Elsewhere they follow the quad's slopes."""

    def __init__(self, values: Values) -> None:
        self._values = values

    def value(
        self, element: SignatureElement, key: str, column: int, offset: Offset | None
    ) -> Array:
        value = self.at_vertex(element, key, column, 0)
        if offset is None or not element.interpolation.is_interpolated:
            return value
        corner, right, below, _ = value.reshape(-1, QUAD).T
        slopes = np.repeat(right - corner, QUAD), np.repeat(below - corner, QUAD)
        return np.asarray(value + slopes[0] * offset[0] + slopes[1] * offset[1], value.dtype)

    def at_vertex(self, element: SignatureElement, key: str, column: int, vertex: int) -> Array:
        value = self._values[key]
        return value[:, vertex, column] if value.ndim > 2 else value[:, column]
