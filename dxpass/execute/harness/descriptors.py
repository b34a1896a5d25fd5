"""The `DescriptorSets` and root parameters of a pipeline file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dxpass.dxil.enums import ResourceClass
from dxpass.execute.harness.acceleration_structures import Structures
from dxpass.execute.harness.buffers import Buffer
from dxpass.execute.harness.yaml_nodes import Node, listed
from dxpass.execute.resources.acceleration import AccelerationStructure
from dxpass.execute.resources.views import TILE_BYTES, Sampler, Slot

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
    "AccelerationStructure": ResourceClass.SRV,
}


class Binding(NamedTuple):
    """A resource by name. A root parameter has no `slot`: the root signature gives it."""

    node: Node
    name: str
    resource_class: ResourceClass
    slot: Slot | None = None
    is_texture: bool = False
    has_counter: bool = False
    mapped_bytes: int | None = None
    structures: Sequence[AccelerationStructure] = ()


def read_set(
    node: Node, buffers: dict[str, Buffer], samplers: dict[str, Sampler], structures: Structures
) -> list[Binding]:
    items = listed(node.fields("Resources"), "Resources")
    return [_binding(item, buffers, samplers, structures) for item in items]


def _binding(
    node: Node, buffers: dict[str, Buffer], samplers: dict[str, Sampler], structures: Structures
) -> Binding:
    fields = node.fields(
        "Name Kind", "DirectXBinding HeapIndex VulkanBinding HasCounter IsReserved TilesMapped"
    )
    kind = fields["Kind"].word(_KINDS)
    is_sampler, is_texture = kind == "Sampler", "Texture" in kind
    is_structure = kind == "AccelerationStructure"
    name = fields["Name"].name(samplers if is_sampler else structures if is_structure else buffers)
    if is_texture and buffers[name].extent is None:
        raise fields["Kind"].error(f"the buffer '{name}' needs OutputProps to be a texture")
    if ("DirectXBinding" in fields) == ("HeapIndex" in fields):
        raise node.error("expected either 'DirectXBinding' or 'HeapIndex'")
    if "HeapIndex" in fields:
        slot = Slot.in_heap(fields["HeapIndex"].integer(), sampler=is_sampler)
    else:
        place = fields["DirectXBinding"].fields("Register", "Space")
        space = place["Space"].integer() if "Space" in place else 0
        slot = Slot(_KINDS[kind], space, place["Register"].integer())
    has_counter, is_reserved = (
        key in fields and fields[key].boolean() for key in ("HasCounter", "IsReserved")
    )
    is_partial = is_reserved and "TilesMapped" in fields
    mapped = fields["TilesMapped"].integer() * TILE_BYTES if is_partial else None
    members = structures[name] if is_structure else ()
    return Binding(node, name, _KINDS[kind], slot, is_texture, has_counter, mapped, members)


def read_root_parameters(
    node: Node | None, buffers: dict[str, Buffer], sets: list[list[Binding]]
) -> list[tuple[Node, Binding | list[Binding]]]:
    settings = node and node.fields("", "DirectX").get("DirectX")
    given = settings and settings.fields("", "RootParameters").get("RootParameters")
    if given is None:
        return []
    parameters: list[tuple[Node, Binding | list[Binding]]] = []
    unused = sets[::-1]
    for item in given.items():
        kind = item.fields("Kind", "Name Resource")["Kind"]
        word = kind.word(("Constant", "RootDescriptor", "DescriptorTable"))
        if word != "DescriptorTable":
            parameters.append((item, _root_binding(item, word, buffers)))
        elif unused:
            parameters.append((item, unused.pop()))
        else:
            raise kind.error("no descriptor set is left for this table")
    if parameters and unused:
        raise given.error("each descriptor set needs a DescriptorTable")
    return parameters


def _root_binding(node: Node, kind: str, buffers: dict[str, Buffer]) -> Binding:
    if kind == "Constant":
        name, resource_class = node.fields("Kind Name")["Name"], ResourceClass.CBV
    else:
        fields = node.fields("Kind Resource")["Resource"].fields("Name Kind")
        name, resource_class = fields["Name"], _RAW_KINDS[fields["Kind"].word(_RAW_KINDS)]
    if len(buffers[name.name(buffers)].data) > 1:
        raise name.error("a root parameter cannot be a resource array")
    return Binding(name, name.text(), resource_class)
