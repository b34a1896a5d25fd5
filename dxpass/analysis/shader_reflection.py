"""Resource names and buffer layouts, from wherever the shader keeps them."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from dxpass.analysis.constant_reads import ConstantRead, constant_reads
from dxpass.analysis.member_usage import with_usage
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.layout.cbuffer import LayoutReader, Member
from dxpass.dxil.model.reflection import named_resources, type_annotations
from dxpass.dxil.model.resources import Resource, declared_type
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.module import Module

_STEP = r"(\w+)((?:\[\d{1,10}\])*)"


class ConstantBuffer(NamedTuple):
    """A `cbuffer`, `tbuffer` or `ConstantBuffer<T>`.

    Without reflection, members have no names, and their inferred offsets miss any `packoffset`.
    """

    resource: Resource
    members: tuple[Member, ...]
    offsets_are_inferred: bool

    def find(self, path: str) -> Member | None:
        """What `Lights[1].color` names, with its offset from the start of the buffer."""
        found = Member("", 0, "", 0, members=self.members)
        for text in path.split("."):
            step = re.fullmatch(_STEP, text)
            if step is None or found.dimensions:
                return None
            member = next((each for each in found.members if each.name == step[1]), None)
            indices = list(map(int, re.findall(r"\d+", step[2])))
            if member is None or len(indices) > len(member.dimensions):
                return None
            offset, dimensions = found.offset + member.offset, member.dimensions
            for index in indices:
                if index >= dimensions[0]:
                    return None
                dimensions = dimensions[1:]
                offset += index * math.prod(dimensions) * member.stride
            found = member._replace(name=path, offset=offset, dimensions=dimensions)
        return found


class StructuredBuffer(NamedTuple):
    """`element` is the type of one element. A struct has its `members`."""

    resource: Resource
    element: Member


class _Pair(NamedTuple):
    resources: list[Resource]
    constant_buffers: list[ConstantBuffer]


class ShaderReflection(_Pair):
    """`resources` is the resource map's list, with the names that were stripped put back."""

    # No field of the tuple, since programs unpack that into two names.
    structured_buffers: list[StructuredBuffer]


@analysis_pass
def reflection(module: Module, cx: Context) -> ShaderReflection:
    """Resource names, and the members of constant buffers and of DXIL's structured buffers.

    They come from the container's STAT part, else from the module's own annotations. Without
    either, members have no names and are placed by HLSL's packing rules.
    """
    if module.typed_pointers:
        resources = named_resources(module)
    else:
        resources = cx.get(resource_map, module).resources
    annotations = type_annotations(module)
    rows, tight = LayoutReader(module, annotations), LayoutReader(module, annotations, tight=True)
    found = ShaderReflection(resources, [])
    found.structured_buffers = []
    for resource in resources:
        type, declared = resource.element_type, declared_type(resource.symbol)
        if resource.kind in (ResourceKind.CBuffer, ResourceKind.TBuffer) and type:
            members = with_usage(rows.members(type), _reads(module, cx, resource))
            buffer = ConstantBuffer(resource, members, not rows.states_offsets(type))
            found.constant_buffers.append(buffer)
        elif resource.kind is ResourceKind.StructuredBuffer and declared and module.typed_pointers:
            # The element is the one member of the buffer's own struct.
            for element in tight.members(declared)[:1]:
                found.structured_buffers.append(
                    StructuredBuffer(resource, element._replace(name=""))
                )
    return found


def _reads(module: Module, cx: Context, buffer: Resource) -> list[ConstantRead] | None:
    """None if the code cannot be followed, or is not there."""
    if not (module.typed_pointers and module.definitions()):
        return None
    try:
        return constant_reads(cx.get(resource_map, module), buffer)
    except DxpassError:
        return None
