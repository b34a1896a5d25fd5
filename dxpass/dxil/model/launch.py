"""How an entry point is launched. What its record leaves out reads as 0."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint, Tag
from dxpass.dxil.model.records import enum_member
from dxpass.ir.constants import ConstantFloat, int_value


class Launch(IntEnum):
    unspecified = 0
    broadcasting = 1
    coalescing = 2
    thread = 3


class Domain(IntEnum):
    undefined = 0
    isoline = 1
    tri = 2
    quad = 3


class Tessellation(NamedTuple):
    """A domain shader states only the first two."""

    domain: Domain
    input_points: int
    output_points: int = 0
    partitioning: int = 0
    primitive: int = 0
    max_factor: float = 0.0


class Geometry(NamedTuple):
    primitive: int
    max_vertices: int
    stream_mask: int
    topology: int
    instances: int

    @property
    def streams(self) -> list[int]:
        return [stream for stream in range(4) if self.topology and self.stream_mask >> stream & 1]

    @property
    def input_vertices(self) -> int:
        """0 where the primitive is none that DXIL knows."""
        patch_points = self.primitive - 7 if 8 <= self.primitive < 40 else 0
        return {1: 1, 2: 2, 3: 3, 6: 4, 7: 6}.get(self.primitive, patch_points)


class Mesh(NamedTuple):
    max_vertices: int
    max_primitives: int
    topology: int
    payload_bytes: int


def launch_of(entry: EntryPoint) -> Launch:
    number = entry.properties.tagged_number(Tag.NodeLaunchType)
    return enum_member(Launch, number, Launch.unspecified)


def is_node(entry: EntryPoint) -> bool:
    return entry.stage is Stage.node or entry.properties.tagged_number(Tag.NodeLaunchType) != 0


def tessellation_of(entry: EntryPoint) -> Tessellation:
    if entry.stage is not Stage.hull:
        domain, points = _numbers(entry, Tag.DomainState, 2)
        return Tessellation(enum_member(Domain, domain, Domain.undefined), points)
    _, inputs, outputs, domain, partitioning, primitive, _ = _numbers(entry, Tag.HullState, 7)
    state = entry.tagged(Tag.HullState)
    factor = state.field(6) if state else None
    return Tessellation(
        enum_member(Domain, domain, Domain.undefined),
        inputs,
        outputs,
        partitioning,
        primitive,
        factor.value if isinstance(factor, ConstantFloat) else 0.0,
    )


def geometry_of(entry: EntryPoint) -> Geometry:
    return Geometry(*_numbers(entry, Tag.GeometryState, 5))


def mesh_of(entry: EntryPoint) -> Mesh:
    return Mesh(*_numbers(entry, Tag.MeshState, 5)[1:])


def amplification_payload_bytes(entry: EntryPoint) -> int:
    return _numbers(entry, Tag.AmplificationState, 2)[1]


def _numbers(entry: EntryPoint, tag: int, count: int) -> list[int]:
    state = entry.tagged(tag, count)
    return [int_value(field) or 0 for field in state.node.operands] if state else [0] * count
