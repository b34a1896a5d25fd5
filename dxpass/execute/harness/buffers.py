"""The `Buffers` of a pipeline file."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array, DType
from dxpass.execute.engine.memory import Memory
from dxpass.execute.harness.yaml_nodes import Node
from dxpass.execute.resources.texels import level_sizes
from dxpass.execute.resources.views import MAX_MIP_LEVELS, View

MAX_TOTAL_BYTES = 256 << 20
_MAX_ARRAY_SIZE = 1 << 16
_MAX_EXTENT = 1 << 16
FORMATS = {
    **{f"Hex{8 * size}": f"u{size}" for size in (1, 2, 4, 8)},
    **{f"UInt{8 * size}": f"u{size}" for size in (2, 4, 8)},
    **{f"Int{8 * size}": f"i{size}" for size in (2, 4, 8)},
    **{f"Float{8 * size}": f"f{size}" for size in (2, 4, 8)},
    **{"Depth32": "f4", "Bool": "u4"},
}


class Buffer(NamedTuple):
    """`data` has a row for each member of a resource array. `counters` is empty until bound.

    `size` is a member's bytes. They may end inside the last value of its row.
    """

    name: str
    format: str
    data: Array
    channels: int
    stride: int
    extent: tuple[int, int, int] | None
    mip_levels: int
    counters: list[Memory]
    size: int

    def copy(self) -> Buffer:
        return self._replace(data=self.data.copy(), counters=[])

    def as_bytes(self) -> Buffer:
        return self._replace(format="Hex8", data=self.data.view(np.uint8)[:, : self.size])

    def image(self) -> Array:
        """The first mip level of a 2D texture, as (height, width, channels)."""
        width, height, _ = self.extent or (0, 0, 0)
        channels = max(self.channels, self.stride // self.data.itemsize)
        return self.data[0, : height * width * channels].reshape(height, width, channels)

    def view(self, member: int, *, texture: bool = False) -> View:
        row = self.data[member]
        name = self.name if len(self.data) == 1 else f"{self.name}[{member}]"
        view = View(name, Memory(row.view(np.uint8)[: self.size]), row.dtype, self.channels)
        if texture:
            view.channels = max(self.channels, self.stride // row.itemsize)
            view.extent, view.mip_levels = self.extent, self.mip_levels
        return view

    def counts(self) -> list[int]:
        return [int(counter.data.view(np.uint32)[0]) for counter in self.counters]


def read_buffers(nodes: list[Node]) -> dict[str, Buffer]:
    buffers: dict[str, Buffer] = {}
    room = MAX_TOTAL_BYTES
    for node in nodes:
        buffer = _read_buffer(node, room)
        if buffers.setdefault(buffer.name, buffer) is not buffer:
            raise node.error(f"there are two buffers named '{buffer.name}'")
        room -= buffer.data.nbytes
    return buffers


def _read_buffer(node: Node, room: int) -> Buffer:
    """`room` is how many bytes it may take."""
    fields = node.fields(
        "Name Format", "Channels Stride ArraySize Data FillSize FillValue OutputProps"
    )
    format = fields["Format"].word(FORMATS)
    channels = fields["Channels"].integer(1, 4) if "Channels" in fields else 1
    stride = fields["Stride"].integer() if "Stride" in fields else 0
    if stride and channels > 1:
        raise fields["Stride"].error("a buffer with several Channels cannot have one")
    data = _read_data(node, fields, np.dtype(FORMATS[format]), room)
    size = (fields["FillSize"].integer() if "FillSize" in fields else 0) or data[0].nbytes
    buffer = Buffer(fields["Name"].text(), format, data, channels, stride, None, 1, [], size)
    return _with_extent(buffer, fields["OutputProps"]) if "OutputProps" in fields else buffer


def _read_data(node: Node, fields: dict[str, Node], dtype: DType, room: int) -> Array:
    count = fields["ArraySize"].integer(1, _MAX_ARRAY_SIZE) if "ArraySize" in fields else 1
    size = fields["FillSize"].integer() if "FillSize" in fields else 0
    if size * count > max(room, 0):
        limit = f"{MAX_TOTAL_BYTES >> 20} MiB"
        raise fields["FillSize"].error(f"the buffers together are over the limit of {limit}")
    if size:
        if "Data" in fields:
            raise fields["Data"].error("a buffer with a FillSize cannot have it")
        fill = (
            _values([fields["FillValue"]], dtype) if "FillValue" in fields else np.zeros(1, dtype)
        )
        return np.tile(fill, (count, -(-size // dtype.itemsize)))
    if "FillValue" in fields and _values([fields["FillValue"]], dtype).any():
        raise fields["FillValue"].error("it needs a FillSize")
    if "Data" not in fields:
        raise node.error("the key 'Data' or 'FillSize' is missing")
    rows = [fields["Data"]] if count == 1 else fields["Data"].items()
    if len(rows) != count:
        raise fields["Data"].error(f"ArraySize asks for {count} lists, not {len(rows)}")
    for row in rows:
        if len(row.items()) != len(rows[0].items()):
            raise row.error("the lists of an array must be equally long")
    return np.stack([_values(row.items(), dtype) for row in rows])


def _values(nodes: list[Node], dtype: DType) -> Array:
    """Halves are written as their bits."""
    if dtype == np.float16:
        return _values(nodes, np.dtype(np.uint16)).view(dtype)
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return np.array([node.number() for node in nodes]).astype(dtype)
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([node.integer(least, most) for node in nodes], dtype)


def _with_extent(buffer: Buffer, node: Node) -> Buffer:
    fields = node.fields("Width", "Height Depth MipLevels")
    width, height, depth = (
        fields[key].integer(0, _MAX_EXTENT) if key in fields else 1
        for key in ("Width", "Height", "Depth")
    )
    levels = fields["MipLevels"].integer(1, MAX_MIP_LEVELS) if "MipLevels" in fields else 1
    if not width:
        return buffer
    texel = buffer.stride or buffer.channels * buffer.data.itemsize
    needed = texel * int(level_sizes((width, height, depth), levels, 3).prod(axis=1).sum())
    if needed != buffer.size:
        raise node.error(f"these sizes take {needed} bytes, not {buffer.size}")
    return buffer._replace(extent=(width, height, depth), mip_levels=levels)
