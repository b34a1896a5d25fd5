"""The `AccelerationStructures` of a pipeline file."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

from dxpass.execute.engine.lanes import Array, DType
from dxpass.execute.harness.buffers import Buffer
from dxpass.execute.harness.yaml_nodes import Node, listed
from dxpass.execute.resources.acceleration import (
    INSTANCE_FLAGS,
    MAX_INSTANCE_ID,
    AccelerationStructure,
    Geometry,
    Instance,
    transformed,
)

Structures = dict[str, list[AccelerationStructure]]

MAX_PRIMITIVES = 1 << 22
# The floats of a vertex in each format that Direct3D takes. A missing z is 0.
_VERTEX_FORMATS = {"RGB32Float": 3, "RG32Float": 2}
_INDEX_FORMATS: dict[str, DType] = {"Uint16": np.dtype(np.uint16), "Uint32": np.dtype(np.uint32)}
_FLOAT = np.dtype(np.float32)
_INSTANCE_NUMBERS = {
    "InstanceID": ("id", MAX_INSTANCE_ID),
    "InstanceMask": ("mask", 0xFF),
    "InstanceContributionToHitGroupIndex": ("contribution", MAX_INSTANCE_ID),
}


def read_structures(node: Node | None, buffers: dict[str, Buffer]) -> Structures:
    """The top-level structures by name. Each is a list, as it may be a resource array."""
    fields = node.fields("", "BLAS TLAS") if node else {}
    reader, structures = _GeometryReader(buffers), Structures()
    bottom: dict[str, list[Geometry]] = {}
    for item in listed(fields, "BLAS"):
        keys = item.fields("Name", "Triangles AABBs")
        if keys.keys() == {"Name"}:
            raise item.error("the key 'Triangles' or 'AABBs' is missing")
        if listed(keys, "Triangles") and listed(keys, "AABBs"):
            raise item.error("a BLAS holds Triangles or AABBs, but not both")
        bottom[keys["Name"].new_name(bottom)] = [
            *map(reader.triangles, listed(keys, "Triangles")),
            *map(reader.boxes, listed(keys, "AABBs")),
        ]
    for item in listed(fields, "TLAS"):
        keys = item.fields("Name Instances", "ArraySize")
        count = keys["ArraySize"].integer(1) if "ArraySize" in keys else 1
        rows = [keys["Instances"]] if count == 1 else keys["Instances"].items()
        if len(rows) != count:
            raise keys["Instances"].error(f"ArraySize asks for {count} lists, not {len(rows)}")
        structures[keys["Name"].new_name(structures)] = [
            AccelerationStructure(_instance(each, bottom) for each in row.items()) for row in rows
        ]
    return structures


def _instance(node: Node, bottom: dict[str, list[Geometry]]) -> Instance:
    fields = node.fields("BLAS", " ".join(["Transform", "InstanceFlags", *_INSTANCE_NUMBERS]))
    settings: dict[str, Any] = {
        setting: fields[key].integer(0, most)
        for key, (setting, most) in _INSTANCE_NUMBERS.items()
        if key in fields
    }
    if "Transform" in fields:
        settings["transform"] = _matrix(fields["Transform"])
    flags = [flag.word(INSTANCE_FLAGS) for flag in listed(fields, "InstanceFlags")]
    try:
        return Instance(bottom[fields["BLAS"].name(bottom)], flags=flags, **settings)
    except ValueError as error:
        raise node.error(str(error)) from None


def _matrix(node: Node) -> Array:
    if len(node.items()) != 12:
        raise node.error(f"expected three rows of four numbers, not {len(node.items())} numbers")
    with np.errstate(over="ignore"):
        return np.array([item.number() for item in node.items()]).astype(_FLOAT).reshape(3, 4)


class _GeometryReader:
    """Geometries may share a buffer, so their total size has a limit of its own."""

    def __init__(self, buffers: dict[str, Buffer]) -> None:
        self._buffers = buffers
        self._room = MAX_PRIMITIVES

    def triangles(self, node: Node) -> Geometry:
        fields = node.fields(
            "VertexBuffer VertexCount",
            "VertexFormat VertexStride IndexBuffer IndexFormat IndexCount Opaque Transform",
        )
        width = _VERTEX_FORMATS[_word(fields, "VertexFormat", _VERTEX_FORMATS, "RGB32Float")]
        vertices = self._elements(fields, "Vertex", _FLOAT, width, default_stride=12)
        is_indexed = "IndexBuffer" in fields and fields["IndexBuffer"].text() != ""
        if is_indexed:
            if "IndexCount" not in fields:
                raise fields["IndexBuffer"].error("it needs an 'IndexCount'")
            dtype = _INDEX_FORMATS[_word(fields, "IndexFormat", _INDEX_FORMATS, "Uint32")]
            indices = self._elements(fields, "Index", dtype, 1, dtype.itemsize)[:, 0]
            if len(indices) and indices.max() >= len(vertices):
                message = (
                    f"it has the index {indices.max()}, but the VertexCount is {len(vertices)}"
                )
                raise fields["IndexBuffer"].error(message)
        count = len(indices) if is_indexed else len(vertices)
        if count % 3:
            key = "IndexCount" if is_indexed else "VertexCount"
            raise fields[key].error(f"{count} is not three for each triangle")
        self._reserve(node, count // 3)
        corners = np.pad(vertices[indices] if is_indexed else vertices, [(0, 0), (0, 3 - width)])
        if listed(fields, "Transform"):
            with np.errstate(all="ignore"):
                corners = transformed(_matrix(fields["Transform"]), corners, as_points=True)
        return Geometry(corners.reshape(-1, 3, 3), opaque=_is_opaque(fields))

    def boxes(self, node: Node) -> Geometry:
        fields = node.fields("AABBBuffer AABBCount", "AABBStride Opaque")
        corners = self._elements(fields, "AABB", _FLOAT, 6, default_stride=24)
        self._reserve(node, len(corners))
        return Geometry(corners.reshape(-1, 2, 3), opaque=_is_opaque(fields))

    def _reserve(self, node: Node, count: int) -> None:
        self._room -= count
        if self._room < 0:
            raise node.error(f"the geometries together have over {MAX_PRIMITIVES} primitives")

    def _elements(
        self, fields: dict[str, Node], prefix: str, dtype: DType, width: int, default_stride: int
    ) -> Array:
        """The rows that the keys `<prefix>Buffer`, `Count` and `Stride` describe."""
        name, count, stride = (fields.get(prefix + key) for key in ("Buffer", "Count", "Stride"))
        assert name is not None
        data = self._buffers[name.name(self._buffers)].data[0].view(np.uint8)
        rows, step = count.integer() if count else 0, stride.integer() if stride else default_stride
        needed = (rows - 1) * step + width * dtype.itemsize if rows else 0
        if needed > len(data):
            raise name.error(f"{rows} elements take {needed} bytes, but it has {len(data)}")
        return np.ndarray((rows, width), dtype, data.data, strides=(step, dtype.itemsize))


def _word(fields: dict[str, Node], key: str, choices: Collection[str], default: str) -> str:
    return fields[key].word(choices) if key in fields else default


def _is_opaque(fields: dict[str, Node]) -> bool:
    return "Opaque" not in fields or fields["Opaque"].boolean()
