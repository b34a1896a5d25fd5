"""The `HitGroups`, `ShaderBindingTable` and `RayTracingPipelineConfig` of a pipeline file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.execute.harness.shaders import ListedShader
from dxpass.execute.harness.yaml_nodes import Node, listed
from dxpass.execute.rays.hits import MAX_ATTRIBUTE_BYTES, RayFlag
from dxpass.execute.stages.rays.tables import (
    MAX_LOCAL_ROOT_BYTES,
    MAX_TRACE_DEPTH,
    RayPipeline,
    Record,
    Shader,
)
from dxpass.ir.module import Module

RAY_PIPELINE_SECTIONS = ("RayTracingPipelineConfig", "HitGroups", "ShaderBindingTable")
_GROUP_STAGES = {
    "ClosestHit": Stage.closesthit,
    "AnyHit": Stage.anyhit,
    "Intersection": Stage.intersection,
}
_SIZE_LIMITS = {
    "MaxPayloadSizeInBytes": ("payload_bytes", 0xFFFFFFFF),
    "MaxAttributeSizeInBytes": ("attribute_bytes", MAX_ATTRIBUTE_BYTES),
}
_CULLING_FLAGS = RayFlag.SkipTriangles | RayFlag.SkipProceduralPrimitives
# The other two flags allow opacity micromaps and clusters, which no geometry here has.
_PIPELINE_FLAGS = 0xF00

# For each stage, the position of its shader in the file's `Shaders`.
_Members = dict[Stage, int]


class _Row(NamedTuple):
    name: str
    members: _Members
    local_root_data: bytes


class RayTracing(NamedTuple):
    """`tables` are of ray generation, misses, hit groups and callable shaders, in that order."""

    tables: list[list[_Row]]
    max_depth: int
    flags: int
    size_limits: list[tuple[Node, str, int]]

    def pipeline(self, shaders: Sequence[tuple[Module, EntryPoint]]) -> RayPipeline:
        """`shaders` follow the file's `Shaders`."""
        for node, field, limit in self.size_limits:
            for _, entry in shaders:
                size = getattr(entry.ray, field)
                if size > limit and entry.stage is not Stage.callable:
                    raise node.error(f"the shader '{unmangled(entry.name)}' needs {size} bytes")
        (first,), miss, hit_groups, callables = (
            [
                Record(name, {stage: Shader(*shaders[at]) for stage, at in members.items()}, data)
                for name, members, data in table
            ]
            for table in self.tables
        )
        return RayPipeline(first, miss, hit_groups, callables, self.max_depth, self.flags)


def read_ray_tracing(
    root: Node, fields: dict[str, Node], shaders: list[ListedShader]
) -> RayTracing:
    """`fields` are the file's sections."""
    if "ShaderBindingTable" not in fields:
        raise root.error("a ray-tracing pipeline needs the key 'ShaderBindingTable'")
    by_stage: dict[Stage, dict[str, _Members]] = {stage: {} for stage in Stage}
    for position, shader in enumerate(shaders):
        by_stage[shader.stage][shader.entry] = {shader.stage: position}
    groups: dict[str, _Members] = {}
    for node in listed(fields, "HitGroups"):
        keys = node.fields("Name", " ".join(["Type", *_GROUP_STAGES]))
        groups[keys["Name"].new_name(groups)] = _hit_group(node, keys, by_stage)
    table = fields["ShaderBindingTable"].fields("RayGen", "Miss HitGroup Callable")
    tables = [
        [_row(node, choices) for node in nodes]
        for nodes, choices in (
            ([table["RayGen"]], by_stage[Stage.raygeneration]),
            (listed(table, "Miss"), by_stage[Stage.miss]),
            (listed(table, "HitGroup"), groups),
            (listed(table, "Callable"), by_stage[Stage.callable]),
        )
    ]
    config, known = (
        fields.get("RayTracingPipelineConfig"),
        ["MaxTraceRecursionDepth", "PipelineFlags"],
    )
    keys = config.fields("", " ".join([*known, *_SIZE_LIMITS])) if config else {}
    depth, flags = map(keys.get, known)
    if flags and flags.integer() & ~_PIPELINE_FLAGS:
        raise flags.error(f"only the bits of {_PIPELINE_FLAGS:#x} are pipeline flags")
    return RayTracing(
        tables,
        depth.integer(0, MAX_TRACE_DEPTH) if depth else 1,
        flags.integer() & _CULLING_FLAGS.value if flags else 0,
        [
            (keys[key], field, keys[key].integer(0, most))
            for key, (field, most) in _SIZE_LIMITS.items()
            if key in keys
        ],
    )


def _hit_group(
    node: Node, keys: dict[str, Node], by_stage: dict[Stage, dict[str, _Members]]
) -> _Members:
    members: _Members = {}
    for key, stage in _GROUP_STAGES.items():
        if key in keys and keys[key].text():
            members |= by_stage[stage][keys[key].name(by_stage[stage])]
    kind = keys["Type"].word(("Triangles", "Procedural")) if "Type" in keys else "Triangles"
    if (kind == "Procedural") != (Stage.intersection in members):
        raise node.error("an Intersection shader and 'Type: Procedural' need each other")
    return members


def _row(node: Node, choices: dict[str, _Members]) -> _Row:
    fields = node.fields("ShaderName", "LocalRootData")
    data = bytes(item.integer(0, 0xFF) for item in listed(fields, "LocalRootData"))
    if len(data) > MAX_LOCAL_ROOT_BYTES:
        raise fields["LocalRootData"].error(f"it has at most {MAX_LOCAL_ROOT_BYTES} bytes")
    name = fields["ShaderName"].name(choices)
    return _Row(name, choices[name], data)
