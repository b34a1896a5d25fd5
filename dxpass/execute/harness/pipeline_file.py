"""Reads pipeline files, in the format of llvm/offload-test-suite."""

from __future__ import annotations

from typing import Any, NamedTuple

from dxpass.dxil.enums import ResourceClass
from dxpass.execute.harness.buffers import MAX_TOTAL_BYTES, Buffer, read_buffer
from dxpass.execute.harness.results import Result, read_result
from dxpass.execute.harness.yaml_nodes import Node, read_yaml
from dxpass.execute.resources.views import (
    ADDRESS_MODES,
    COMPARISONS,
    FILTERS,
    TILE_BYTES,
    Sampler,
    Slot,
)
from dxpass.execute.stages.groups import MAX_GROUPS
from dxpass.formats.files import decode_text, read_file

_RAW_KINDS = {
    **dict.fromkeys(["StructuredBuffer", "ByteAddressBuffer"], ResourceClass.SRV),
    **dict.fromkeys(["RWStructuredBuffer", "RWByteAddressBuffer"], ResourceClass.UAV),
    "ConstantBuffer": ResourceClass.CBV,
}
_KINDS = {
    **_RAW_KINDS,
    **dict.fromkeys(["Buffer", "Texture2D"], ResourceClass.SRV),
    **dict.fromkeys(["RWBuffer", "RWTexture2D"], ResourceClass.UAV),
    "Sampler": ResourceClass.Sampler,
}
# What the format offers for Vulkan alone is accepted and ignored.
_VULKAN_KEY = "PushConstants"
_SAMPLER_WORDS = {
    "MinFilter": ("min_filter", FILTERS),
    "MagFilter": ("mag_filter", FILTERS),
    "Address": ("address", ADDRESS_MODES),
    "ComparisonOp": ("comparison", tuple(COMPARISONS)),
}
_SAMPLER_NUMBERS = {"MinLOD": "min_lod", "MaxLOD": "max_lod", "MipLODBias": "lod_bias"}


class Binding(NamedTuple):
    """A buffer or sampler by name. A root parameter has no `slot`: the root signature gives it."""

    node: Node
    name: str
    resource_class: ResourceClass
    slot: Slot | None = None
    is_texture: bool = False
    has_counter: bool = False
    mapped_bytes: int | None = None


class PipelineFile(NamedTuple):
    """A root parameter is one Binding, or the set that fills a descriptor table."""

    entry: str
    groups: tuple[int, ...]
    buffers: dict[str, Buffer]
    samplers: dict[str, Sampler]
    sets: list[list[Binding]]
    root_parameters: list[tuple[Node, Binding | list[Binding]]]
    results: list[Result]


def read_pipeline(path: str) -> PipelineFile:
    return parse_pipeline_file(decode_text(read_file(path), path), path)


def parse_pipeline_file(text: str, origin: str) -> PipelineFile:
    root = read_yaml(text, origin)
    optional = f"DispatchParameters Samplers Results RuntimeSettings {_VULKAN_KEY}"
    others = "Bindings AccelerationStructures RayTracingPipelineConfig HitGroups ShaderBindingTable"
    fields = root.fields("Shaders Buffers DescriptorSets", f"{optional} {others}")
    entry = _entry(fields["Shaders"])
    for key in others.split():
        if key in fields:
            raise fields[key].error("drawing and ray tracing are not supported")
    buffers: dict[str, Buffer] = {}
    room = MAX_TOTAL_BYTES
    for node in fields["Buffers"].items():
        buffer = read_buffer(node, room)
        if buffers.setdefault(buffer.name, buffer) is not buffer:
            raise node.error(f"there are two buffers named '{buffer.name}'")
        room -= buffer.data.nbytes
    samplers = dict(map(_sampler, _listed(fields, "Samplers")))
    sets = [
        [
            _binding(item, buffers, samplers)
            for item in _listed(node.fields("Resources"), "Resources")
        ]
        for node in fields["DescriptorSets"].items()
    ]
    return PipelineFile(
        entry,
        _groups(fields.get("DispatchParameters")),
        buffers,
        samplers,
        sets,
        _root_parameters(fields.get("RuntimeSettings"), buffers, sets),
        [read_result(node, buffers) for node in _listed(fields, "Results")],
    )


def _listed(fields: dict[str, Node], key: str) -> list[Node]:
    return fields[key].items() if key in fields else []


