"""Runs the draw that a pipeline file describes, in the state that the suite's offloader sets."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from dxpass.dxil.enums import Semantic, Stage
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.memory import Memory
from dxpass.execute.harness.buffers import Buffer
from dxpass.execute.harness.drawing import Attribute, Drawing
from dxpass.execute.raster.draw import Draw
from dxpass.execute.raster.rasterizer import RasterState, Target
from dxpass.execute.resources.formats import MISSING_COMPONENTS, decode
from dxpass.execute.stages.base import Input, ShaderStage
from dxpass.execute.stages.registers import Values, semantic_key

_VERTEX_STATE = RasterState(front_is_clockwise=False, culls_back_faces=False)
_MESH_STATE = RasterState(front_is_clockwise=True, culls_back_faces=True)


def run_draw(
    stages: Sequence[ShaderStage],
    drawing: Drawing,
    groups: tuple[int, ...],
    buffers: dict[str, Buffer],
) -> None:
    """The render target starts as zeros, whatever its buffer holds."""
    draw = Draw(stages, drawing.primitive_vertices)
    output = buffers[drawing.render_target] if drawing.render_target else None
    colors = np.zeros_like(output.image()) if output else None
    target = None if colors is None else Target(colors)
    vertex = next((stage for stage in stages if stage.entry.stage is Stage.vertex), None)
    if vertex is None:
        draw.finish(draw.meshes(groups), _MESH_STATE, target)
    else:
        source = (
            buffers[drawing.vertex_buffer].view(0).memory.data if drawing.vertex_buffer else None
        )
        memory = Memory(np.zeros(0, np.uint8) if source is None else source.copy())
        fetch = partial(_fetch, memory, drawing.stride, _layout(vertex, drawing))
        draw.finish(draw.vertices(fetch, drawing.vertex_count), _VERTEX_STATE, target)
    if output:
        output.image()[:] = colors


def _layout(vertex: ShaderStage, drawing: Drawing) -> list[tuple[Input, Attribute]]:
    attributes: dict[str, Attribute] = {}
    for attribute in drawing.attributes:
        if attributes.setdefault(semantic_key(attribute.name), attribute) is not attribute:
            raise drawing.node.error(f"two vertex attributes give {attribute.name}")
    wanted = [each for each in vertex.inputs if each.system_value is Semantic.Arbitrary]
    for each in wanted:
        if each.is_read and each.key not in attributes:
            raise drawing.node.error(
                f"the vertex shader reads {each.key}, which no attribute gives"
            )
    return [(each, attributes[each.key]) for each in wanted if each.key in attributes]


def _fetch(
    memory: Memory, stride: int, layout: list[tuple[Input, Attribute]], span: range
) -> Values:
    """Channels that the format lacks are 0, 0, 0, 1. Past the buffer's end, the others are 0."""
    values: Values = {}
    for wanted, attribute in layout:
        starts = np.arange(span.start, span.stop)[:, None] * stride + attribute.offset
        offsets = starts + np.arange(attribute.channels) * attribute.dtype.itemsize
        stored = memory.load(offsets, attribute.dtype, memory.holds(starts, attribute.size))
        filled: Array = np.tile(np.array(MISSING_COMPONENTS, wanted.dtype), (len(span), 1))
        filled[:, : attribute.channels] = decode(stored, wanted.dtype)
        values[wanted.key] = filled
    return values
