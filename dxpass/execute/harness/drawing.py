"""The `Bindings` of a pipeline file: the vertex buffer, the topology and the render target."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dxpass.dxil.enums import Stage
from dxpass.dxil.sizes import MAX_CONTROL_POINTS
from dxpass.execute.engine.lanes import DType
from dxpass.execute.harness.buffers import FORMATS, Buffer
from dxpass.execute.harness.shaders import Kind, ListedShader
from dxpass.execute.harness.yaml_nodes import Node, listed

MAX_VERTICES = 1 << 24
MAX_TARGET_SIDE = 16384
# The vertices of a primitive. A patch's are given by PatchControlPoints.
_TOPOLOGIES = {"PointList": 1, "LineList": 2, "TriangleList": 3, "PatchList": 0}


class Attribute(NamedTuple):
    """A column of the vertex buffer. `name` is its semantic."""

    node: Node
    name: str
    dtype: DType
    channels: int
    offset: int

    @property
    def size(self) -> int:
        return self.dtype.itemsize * self.channels


class Drawing(NamedTuple):
    """`primitive_vertices` is how many vertices make a point, line, triangle or patch."""

    node: Node
    render_target: str | None
    vertex_buffer: str | None
    attributes: list[Attribute]
    primitive_vertices: int
    vertex_count: int

    @property
    def stride(self) -> int:
        return sum(attribute.size for attribute in self.attributes)


def read_drawing(
    node: Node,
    vertex_count: Node | None,
    kind: Kind,
    shaders: list[ListedShader],
    buffers: dict[str, Buffer],
) -> Drawing:
    keys = "VertexBuffer VertexAttributes RenderTarget Topology PatchControlPoints"
    fields = node.fields("", keys)
    target = _render_target(fields["RenderTarget"], buffers) if "RenderTarget" in fields else None
    if target is None and any(shader.stage is Stage.pixel for shader in shaders):
        raise node.error("a Pixel shader needs a 'RenderTarget', which gives the viewport its size")
    source = fields["VertexBuffer"].name(buffers) if "VertexBuffer" in fields else None
    attributes = [_attribute(item) for item in listed(fields, "VertexAttributes")]
    if attributes and source is None:
        raise fields["VertexAttributes"].error("they need a 'VertexBuffer'")
    is_tessellated = any(shader.stage is Stage.hull for shader in shaders)
    drawing = Drawing(node, target, source, attributes, _topology(node, fields, is_tessellated), 0)
    if kind is not Kind.vertex:
        return drawing
    if vertex_count is not None:
        return drawing._replace(vertex_count=vertex_count.integer(0, MAX_VERTICES))
    if source is None or not attributes:
        raise node.error("without 'VertexAttributes', DispatchParameters needs a 'VertexCount'")
    count = buffers[source].size // drawing.stride
    if count > MAX_VERTICES:
        raise fields["VertexBuffer"].error(f"{count} vertices are over the limit of {MAX_VERTICES}")
    return drawing._replace(vertex_count=count)


def _render_target(node: Node, buffers: dict[str, Buffer]) -> str:
    buffer = buffers[node.name(buffers)]
    if buffer.extent is None:
        raise node.error(f"the buffer '{buffer.name}' needs OutputProps to be a render target")
    width, height, depth = buffer.extent
    if max(width, height) > MAX_TARGET_SIDE:
        raise node.error(f"{width}x{height} is over the limit of {MAX_TARGET_SIDE} pixels a side")
    if not height or depth != 1 or buffer.mip_levels != 1 or len(buffer.data) != 1:
        raise node.error("a render target is one 2D image, with Depth 1 and no mip levels")
    if buffer.data.itemsize > 4 or buffer.stride or buffer.format == "Depth32":
        raise node.error("a render target has 1 to 4 colour Channels of at most 32 bits each")
    return buffer.name


def _attribute(node: Node) -> Attribute:
    fields = node.fields("Name Format Channels Offset")
    dtype = np.dtype(FORMATS[fields["Format"].word(FORMATS)])
    if dtype.itemsize > 4:
        raise fields["Format"].error("a vertex attribute's channels have at most 32 bits")
    channels, offset = fields["Channels"].integer(1, 4), fields["Offset"].integer()
    return Attribute(node, fields["Name"].text(), dtype, channels, offset)


def _topology(node: Node, fields: dict[str, Node], is_tessellated: bool) -> int:
    default = "PatchList" if is_tessellated else "TriangleList"
    topology = fields["Topology"].word(_TOPOLOGIES) if "Topology" in fields else default
    if is_tessellated != (topology == "PatchList"):
        raise fields["Topology"].error("PatchList and a Hull shader need each other")
    if is_tessellated != ("PatchControlPoints" in fields):
        raise node.error("'PatchControlPoints' and a Hull shader need each other")
    return _TOPOLOGIES[topology] or fields["PatchControlPoints"].integer(1, MAX_CONTROL_POINTS)
