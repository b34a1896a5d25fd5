"""Reads pipeline files, in the format of llvm/offload-test-suite. Each section has its own file."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.execute.harness.acceleration_structures import read_structures
from dxpass.execute.harness.buffers import Buffer, read_buffers
from dxpass.execute.harness.descriptors import Binding, read_root_parameters, read_set
from dxpass.execute.harness.drawing import Drawing, read_drawing
from dxpass.execute.harness.ray_tracing import RAY_PIPELINE_SECTIONS, RayTracing, read_ray_tracing
from dxpass.execute.harness.results import Result, read_result
from dxpass.execute.harness.samplers import read_samplers
from dxpass.execute.harness.shaders import Kind, ListedShader, read_shaders
from dxpass.execute.harness.yaml_nodes import Node, listed, read_yaml
from dxpass.execute.resources.views import Sampler
from dxpass.execute.stages.groups import MAX_GROUPS
from dxpass.formats.files import decode_text, read_file

_SECTIONS = "Buffers DescriptorSets DispatchParameters Samplers Results RuntimeSettings Bindings"
_RAY_SECTIONS = " ".join(["AccelerationStructures", *RAY_PIPELINE_SECTIONS])
# What the format offers for Vulkan alone is accepted and ignored.
_VULKAN_SECTIONS = "PushConstants"


class PipelineFile(NamedTuple):
    """A root parameter is one Binding, or the set that fills a descriptor table."""

    kind: Kind
    shaders: list[ListedShader]
    groups: tuple[int, ...]
    buffers: dict[str, Buffer]
    samplers: dict[str, Sampler]
    sets: list[list[Binding]]
    root_parameters: list[tuple[Node, Binding | list[Binding]]]
    results: list[Result]
    drawing: Drawing | None
    ray_tracing: RayTracing | None


def read_pipeline(path: str) -> PipelineFile:
    return parse_pipeline_file(decode_text(read_file(path), path), path)


def parse_pipeline_file(text: str, origin: str) -> PipelineFile:
    root = read_yaml(text, origin)
    fields = root.fields("Shaders", f"{_SECTIONS} {_RAY_SECTIONS} {_VULKAN_SECTIONS}")
    kind, shaders = read_shaders(fields["Shaders"])
    for key in RAY_PIPELINE_SECTIONS:
        if key in fields and kind is not Kind.rays:
            raise fields[key].error("only a pipeline with a RayGeneration shader has this")
    buffers = read_buffers(listed(fields, "Buffers"))
    samplers = read_samplers(listed(fields, "Samplers"))
    structures = read_structures(fields.get("AccelerationStructures"), buffers)
    sets = [
        read_set(node, buffers, samplers, structures) for node in listed(fields, "DescriptorSets")
    ]
    groups, vertex_count = _dispatch_parameters(fields.get("DispatchParameters"), kind)
    drawing = None
    if kind in (Kind.vertex, Kind.mesh):
        if "Bindings" not in fields:
            raise root.error(f"a {kind.value} pipeline needs the key 'Bindings'")
        drawing = read_drawing(fields["Bindings"], vertex_count, kind, shaders, buffers)
    return PipelineFile(
        kind,
        shaders,
        groups,
        buffers,
        samplers,
        sets,
        read_root_parameters(fields.get("RuntimeSettings"), buffers, sets),
        [read_result(node, buffers) for node in listed(fields, "Results")],
        drawing,
        read_ray_tracing(root, fields, shaders) if kind is Kind.rays else None,
    )


def _dispatch_parameters(node: Node | None, kind: Kind) -> tuple[tuple[int, ...], Node | None]:
    """The grid of groups, in which a missing count is 1, and the number of vertices."""
    fields = node.fields("", "DispatchGroupCount VertexCount") if node else {}
    counts = [count.integer(0, MAX_GROUPS) for count in listed(fields, "DispatchGroupCount")]
    if len(counts) > 3:
        raise fields["DispatchGroupCount"].error("expected three numbers")
    groups = (*counts, 1, 1, 1)[:3]
    if kind is Kind.vertex and groups != (1, 1, 1):
        raise fields["DispatchGroupCount"].error("a vertex pipeline takes a VertexCount instead")
    if kind is not Kind.vertex and "VertexCount" in fields:
        raise fields["VertexCount"].error("only a pipeline with a Vertex shader has one")
    return groups, fields.get("VertexCount")