def _entry(node: Node) -> str:
    shaders = [item.fields("Stage Entry", "SpecializationConstants") for item in node.items()]
    for shader in shaders:
        if (stage := shader["Stage"].text()) != "Compute":
            raise shader["Stage"].error(f"only Compute shaders can be run, not '{stage}'")
    if len(shaders) != 1:
        raise node.error("expected one shader")
    return shaders[0]["Entry"].text()


def _groups(node: Node | None) -> tuple[int, ...]:
    counts = node and node.fields("", "DispatchGroupCount").get("DispatchGroupCount")
    if counts is None:
        return 1, 1, 1
    if len(counts.items()) != 3:
        raise counts.error("expected three numbers")
    return tuple(count.integer(0, MAX_GROUPS) for count in counts.items())


def _sampler(node: Node) -> tuple[str, Sampler]:
    fields = node.fields("Name", " ".join(["Kind", *_SAMPLER_WORDS, *_SAMPLER_NUMBERS]))
    settings: dict[str, Any] = {}
    for key, value in fields.items():
        if key in _SAMPLER_WORDS:
            settings[_SAMPLER_WORDS[key][0]] = value.word(_SAMPLER_WORDS[key][1])
        elif key in _SAMPLER_NUMBERS:
            settings[_SAMPLER_NUMBERS[key]] = value.number()
    sampler = Sampler(**settings)
    compares = (
        "Kind" in fields and fields["Kind"].word(("Sampler", "SamplerComparison")) != "Sampler"
    )
    if compares != (sampler.comparison != "Never"):
        raise node.error("a ComparisonOp and 'Kind: SamplerComparison' need each other")
    return fields["Name"].text(), sampler


def _binding(node: Node, buffers: dict[str, Buffer], samplers: dict[str, Sampler]) -> Binding:
    fields = node.fields(
        "Name Kind", "DirectXBinding HeapIndex VulkanBinding HasCounter IsReserved TilesMapped"
    )
    kind = fields["Kind"].word(_KINDS)
    is_sampler, is_texture = kind == "Sampler", "Texture" in kind
    name = fields["Name"].word(samplers if is_sampler else buffers)
    if is_texture and buffers[name].extent is None:
        raise fields["Kind"].error(f"the buffer '{name}' needs OutputProps to be a texture")
    if ("DirectXBinding" in fields) == ("HeapIndex" in fields):
        raise node.error("expected either 'DirectXBinding' or 'HeapIndex'")
    if "HeapIndex" in fields:
        slot = Slot.in_heap(fields["HeapIndex"].integer(), sampler=is_sampler)
    else:
        place = fields["DirectXBinding"].fields("Register Space")
        slot = Slot(_KINDS[kind], place["Space"].integer(), place["Register"].integer())
    has_counter, is_reserved = (
        key in fields and fields[key].boolean() for key in ("HasCounter", "IsReserved")
    )
    is_partial = is_reserved and "TilesMapped" in fields
    mapped = fields["TilesMapped"].integer() * TILE_BYTES if is_partial else None
    return Binding(node, name, _KINDS[kind], slot, is_texture, has_counter, mapped)


def _root_parameters(
    node: Node | None, buffers: dict[str, Buffer], sets: list[list[Binding]]
) -> list[tuple[Node, Binding | list[Binding]]]:
    settings = node and node.fields("", "DirectX").get("DirectX")
    listed = settings and settings.fields("", "RootParameters").get("RootParameters")
    if listed is None:
        return []
    parameters: list[tuple[Node, Binding | list[Binding]]] = []
    unused = sets[::-1]
    for item in listed.items():
        kind = item.fields("Kind", "Name Resource")["Kind"]
        if kind.word(("Constant", "RootDescriptor", "DescriptorTable")) != "DescriptorTable":
            parameters.append((item, _root_binding(item, kind.text(), buffers)))
        elif unused:
            parameters.append((item, unused.pop()))
        else:
            raise kind.error("no descriptor set is left for this table")
    if parameters and unused:
        raise listed.error("each descriptor set needs a DescriptorTable")
    return parameters


def _root_binding(node: Node, kind: str, buffers: dict[str, Buffer]) -> Binding:
    if kind == "Constant":
        name, resource_class = node.fields("Kind Name")["Name"], ResourceClass.CBV
    else:
        fields = node.fields("Kind Resource")["Resource"].fields("Name Kind")
        name, resource_class = fields["Name"], _RAW_KINDS[fields["Kind"].word(_RAW_KINDS)]
    if len(buffers[name.word(buffers)].data) > 1:
        raise name.error("a root parameter cannot be a resource array")
    return Binding(name, name.text(), resource_class)
