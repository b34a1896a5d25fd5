"""What each stage states about itself, beside its signatures. What is left out reads as 0."""

from typing import NamedTuple

from dxpass.dxil.enums import Semantic
from dxpass.dxil.model.properties import Tag, property_node
from dxpass.dxil.model.records import OpenEnum, Record
from dxpass.ir.constants import ConstantFloat
from dxpass.ir.module import Function

STREAM_COUNT = 4


class Domain(OpenEnum):
    """The shape of the patch that the tessellator divides."""

    undefined = 0
    isoline = 1
    tri = 2
    quad = 3


class Partitioning(OpenEnum):
    """How the tessellator rounds its factors."""

    undefined = 0
    integer = 1
    pow2 = 2
    fractional_odd = 3
    fractional_even = 4


class TessellatorOutput(OpenEnum):
    """The primitives that the tessellator makes."""

    undefined = 0
    point = 1
    line = 2
    triangle_cw = 3
    triangle_ccw = 4


class InputPrimitive(OpenEnum):
    """What a geometry shader takes. The numbers 8 to 39 are patches of 1 to 32 control points."""

    undefined = 0
    point = 1
    line = 2
    triangle = 3
    lineadj = 6
    triangleadj = 7


class StreamTopology(OpenEnum):
    """What a geometry shader emits. Only points and the two strips are valid."""

    undefined = 0
    point_list = 1
    line_list = 2
    line_strip = 3
    triangle_list = 4
    triangle_strip = 5


class MeshTopology(OpenEnum):
    """The primitives that a mesh shader makes."""

    undefined = 0
    line = 1
    triangle = 2


_PATCH_PRIMITIVES = range(8, 40)
_INPUT_VERTICES = {
    InputPrimitive.point: 1,
    InputPrimitive.line: 2,
    InputPrimitive.triangle: 3,
    InputPrimitive.lineadj: 4,
    InputPrimitive.triangleadj: 6,
}


class HullState(NamedTuple):
    """A hull shader's patch-constant function, its control points and the tessellator's setup."""

    patch_constant_function: Function | None = None
    input_points: int = 0
    output_points: int = 0
    domain: Domain = Domain.undefined
    partitioning: Partitioning = Partitioning.undefined
    primitive: TessellatorOutput = TessellatorOutput.undefined
    max_factor: float = 0.0


class DomainState(NamedTuple):
    """The patch that a domain shader reads."""

    domain: Domain = Domain.undefined
    input_points: int = 0


class GeometryState(NamedTuple):
    """What a geometry shader takes and emits. `stream_mask` has a bit for each active stream."""

    primitive: InputPrimitive = InputPrimitive.undefined
    max_vertices: int = 0
    stream_mask: int = 0
    topology: StreamTopology = StreamTopology.undefined
    instances: int = 0

    @property
    def streams(self) -> list[int]:
        """The numbers of the active streams."""
        return [at for at in range(STREAM_COUNT) if self.topology and self.stream_mask >> at & 1]

    @property
    def input_vertices(self) -> int:
        """The number of vertices in one input primitive; 0 for a primitive that DXIL lacks."""
        if self.primitive in _PATCH_PRIMITIVES:
            return _PATCH_PRIMITIVES.index(self.primitive) + 1
        return _INPUT_VERTICES.get(self.primitive, 0)


class MeshState(NamedTuple):
    """The most that one group of a mesh shader makes, and the size of the payload that it reads."""

    max_vertices: int = 0
    max_primitives: int = 0
    topology: MeshTopology = MeshTopology.undefined
    payload_bytes: int = 0


class AmplificationState(NamedTuple):
    """The size of the payload that an amplification shader hands to its mesh shaders."""

    payload_bytes: int = 0


class RayState(NamedTuple):
    """The sizes of a ray shader's parameters. A callable's parameter counts as its payload."""

    payload_bytes: int = 0
    attribute_bytes: int = 0


class PixelState(NamedTuple):
    """How a pixel shader runs. `depth` is the semantic of its depth output, if it has one.

    `depth` and `per_sample` follow from the signatures.
    """

    early_depth_stencil: bool = False
    per_sample: bool = False
    depth: Semantic | None = None


def read_hull(properties: Record) -> HullState:
    record = property_node(properties, Tag.HullState)
    if record is None:
        return HullState()
    function, factor = record.field(0), record.field(6)
    assert isinstance(function, Function) and isinstance(factor, ConstantFloat)
    inputs, outputs, domain, partitioning, primitive = map(record.number, range(1, 6))
    setup = Domain(domain), Partitioning(partitioning), TessellatorOutput(primitive)
    return HullState(function, inputs, outputs, *setup, factor.value)


def read_domain(properties: Record) -> DomainState:
    record = property_node(properties, Tag.DomainState)
    return DomainState(Domain(record.number(0)), record.number(1)) if record else DomainState()


def read_geometry(properties: Record) -> GeometryState:
    record = property_node(properties, Tag.GeometryState)
    if record is None:
        return GeometryState()
    primitive, vertices, streams, topology, instances = record.numbers()
    return GeometryState(
        InputPrimitive(primitive), vertices, streams, StreamTopology(topology), instances
    )


def read_mesh(properties: Record) -> MeshState:
    record = property_node(properties, Tag.MeshState)
    if record is None:
        return MeshState()
    vertices, primitives, topology, payload = map(record.number, range(1, 5))
    return MeshState(vertices, primitives, MeshTopology(topology), payload)


def read_amplification(properties: Record) -> AmplificationState:
    record = property_node(properties, Tag.AmplificationState)
    return AmplificationState(record.number(1) if record else 0)


def read_ray(properties: Record) -> RayState:
    return RayState(*map(properties.tagged_number, (Tag.RayPayloadSize, Tag.RayAttributeSize)))


def read_num_threads(properties: Record) -> tuple[int, ...]:
    """Mesh and amplification shaders keep their group size inside their state."""
    for tag in (Tag.MeshState, Tag.AmplificationState):
        if state := property_node(properties, tag):
            return state.child(0, size=3).numbers()
    threads = property_node(properties, Tag.NumThreads)
    return threads.numbers() if threads else ()


def read_wave_size(properties: Record) -> tuple[int, ...]:
    for tag in (Tag.RangedWaveSize, Tag.WaveSize):
        if sizes := property_node(properties, tag):
            return (*sizes.numbers(), 0, 0)[:3]
    return ()
